//! Adds expressions and variables to a kernel. Each expression gets its type, and its value if that is constant.

use std::rc::Rc;

use super::{
    access::{Access, Action},
    builtins::{Builtin, Effect},
    constant::Constant,
    expression::{BinaryOperator, Constructor, Expression, ExpressionId, Literal, Operation, UnaryOperator},
    kernel::{Kernel, Storage, Variable, VariableId},
    statement::{Block, For, Statement, StatementKind},
    value_type::{AddressSpace, ValueType},
};
use crate::{Result, Scalar, Type, syntax::Span};

impl Kernel {
    /// The one way to make an expression. It fails if the operands do not suit the operation.
    pub fn add(&mut self, operation: Operation, operands: Vec<ExpressionId>, span: Span) -> Result<ExpressionId> {
        let expression = self.typed(operation, operands, span)?;
        Ok(self.expressions.add(expression))
    }

    pub(super) fn typed(&self, operation: Operation, operands: Vec<ExpressionId>, span: Span) -> Result<Expression> {
        let ty =
            self.result_type(&operation, &operands).map_err(|why| self.source.error(span, format_args!("{why}")))?;
        let is_constant = self.is_constant(&operation) && operands.iter().all(|operand| self[*operand].is_constant);
        let ty = if is_constant { ty } else { ty.concretized() };
        let constant = if is_constant { self.constant(&operation, &operands, &ty) } else { None };
        let has_effects = has_effects(&operation) || operands.iter().any(|operand| self[*operand].has_effects);
        Ok(Expression { operation, operands, ty, span, is_constant, constant, has_effects })
    }

    fn is_constant(&self, operation: &Operation) -> bool {
        match operation {
            Operation::Variable(variable) => matches!(self[*variable].storage, Storage::Constant(_)),
            Operation::Builtin(builtin) => builtin.effect == Effect::Pure,
            Operation::Call(_) | Operation::Join(_) | Operation::Access(_) | Operation::Texture(_) => false,
            Operation::AddressOf | Operation::Dereference | Operation::Probe(_) => false,
            _ => true,
        }
    }

    fn constant(&self, operation: &Operation, operands: &[ExpressionId], ty: &ValueType) -> Option<Constant> {
        let first = operands.first().and_then(|first| self[*first].constant.as_ref());
        match (operation, first) {
            (Operation::Variable(variable), _) => match &self[*variable].storage {
                Storage::Constant(value) => value.clone(),
                _ => None,
            },
            (Operation::Binary(BinaryOperator::LogicalAnd), Some(Constant::Bool(false)))
            | (Operation::Binary(BinaryOperator::LogicalOr), Some(Constant::Bool(true))) => first.cloned(),
            _ => {
                let values: Option<Vec<Constant>> = operands.iter().map(|id| self[*id].constant.clone()).collect();
                self.fold(operation, operands, &values?, ty)
            }
        }
    }

    /// The same operation on other operands.
    pub fn with_operands(&mut self, id: ExpressionId, operands: Vec<ExpressionId>) -> Result<ExpressionId> {
        if self[id].operands == operands {
            return Ok(id);
        }
        self.add(self[id].operation.clone(), operands, self[id].span)
    }

    pub fn literal(&mut self, literal: Literal, span: Span) -> Result<ExpressionId> {
        self.add(Operation::Literal(Rc::new(literal)), Vec::new(), span)
    }

    /// With no suffix, so it takes the type of its use.
    pub fn integer(&mut self, value: u32, span: Span) -> Result<ExpressionId> {
        let ty = ValueType::Abstract(Scalar::I32.into());
        self.literal(Literal { text: value.to_string(), value: Constant::Integer(value.into()), ty }, span)
    }

    pub fn truth(&mut self, value: bool, span: Span) -> Result<ExpressionId> {
        self.literal(Literal { text: value.to_string(), value: Constant::Bool(value), ty: ValueType::BOOL }, span)
    }

    pub fn variable(&mut self, variable: VariableId, span: Span) -> Result<ExpressionId> {
        self.add(Operation::Variable(variable), Vec::new(), span)
    }

    pub fn binary(
        &mut self,
        left: ExpressionId,
        operator: BinaryOperator,
        right: ExpressionId,
    ) -> Result<ExpressionId> {
        self.add(Operation::Binary(operator), vec![left, right], self[left].span)
    }

    /// With an integer literal on the right.
    pub fn binary_with(&mut self, left: ExpressionId, operator: BinaryOperator, right: u32) -> Result<ExpressionId> {
        let right = self.integer(right, self[left].span)?;
        self.binary(left, operator, right)
    }

    pub fn builtin(&mut self, name: &str, arguments: Vec<ExpressionId>) -> Result<ExpressionId> {
        let builtin = Builtin::named(name).expect("transforms call only functions of the table");
        let span = self[arguments[0]].span;
        self.add(Operation::Builtin(builtin), arguments, span)
    }

    pub fn element(&mut self, base: ExpressionId, index: ExpressionId) -> Result<ExpressionId> {
        self.add(Operation::Index, vec![base, index], self[base].span)
    }

    pub fn member(&mut self, base: ExpressionId, name: &str) -> Result<ExpressionId> {
        self.add(Operation::Member(name.into()), vec![base], self[base].span)
    }

