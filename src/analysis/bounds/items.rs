//! Sets of items, as boxes of their coordinates.

use crate::analysis::affine::Interval;

/// A box of coordinates that holds them all, or none if no item gets there.
pub type Items = Option<[Interval; 3]>;

pub fn either_items(a: Items, b: Items) -> Items {
    match (a, b) {
        (Some(a), Some(b)) => Some([0, 1, 2].map(|axis| a[axis].hull(b[axis]))),
        _ => a.or(b),
    }
}
