//! A reduction's operator, whether built in or the kernel's own. Without an identity, a partial result may be absent.

use super::Module;
use crate::{
    Type,
    plan::program::{Reducer, StageCode},
};

impl Module<'_> {
    pub(super) fn identity(&mut self, form: &StageCode, reducer: &Reducer) -> String {
        match (reducer.algebra(), form.instance.uses[reducer.operand].identity) {
            (Some(algebra), _) => algebra.identity(),
            (None, Some(identity)) => self.kernel_function(form, identity) + "()",
            (None, None) => self.spell(&reducer.partial) + "()",
        }
    }

    /// The partial result for `value`, which is a `ty`.
    pub(super) fn enter(&mut self, form: &StageCode, reducer: &Reducer, ty: &Type, value: &str) -> String {
        match (reducer.algebra(), form.instance.uses[reducer.operand].identity) {
            (Some(algebra), _) => format!("{}({value})", self.function("enter", algebra.enter(ty))),
            (None, Some(_)) => value.into(),
            (None, None) => format!("{}({value}, 1)", self.spell(&reducer.partial)),
        }
    }

    /// The name of the function that joins two partial results.
    pub(super) fn join(&mut self, form: &StageCode, reducer: &Reducer) -> String {
        let (usage, partial) = (&form.instance.uses[reducer.operand], self.spell(&reducer.partial));
        let function = match usage.operator.map(|operator| self.kernel_function(form, operator)) {
            Some(operator) if usage.identity.is_some() => return operator,
            Some(operator) => format!(
                "(a: {partial}, b: {partial}) -> {partial} {{ if (a.present == 0) {{ return b; }} \
                 if (b.present == 0) {{ return a; }} return {partial}({operator}(a.value, b.value), 1); }}"
            ),
            None => reducer.algebra().map(|algebra| algebra.join()).unwrap_or_default(),
        };
        self.function("join", function)
    }
}

/// The target's value for the partial result `total`, and the condition under which there is one.
pub fn leave(form: &StageCode, reducer: &Reducer) -> (String, &'static str) {
    match (reducer.algebra(), form.instance.uses[reducer.operand].identity) {
        (Some(algebra), _) => (algebra.leave(), "true"),
        (None, Some(_)) => ("total".into(), "true"),
        (None, None) => ("total.value".into(), "total.present != 0"),
    }
}
