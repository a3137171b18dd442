//! The variables that a loop carries from pass to pass, and whether they only accumulate.
//!
//! An accumulator is only ever combined with further values, and nothing else in the loop looks at it. So it does not
//! make one pass wait for another, and the passes can be shared out. `s = 2 * s + x[k]` is none, nor is a sum that is
//! stored on the way, nor compensated summation.

use super::{
    facts::Facts,
    obstacle::{Cause, Possible},
};
use crate::{
    ir::{
        BinaryOperator, ExpressionId, Kernel, Operation, Operator, Statement, StatementKind, VariableId, each_declared,
    },
    util::intern,
};

#[derive(Clone, Debug, PartialEq)]
pub enum Accumulator {
    /// Combined by one operator that is associative and commutative.
    Total(VariableId, Operator),
    Best(Best),
}

/// `if (candidate < variable) { variable = candidate; companion = …; }`, with any of the four comparisons.
#[derive(Clone, Debug, PartialEq)]
pub struct Best {
    pub variable: VariableId,
    /// With the candidate on its left.
    pub comparison: BinaryOperator,
    pub companions: Vec<VariableId>,
    /// That of the `if`.
    pub condition: ExpressionId,
}

impl Accumulator {
    pub fn variables(&self) -> Vec<VariableId> {
        match self {
            Accumulator::Total(variable, _) => vec![*variable],
            Accumulator::Best(best) => [&[best.variable], &best.companions[..]].concat(),
        }
    }

    /// Whether a part of the passes can start afresh, and not from the variable's first value.
    pub fn has_identity(&self) -> bool {
        matches!(self, Accumulator::Total(_, Operator::Add | Operator::Mul | Operator::Xor))
    }
}

/// The variables from outside a loop that its body changes. A helper's changes to private variables are not listed.
pub fn carried_variables(kernel: &Kernel, body: &[Statement]) -> Vec<VariableId> {
    let mut changed = Vec::new();
    kernel.each_changed_variable(body, &mut |variable| _ = intern(&mut changed, variable));
    each_declared(body, &mut |variable| changed.retain(|other| *other != variable));
    changed
}

/// Whether transforms can keep the variable in a struct of their own.
pub fn is_plain(kernel: &Kernel, variable: VariableId) -> bool {
    let components = kernel[variable].ty.value().and_then(|ty| ty.components());
    !kernel[variable].is_global && components.is_some_and(|(scalar, _)| !scalar.is_narrow())
}

/// All that a loop with this body carries.
pub fn accumulators(facts: &Facts, body: &[Statement]) -> Possible<Vec<Accumulator>> {
    let kernel = facts.kernel;
    let carried = carried_variables(kernel, body);
    let mut finder = Finder { facts, carried: &carried, found: Vec::new() };
    finder.block(body)?;
    Ok(finder.found)
}

struct Finder<'a> {
    facts: &'a Facts<'a>,
    carried: &'a [VariableId],
    found: Vec<Accumulator>,
}

