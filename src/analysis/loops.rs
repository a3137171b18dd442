//! Facts about loops and their bodies.

use crate::{
    ir::{BinaryOperator, For, Kernel, Statement, StatementKind, ValueType, each_statement},
    syntax::Span,
};

/// Whether a `break` or a `continue` within the block leaves it.
pub fn has_jump(block: &[Statement]) -> bool {
    escapes(block, true)
}

fn escapes(block: &[Statement], counts_breaks: bool) -> bool {
    block.iter().any(|statement| match statement.kind {
        StatementKind::Break => counts_breaks,
        StatementKind::Continue => true,
        _ if statement.is_loop() => false,
        StatementKind::Switch { .. } => statement.blocks().iter().any(|case| escapes(case, false)),
        _ => statement.blocks().iter().any(|inner| escapes(inner, counts_breaks)),
    })
}

/// The first `break` or `return` that ends a loop with this body.
pub fn early_exit(body: &[Statement]) -> Option<Span> {
    exit(body, true)
}

pub fn first_return(block: &[Statement]) -> Option<Span> {
    exit(block, false)
}

fn exit(block: &[Statement], counts_breaks: bool) -> Option<Span> {
    block.iter().find_map(|statement| match statement.kind {
        StatementKind::Return(_) => Some(statement.span),
        StatementKind::Break if counts_breaks => Some(statement.span),
        _ => {
            let takes_breaks = statement.is_loop() || matches!(statement.kind, StatementKind::Switch { .. });
            statement.blocks().into_iter().find_map(|inner| exit(inner, counts_breaks && !takes_breaks))
        }
    })
}

/// Whether the counter moves by one toward its end.
pub fn counts_by_one(kernel: &Kernel, counted: &For) -> bool {
    stride(kernel, counted)
        .is_some_and(|stride| stride.abs() == 1 && last_value(counted.comparison, 0, stride).is_some())
}

/// The loops of a block that no other loop holds.
pub fn outer_loops(block: &[Statement]) -> Vec<&Statement> {
    let mut loops = Vec::new();
    for statement in block {
        if statement.is_loop() {
            loops.push(statement);
        } else {
            statement.blocks().into_iter().for_each(|inner| loops.extend(outer_loops(inner)));
        }
    }
    loops
}

/// Whether it is a loop of a few constant passes, or several such within each other. Drivers write those out.
pub fn is_short(kernel: &Kernel, statement: &Statement) -> bool {
    const MOST_PASSES: u32 = 9;
    let StatementKind::For(counted) = &statement.kind else { return false };
    fixed_passes(kernel, counted).is_some_and(|passes| passes <= MOST_PASSES)
        && outer_loops(&counted.body).into_iter().all(|inner| is_short(kernel, inner))
}

/// The statements and expressions in a block, as a measure of its code.
pub fn size(kernel: &Kernel, block: &[Statement]) -> u32 {
    let mut size = 0u32;
    each_statement(block, &mut |_| size += 1);
    kernel.each_expression(block, &mut |_| size += 1);
    size
}

/// How far the counter moves at each pass, if that is a constant.
pub fn stride(kernel: &Kernel, counted: &For) -> Option<i64> {
    let step = kernel[counted.step].integer().filter(|step| (1..=i32::MAX.into()).contains(step))?;
    Some(if counted.direction == BinaryOperator::Add { step } else { -step })
}

/// The farthest value that a counter with this stride can have within the loop, if the loop ends at `end`.
pub fn last_value(comparison: BinaryOperator, end: i64, stride: i64) -> Option<i64> {
    match (comparison, stride > 0) {
        (BinaryOperator::Less, true) => end.checked_sub(1),
        (BinaryOperator::Greater, false) => end.checked_add(1),
        (BinaryOperator::LessOrEqual, true) | (BinaryOperator::GreaterOrEqual, false) => Some(end),
        _ => None,
    }
}

/// Whether the step past `last` keeps the counter within its type, so that the loop then ends.
pub fn ends_after(kernel: &Kernel, counted: &For, last: i64, stride: i64) -> bool {
    let least = if kernel[counted.counter].ty == ValueType::U32 { 0 } else { i32::MIN.into() };
    last.checked_add(stride).is_some_and(|past| (least..=i32::MAX.into()).contains(&past))
}

/// The passes of a loop whose start, end and step are constants, unless its body leaves early.
pub fn fixed_passes(kernel: &Kernel, counted: &For) -> Option<u32> {
    let stride = stride(kernel, counted)?;
    let last = last_value(counted.comparison, kernel[counted.end].integer()?, stride)?;
    let distance = last.checked_sub(kernel[counted.start].integer()?)?.checked_mul(stride.signum())?;
    let passes = if distance < 0 { 0 } else { distance / stride.abs() + 1 };
    u32::try_from(passes).ok().filter(|_| ends_after(kernel, counted, last, stride))
}
