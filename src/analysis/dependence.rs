//! Which of the item's coordinates and of some loops' counters a value is a function of.
//!
//! A value is *closed* if it is a function of nothing else but the kernel's values and the buffers that it only reads.
//! Any thread can then work it out for any item and any pass, even for those that would never have got to it.

use std::{cell::RefCell, ops::BitOr};

use super::facts::Facts;
use crate::{
    ir::{Constructor, ExpressionId, Operation, Role, Storage, VariableId, swizzle},
    util::Map,
};

/// Variables that are made of each other could nest deeper than the stack allows.
const DEEPEST: u32 = 200;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Dependence {
    /// One bit for each axis of the range, and for each of the counters.
    pub axes: u32,
    pub counters: u32,
    /// It takes a load from a buffer.
    pub loads: bool,
}

impl BitOr for Dependence {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self {
            axes: self.axes | other.axes,
            counters: self.counters | other.counters,
            loads: self.loads || other.loads,
        }
    }
}

/// None stands for the whole value.
type Component = Option<usize>;

pub struct Dependences<'a> {
    pub facts: &'a Facts<'a>,
    pub counters: Vec<VariableId>,
    known: RefCell<Map<(ExpressionId, Component), Option<Dependence>>>,
}

impl<'a> Dependences<'a> {
    pub fn new(facts: &'a Facts<'a>, counters: Vec<VariableId>) -> Self {
        Self { facts, counters, known: RefCell::default() }
    }

    /// None unless the value is closed.
    pub fn of(&self, id: ExpressionId) -> Option<Dependence> {
        self.find(id, None, 0)
    }

    pub fn of_component(&self, id: ExpressionId, component: usize) -> Option<Dependence> {
        self.of(id).and(self.find(id, Some(component), 0))
    }

    /// The value of a variable that is closed.
    pub fn closed_value(&self, variable: VariableId) -> Option<ExpressionId> {
        self.facts.uniformity.value_of(variable).filter(|value| self.of(*value).is_some())
    }

    fn find(&self, id: ExpressionId, component: Component, depth: u32) -> Option<Dependence> {
        let component = component.filter(|_| self.facts.kernel[id].ty.width().is_some_and(|width| width > 1));
        if let Some(known) = self.known.borrow().get(&(id, component)) {
            return *known;
        }
        let found = if depth < DEEPEST { self.work_out(id, component, depth + 1) } else { None };
        self.known.borrow_mut().insert((id, component), found);
        found
    }

    fn work_out(&self, id: ExpressionId, component: Component, depth: u32) -> Option<Dependence> {
        let Facts { kernel, effects, .. } = self.facts;
        let expression = &kernel[id];
        let own = effects.of_operation(kernel, expression);
        if !effects.is_repeatable(own) || own.has_loop {
            return None;
        }
        let all = |parts: Vec<(ExpressionId, Component)>| {
            let start = Dependence { loads: own.loads != 0, ..Dependence::default() };
            parts.into_iter().try_fold(start, |sum, (part, component)| Some(sum | self.find(part, component, depth)?))
        };
        let operands = expression.operands.iter().copied();
        let has_only_vectors = operands.clone().all(|operand| kernel[operand].ty.width().is_some());
        match (&expression.operation, component) {
            (Operation::Variable(variable), _) => self.variable(*variable, component, depth),
            (Operation::Member(name), _) if has_only_vectors => {
                let vector = expression.operands[0];
                // The other components are evaluated too.
                self.find(vector, None, depth)?;
                let picked = swizzle(name, kernel[vector].ty.width()?)?;
                let wanted = component.map_or(&picked[..], |component| &picked[component..=component]);
                all(wanted.iter().map(|picked| (vector, Some(*picked))).collect())
            }
            (Operation::Construct(Constructor::Of(_) | Constructor::Shaped(_)), Some(component))
                if has_only_vectors && expression.operands.len() > 1 =>
            {
                let components = |part: ExpressionId| {
                    (0..kernel[part].ty.width().unwrap_or(1) as usize).map(move |k| (part, Some(k)))
                };
                all(operands.flat_map(components).skip(component).take(1).collect())
            }
            (operation, _) => {
                let component = component.filter(|_| has_only_vectors && is_componentwise(operation));
                all(operands.map(|operand| (operand, component)).collect())
            }
        }
    }

    fn variable(&self, variable: VariableId, component: Component, depth: u32) -> Option<Dependence> {
        let kernel = self.facts.kernel;
        let role = kernel.entry_parameters().find(|(_, parameter)| *parameter == variable).map(|(role, _)| role);
        if let Some(level) = self.counters.iter().position(|counter| *counter == variable) {
            return Some(Dependence { counters: 1 << level, ..Dependence::default() });
        }
        match role {
            Some(Role::Index | Role::Builtin("global_invocation_id")) => {
                let every_axis = (1 << kernel[variable].ty.width()?) - 1;
                Some(Dependence { axes: component.map_or(every_axis, |axis| 1 << axis), ..Dependence::default() })
            }
            Some(Role::Value | Role::Range) => Some(Dependence::default()),
            Some(_) => None,
            None if matches!(kernel[variable].storage, Storage::Constant(_)) => Some(Dependence::default()),
            None => self.find(self.facts.uniformity.value_of(variable)?, component, depth),
        }
    }
}

fn is_componentwise(operation: &Operation) -> bool {
    match operation {
        Operation::Unary(_) | Operation::Binary(_) | Operation::Construct(_) => true,
        Operation::Builtin(builtin) => matches!(builtin.name, "abs" | "min" | "max" | "clamp" | "select"),
        _ => false,
    }
}
