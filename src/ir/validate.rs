//! Checks a kernel's statements and scopes.
//!
//! After lowering, what it finds is the user's error. After a transform, it is ours.

use super::{
    expression::{ExpressionId, Operation},
    kernel::{Function, Kernel, VariableId},
    statement::{For, Loop, Statement, StatementKind},
    typing::{Typed, binary, expect},
    value_type::ValueType,
};
use crate::{Result, syntax::Span};

pub fn validate(kernel: &Kernel) -> Result {
    let mut validator = Validator { kernel, is_visible: vec![false; kernel.variables.len()], declared: Vec::new() };
    for global in &kernel.globals {
        global.value.map_or(Ok(()), |value| validator.value(value, &kernel[global.variable].ty))?;
        validator.declare(global.variable);
    }
    kernel.assertions.iter().try_for_each(|condition| validator.value(*condition, &ValueType::BOOL))?;
    for function in kernel.functions.iter() {
        validator.scoped(|validator| {
            function.parameters.iter().for_each(|parameter| validator.declare(*parameter));
            validator.statements(&function.body, Context { function, may_break: false, may_continue: false })
        })?;
    }
    Ok(())
}

struct Validator<'a> {
    kernel: &'a Kernel,
    /// For each variable.
    is_visible: Vec<bool>,
    /// Those that are visible, in order.
    declared: Vec<VariableId>,
}

#[derive(Clone, Copy)]
struct Context<'a> {
    function: &'a Function,
    may_break: bool,
    may_continue: bool,
}

impl Context<'_> {
    fn in_loop(self) -> Self {
        Self { may_break: true, may_continue: true, ..self }
    }
}

impl Validator<'_> {
    fn report<T>(&self, span: Span, outcome: Typed<T>) -> Result<T> {
        outcome.map_err(|why| self.kernel.source.error(span, format_args!("{why}")))
    }

    fn require(&self, holds: bool, span: Span, why: &str) -> Result {
        self.report(span, if holds { Ok(()) } else { Err(why.into()) })
    }

    fn declare(&mut self, variable: VariableId) {
        self.is_visible[variable.position()] = true;
        self.declared.push(variable);
    }

    fn scoped(&mut self, check: impl FnOnce(&mut Self) -> Result) -> Result {
        let outer = self.declared.len();
        check(self)?;
        self.declared.drain(outer..).for_each(|variable| self.is_visible[variable.position()] = false);
        Ok(())
    }

    fn expression(&self, id: ExpressionId) -> Result {
        let expression = &self.kernel[id];
        expression.operands.iter().try_for_each(|operand| self.expression(*operand))?;
        match expression.operation {
            Operation::Variable(variable) => {
                self.require(self.is_visible[variable.position()], expression.span, "this is not in scope")
            }
            // A transform may have changed the function's parameters.
            Operation::Call(function) => {
                let is_complete = self.kernel[function].parameters.len() == expression.operands.len();
                self.require(is_complete, expression.span, "this call lacks arguments")?;
                self.report(expression.span, self.kernel.result_type(&expression.operation, &expression.operands))
                    .map(drop)
            }
            _ => Ok(()),
        }
    }

    fn value(&self, id: ExpressionId, wanted: &ValueType) -> Result {
        self.expression(id)?;
        self.require(self.kernel[id].ty != ValueType::Nothing, self.kernel[id].span, "this function returns nothing")?;
        self.report(self.kernel[id].span, expect(&self.kernel[id].ty, wanted))
    }

    fn block(&mut self, block: &[Statement], context: Context) -> Result {
        self.scoped(|validator| validator.statements(block, context))
    }

    fn statements(&mut self, block: &[Statement], context: Context) -> Result {
        block.iter().try_for_each(|statement| self.statement(statement, context))
    }

    fn statement(&mut self, statement: &Statement, context: Context) -> Result {
        let span = statement.span;
        match &statement.kind {
            StatementKind::Declare { variable, value } => {
                self.value(*value, &self.kernel[*variable].ty)?;
                self.declare(*variable);
                Ok(())
            }
            StatementKind::Assign { .. } => self.assignment(statement),
            StatementKind::Block(block) => self.block(block, context),
            StatementKind::If { condition, accept, reject } => {
                self.value(*condition, &ValueType::BOOL)?;
                self.block(accept, context)?;
                self.block(reject, context)
            }
            StatementKind::Switch { cases, .. } => {
                statement.expressions().into_iter().try_for_each(|id| self.expression(*id))?;
                cases.iter().try_for_each(|case| self.block(&case.body, Context { may_break: true, ..context }))
            }
            StatementKind::For(counted) => self.scoped(|validator| validator.counted_loop(counted, span, context)),
            StatementKind::Loop(general) => self.scoped(|validator| validator.general_loop(general, context)),
            StatementKind::Break => self.require(context.may_break, span, "'break' needs a loop or a switch to leave"),
            StatementKind::Continue => self.require(context.may_continue, span, "'continue' needs a loop"),
            StatementKind::Return(value) => match (value, &context.function.result) {
                (None, ValueType::Nothing) => Ok(()),
                (None, result) => self.report(span, expect(&ValueType::Nothing, result)),
                (Some(value), result) => self.value(*value, result),
            },
            StatementKind::Assert(condition) => self.value(*condition, &ValueType::BOOL),
            StatementKind::Evaluate(_) | StatementKind::Copy(_) => {
                statement.expressions().into_iter().try_for_each(|id| self.expression(*id))
            }
        }
    }

    fn assignment(&self, statement: &Statement) -> Result {
        let StatementKind::Assign { target, operator, value } = statement.kind else { return Ok(()) };
        let kernel = self.kernel;
        self.expression(target)?;
        let is_variable = kernel.reference_space(target).is_some();
        self.require(is_variable, statement.span, "this cannot be changed; declare it with 'var'")?;
        let Some(operator) = operator else { return self.value(value, &kernel[target].ty) };
        self.expression(value)?;
        let result = self.report(statement.span, binary(operator, &kernel[target].ty, &kernel[value].ty))?;
        self.report(statement.span, expect(&result, &kernel[target].ty))
    }

    fn counted_loop(&mut self, counted: &For, span: Span, context: Context) -> Result {
        let ty = &self.kernel[counted.counter].ty;
        self.value(counted.start, ty)?;
        self.declare(counted.counter);
        self.value(counted.end, ty)?;
        self.value(counted.step, ty)?;
        let mut is_changed = false;
        self.kernel.each_changed_variable(&counted.body, &mut |variable| is_changed |= variable == counted.counter);
        self.require(!is_changed, span, "this loop's body changes its counter")?;
        self.block(&counted.body, context.in_loop())
    }

    fn general_loop(&mut self, general: &Loop, context: Context) -> Result {
        general.condition.map_or(Ok(()), |condition| self.value(condition, &ValueType::BOOL))?;
        self.statements(&general.body, context.in_loop())?;
        self.statements(&general.continuing, Context { may_break: false, may_continue: false, ..context })?;
        general.break_if.map_or(Ok(()), |condition| self.value(condition, &ValueType::BOOL))
    }
}
