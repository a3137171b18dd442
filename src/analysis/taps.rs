//! The *taps* of a stencil: for each site that loads a neighbour, where that lies from the item's own element.

use super::{
    affine::Interval,
    bounds::{self, Visit},
    reach::{Edge, Near, is_inside, neighbour_offsets},
};
use crate::{Shape, ir::Kernel};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tap {
    /// See `ir::Access`.
    pub site: Option<u32>,
    /// The offsets along each axis lie between these.
    pub least: [i32; 3],
    pub most: [i32; 3],
    pub edge: Edge,
    /// The index is sure to name an element, for each item that does make the load.
    pub stays_inside: bool,
}

impl Tap {
    /// What holds of every load from a buffer with this reach.
    fn within(near: Near, site: Option<u32>) -> Self {
        let most = near.radius.map(|radius| radius.min(i32::MAX as u32) as i32);
        Self { site, least: most.map(|radius| -radius), most, edge: near.edge, stays_inside: false }
    }

    /// The offset along the axis, if it is the same for all items.
    pub fn offset(&self, axis: usize) -> Option<i32> {
        Some(self.least[axis]).filter(|least| *least == self.most[axis])
    }

    pub fn radius(&self, axis: usize) -> u32 {
        self.least[axis].unsigned_abs().max(self.most[axis].unsigned_abs())
    }

    pub fn is_one_of_two(&self, axis: usize) -> bool {
        self.most[axis].abs_diff(self.least[axis]) == 1
    }

    pub fn is_constant(&self) -> bool {
        self.least == self.most
    }

    /// Whether it may lie off the line through the item along this axis.
    pub fn leaves_line(&self, along: usize) -> bool {
        (0..3).any(|axis| axis != along && self.radius(axis) > 0)
    }
}

/// The taps of one parameter whose reach is `near`, each of them within that. The kernel's loads have been separated.
///
/// A site that has no tap of its own takes the first.
pub fn taps(kernel: &Kernel, shapes: &[Option<Shape>], range: Shape, parameter: usize, near: Near) -> Vec<Tap> {
    let found = bounds::run(kernel, shapes, Some(range));
    let Some(shape) = shapes[parameter].filter(|_| !found.is_incomplete) else { return vec![Tap::within(near, None)] };
    let mut taps = Vec::<Tap>::new();
    for visit in found.visits.iter().filter(|visit| visit.parameter == parameter && !visit.writes) {
        let loose = Tap::within(near, visit.site);
        let tap = tap(visit, range, shape, near).unwrap_or(loose);
        match taps.iter_mut().find(|known| known.site == visit.site) {
            Some(known) if *known != tap => *known = loose,
            Some(_) => {}
            None => taps.push(tap),
        }
    }
    if taps.is_empty() { vec![Tap::within(near, None)] } else { taps }
}

fn tap(visit: &Visit, range: Shape, shape: Shape, near: Near) -> Option<Tap> {
    let (offsets, edge) = neighbour_offsets(visit, range)?;
    let keeps_to_range = |items: [Interval; 3]| {
        let reached = |axis: usize| items[axis].plus(offsets[axis]);
        (0..3).all(|axis| reached(axis).0 >= 0 && reached(axis).1 < range.size[axis].into())
    };
    // The kernel's own tests may keep it from the edge.
    let is_guarded = edge != Edge::Wrapped && visit.items.is_none_or(keeps_to_range);
    let edge = if is_guarded { Edge::Open } else { edge };
    let mut tap = Tap { edge, stays_inside: is_guarded || is_inside(visit, shape), ..Tap::within(near, visit.site) };
    for (axis, Interval(least, most)) in offsets.into_iter().enumerate() {
        if least < tap.least[axis].into() || most > tap.most[axis].into() {
            return None;
        }
        tap.least[axis] = least as i32;
        tap.most[axis] = most as i32;
        // An index that has wrapped is traced back to whichever offset is nearest, on either side.
        if edge == Edge::Wrapped && least != most {
            tap.most[axis] = tap.radius(axis) as i32;
            tap.least[axis] = -tap.most[axis];
        }
    }
    (near.edge.with(edge) == Some(near.edge)).then_some(tap)
}
