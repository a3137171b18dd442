//! Whether the passes of a loop keep to elements of their own, in the buffers that it stores to.
//!
//! That holds if all accesses to such a buffer agree in one component of their index, and this is the counter times a
//! stride, plus something invariant. A stride other than 1 must also not wrap around to the same element, which is
//! left to a test while the kernel runs.

use super::{
    facts::Facts,
    index_form::{Axis, IndexForm, Term, partial_form},
    invariance::Invariance,
    obstacle::{Cause, Possible},
};
use crate::ir::{Expression, ExpressionId, For, Indexing, Operation};

/// The sum of its terms, which have no axis, and whose values can stand before the loop.
pub type Stride = Vec<Term>;

/// The strides that need the test.
pub fn strides_to_test(facts: &Facts, invariance: &Invariance, counted: &For) -> Possible<Vec<Stride>> {
    let kernel = facts.kernel;
    let stored = facts.effects_in(&counted.body).stores;
    let mut accesses = Vec::<&Expression>::new();
    kernel.each_expression(&counted.body, &mut |expression| {
        if facts.effects.of_operation(kernel, expression).touched() & stored != 0 {
            accesses.push(expression);
        }
    });
    if let Some(call) = accesses.iter().find(|expression| matches!(expression.operation, Operation::Call(_))) {
        return Err(Cause::SharedElement.at(call.span));
    }
    let checker = Checker { facts, invariance, counted };
    let mut strides = Vec::new();
    for parameter in (0..kernel.parameters.len()).filter(|parameter| stored >> parameter & 1 != 0) {
        let is_ours =
            |expression: &&Expression| expression.access().is_some_and(|access| access.parameter == parameter);
        let ours: Vec<&Expression> = accesses.iter().copied().filter(is_ours).collect();
        let stride = (0..3).find_map(|component| checker.common_stride(&ours, component));
        let stride = stride.ok_or(Cause::SharedElement.at(ours[ours.len() - 1].span))?;
        if !matches!(&stride[..], [Term { factor, values, .. }] if factor % 2 == 1 && values.is_empty()) {
            strides.push(stride);
        }
    }
    Ok(strides)
}

struct Checker<'a> {
    facts: &'a Facts<'a>,
    invariance: &'a Invariance<'a>,
    counted: &'a For,
}

impl Checker<'_> {
    fn common_stride(&self, accesses: &[&Expression], component: usize) -> Option<Stride> {
        let indexing = accesses[0].access()?.index;
        let width = match indexing {
            Indexing::None => 0,
            Indexing::Linear => 1,
            Indexing::Vector => 3,
        };
        if component >= width
            || accesses.iter().any(|other| other.access().is_none_or(|access| access.index != indexing))
        {
            return None;
        }
        let form = |access: &Expression| partial_form(&self.facts.uniformity, access.operands[0], component);
        let first = form(accesses[0]);
        let all_agree = accesses.iter().all(|other| self.is_same_form(&first, &form(other)));
        self.stride(&first).filter(|_| all_agree)
    }

    fn stride(&self, form: &IndexForm) -> Option<Stride> {
        let mut stride = Stride::new();
        for term in form {
            match term.axis {
                Some(Axis::Counter(counter)) if counter == self.counted.counter => {
                    let hoisted = |(value, component): &(ExpressionId, usize)| {
                        Some((self.invariance.hoisted(*value)?, *component))
                    };
                    let values = term.values.iter().map(hoisted).collect::<Option<_>>()?;
                    stride.push(Term { factor: term.factor, values, axis: None });
                }
                Some(Axis::Counter(variable) | Axis::Argument(variable, _)) if self.invariance.declares(variable) => {
                    return None;
                }
                Some(Axis::Rest(id, _)) if !self.invariance.holds_for(id) => return None,
                _ => {}
            }
        }
        (!stride.is_empty()).then_some(stride)
    }

    fn is_same_form(&self, a: &IndexForm, b: &IndexForm) -> bool {
        a.len() == b.len() && a.iter().zip(b).all(|(a, b)| self.is_same_term(a, b))
    }

    fn is_same_term(&self, a: &Term, b: &Term) -> bool {
        let has_same_axis = match (a.axis, b.axis) {
            (Some(Axis::Rest(a, ours)), Some(Axis::Rest(b, theirs))) => self.is_same_value((a, ours), (b, theirs)),
            (a, b) => a == b,
        };
        has_same_axis
            && a.factor == b.factor
            && a.values.len() == b.values.len()
            && a.values.iter().zip(&b.values).all(|(a, b)| self.is_same_value(*a, *b))
    }

    /// Two expressions may have been evaluated at different times, so neither may name a variable that changes.
    fn is_same_value(&self, (a, ours): (ExpressionId, usize), (b, theirs): (ExpressionId, usize)) -> bool {
        let Facts { kernel, uniformity, .. } = self.facts;
        let [a, b] = [a, b].map(|id| self.invariance.hoisted(id).unwrap_or(id));
        let is_timeless = || !kernel.mentions(a, &|variable| uniformity.is_changed(variable));
        ours == theirs && (a == b || kernel.is_same(a, b) && is_timeless())
    }
}
