//! Checks the indices of a loop's loads once, before it. If all lie inside, a copy of the loop runs with no checks.
//!
//! An index that moves by the same amount at each pass lies inside if its first and its last value do, and it does not
//! wrap around between them.

use super::{
    other_passes::OfCounter,
    passes::{self, Bounds},
    unroll::{may_repeat, replace_loops},
};
use crate::{
    Result, Scalar, Type,
    analysis::{
        Facts,
        foresight::{Load, PlainLoop},
    },
    ir::{Access, Action, BinaryOperator, Block, ExpressionId, For, Kernel, Loop, Statement, StatementKind},
};

/// `find` picks the loops.
pub fn hoist_checks(kernel: &mut Kernel, find: fn(&Facts) -> Vec<PlainLoop>) -> Result {
    let loops = find(&Facts::of(kernel));
    replace_loops(kernel, &|kernel, counted, _| {
        let Some(plain) = loops.iter().find(|plain| plain.counted.counter == counted.counter) else { return Ok(None) };
        let loads: Vec<&Load> = plain.loads.iter().filter(|load| load.is_affine).collect();
        (!loads.is_empty() && may_repeat(kernel, &counted.body))
            .then(|| in_two_versions(kernel, plain, &loads))
            .transpose()
    })
}

fn in_two_versions(kernel: &mut Kernel, PlainLoop { counted, span, .. }: &PlainLoop, loads: &[&Load]) -> Result<Block> {
    let mut block = Block::new();
    let bounds = passes::bind_bounds(kernel, counted, &mut block)?;
    let condition = all_inside(kernel, counted, bounds, loads, &mut block)?;

    let mut body = counted.body.clone();
    kernel.rewrite_block(&mut body, &mut |kernel, id| match kernel[id].access() {
        // One whose operands have changed keeps its check.
        Some(access) if loads.iter().any(|load| load.expression == id) => {
            let unchecked = Access { is_checked: false, ..access.clone() };
            kernel.access(unchecked, kernel[id].operands.clone(), kernel[id].span)
        }
        _ => Ok(id),
    })?;
    let accept = vec![StatementKind::For(For { body, ..counted.clone() }).at(*span)];

    // This one is seldom run. As it is no `For`, nothing unrolls it.
    let counter = kernel.variable(counted.counter, *span)?;
    let goes_on = kernel.binary(counter, counted.comparison, bounds.end)?;
    let body = vec![
        StatementKind::Block(counted.body.clone()).at(*span),
        kernel.assign(counter, Some(counted.direction), counted.step),
    ];
    let reject = vec![
        StatementKind::Declare { variable: counted.counter, value: bounds.start }.at(*span),
        StatementKind::Loop(Loop { condition: Some(goes_on), body, ..Loop::default() }).at(*span),
    ];
    block.push(StatementKind::If { condition, accept, reject }.at(*span));
    Ok(block)
}

fn all_inside(
    kernel: &mut Kernel,
    counted: &For,
    bounds: Bounds,
    loads: &[&Load],
    block: &mut Block,
) -> Result<ExpressionId> {
    let count = passes::count(kernel, counted, bounds)?;
    let last_pass = kernel.binary_with(count, BinaryOperator::Subtract, 1)?;
    let last_pass = kernel.bind_let("last", last_pass, block)?;
    // What is known of indices holds only for real passes.
    let one = kernel.integer(1, kernel[count].span)?;
    let second_pass = kernel.builtin("min", vec![last_pass, one])?;
    let first_pass = kernel.zero(Type::U32, kernel[count].span)?;

    let makes_a_pass = kernel.binary(bounds.start, counted.comparison, bounds.end)?;
    let is_inside = kernel.bind_var("inside", makes_a_pass, block)?;
    let indices = OfCounter::of_loads(loads.iter().copied(), |load| kernel[load.expression].operands[0]);
    let mut tests = Block::new();
    let mut at = |pass| {
        let counter = passes::counter(kernel, counted, bounds.start, pass)?;
        indices.at(kernel, counted, counter, &mut tests)
    };
    let [first, second, last] = [at(first_pass)?, at(second_pass)?, at(last_pass)?];
    for (position, load) in loads.iter().enumerate() {
        let span = kernel[load.expression].span;
        let access = kernel[load.expression].access().expect("a load is an access");
        let contains = Access { action: Action::Contains, path: Vec::new(), ..access.clone() };
        let mut conditions = vec![never_wraps(kernel, first[position], second[position], last[position], last_pass)?];
        for end in [first[position], last[position]] {
            conditions.push(kernel.access(contains.clone(), vec![end], span)?);
        }
        tests.extend(conditions.into_iter().map(|holds| kernel.assign(is_inside, Some(BinaryOperator::And), holds)));
    }
    block.push(Statement::when(makes_a_pass, tests, kernel[count].span));
    Ok(is_inside)
}

/// Both ends are below 2³¹, and so is the stride times the number of the last pass.
fn never_wraps(
    kernel: &mut Kernel,
    first: ExpressionId,
    second: ExpressionId,
    last: ExpressionId,
    last_pass: ExpressionId,
) -> Result<ExpressionId> {
    use BinaryOperator::{Add, And, Greater, Or, Subtract};
    let width = kernel[first].ty.width().unwrap_or(1);
    let [signed, unsigned] = [Scalar::I32, Scalar::U32].map(|scalar| Type::of_width(scalar, width));
    let room_of_passes = kernel.builtin("countLeadingZeros", vec![last_pass])?;

    let stride = kernel.binary(second, Subtract, first)?;
    let stride = kernel.convert(stride, signed)?;
    let stride = kernel.builtin("abs", vec![stride])?;
    let stride = kernel.convert(stride, unsigned.clone())?;
    let room_of_stride = kernel.builtin("countLeadingZeros", vec![stride])?;
    let room = kernel.binary(room_of_stride, Add, room_of_passes)?;
    let ends = kernel.binary(first, Or, last)?;
    let room_of_ends = kernel.builtin("countLeadingZeros", vec![ends])?;

    let mut exceeds = |value: ExpressionId, bits| {
        let bits = kernel.integer(bits, kernel[value].span)?;
        let bits = kernel.convert(bits, unsigned.clone())?;
        kernel.binary(value, Greater, bits)
    };
    let [product_fits, ends_fit] = [exceeds(room, 32)?, exceeds(room_of_ends, 0)?];
    let both = kernel.binary(product_fits, And, ends_fit)?;
    kernel.builtin("all", vec![both])
}
