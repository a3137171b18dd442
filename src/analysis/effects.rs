//! What evaluating some code may do besides giving a value, with all the helpers that it calls.

use std::ops::{BitOr, BitOrAssign};

use super::bounds::Parameters;
use crate::ir::{
    Action, Effect, Expression, ExpressionId, Kernel, Operation, Rule, Statement, Storage, ValueType, any_statement,
};

#[derive(Clone, Copy, Default)]
pub struct Effects {
    pub loads: Parameters,
    pub stores: Parameters,
    /// It has something that no loop transform reasons about: atomics, reductions, barriers, textures, pointers,
    /// variables at module scope, or values whose type we cannot spell.
    pub is_opaque: bool,
    pub has_loop: bool,
}

impl BitOr for Effects {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self {
            loads: self.loads | other.loads,
            stores: self.stores | other.stores,
            is_opaque: self.is_opaque || other.is_opaque,
            has_loop: self.has_loop || other.has_loop,
        }
    }
}

impl BitOrAssign for Effects {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl Effects {
    pub fn only_loads(self) -> bool {
        self.stores == 0 && !self.is_opaque
    }

    pub fn touched(self) -> Parameters {
        self.loads | self.stores
    }
}

/// It takes different parameters to be different memory. The planner checks that for each launch.
pub struct EffectTable {
    functions: Vec<Effects>,
    /// By the kernel, anywhere.
    pub written: Parameters,
}

impl EffectTable {
    pub fn of(kernel: &Kernel) -> Self {
        let mut table = Self { functions: Vec::new(), written: 0 };
        for function in kernel.functions.iter() {
            table.functions.push(table.of_block(kernel, &function.body));
        }
        table.written = table.functions[kernel.entry().position()].stores;
        table
    }

    pub fn of_block(&self, kernel: &Kernel, block: &[Statement]) -> Effects {
        let mut effects = Effects { has_loop: any_statement(block, &Statement::is_loop), ..Effects::default() };
        kernel.each_expression(block, &mut |expression| effects |= self.of_operation(kernel, expression));
        effects
    }

    pub fn of_expression(&self, kernel: &Kernel, id: ExpressionId) -> Effects {
        let mut effects = Effects::default();
        kernel.each_within(id, &mut |expression| effects |= self.of_operation(kernel, expression));
        effects
    }

    /// Whether any thread may run such code at any time, and find the same in memory.
    pub fn is_repeatable(&self, effects: Effects) -> bool {
        effects.only_loads() && effects.loads & self.written == 0
    }

    /// Without its operands.
    pub fn of_operation(&self, kernel: &Kernel, expression: &Expression) -> Effects {
        let opaque_if = |is_opaque| Effects { is_opaque, ..Effects::default() };
        let has_odd_type = opaque_if(matches!(expression.ty, ValueType::Unknown | ValueType::Pointer(..)));
        has_odd_type
            | match &expression.operation {
                Operation::Call(function) => self.functions[function.position()],
                Operation::Access(access) if access.action.measures() => Effects::default(),
                Operation::Access(access) => Effects {
                    loads: Parameters::from(access.action.reads()) << access.parameter,
                    stores: Parameters::from(access.action.writes()) << access.parameter,
                    ..opaque_if(!matches!(access.action, Action::Load | Action::Store))
                },
                Operation::Builtin(builtin) => {
                    opaque_if(builtin.effect != Effect::Pure || matches!(builtin.result, Rule::Modf | Rule::Frexp))
                }
                Operation::Variable(variable) => {
                    opaque_if(kernel[*variable].is_global && matches!(kernel[*variable].storage, Storage::Var(_)))
                }
                operation => {
                    opaque_if(matches!(operation, Operation::Foreign(..) | Operation::Join(_) | Operation::Texture(_)))
                }
            }
    }
}
