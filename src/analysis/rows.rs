//! Whether each item keeps to its own row of a buffer.
//!
//! Cut the items into equal runs, in their order, and the buffer into as many. Those are *rows* if no item touches an
//! element of another run than its own. They may be whole planes too. If so many rows hold, any divisor of that does.

use super::{
    affine::{Affine, Interval, Term},
    bounds::Visit,
};
use crate::Shape;

/// The most rows that hold for one access. One always does.
pub fn rows(visit: &Visit, range: Shape, shape: Shape) -> u32 {
    // With `axis`, a row is the items that agree on that coordinate and on those after it.
    let holds = |axis: &usize| match visit.index[..] {
        [Some(index)] => number_keeps_to_rows(index, *axis, range, shape),
        [_, _, _] => (*axis..3).all(|k| shape.size[k] == range.size[k] && is_coordinate(visit.index[k], k, range)),
        _ => false,
    };
    [1, 2].into_iter().find(holds).map_or(1, |axis| range.size[axis..].iter().product::<u32>().max(1))
}

/// Whether a component of an index is the item's own coordinate.
pub fn is_coordinate(component: Option<Affine>, axis: usize, range: Shape) -> bool {
    let Some(component) = component.filter(Affine::is_faithful) else { return false };
    match component.along_axis(range.size) {
        Some((found, term)) => found == axis && is_unshifted(term),
        None => range.size[axis] == 1 && component.point() == Some(0),
    }
}

fn is_unshifted(term: Term) -> bool {
    term.offset == Interval(0, 0) && !term.wrapped
}

/// Whether the index is the number of the row's first element, and less than a row more.
fn number_keeps_to_rows(index: Affine, axis: usize, range: Shape, shape: Shape) -> bool {
    let rows: u32 = range.size[axis..].iter().product();
    if rows == 0 || !shape.count().is_multiple_of(rows) {
        return false;
    }
    let length = i64::from(shape.count() / rows);
    let mut pitch = length;
    for (term, extent) in index.terms.into_iter().zip(range.size).skip(axis) {
        if term.scale != if extent > 1 { pitch } else { 0 } || !is_unshifted(term) {
            return false;
        }
        pitch *= i64::from(extent);
    }
    let mut within_row = index.terms.into_iter().zip(range.size).take(axis);
    let rest = within_row.try_fold(index.constant, |sum, (term, extent)| Some(sum.plus(bounds(term, extent)?)));
    rest.is_some_and(|Interval(least, most)| least >= 0 && most < length)
}

fn bounds(term: Term, extent: u32) -> Option<Interval> {
    let coordinates = Interval(0, i64::from(extent) - 1);
    let Interval(least, most) = match (term.inside, term.wrapped) {
        (true, _) => coordinates,
        (false, false) => coordinates.plus(term.offset),
        (false, true) => return None,
    };
    let scaled = |end: i64| i32::try_from(end.checked_mul(term.scale)?).ok().map(i64::from);
    let ends = [scaled(least)?, scaled(most)?];
    Some(Interval(ends[0].min(ends[1]), ends[0].max(ends[1])))
}
