//! The side tables that the analyses of loops share.

use super::{
    effects::{EffectTable, Effects},
    uniformity::Uniformity,
};
use crate::ir::{ExpressionId, Kernel, Statement};

pub struct Facts<'a> {
    pub kernel: &'a Kernel,
    pub uniformity: Uniformity<'a>,
    pub effects: EffectTable,
}

impl<'a> Facts<'a> {
    pub fn of(kernel: &'a Kernel) -> Self {
        Self { kernel, uniformity: Uniformity::of(kernel), effects: EffectTable::of(kernel) }
    }

    pub fn effects_of(&self, id: ExpressionId) -> Effects {
        self.effects.of_expression(self.kernel, id)
    }

    pub fn effects_in(&self, block: &[Statement]) -> Effects {
        self.effects.of_block(self.kernel, block)
    }

    pub fn is_repeatable(&self, id: ExpressionId) -> bool {
        self.effects.is_repeatable(self.effects_of(id))
    }
}
