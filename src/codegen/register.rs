//! Registers: the variables that hold each item's own element, as its bits.

use super::{Module, memory::part_of};
use crate::{Type, util::commas};

impl Module<'_> {
    /// An array with an element for each lane.
    pub(super) fn register(&mut self, number: usize, ty: &Type, lanes: u32) -> String {
        let ty = self.spell(&ty.held().array(lanes));
        self.variable("private", "register", number, &ty)
    }

    /// `value`, a `from`, as a `to` with the same layout.
    pub(super) fn reinterpret(&mut self, value: &str, from: &Type, to: &Type) -> String {
        if from == to {
            return value.into();
        } else if to.components().is_some() {
            return format!("bitcast<{to}>({value})");
        }
        let (from_parts, to_parts) = (from.parts(), to.parts());
        let part = &mut |k: usize| self.reinterpret(&part_of(from, "value", k), &from_parts[k].0, &to_parts[k].0);
        let (parts, from, to) = (commas(to_parts.len(), part), self.spell(from), self.spell(to));
        format!("{}({value})", self.function("cast", format!("(value: {from}) -> {to} {{ return {to}({parts}); }}")))
    }
}
