//! What each value varies with: the item, the passes of loops, or what is stored while the kernel runs.
//!
//! A helper's parameter may be anything, but stays the same during the call.

use crate::{
    ir::{
        Action, ExpressionId, Kernel, Operation, Role, Statement, StatementKind, Storage, VariableId, each_statement,
    },
    util::{Map, Set},
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variation {
    /// It may differ between items.
    pub with_item: bool,
    /// The counters of the `For` loops with whose passes it may change.
    pub counters: Vec<VariableId>,
    /// It may change at any time, as it reads a variable that is assigned to, or a buffer.
    pub freely: bool,
}

impl Variation {
    const FREE: Variation = Variation { with_item: true, counters: Vec::new(), freely: true };

    fn with(mut self, other: Variation) -> Self {
        self.with_item |= other.with_item;
        self.freely |= other.freely;
        other.counters.into_iter().for_each(|counter| _ = crate::util::intern(&mut self.counters, counter));
        self
    }

    /// It is the same for all items, all the time.
    pub fn is_uniform(&self) -> bool {
        !self.with_item && !self.freely && self.counters.is_empty()
    }
}

pub struct Uniformity<'a> {
    pub kernel: &'a Kernel,
    /// The variables that are assigned to or have their address taken. The counter of a `For` is neither.
    changed: Set<VariableId>,
    variables: Map<VariableId, Variation>,
    /// The value of each variable that keeps it.
    values: Map<VariableId, ExpressionId>,
}

impl<'a> Uniformity<'a> {
    pub fn of(kernel: &'a Kernel) -> Self {
        let mut table = Self { kernel, changed: Set::default(), variables: Map::default(), values: Map::default() };
        for function in kernel.functions.iter() {
            kernel.each_changed_variable(&function.body, &mut |variable| _ = table.changed.insert(variable));
            let by_item = Variation { with_item: true, ..Variation::default() };
            table.variables.extend(function.parameters.iter().map(|parameter| (*parameter, by_item.clone())));
        }
        for (role, variable) in kernel.entry_parameters() {
            let is_shared =
                matches!(role, Role::Value | Role::Range | Role::GroupSize | Role::Builtin("num_workgroups"));
            table.variables.insert(variable, Variation { with_item: !is_shared, ..Variation::default() });
        }
        for function in kernel.functions.iter() {
            each_statement(&function.body, &mut |statement| table.declare(statement));
        }
        table
    }

    fn declare(&mut self, statement: &Statement) {
        match statement.kind {
            StatementKind::Declare { variable, value } if !self.is_changed(variable) => {
                self.variables.insert(variable, self.variation(value));
                self.values.insert(variable, value);
            }
            StatementKind::For(ref counted) => {
                let own = Variation { counters: vec![counted.counter], ..Variation::default() };
                self.variables.insert(counted.counter, own.clone());
                self.variables.insert(
                    counted.counter,
                    own.with(self.variation(counted.start)).with(self.variation(counted.step)),
                );
            }
            _ => {}
        }
    }

    pub fn is_changed(&self, variable: VariableId) -> bool {
        let is_shared = self.kernel[variable].is_global && matches!(self.kernel[variable].storage, Storage::Var(_));
        is_shared || self.changed.contains(&variable)
    }

    /// The expression that a variable got its one value from.
    pub fn value_of(&self, variable: VariableId) -> Option<ExpressionId> {
        self.values.get(&variable).copied()
    }

    pub fn variation(&self, id: ExpressionId) -> Variation {
        let expression = &self.kernel[id];
        let own = match &expression.operation {
            _ if expression.is_constant => return Variation::default(),
            Operation::Variable(variable) => self.variables.get(variable).cloned().unwrap_or(Variation::FREE),
            Operation::Dereference => Variation::FREE,
            _ if expression.has_effects => Variation::FREE,
            _ if self.reads_what_may_change(id) => Variation::FREE,
            _ => Variation::default(),
        };
        expression.operands.iter().fold(own, |all, operand| all.with(self.variation(*operand)))
    }

    /// Any buffer may be one that the kernel stores to, as two arguments may be the same.
    fn reads_what_may_change(&self, id: ExpressionId) -> bool {
        self.kernel[id].access().is_some_and(|access| {
            let is_value =
                access.action == Action::Load && self.kernel.parameters[access.parameter].role == Role::Uniform;
            !is_value && !access.action.measures()
        })
    }

    /// Whether an expression in a loop's head is sure to give the same at each pass, and to do nothing else.
    pub fn is_invariant(&self, id: ExpressionId, counter: VariableId) -> bool {
        let expression = &self.kernel[id];
        let is_steady = match expression.operation {
            // Whatever it was made from, it keeps its value.
            Operation::Variable(variable) => variable != counter && !self.is_changed(variable),
            Operation::Dereference => false,
            _ => !expression.has_effects && !self.reads_what_may_change(id),
        };
        is_steady && expression.operands.iter().all(|operand| self.is_invariant(*operand, counter))
    }
}