    pub fn not(&mut self, condition: ExpressionId) -> Result<ExpressionId> {
        self.add(Operation::Unary(UnaryOperator::Not), vec![condition], self[condition].span)
    }

    pub fn access(&mut self, access: Access, operands: Vec<ExpressionId>, span: Span) -> Result<ExpressionId> {
        self.add(Operation::Access(Rc::new(access)), operands, span)
    }

    pub fn zero(&mut self, ty: Type, span: Span) -> Result<ExpressionId> {
        self.add(Operation::Construct(Constructor::Of(ty)), Vec::new(), span)
    }

    /// `ty(value)`, unless the value has that type.
    pub fn convert(&mut self, value: ExpressionId, ty: Type) -> Result<ExpressionId> {
        if matches!(self[value].ty.widened(), ValueType::Concrete(found) if found == ty) {
            return Ok(value);
        }
        self.add(Operation::Construct(Constructor::Of(ty)), vec![value], self[value].span)
    }

    /// The value as a place of type `ty` holds it.
    pub fn wrapped(&mut self, value: ExpressionId, ty: &Type) -> Result<ExpressionId> {
        if !ty.components().is_some_and(|(scalar, _)| scalar.is_narrow()) {
            return Ok(value);
        }
        self.add(Operation::Wrap(ty.clone()), vec![value], self[value].span)
    }

    /// A variable that the source does not have. `hint` says what it is for.
    pub fn temporary(&mut self, hint: &str, storage: Storage, ty: ValueType) -> VariableId {
        let name = format!("kg_v{}_{hint}", self.variables.len()).into();
        self.variables.add(Variable { name, storage, is_global: false, ty, is_annotated: false })
    }

    /// A parameter for a new function, and an expression that names it.
    pub fn parameter(&mut self, hint: &str, ty: Type, span: Span) -> Result<(VariableId, ExpressionId)> {
        let variable = self.temporary(hint, Storage::Value, ValueType::Concrete(ty));
        Ok((variable, self.variable(variable, span)?))
    }

    /// A counter for [`Self::count_up`], and an expression that names it.
    pub fn counter(&mut self, hint: &str, span: Span) -> Result<(VariableId, ExpressionId)> {
        let variable = self.temporary(hint, Storage::Var(AddressSpace::Function), ValueType::U32);
        Ok((variable, self.variable(variable, span)?))
    }

    /// `for (var counter = 0u; counter < end; counter += 1)`.
    pub fn count_up(&mut self, counter: VariableId, end: ExpressionId, body: Block, span: Span) -> Result<Statement> {
        let counted = For {
            counter,
            start: self.zero(Type::U32, span)?,
            comparison: BinaryOperator::Less,
            end,
            direction: BinaryOperator::Add,
            step: self.integer(1, span)?,
            body,
        };
        Ok(StatementKind::For(counted).at(span))
    }

    /// Appends `let hint = value` to the block, and gives an expression that names it.
    pub fn bind_let(&mut self, hint: &str, value: ExpressionId, block: &mut Block) -> Result<ExpressionId> {
        self.bind(hint, Storage::Value, value, block)
    }

    /// The same with `var`.
    pub fn bind_var(&mut self, hint: &str, value: ExpressionId, block: &mut Block) -> Result<ExpressionId> {
        self.bind(hint, Storage::Var(AddressSpace::Function), value, block)
    }

    /// The same with `let value: ty`, which converts an abstract value.
    pub fn bind_typed(&mut self, value: ExpressionId, ty: &ValueType, block: &mut Block) -> Result<ExpressionId> {
        let span = self[value].span;
        let variable = self.temporary("value", Storage::Value, ty.widened());
        self.variables[variable].is_annotated = true;
        block.push(StatementKind::Declare { variable, value }.at(span));
        self.variable(variable, span)
    }

    fn bind(&mut self, hint: &str, storage: Storage, value: ExpressionId, block: &mut Block) -> Result<ExpressionId> {
        let span = self[value].span;
        let variable = self.temporary(hint, storage, self[value].ty.widened().concretized());
        block.push(StatementKind::Declare { variable, value }.at(span));
        self.variable(variable, span)
    }

    /// The same part of a variable, with its indices evaluated once, by statements that are appended to the block.
    pub fn pin_indices(&mut self, reference: ExpressionId, block: &mut Block) -> Result<ExpressionId> {
        let mut operands = self[reference].operands.clone();
        for (position, operand) in operands.iter_mut().enumerate() {
            if position == 0 {
                *operand = self.pin_indices(*operand, block)?;
            } else if !self[*operand].is_constant {
                *operand = self.bind_let("index", *operand, block)?;
            }
        }
        self.with_operands(reference, operands)
    }

    pub fn assign(&self, target: ExpressionId, operator: Option<BinaryOperator>, value: ExpressionId) -> Statement {
        StatementKind::Assign { target, operator, value }.at(self[target].span)
    }
}

fn has_effects(operation: &Operation) -> bool {
    match operation {
        Operation::Call(_) | Operation::Join(_) | Operation::Foreign(..) | Operation::Probe(_) => true,
        Operation::Builtin(builtin) => builtin.effect != Effect::Pure,
        Operation::Texture(call) => call.has_effects(),
        Operation::Access(access) => {
            access.action.writes() || matches!(access.action, Action::UniformLoad | Action::Atomic(_))
        }
        _ => false,
    }
}
