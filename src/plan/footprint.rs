//! What a stage adds to a shader, beside its code.

use super::{
    Reducer, Strategy,
    part::{Stage, Work},
};
use crate::{Scalar, kernel::Reach, layout::MAX_VARIABLE_BYTES, task::Operand};

/// The private variables that the planner may fill. The rest is for what generated code knows of the item.
pub const MAX_PRIVATE_BYTES: u32 = MAX_VARIABLE_BYTES - 192;

#[derive(Clone, Copy, Default)]
pub struct Footprint {
    pub workgroup_bytes: u32,
    /// At most, if each own element gets a register with all the lanes that it could have.
    pub private_bytes: u32,
    /// It takes an atomic minimum or maximum of `i32`, or of `u32`. A binding has one type, so the two stay apart.
    orders_signed: bool,
    orders_unsigned: bool,
}

impl Footprint {
    pub fn of(stage: &Stage) -> Self {
        let (task, runs) = (&stage.task, stage.work == Work::Items);
        let reducers = || stage.reductions.iter().map(|reduction| &reduction.reducer);
        let bins = reducers().map(|reducer| match reducer.strategy {
            Strategy::Private(bins) if runs => bins * reducer.partial.register_size(),
            _ => 0,
        });
        let registers = stage.accesses.iter().filter(|access| access.reach != Reach::Any).map(|access| {
            let ty = &access.view.ty;
            let lanes = (16 / ty.stride()).max(5);
            if super::registers::suits_register(ty) { lanes * ty.register_size() } else { 0 }
        });
        let constants = task.operands.iter().map(|operand| match operand {
            Operand::Constant(view, _) => view.ty.register_size(),
            _ => 0,
        });
        let own = task.instance.private_bytes;
        Self {
            workgroup_bytes: reducers().map(if runs { Reducer::workgroup_bytes } else { Reducer::window_bytes }).sum(),
            private_bytes: bins.chain(registers).chain(constants).fold(own, u32::saturating_add),
            orders_signed: runs && task.instance.orders_atomically(Scalar::I32),
            orders_unsigned: runs && task.instance.orders_atomically(Scalar::U32),
        }
    }

    pub fn add(&mut self, other: &Footprint) {
        self.workgroup_bytes += other.workgroup_bytes;
        self.private_bytes = self.private_bytes.saturating_add(other.private_bytes);
        self.orders_signed |= other.orders_signed;
        self.orders_unsigned |= other.orders_unsigned;
    }

    pub fn fits(&self, local_memory_bytes: u32) -> bool {
        self.workgroup_bytes <= local_memory_bytes
            && self.private_bytes <= MAX_PRIVATE_BYTES
            && !(self.orders_signed && self.orders_unsigned)
    }
}