impl Finder<'_> {
    fn block(&mut self, block: &[Statement]) -> Possible {
        for statement in block {
            let fault = Cause::RunningValue.at(statement.span);
            if let Some(accumulator) = self.total(statement).or_else(|| self.best(statement)) {
                self.add(accumulator).ok_or(fault)?;
            } else if statement.expressions().into_iter().any(|id| self.sees_carried(*id)) {
                return Err(fault);
            } else {
                statement.blocks().into_iter().try_for_each(|inner| self.block(inner))?;
            }
        }
        Ok(())
    }

    /// A total may have several updates, but each variable belongs to one accumulator.
    fn add(&mut self, accumulator: Accumulator) -> Option<()> {
        let variables = accumulator.variables();
        let overlaps = |known: &&Accumulator| known.variables().iter().any(|variable| variables.contains(variable));
        match self.found.iter().find(overlaps) {
            Some(known) if *known == accumulator && matches!(known, Accumulator::Total(..)) => {}
            None if variables.iter().all(|variable| is_plain(self.facts.kernel, *variable)) => {
                self.found.push(accumulator)
            }
            _ => return None,
        }
        Some(())
    }

    fn sees_carried(&self, id: ExpressionId) -> bool {
        self.facts.kernel.mentions(id, &|variable| self.carried.contains(&variable))
    }

    /// It does not look at what the loop carries, and it is no matter whether it is evaluated.
    fn is_independent(&self, id: ExpressionId) -> bool {
        !self.sees_carried(id) && self.facts.effects_of(id).only_loads()
    }

    fn total(&self, statement: &Statement) -> Option<Accumulator> {
        let kernel = self.facts.kernel;
        let StatementKind::Assign { target, operator, value } = statement.kind else { return None };
        let variable = kernel.root_variable(target).filter(|variable| self.carried.contains(variable))?;
        if !kernel[target].operands.iter().skip(1).all(|index| self.is_independent(*index)) {
            return None;
        }
        let operator = match operator {
            Some(operator) => operator_of(operator).filter(|_| self.is_contribution(value))?,
            None => self.chain(value, target)?,
        };
        Some(Accumulator::Total(variable, operator))
    }

    /// A product with a matrix is not commutative.
    fn is_contribution(&self, id: ExpressionId) -> bool {
        self.is_independent(id) && self.facts.kernel[id].ty.width().is_some()
    }

    /// The one operator with which `value` combines the target with other values, as in `a + s - b`.
    fn chain(&self, value: ExpressionId, target: ExpressionId) -> Option<Operator> {
        let kernel = self.facts.kernel;
        let operands = &kernel[value].operands;
        let position = operands.iter().position(|operand| self.sees_carried(*operand))?;
        let operator = match &kernel[value].operation {
            Operation::Binary(BinaryOperator::Subtract) if position == 1 => return None,
            Operation::Binary(operator) => operator_of(*operator)?,
            Operation::Builtin(builtin) if builtin.name == "fma" && position == 2 => Operator::Add,
            Operation::Builtin(builtin) if matches!(builtin.name, "min" | "max") => builtin.name.parse().ok()?,
            _ => return None,
        };
        let mut others = operands.iter().enumerate().filter(|(other, _)| *other != position);
        let rest = operands[position];
        let holds_target = kernel.is_same(rest, target) || self.chain(rest, target) == Some(operator);
        (holds_target && others.all(|(_, other)| self.is_contribution(*other))).then_some(operator)
    }

    fn best(&self, statement: &Statement) -> Option<Accumulator> {
        let kernel = self.facts.kernel;
        let StatementKind::If { condition, ref accept, ref reject } = statement.kind else { return None };
        let Comparison { candidate, comparison, variable } = self.comparison(condition)?;
        let mut companions = Vec::new();
        let mut takes_candidate = false;
        for statement in accept {
            match statement.kind {
                StatementKind::Declare { value, .. } if self.is_independent(value) => {}
                StatementKind::Assign { target, operator: None, value } if self.is_independent(value) => {
                    let assigned = kernel[target].variable().filter(|assigned| self.carried.contains(assigned))?;
                    if assigned != variable {
                        intern(&mut companions, assigned);
                    } else if kernel.is_same(value, candidate) {
                        takes_candidate = true;
                    } else {
                        return None;
                    }
                }
                _ => return None,
            }
        }
        (takes_candidate && reject.is_empty()).then_some(Accumulator::Best(Best {
            variable,
            comparison,
            companions,
            condition,
        }))
    }

    /// The one test of a carried variable among conditions that are joined by `&&`.
    fn comparison(&self, condition: ExpressionId) -> Option<Comparison> {
        use BinaryOperator::*;
        let kernel = self.facts.kernel;
        let (&Operation::Binary(operator), &[left, right]) =
            (&kernel[condition].operation, &kernel[condition].operands[..])
        else {
            return None;
        };
        let is_on_left = self.sees_carried(left);
        let (carried, other) = if is_on_left { (left, right) } else { (right, left) };
        if !self.is_independent(other) {
            return None;
        }
        let comparison = match (operator, is_on_left) {
            (LogicalAnd, _) => return self.comparison(carried),
            (Less, false) | (Greater, true) => Less,
            (Greater, false) | (Less, true) => Greater,
            (LessOrEqual, false) | (GreaterOrEqual, true) => LessOrEqual,
            (GreaterOrEqual, false) | (LessOrEqual, true) => GreaterOrEqual,
            _ => return None,
        };
        let variable = kernel[carried].variable().filter(|variable| self.carried.contains(variable))?;
        Some(Comparison { candidate: other, comparison, variable })
    }
}

struct Comparison {
    candidate: ExpressionId,
    comparison: BinaryOperator,
    variable: VariableId,
}

fn operator_of(operator: BinaryOperator) -> Option<Operator> {
    Some(match operator {
        BinaryOperator::Add | BinaryOperator::Subtract => Operator::Add,
        BinaryOperator::Multiply => Operator::Mul,
        BinaryOperator::And | BinaryOperator::LogicalAnd => Operator::And,
        BinaryOperator::Or | BinaryOperator::LogicalOr => Operator::Or,
        BinaryOperator::Xor => Operator::Xor,
        _ => return None,
    })
}
