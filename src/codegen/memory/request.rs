//! What the rest of codegen calls to touch memory.

use super::{
    address::{Address, Destination, aligned},
    codec::{is_bulky, part_of},
    model::Routine,
};
use crate::{
    Type,
    codegen::{module::Module, state::State, table::TABLE},
    layout::MAX_VARIABLE_BYTES,
    plan::{program::Space, table::ROW_BYTES},
    util::commas,
};

/// No array has a wider unit.
const WIDEST_UNIT: u32 = 16;

impl Module<'_> {
    pub fn array_name(&mut self, space: Space) -> String {
        match space {
            Space::Binding(binding) => format!("kg_buffer{binding}"),
            Space::Local { parameter, .. } => format!("kg_local{parameter}"),
            Space::Area { number, .. } => format!("kg_area{number}"),
            Space::Mirror(mirror) => {
                let ty = format!("array<u32, {}>", self.body.mirrors[mirror].words);
                self.variable("private", "mirror", mirror, &ty)
            }
            Space::Table | Space::Call { .. } | Space::None => TABLE.into(),
        }
    }

    fn routine(&mut self, space: Space, routine: Routine) -> String {
        let array = self.array_name(space);
        self.memories.request(routine, array)
    }

    /// Loads a `ty` from byte `at`, which is a multiple of `align`.
    pub fn load(&mut self, space: Space, ty: &Type, align: u32, at: &Address) -> String {
        if is_bulky(ty) {
            return self.load_in_parts(space, ty, aligned(align, at.skip), at);
        }
        let ty = ty.clone();
        let align = align.min(WIDEST_UNIT);
        let least_unit = if self.memories.is_uniform(space) { ROW_BYTES } else { 4 };
        if align < least_unit {
            return format!("{}({})", self.routine(space, Routine::LoadUnaligned { space, ty }), at.in_units(1));
        }
        let routine = Routine::Load { space, ty, align, skip: at.skip % align };
        format!("{}({})", self.routine(space, routine), at.in_units(align))
    }

    fn load_in_parts(&mut self, space: Space, ty: &Type, align: u32, at: &Address) -> String {
        let spelled = self.spell(ty);
        let body = match ty.element().filter(|_| ty.register_size() <= MAX_VARIABLE_BYTES) {
            Some((element, length)) => {
                let each = Address::new("at").plus("k", element.stride());
                let load = self.load(space, &element, aligned(align, element.stride()), &each);
                format!(
                    "var whole: {spelled}; for (var k = 0u; k < {length}; k++) {{ whole[k] = {load}; }} return whole;"
                )
            }
            None => {
                let parts = ty.parts();
                let loads = commas(parts.len(), &mut |k| {
                    let (part, offset) = &parts[k];
                    self.load(space, part, align, &Address::new("at").skipping(*offset))
                });
                format!("return {spelled}({loads});")
            }
        };
        let name = self.function("load", format!("(at: u32) -> {spelled} {{ {body} }}"));
        format!("{name}({})", at.in_units(1))
    }

    /// Stores `value` from byte `at`. Other threads may share its words.
    pub fn store(&mut self, to: Destination, ty: &Type, at: &Address, value: &str) -> String {
        let Destination { space, .. } = to;
        let to = Destination { align: aligned(to.align, at.skip), ..to };
        let align = aligned(to.align, to.bytes).min(WIDEST_UNIT);
        let (name, unit) = if is_bulky(ty) {
            (self.store_in_parts(to, ty), 1)
        } else if align >= 4 {
            (self.routine(space, Routine::StoreWords { to: Destination { align, ..to }, ty: ty.clone() }), align)
        } else {
            (self.routine(space, Routine::StoreWithinWords { space, ty: ty.clone() }), 1)
        };
        format!("{name}({}, {value});", at.in_units(unit))
    }

    /// Gives a function whose `at` counts bytes.
    fn store_in_parts(&mut self, to: Destination, ty: &Type) -> String {
        let mut body = String::new();
        if let Some((element, length)) = ty.element() {
            let stride = element.stride();
            let to = Destination { align: aligned(to.align, stride), bytes: stride, ..to };
            let store = self.store(to, &element, &Address::new("at").plus("k", stride), "value[k]");
            body = format!("for (var k = 0u; k < {length}; k++) {{ {store} }}");
        } else {
            let parts = ty.parts();
            for (position, (part, offset)) in parts.iter().enumerate() {
                let end = parts.get(position + 1).map_or(to.bytes, |(_, next)| *next);
                let to = Destination { bytes: end - offset, ..to };
                body += &self.store(to, part, &Address::new("at").skipping(*offset), &part_of(ty, "value", position));
            }
        }
        let rest = format!("(at: u32, value: {}) {{ {body} }}", self.spell(ty));
        self.function("store", rest)
    }

    /// Calls `atomic{name}` on the word at `at`, as a `ty`.
    pub fn atomic(&mut self, space: Space, name: &'static str, ty: &Type, at: &Address, operands: &[&str]) -> String {
        let routine = self.routine(space, Routine::Atomic { space, name, ty: ty.clone() });
        let operands: String = operands.iter().flat_map(|operand| [", ", operand]).collect();
        format!("{routine}({}{operands})", at.in_units(4))
    }

    /// The struct that `atomicCompareExchangeWeak` gives here.
    pub fn exchange_result(&mut self, ty: &Type) -> String {
        self.define("struct", "Exchange", format!(" {{ old_value: {ty}, exchanged: bool }}"))
    }

    /// All threads of the workgroup must come here.
    pub fn clear(&mut self, space: Space) -> String {
        self.state(State::Thread);
        self.routine(space, Routine::Clear(space)) + "(); "
    }
}
