//! Which way accesses move through memory. Only choices of speed rest on this.

use super::{
    dependence::Dependences,
    facts::Facts,
    index_form::{Axis, partial_form},
};
use crate::ir::{
    BinaryOperator, Expression, ExpressionId, For, Indexing, Operation, Role, Statement, StatementKind, VariableId,
    each_statement,
};

/// Elements up to this far apart still share what the caches fetch.
const NEAR_STRIDE: u32 = 4;
/// How much more an access counts for each loop around it.
const LOOP_WEIGHT: u32 = 8;
const DEEPEST: u32 = 4;

/// The axes along which an access steps to elements nearby.
pub fn near_axes(facts: &Facts, access: &Expression) -> Vec<Axis> {
    let mut axes = Vec::new();
    if is_buffer_element(facts, access) {
        add_near_axes(facts, access.operands[0], 0, 0, &mut axes);
    }
    axes
}

fn is_buffer_element(facts: &Facts, expression: &Expression) -> bool {
    expression.access().is_some_and(|access| {
        access.index != Indexing::None && facts.kernel.parameters[access.parameter].role == Role::Buffer
    })
}

fn add_near_axes(facts: &Facts, id: ExpressionId, component: usize, depth: u32, axes: &mut Vec<Axis>) {
    for term in partial_form(&facts.uniformity, id, component) {
        let is_near = term.values.is_empty() && term.factor.cast_signed().unsigned_abs() <= NEAR_STRIDE;
        match term.axis.filter(|_| is_near) {
            Some(Axis::Rest(rest, component)) => {
                let expression = &facts.kernel[rest];
                // These change an index only at the edges.
                let meets_edge = match expression.operation {
                    Operation::Builtin(builtin) => matches!(builtin.name, "min" | "max" | "clamp" | "select"),
                    ref operation => matches!(operation, Operation::Binary(BinaryOperator::Remainder)),
                };
                if meets_edge && depth < DEEPEST {
                    add_near_axes(facts, expression.operands[0], component, depth + 1, axes);
                }
            }
            axis => axes.extend(axis),
        }
    }
}

/// For each axis of the range, how much of the kernel's traffic coalesces if threads side by side differ along it.
/// An element that they all share counts too.
pub fn coalescing(facts: &Facts) -> [u32; 3] {
    let body = &facts.kernel[facts.kernel.entry()].body;
    let mut weights = [0; 3];
    weigh(&with_counters_in(facts, body, Vec::new()), body, 1, &mut weights);
    weights
}

fn weigh(dependences: &Dependences, block: &[Statement], weight: u32, weights: &mut [u32; 3]) {
    let facts = dependences.facts;
    for statement in block {
        for id in statement.expressions() {
            facts.kernel.each_within(*id, &mut |expression| {
                for axis in (0..3).filter(|axis| coalesces(dependences, expression, *axis)) {
                    weights[axis] = weights[axis].saturating_add(weight);
                }
            });
        }
        let weight = if statement.is_loop() { weight.saturating_mul(LOOP_WEIGHT) } else { weight };
        statement.blocks().into_iter().for_each(|inner| weigh(dependences, inner, weight, weights));
    }
}

fn coalesces(dependences: &Dependences, access: &Expression, axis: usize) -> bool {
    let is_shared = || dependences.of(access.operands[0]).is_some_and(|index| index.axes >> axis & 1 == 0);
    is_buffer_element(dependences.facts, access)
        && (near_axes(dependences.facts, access).contains(&Axis::Coordinate(axis)) || is_shared())
}

/// Follows these counters, and as many of the block's as there are bits for.
fn with_counters_in<'a>(facts: &'a Facts<'a>, block: &[Statement], mut counters: Vec<VariableId>) -> Dependences<'a> {
    each_statement(block, &mut |statement| match &statement.kind {
        StatementKind::For(inner) if counters.len() < u32::BITS as usize => counters.push(inner.counter),
        _ => {}
    });
    Dependences::new(facts, counters)
}

/// An access that moves through its buffer as a loop goes on.
#[derive(Clone, Debug)]
pub struct Walk {
    pub parameter: usize,
    /// One bit for each axis along which items take different elements.
    pub axes: u32,
    /// The next pass takes an element nearby, and so does the next item along x.
    pub is_near_by_pass: bool,
    pub is_near_by_item: bool,
}

/// How one loop moves through memory.
#[derive(Clone, Debug)]
pub struct Walks {
    pub walks: Vec<Walk>,
    /// Its bounds are loaded for each item, so they may differ widely.
    pub is_uneven: bool,
}

pub fn walks(facts: &Facts, counted: &For) -> Walks {
    let dependences = with_counters_in(facts, &counted.body, vec![counted.counter]);
    let every_axis = 0b111;
    let start_axes = dependences.of(counted.start).map_or(every_axis, |start| start.axes);
    let mut walks = Vec::new();
    facts.kernel.each_expression(&counted.body, &mut |expression| {
        let Some(access) = expression.access().filter(|_| is_buffer_element(facts, expression)) else { return };
        let index = expression.operands[0];
        if moves_with(facts, index, counted.counter) {
            let near = near_axes(facts, expression);
            walks.push(Walk {
                parameter: access.parameter,
                axes: start_axes | dependences.of(index).map_or(every_axis, |index| index.axes),
                is_near_by_pass: near.contains(&Axis::Counter(counted.counter)),
                is_near_by_item: near.contains(&Axis::Coordinate(0)),
            });
        }
    });
    let is_uneven = dependences.of(counted.end).is_none_or(|end| end.loads && end.axes != 0);
    Walks { walks, is_uneven }
}

/// A gather does not count, as it says nothing of the loop's length.
fn moves_with(facts: &Facts, index: ExpressionId, counter: VariableId) -> bool {
    let variation = facts.uniformity.variation(index);
    let width = facts.kernel[index].ty.width().unwrap_or(1) as usize;
    let mut terms = (0..width).flat_map(|component| partial_form(&facts.uniformity, index, component));
    !variation.freely && variation.counters.contains(&counter)
        || terms.any(|term| term.axis == Some(Axis::Counter(counter)))
}
