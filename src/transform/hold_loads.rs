//! Loads once, before a long loop, what a short loop within it would load again at each pass.
//!
//! An item that compares its own vector with many others then keeps that in registers. Drivers see to this only where
//! the long loop has constant bounds.

use super::{
    other_passes::{OfCounter, with_replacements},
    passes,
    unroll::replace_loops,
};
use crate::{
    Result,
    analysis::{
        Facts,
        foresight::{RepeatedLoop, repeated_loops},
    },
    ir::{BinaryOperator, Block, ExpressionId, Kernel, StatementKind},
    syntax::Span,
    util::Map,
};

pub fn hold_loads(kernel: &mut Kernel) -> Result {
    let loops = repeated_loops(&Facts::of(kernel));
    replace_loops(kernel, &|kernel, outer, span| {
        let mut block = Block::new();
        let mut outer = outer.clone();
        let counter = outer.counter;
        for repeated in loops.iter().filter(|repeated| repeated.outer == counter) {
            let arrays = load_into_arrays(kernel, repeated, span, &mut block)?;
            outer.body = read_from_arrays(kernel, repeated, &arrays, &outer.body, span)?;
        }
        let holds_any = !block.is_empty();
        block.push(StatementKind::For(outer).at(span));
        Ok(holds_any.then_some(block))
    })
}

/// Gives an array for each load, with an element for each pass.
fn load_into_arrays(
    kernel: &mut Kernel,
    repeated: &RepeatedLoop,
    span: Span,
    block: &mut Block,
) -> Result<Vec<ExpressionId>> {
    let RepeatedLoop { counted, passes, loads, .. } = repeated;
    let (counter, pass) = kernel.counter("pass", span)?;
    let start = kernel.convert(counted.start, passes::counter_type(kernel, counted))?;
    let at = passes::counter(kernel, counted, start, pass)?;

    let mut body = Block::new();
    let mut arrays = Vec::new();
    for value in OfCounter::of_loads(loads.iter(), |load| load.expression).at(kernel, counted, at, &mut body)? {
        let ty = kernel[value].ty.value().expect("a load has a type").array(*passes);
        let zeros = kernel.zero(ty, span)?;
        let array = kernel.bind_var("held", zeros, block)?;
        let element = kernel.element(array, pass)?;
        body.push(kernel.assign(element, None, value));
        arrays.push(array);
    }
    let end = kernel.integer(*passes, span)?;
    block.push(kernel.count_up(counter, end, body, span)?);
    Ok(arrays)
}

fn read_from_arrays(
    kernel: &mut Kernel,
    RepeatedLoop { counted, loads, .. }: &RepeatedLoop,
    arrays: &[ExpressionId],
    body: &Block,
    span: Span,
) -> Result<Block> {
    let counter = kernel.variable(counted.counter, span)?;
    let (high, low) =
        if counted.direction == BinaryOperator::Add { (counter, counted.start) } else { (counted.start, counter) };
    let pass = kernel.binary(high, BinaryOperator::Subtract, low)?;
    let mut replacements = Map::default();
    for (load, array) in loads.iter().zip(arrays) {
        replacements.insert(load.expression, kernel.element(*array, pass)?);
    }
    with_replacements(kernel, body, &replacements)
}
