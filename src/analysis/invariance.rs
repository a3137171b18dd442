//! What stays the same throughout one loop.

use super::facts::Facts;
use crate::{
    ir::{ExpressionId, For, StatementKind, VariableId, each_declared, each_statement},
    util::Set,
};

pub struct Invariance<'a> {
    facts: &'a Facts<'a>,
    /// The variables that the loop declares, its counter among them.
    inner: Set<VariableId>,
    /// The variables that may differ from one pass to another.
    varying: Set<VariableId>,
}

impl<'a> Invariance<'a> {
    pub fn of(facts: &'a Facts<'a>, counted: &For) -> Self {
        let mut inner = Set::from_iter([counted.counter]);
        each_declared(&counted.body, &mut |variable| _ = inner.insert(variable));
        let mut table = Self { facts, varying: inner.clone(), inner };
        facts.kernel.each_changed_variable(&counted.body, &mut |variable| _ = table.varying.insert(variable));
        each_statement(&counted.body, &mut |statement| {
            if let StatementKind::Declare { variable, value } = statement.kind
                && !facts.uniformity.is_changed(variable)
                && table.holds_for(value)
            {
                table.varying.remove(&variable);
            }
        });
        table
    }

    pub fn holds_for(&self, id: ExpressionId) -> bool {
        self.facts.is_repeatable(id) && !self.facts.kernel.mentions(id, &|variable| self.varying.contains(&variable))
    }

    pub fn declares(&self, variable: VariableId) -> bool {
        self.inner.contains(&variable)
    }

    /// An invariant value as an expression that can stand before the loop, if that takes only another name for it.
    pub fn hoisted(&self, id: ExpressionId) -> Option<ExpressionId> {
        let kernel = self.facts.kernel;
        match kernel[id].variable().filter(|variable| self.declares(*variable)) {
            _ if !self.holds_for(id) => None,
            Some(alias) => self.hoisted(self.facts.uniformity.value_of(alias)?),
            None => (!kernel.mentions(id, &|variable| self.declares(variable))).then_some(id),
        }
    }
}
