//! A plain shader may load or store its array as one value, though the array is a buffer's elements.

use super::lowering::{Lowering, Place};
use crate::{
    Result, Type,
    ir::{Action, ExpressionId, Function, Operation, Statement, StatementKind, Storage, ValueType},
    syntax::{NodeId, reject},
};

impl Lowering<'_> {
    /// Calls a new function that loads or stores a plain shader's array, element by element, if that has a length.
    pub fn move_all_elements(
        &mut self,
        place: &Place,
        action: Action,
        arguments: Vec<ExpressionId>,
        at: NodeId,
    ) -> Result<ExpressionId> {
        let ty = self.stated_type(place);
        if !ty.is_sized() || !matches!(action, Action::Load | Action::Store) {
            let name = &self.kernel.parameters[place.access.parameter].name;
            reject!(self.tree, at, "'{name}' is an array with no fixed size; index it, or pass it to a function");
        }
        self.check_constructible(&ty, at)?;
        let span = self.tree[at].span;
        let mut function = Function {
            name: "whole".into(),
            parameters: Vec::new(),
            result: ValueType::Nothing,
            body: Vec::new(),
            span,
        };
        let whole = if action == Action::Load {
            let zero = self.kernel.zero(ty.clone(), span)?;
            self.kernel.bind_var("whole", zero, &mut function.body)?
        } else {
            function.parameters.push(self.kernel.temporary("whole", Storage::Value, ValueType::Concrete(ty.clone())));
            self.kernel.variable(function.parameters[0], span)?
        };
        let array = match &ty {
            Type::Struct(wrapper) => {
                self.add(Operation::Member(wrapper.members[0].name[..].into()), vec![whole], at)?
            }
            _ => whole,
        };
        let each_element = self.move_each_element(Place { is_wrapped: false, ..place.clone() }, action, array, at)?;
        function.body.push(each_element);
        if action == Action::Load {
            function.result = ValueType::Concrete(ty);
            function.body.push(StatementKind::Return(Some(whole)).at(span));
        }
        let function = self.add_function(function)?;
        self.add(Operation::Call(function), arguments, at)
    }

    fn move_each_element(
        &mut self,
        place: Place,
        action: Action,
        array: ExpressionId,
        at: NodeId,
    ) -> Result<Statement> {
        let span = self.tree[at].span;
        let length = self.stated_type(&place).element().map_or(0, |(_, length)| length);
        let (counter, index) = self.kernel.counter("k", span)?;
        let stored = self.element_of_place(place, index, at)?;
        let held = self.kernel.element(array, index)?;
        let statement = if action == Action::Load {
            let loaded = self.access(&stored, action, Vec::new(), at)?;
            self.kernel.assign(held, None, loaded)
        } else {
            StatementKind::Evaluate(self.access(&stored, action, vec![held], at)?).at(span)
        };
        let end = self.kernel.integer(length, span)?;
        self.kernel.count_up(counter, end, vec![statement], span)
    }
}
