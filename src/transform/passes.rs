//! Numbers the passes of a loop that counts by one, from zero.

use crate::{
    Result, Type,
    ir::{BinaryOperator, Block, ExpressionId, For, Kernel},
};

/// A loop's bounds, as `let`s of its counter's type. Arithmetic on constants could overflow, and so fail to compile.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub start: ExpressionId,
    pub end: ExpressionId,
}

pub fn counter_type(kernel: &Kernel, counted: &For) -> Type {
    kernel[counted.counter].ty.value().expect("a counter is an integer").clone()
}

pub fn bind_bounds(kernel: &mut Kernel, counted: &For, block: &mut Block) -> Result<Bounds> {
    let mut bind = |hint, bound| {
        let typed = kernel.convert(bound, counter_type(kernel, counted))?;
        kernel.bind_let(hint, typed, block)
    };
    Ok(Bounds { start: bind("start", counted.start)?, end: bind("end", counted.end)? })
}

pub fn includes_end(counted: &For) -> bool {
    matches!(counted.comparison, BinaryOperator::LessOrEqual | BinaryOperator::GreaterOrEqual)
}

/// How many passes it makes, as a `u32`.
pub fn count(kernel: &mut Kernel, counted: &For, Bounds { start, end }: Bounds) -> Result<ExpressionId> {
    let (high, low) = if counted.direction == BinaryOperator::Add { (end, start) } else { (start, end) };
    let distance = kernel.binary(high, BinaryOperator::Subtract, low)?;
    let mut passes = kernel.convert(distance, Type::U32)?;
    if includes_end(counted) {
        passes = kernel.binary_with(passes, BinaryOperator::Add, 1)?;
    }
    let none = kernel.zero(Type::U32, kernel[start].span)?;
    let makes_a_pass = kernel.binary(start, counted.comparison, end)?;
    kernel.builtin("select", vec![none, passes, makes_a_pass])
}

/// The counter in the pass with this number.
pub fn counter(kernel: &mut Kernel, counted: &For, start: ExpressionId, pass: ExpressionId) -> Result<ExpressionId> {
    let distance = kernel.convert(pass, counter_type(kernel, counted))?;
    kernel.binary(start, counted.direction, distance)
}
