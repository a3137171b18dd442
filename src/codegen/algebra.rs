//! A reduction's operator, whether built in or the kernel's own. Without an identity, a partial result may be absent.

use super::module::Module;
use crate::{
    Type,
    plan::program::{Reducer, StageCode},
};

/// What the partial result `total` means for the target.
pub struct Outcome {
    pub value: String,
    /// Under this condition there is one.
    pub exists: &'static str,
}

pub fn outcome(stage: &StageCode, reducer: &Reducer) -> Outcome {
    match (reducer.algebra(), stage.instance.uses[reducer.operand].identity) {
        (Some(algebra), _) => Outcome { value: algebra.leave(), exists: "true" },
        (None, Some(_)) => Outcome { value: "total".into(), exists: "true" },
        (None, None) => Outcome { value: "total.value".into(), exists: "total.present != 0" },
    }
}

impl Module<'_> {
    pub(super) fn identity(&mut self, stage: &StageCode, reducer: &Reducer) -> String {
        match (reducer.algebra(), stage.instance.uses[reducer.operand].identity) {
            (Some(algebra), _) => algebra.identity(),
            (None, Some(identity)) => self.kernel_function(stage, identity) + "()",
            (None, None) => self.spell(&reducer.partial) + "()",
        }
    }

    /// The partial result for `value`, which is a `ty`.
    pub(super) fn partial_of(&mut self, stage: &StageCode, reducer: &Reducer, ty: &Type, value: &str) -> String {
        match (reducer.algebra(), stage.instance.uses[reducer.operand].identity) {
            (Some(algebra), _) => format!("{}({value})", self.function("enter", algebra.enter(ty))),
            (None, Some(_)) => value.into(),
            (None, None) => format!("{}({value}, 1)", self.spell(&reducer.partial)),
        }
    }

    /// The name of the function that joins two partial results.
    pub(super) fn join(&mut self, stage: &StageCode, reducer: &Reducer) -> String {
        let usage = &stage.instance.uses[reducer.operand];
        let partial = self.spell(&reducer.partial);
        let function = match usage.operator.map(|operator| self.kernel_function(stage, operator)) {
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
