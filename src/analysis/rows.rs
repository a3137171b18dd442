//! Whether each item keeps to its own row of a buffer, or to its own column.
//!
//! Cut the items into equal runs, in their order, and the buffer into as many. Those are *rows* if no item touches an
//! element of another run than its own. They may be whole planes too, or blocks of a range that is a line. If so many
//! rows hold, any divisor of that does.

use super::{
    affine::{Affine, Interval},
    bounds::{self, Findings, Visit},
    uniformity::Uniformity,
};
use crate::{
    Shape,
    ir::{ExpressionId, Indexing, Kernel, Operation, Role, VariableId},
    util::{Set, common_divisor, sort_unique},
};

/// Each takes a run of the analysis.
const BLOCK_SIZES_TRIED: usize = 4;

/// The most rows that hold for all accesses to a parameter. One always does.
pub fn rows(found: &Findings, parameter: usize, range: Shape, shape: Shape) -> u32 {
    let visits = found.visits.iter().filter(|visit| visit.parameter == parameter);
    let rows = visits.map(|visit| rows_of_visit(visit, range, shape).into()).fold(0, common_divisor);
    if found.is_incomplete { 1 } else { rows.max(1) as u32 }
}

/// How many columns hold: a buffer as wide as the range, in which each item keeps to its own x. One always does.
pub fn columns(found: &Findings, parameter: usize, range: Shape, shape: Shape) -> u32 {
    let mut visits = found.visits.iter().filter(|visit| visit.parameter == parameter);
    let keeps_to_column = |visit: &Visit| visit.index.len() == 3 && is_coordinate(visit.index[0], 0, range);
    if shape.size[0] == range.size[0] && visits.all(keeps_to_column) { range.size[0].max(1) } else { 1 }
}

/// The rows for each parameter, with a line cut into blocks wherever the kernel cuts its index.
pub fn rows_or_blocks(kernel: &Kernel, shapes: &[Option<Shape>], range: Shape) -> Vec<u32> {
    let of_each = |found: &Findings, range: Shape| {
        let of_parameter = |parameter: usize| shapes[parameter].map_or(1, |shape| rows(found, parameter, range, shape));
        (0..kernel.parameters.len()).map(of_parameter).collect::<Vec<u32>>()
    };
    let found = bounds::run(kernel, shapes, Some(range));
    let mut most = of_each(&found, range);
    let mut sizes = found.moduli;
    sizes.retain(|size| range.rank == 1 && *size < range.count() && range.count().is_multiple_of(*size));
    sort_unique(&mut sizes);
    for size in sizes.into_iter().take(BLOCK_SIZES_TRIED) {
        let blocks = [size, range.count() / size].into();
        let in_blocks = of_each(&bounds::run_in_blocks(kernel, shapes, blocks), blocks);
        most.iter_mut().zip(in_blocks).for_each(|(most, rows)| *most = rows.max(*most));
    }
    most
}

/// The values on which rows may depend. The range's own axes need none where the index is a vector.
pub fn values_in_indices(kernel: &Kernel) -> Vec<usize> {
    let uniformity = Uniformity::of(kernel);
    let is_line =
        kernel.entry_parameters().any(|(role, index)| role == Role::Index && kernel[index].ty.width() == Some(1));
    let mut pending = Vec::<ExpressionId>::new();
    for function in kernel.functions.iter() {
        kernel.each_expression(&function.body, &mut |expression| match &expression.operation {
            Operation::Access(access)
                if access.index == Indexing::Linear || is_line && access.index == Indexing::Vector =>
            {
                pending.extend(expression.operands.first())
            }
            Operation::Call(function) if kernel[*function].result.is_integer() => pending.extend(&expression.operands),
            _ => {}
        });
    }
    let mut named = Set::<VariableId>::default();
    while let Some(id) = pending.pop() {
        pending.extend(&kernel[id].operands);
        pending.extend(
            kernel[id]
                .variable()
                .filter(|variable| named.insert(*variable))
                .and_then(|variable| uniformity.value_of(variable)),
        );
    }
    let values = kernel.value_parameters().filter(|(_, variable)| named.contains(variable));
    values.map(|(position, _)| position).collect()
}

fn rows_of_visit(visit: &Visit, range: Shape, shape: Shape) -> u32 {
    let columns = visit.items.map_or(Interval::below(range.size[0]), |items| items[0]);
    // With `axis`, a row is the items that agree on that coordinate and on those after it.
    let holds = |axis: &usize| match visit.index[..] {
        [Some(index)] => number_keeps_to_rows(index, columns, *axis, range, shape),
        [_, _, _] => (*axis..3).all(|k| shape.size[k] == range.size[k] && is_coordinate(visit.index[k], k, range)),
        _ => false,
    };
    [1, 2].into_iter().find(holds).map_or(1, |axis| range.size[axis..].iter().product::<u32>().max(1))
}

/// Whether a component of an index is the item's own coordinate.
pub fn is_coordinate(component: Option<Affine>, axis: usize, range: Shape) -> bool {
    let Some(component) = component.filter(Affine::is_faithful) else { return false };
    match component.along_axis(range.size) {
        Some((found, term)) => found == axis && term.is_unshifted(),
        None => range.size[axis] == 1 && component.point() == Some(0),
    }
}

/// Whether the index is the number of the row's first element, and less than a row more.
fn number_keeps_to_rows(index: Affine, columns: Interval, axis: usize, range: Shape, shape: Shape) -> bool {
    let rows: u32 = range.size[axis..].iter().product();
    if rows == 0 || !shape.count().is_multiple_of(rows) {
        return false;
    }
    let length = i64::from(shape.count() / rows);
    let mut pitch = length;
    for (term, extent) in index.terms.into_iter().zip(range.size).skip(axis) {
        if term.scale != if extent > 1 { pitch } else { 0 } || !term.is_unshifted() {
            return false;
        }
        pitch *= i64::from(extent);
    }
    let coordinates = [columns, Interval::below(range.size[1])];
    let add_term = |sum: Interval, k: usize| Some(sum.plus(index.terms[k].bounds(coordinates[k], range.size[k])?));
    (0..axis).try_fold(index.constant, add_term).is_some_and(|Interval(least, most)| least >= 0 && most < length)
}
