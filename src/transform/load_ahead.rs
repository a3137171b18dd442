//! Has a loop whose passes must run in turn make the loads of several passes first, so that it waits for them once.

use super::{
    other_passes::{OfCounter, with_replacements},
    passes::{self, Bounds},
    unroll::{may_repeat, replace_loops},
};
use crate::{
    Result,
    analysis::{
        Facts,
        foresight::{PlainLoop, plain_loops},
        size,
    },
    ir::{BinaryOperator, Block, ExpressionId, Kernel, Loop, StatementKind},
    util::Map,
};

/// Of all passes of a round.
const LARGEST_ROUND: u32 = 1200;
const MOST_LOADS: u32 = 32;

pub fn load_ahead(kernel: &mut Kernel, most_passes: u32) -> Result {
    let loops = plain_loops(&Facts::of(kernel));
    replace_loops(kernel, &|kernel, counted, _| {
        let Some(plain) = loops.iter().find(|plain| plain.counted.counter == counted.counter) else { return Ok(None) };
        let affordable =
            (LARGEST_ROUND / size(kernel, &counted.body).max(1)).min(MOST_LOADS / plain.loads.len() as u32);
        let count = most_passes.min(affordable);
        (count > 1 && may_repeat(kernel, &counted.body)).then(|| in_rounds(kernel, plain, count)).transpose()
    })
}

fn in_rounds(kernel: &mut Kernel, plain: &PlainLoop, count: u32) -> Result<Block> {
    let PlainLoop { counted, span, loads } = plain;
    let mut block = Block::new();
    let Bounds { start, end } = passes::bind_bounds(kernel, counted, &mut block)?;
    block.push(StatementKind::Declare { variable: counted.counter, value: start }.at(*span));
    let counter = kernel.variable(counted.counter, *span)?;
    let step = kernel.assign(counter, Some(counted.direction), counted.step);

    let mut round = Block::new();
    let mut bodies = Block::new();
    let ahead = OfCounter::of_loads(loads.iter(), |load| load.expression);
    for pass in 0..count {
        let later = kernel.binary_with(counter, counted.direction, pass)?;
        let values = ahead.at(kernel, counted, later, &mut round)?;
        let replacements: Map<ExpressionId, ExpressionId> = ahead.expressions.iter().copied().zip(values).collect();
        let body = with_replacements(kernel, &counted.body, &replacements)?;
        bodies.extend([StatementKind::Block(body).at(*span), step.clone()]);
    }
    round.append(&mut bodies);

    let left = passes::count(kernel, counted, Bounds { start: counter, end })?;
    let has_a_round = kernel.binary_with(left, BinaryOperator::GreaterOrEqual, count)?;
    let goes_on = kernel.binary(counter, counted.comparison, end)?;
    let one_pass = vec![StatementKind::Block(counted.body.clone()).at(*span), step];
    for (condition, body) in [(has_a_round, round), (goes_on, one_pass)] {
        block.push(StatementKind::Loop(Loop { condition: Some(condition), body, ..Loop::default() }).at(*span));
    }
    Ok(block)
}
