//! What a condition says of the item's x coordinate, as `p.x >= back` does before a load of `x[i - back]`.

use super::statements::Run;
use crate::{
    analysis::affine::{Affine, Interval},
    ir::{BinaryOperator::*, ExpressionId, Operation, UnaryOperator},
};

impl Run<'_> {
    /// The columns of the items that get here, and for which the condition is `outcome`.
    pub fn columns_if(&mut self, condition: ExpressionId, outcome: bool) -> Interval {
        let narrowed = self.bound_on_column(condition, outcome).and_then(|bound| bound.meet(self.columns));
        narrowed.unwrap_or(self.columns)
    }

    fn bound_on_column(&mut self, condition: ExpressionId, outcome: bool) -> Option<Interval> {
        let expression = &self.kernel[condition];
        match (&expression.operation, &expression.operands[..]) {
            _ if expression.has_effects => None,
            (Operation::Unary(UnaryOperator::Not), &[operand]) => self.bound_on_column(operand, !outcome),
            (&Operation::Binary(operator), &[left, right]) if operator.is_logical() => {
                let says_both = outcome == (operator == LogicalAnd);
                says_both.then(|| self.columns_if(left, outcome).meet(self.columns_if(right, outcome)))?
            }
            (&Operation::Binary(operator), &[left, right]) => {
                // As `lesser + gap <= greater`.
                let (lesser, greater, gap) = match (operator, outcome) {
                    (Less, true) | (GreaterOrEqual, false) => (left, right, 1),
                    (LessOrEqual, true) | (Greater, false) => (left, right, 0),
                    (Greater, true) | (LessOrEqual, false) => (right, left, 1),
                    (GreaterOrEqual, true) | (Less, false) => (right, left, 0),
                    _ => return None,
                };
                let ([Some(lesser)], [Some(greater)]) = (&self.peek(lesser)[..], &self.peek(greater)[..]) else {
                    return None;
                };
                let Interval(first, last) = self.columns;
                match (self.offset_from_column(lesser), self.offset_from_column(greater)) {
                    (Some(offset), _) => Some(Interval(first, greater.point()? - gap - offset)),
                    (_, Some(offset)) => Some(Interval(lesser.point()? + gap - offset, last)),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn offset_from_column(&self, number: &Affine) -> Option<i64> {
        let (axis, term) = number.along_axis(self.extents)?;
        term.offset.point().filter(|_| axis == 0 && !term.wrapped && number.is_faithful())
    }
}
