//! The areas of workgroup memory through which a tile's threads see each other's registers.
//!
//! An area has an array for each scalar of its type. Drivers move vectors one scalar at a time, and adjacent threads
//! would then meet in the same banks.

use super::{memory::codec::part_of, module::Module};
use crate::{
    Type,
    plan::program::{Exchange, TileCode},
    util::commas,
};

/// No register has more, so each array has a key of its own.
const MOST_SCALARS: usize = 64;

/// The names of two functions, which take a cell. `store` takes a value too.
pub struct Area {
    pub load: String,
    pub store: String,
}

impl Module<'_> {
    pub(super) fn area(&mut self, exchange: Exchange) -> Area {
        let ty = self.tile().registers[exchange.register].ty.held();
        let mut stores = Vec::new();
        let value = self.split_into_arrays(exchange, &ty, "value", &mut stores);
        let ty = self.spell(&ty);
        Area {
            load: self.function("shown", format!("(cell: u32) -> {ty} {{ return {value}; }}")),
            store: self.function("show", format!("(cell: u32, value: {ty}) {{ {} }}", stores.join(" "))),
        }
    }

    /// Adds a store for each scalar of `value`, and gives the expression that loads them all again.
    fn split_into_arrays(&mut self, exchange: Exchange, ty: &Type, value: &str, stores: &mut Vec<String>) -> String {
        let parts = ty.parts();
        if parts.is_empty() {
            let TileCode { tile, .. } = self.tile();
            let array = self.spell(&ty.array(tile.area_cells()));
            let array = self.variable("workgroup", "tile", exchange.area * MOST_SCALARS + stores.len(), &array);
            stores.push(format!("{array}[cell] = {value};"));
            return format!("{array}[cell]");
        }
        let loads =
            commas(parts.len(), &mut |k| self.split_into_arrays(exchange, &parts[k].0, &part_of(ty, value, k), stores));
        format!("{}({loads})", self.spell(ty))
    }
}
