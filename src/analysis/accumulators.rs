//! The variables that a loop carries from pass to pass, and which of them only accumulate.
//!
//! An accumulator is only ever combined with further values, by one operator that is associative and commutative, and
//! nothing else in the loop looks at it. So it does not make one pass wait for another, and the passes could be shared
//! out. `s = 2 * s + x[k]` is none, nor is a sum that is stored on the way, nor compensated summation.

use crate::{
    ir::{
        BinaryOperator, Expression, ExpressionId, For, Kernel, Operation, Operator, Statement, StatementKind,
        VariableId, each_statement,
    },
    util::intern,
};

/// A variable from outside a loop that its body changes.
#[derive(Debug, PartialEq)]
pub struct Carried {
    pub variable: VariableId,
    pub accumulates: Option<Operator>,
}

/// What a helper changes through a private variable is not listed.
pub fn carried_variables(kernel: &Kernel, counted: &For) -> Vec<Carried> {
    let mut changed = Vec::new();
    kernel.each_changed_variable(&counted.body, &mut |variable| _ = intern(&mut changed, variable));
    each_statement(&counted.body, &mut |statement| {
        if let StatementKind::Declare { variable, .. } = statement.kind {
            changed.retain(|other| *other != variable);
        }
    });
    changed
        .into_iter()
        .map(|variable| Carried { variable, accumulates: accumulation(kernel, counted, variable) })
        .collect()
}

fn accumulation(kernel: &Kernel, counted: &For, variable: VariableId) -> Option<Operator> {
    let mut operators = Vec::new();
    let mut expected_uses = 0;
    each_statement(&counted.body, &mut |statement| {
        if let Some((operator, uses)) = update(kernel, statement, variable) {
            intern(&mut operators, operator);
            expected_uses += uses;
        }
    });
    let mut uses = 0;
    let mut count = |expression: &Expression| uses += u32::from(expression.variable() == Some(variable));
    kernel.each_expression(&counted.body, &mut count);
    [counted.end, counted.step].into_iter().for_each(|id| kernel.each_within(id, &mut count));
    let is_hidden_from_helpers = !kernel[variable].is_global;
    operators.first().copied().filter(|_| operators.len() == 1 && uses == expected_uses && is_hidden_from_helpers)
}

fn operator_of(operator: BinaryOperator) -> Option<Operator> {
    Some(match operator {
        BinaryOperator::Add => Operator::Add,
        BinaryOperator::Multiply => Operator::Mul,
        BinaryOperator::And => Operator::And,
        BinaryOperator::Or => Operator::Or,
        BinaryOperator::Xor => Operator::Xor,
        _ => return None,
    })
}

/// The operator with which a statement combines a value into the variable, and how often it names that to do so.
fn update(kernel: &Kernel, statement: &Statement, variable: VariableId) -> Option<(Operator, u32)> {
    let StatementKind::Assign { target, operator, value } = statement.kind else { return None };
    let is_variable = |id: &ExpressionId| kernel[*id].variable() == Some(variable);
    // A product with a matrix is not commutative.
    let is_by_component = |id: &ExpressionId| kernel[*id].ty.width().is_some();
    if !is_variable(&target) || ![target, value].iter().all(is_by_component) {
        return None;
    }
    let operands = &kernel[value].operands;
    let combined = match (operator, &kernel[value].operation) {
        (Some(BinaryOperator::Subtract), _) => return Some((Operator::Add, 1)),
        (Some(operator), _) => return Some((operator_of(operator)?, 1)),
        (None, Operation::Binary(operator)) => operator_of(*operator)?,
        (None, Operation::Builtin(builtin)) if matches!(builtin.name, "min" | "max") => builtin.name.parse().ok()?,
        _ => return None,
    };
    (operands.iter().any(is_variable) && operands.iter().all(is_by_component)).then_some((combined, 2))
}
