//! Which items can get to a place in the kernel, by its tests of their coordinates.
//!
//! A tile runs both sides of a branch, so there no check of an index may be dropped for this.

use super::{
    items::{Items, either_items},
    statements::Run,
};
use crate::{
    analysis::affine::{Affine, Interval},
    ir::{BinaryOperator, ExpressionId, Operation, Statement, StatementKind, UnaryOperator},
};

/// Narrows the items by one part of a condition.
type Narrow<'a, 'k> = dyn Fn(&mut Run<'k>, usize, Items) -> Items + 'a;

impl<'k> Run<'k> {
    /// Those of the items for which the condition may come out as `holds`.
    pub fn items_where(&mut self, condition: ExpressionId, holds: bool, items: Items) -> Items {
        self.step(|run| Some(run.narrow(condition, holds, items))).unwrap_or(items)
    }

    fn narrow(&mut self, condition: ExpressionId, holds: bool, items: Items) -> Items {
        let kernel = self.kernel;
        let operands = &kernel[condition].operands[..];
        match (&kernel[condition].operation, operands) {
            (Operation::Unary(UnaryOperator::Not), &[operand]) => self.items_where(operand, !holds, items),
            (Operation::Binary(operator), _) if operator.is_logical() || operator.is_bitwise() => {
                let needs_all = match operator {
                    BinaryOperator::LogicalAnd | BinaryOperator::And => holds,
                    BinaryOperator::LogicalOr | BinaryOperator::Or => !holds,
                    _ => return items,
                };
                self.by_parts(2, needs_all, items, &|run, side, items| run.items_where(operands[side], holds, items))
            }
            (Operation::Builtin(builtin), &[vector]) if matches!(builtin.name, "any" | "all") => {
                let width = kernel[vector].ty.width().unwrap_or(1) as usize;
                let needs_all = holds == (builtin.name == "all");
                self.by_parts(width, needs_all, items, &|run, part, items| run.compare(vector, part, holds, items))
            }
            (Operation::Variable(variable), _) => match self.uniformity.value_of(*variable) {
                Some(value) => self.items_where(value, holds, items),
                None => items,
            },
            (Operation::Call(function), _) if operands.iter().all(|operand| !kernel[*operand].has_effects) => {
                let [Statement { kind: StatementKind::Return(Some(result)), .. }] = kernel[*function].body[..] else {
                    return items;
                };
                let arguments: Vec<_> = operands.iter().map(|operand| self.peek(*operand)).collect();
                for (parameter, argument) in kernel[*function].parameters.iter().zip(arguments) {
                    self.bind(*parameter, argument);
                }
                self.items_where(result, holds, items)
            }
            _ => self.compare(condition, 0, holds, items),
        }
    }

    /// The items that pass all of so many tests, or else any of them.
    fn by_parts(&mut self, parts: usize, needs_all: bool, items: Items, narrow: &Narrow<'_, 'k>) -> Items {
        if needs_all {
            (0..parts).fold(items, |left, part| narrow(self, part, left))
        } else {
            (0..parts).fold(None, |found, part| either_items(found, narrow(self, part, items)))
        }
    }

    /// For one component of what may be a comparison of a coordinate and a constant.
    fn compare(&mut self, id: ExpressionId, component: usize, holds: bool, items: Items) -> Items {
        let mut narrowed = items?;
        let Some(Test { axis, threshold: at, orders }) = self.test(id, component) else { return items };
        let Interval(least, most) = narrowed[axis];
        let [below, equal, above] = orders.map(|passes| passes == holds);
        let least = if below && least < at { least } else { least.max(at + i64::from(!equal)) };
        let most = if above && most > at { most } else { most.min(at - i64::from(!equal)) };
        narrowed[axis] = Interval(least, most);
        (least <= most).then_some(narrowed)
    }

    fn test(&mut self, id: ExpressionId, component: usize) -> Option<Test> {
        let expression = &self.kernel[id];
        let (&Operation::Binary(operator), &[left, right]) = (&expression.operation, &expression.operands[..]) else {
            return None;
        };
        // Calls would be followed once more for each look at them.
        if expression.has_effects {
            return None;
        }
        let mut orders = match operator {
            BinaryOperator::Less => [true, false, false],
            BinaryOperator::LessOrEqual => [true, true, false],
            BinaryOperator::Equal => [false, true, false],
            BinaryOperator::NotEqual => [true, false, true],
            BinaryOperator::GreaterOrEqual => [false, true, true],
            BinaryOperator::Greater => [false, false, true],
            _ => return None,
        };
        let mut sides = [self.component(left, component)?, self.component(right, component)?];
        if sides[0].point().is_some() {
            sides.reverse();
            orders.reverse();
        }
        let (axis, term) = sides[0].along_axis(self.extents).filter(|(_, term)| !term.wrapped)?;
        Some(Test { axis, threshold: sides[1].point()? - term.offset.point()?, orders })
    }

    pub fn component(&mut self, id: ExpressionId, component: usize) -> Option<Affine> {
        let components = self.peek(id);
        (*components.get(if components.len() == 1 { 0 } else { component })?).filter(Affine::is_faithful)
    }
}

/// A comparison of one coordinate.
struct Test {
    axis: usize,
    threshold: i64,
    /// Its result for a coordinate below the threshold, at it, and above it.
    orders: [bool; 3],
}
