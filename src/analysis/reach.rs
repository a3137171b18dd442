//! Which elements of each buffer an item may touch, in one launch.

use super::{
    affine::{Affine, Interval, nearest},
    bounds::{self, Findings, Visit},
    coverage::covers,
    rows::{columns, is_coordinate, rows},
    usage::{Usage, Use},
};
use crate::{
    Shape,
    ir::{Expression, Kernel, Role},
    syntax::Span,
};

/// Along a longer last axis, an item has a loop that is better shared out than fused.
const MOST_PLANES: u32 = 32;

/// What lies past the edge of the range, for a neighbour's index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Edge {
    /// Nothing.
    Open,
    /// The opposite edge.
    Wrapped,
    /// The next row or plane, as a linear index finds.
    Helical,
}

impl Edge {
    /// One edge that serves both, if there is one.
    pub fn with(self, other: Edge) -> Option<Edge> {
        if self == other || other == Edge::Open { Some(self) } else { (self == Edge::Open).then_some(other) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Near {
    /// The farthest offset along each axis.
    pub radius: [u32; 3],
    pub edge: Edge,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    /// Item number n touches element number n, which exists.
    Own,
    /// The item at p touches the element at p, in a buffer that is larger than the range.
    Corner,
    /// Elements around the item's own, in a buffer of the range's shape.
    Near(Near),
    /// The item's own element of any plane, in a buffer that has the range's shape and one short axis more.
    Planes,
    Any,
}

#[derive(Clone, Copy, Debug)]
pub struct Touch {
    pub reach: Reach,
    /// May see what was there before.
    pub loads: bool,
    /// Every item stores the whole of its own element.
    pub overwrites: bool,
    /// The items store every element between them, though not each its own, and load none.
    pub covers: bool,
    /// An item stores to no element but its own, whatever it loads.
    pub stores_own: bool,
    /// Some item is sure to index past the end.
    pub overruns: bool,
    /// Every index is sure to name an element.
    pub stays_inside: bool,
    /// The most rows that the items keep to, and the most columns. See `rows.rs`.
    pub rows: u32,
    pub columns: u32,
    /// How often an item indexes it, at most, and how often by an index that is data.
    pub lookups: u32,
    pub scattered_lookups: u32,
    /// The places in the code that index it.
    pub sites: u32,
}

pub struct Analysis {
    /// What it was found for: each parameter's shape where that is known, and then the range. The shape of a value
    /// is the size that it is known to state.
    pub shapes: Vec<Option<Shape>>,
    /// One for each parameter.
    pub touches: Vec<Touch>,
    /// Roughly the operations of one item.
    pub cost: u32,
    /// Roughly how often it indexes a buffer.
    pub lookups: u32,
    /// How often it does so by an index that is no sum of coordinates, counters and values that all items share.
    pub gathers: u32,
    /// Every loop has constant bounds.
    pub bounded: bool,
    /// If so, the most passes that an item makes of all its loops together.
    pub loop_passes: u32,
    loop_bounds: Vec<(u32, Option<u32>)>,
    /// It has an `if`.
    pub branches: bool,
}

impl Touch {
    /// What holds of any kernel that makes this use of a parameter.
    fn unknown(usage: &Use) -> Self {
        Self {
            reach: Reach::Any,
            loads: usage.reads,
            overwrites: false,
            covers: false,
            stores_own: false,
            overruns: false,
            stays_inside: false,
            rows: 1,
            columns: 1,
            lookups: 0,
            scattered_lookups: 0,
            sites: 0,
        }
    }
}

impl Analysis {
    /// The same, with no claim about indices or stores.
    pub fn without_claims(&self, uses: &[Use]) -> Self {
        Self {
            shapes: self.shapes.clone(),
            touches: uses.iter().map(Touch::unknown).collect(),
            loop_bounds: Vec::new(),
            ..*self
        }
    }

    /// The same, for a kernel that runs one of so many chunks of the first loop of `whole`. Its own bounds are too
    /// intricate to follow, but it does about its share of that kernel's work.
    pub fn as_chunk_of(&self, whole: &Analysis, chunks: u32) -> Self {
        let mut touches = self.touches.clone();
        for (ours, theirs) in touches.iter_mut().zip(&whole.touches).filter(|(ours, _)| ours.lookups > 0) {
            ours.lookups = theirs.lookups.div_ceil(chunks);
        }
        Self {
            shapes: self.shapes.clone(),
            touches,
            cost: whole.cost.div_ceil(chunks),
            lookups: whole.lookups.div_ceil(chunks),
            bounded: whole.bounded,
            loop_passes: whole.loop_passes.div_ceil(chunks),
            loop_bounds: self.loop_bounds.clone(),
            ..*self
        }
    }

    /// The most passes that the `For` at this place of the source makes, if its bounds tell.
    pub fn most_passes(&self, span: Span) -> Option<u32> {
        let bounds = self.loop_bounds.iter().filter(|(start, _)| *start == span.start).map(|(_, passes)| *passes);
        bounds.reduce(|a, b| Some(a?.max(b?)))?
    }
}

/// `shapes` has each parameter's shape where it is known. With no range, the GPU counts the items.
pub fn analyze(kernel: &Kernel, usage: &Usage, shapes: &[Option<Shape>], range: Option<Shape>) -> Analysis {
    let (found, mut known) = bounds::run_and_keep(kernel, shapes, range);
    let Usage { uses, gather_indices, .. } = usage;
    let formless = |visit: &Visit| gather_indices.get(&visit.index_expression?).copied();
    let gathers = || found.visits.iter().filter(|visit| formless(visit).is_some());
    let is_scattered = |visit: &Visit| formless(visit).is_some_and(|formless| formless & visit.arbitrary != 0);
    let touch = |position: usize| match (shapes[position], range) {
        (Some(shape), Some(range)) if !found.is_incomplete && kernel.parameters[position].role == Role::Buffer => {
            let usage = &uses[position];
            let touch = touch(&found, position, usage, range, shape);
            let only_scatters = touch.reach != Reach::Own && usage.writes && !usage.reads && usage.plain;
            let scattered = gathers().filter(|visit| visit.parameter == position && is_scattered(visit));
            Touch {
                covers: only_scatters && covers(&mut known, position, range, shape),
                scattered_lookups: total_passes(scattered),
                ..touch
            }
        }
        _ => Touch::unknown(&uses[position]),
    };
    Analysis {
        shapes: shapes.into(),
        touches: (0..uses.len()).map(touch).collect(),
        cost: found.cost.max(1),
        lookups: found.lookups,
        gathers: total_passes(gathers()),
        bounded: !found.has_unbounded_loop && !found.is_incomplete,
        loop_passes: found.loop_passes,
        loop_bounds: found.loop_bounds.clone(),
        branches: found.has_branch,
    }
}

fn total_passes<'a>(visits: impl Iterator<Item = &'a Visit>) -> u32 {
    visits.map(|visit| visit.passes).fold(0, u32::saturating_add)
}

/// Where the kernel touches the parameter at an element that may not be the item's own: the first of the accesses that
/// reach the farthest. `shapes` is that of an `Analysis`.
pub fn stray_access(kernel: &Kernel, shapes: &[Option<Shape>], parameter: usize, only_stores: bool) -> Option<Span> {
    let range = shapes[shapes.len() - 1];
    let found = bounds::run(kernel, shapes, range);
    let nearness =
        |visit: &&Visit| match range.zip(shapes[parameter]).map(|(range, shape)| classify(visit, range, shape).0) {
            None | Some(Reach::Any) => 0,
            Some(Reach::Near(_)) => 1,
            _ => 2,
        };
    let visits = found.visits.iter().filter(|visit| visit.parameter == parameter && (visit.writes || !only_stores));
    let visit = visits.filter(|visit| nearness(visit) < 2).min_by_key(nearness)?;
    let is_visited = |expression: &&Expression| {
        expression
            .access()
            .is_some_and(|access| access.parameter == parameter && access.action.writes() == visit.writes)
            && expression.operands.first() == visit.index_expression.as_ref()
    };
    kernel.expressions.iter().find(is_visited).map(|access| access.span)
}

fn touch(found: &Findings, parameter: usize, usage: &Use, range: Shape, shape: Shape) -> Touch {
    let visits = || found.visits.iter().filter(|visit| visit.parameter == parameter);
    let reaches = visits().map(|visit| classify(visit, range, shape).0);
    let Some(reach) = reaches.reduce(|a, b| join(a, b, range, shape)) else { return Touch::unknown(usage) };
    let is_in_planes = reach == Reach::Any && visits().all(|visit| keeps_to_own_planes(visit, range, shape));
    let reach = if is_in_planes { Reach::Planes } else { reach };
    let is_followed = matches!(reach, Reach::Own | Reach::Corner) && usage.plain;
    Touch {
        reach,
        loads: if is_followed { found.loaded >> parameter & 1 != 0 } else { usage.reads },
        overwrites: is_followed && usage.writes && found.stored >> parameter & 1 != 0,
        covers: false,
        stores_own: visits().all(|visit| !visit.writes || classify(visit, range, shape).0 == Reach::Own),
        overruns: visits().any(|visit| visit.is_certain && classify(visit, range, shape).1),
        stays_inside: visits().all(|visit| is_inside(visit, shape)),
        rows: rows(found, parameter, range, shape),
        columns: columns(found, parameter, range, shape),
        lookups: total_passes(visits()),
        scattered_lookups: 0,
        sites: visits().count() as u32,
    }
}

fn keeps_to_own_planes(visit: &Visit, range: Shape, shape: Shape) -> bool {
    let last = range.rank as usize;
    let is_own = |axis: usize| shape.size[axis] == range.size[axis] && is_coordinate(visit.index[axis], axis, range);
    shape.rank == range.rank + 1
        && (2..=MOST_PLANES).contains(&shape.size[last])
        && visit.index.len() == 3
        && (0..last).all(is_own)
}

fn join(a: Reach, b: Reach, range: Shape, shape: Shape) -> Reach {
    match (a, b) {
        _ if a == b => a,
        (Reach::Near(near), Reach::Own) | (Reach::Own, Reach::Near(near)) if range.count() == shape.count() => {
            Reach::Near(near)
        }
        (Reach::Near(a), Reach::Near(b)) => a.edge.with(b.edge).map_or(Reach::Any, |edge| {
            Reach::Near(Near { radius: [0, 1, 2].map(|k| a.radius[k].max(b.radius[k])), edge })
        }),
        _ => Reach::Any,
    }
}

pub(super) fn is_inside(visit: &Visit, shape: Shape) -> bool {
    let extents = if visit.index.len() == 1 { [shape.count(), 1, 1] } else { shape.size };
    let fits = |(index, extent): (&Option<Affine>, u32)| {
        index.is_some_and(|index| index.is_faithful() && index.bounds.0 >= 0 && index.bounds.1 < extent.into())
    };
    shape.count() > 0 && !visit.index.is_empty() && visit.index.iter().zip(extents).all(fits)
}

/// The reach of one access, and whether it is the item's own index into a buffer that is too small.
fn classify(visit: &Visit, range: Shape, shape: Shape) -> (Reach, bool) {
    let linear = visit.index.len() == 1;
    let Some((offsets, edge)) = neighbour_offsets(visit, range) else { return (Reach::Any, false) };
    let radius = offsets.map(|offset| offset.0.abs().max(offset.1.abs()).min(u32::MAX.into()) as u32);
    let fitted = if linear { shape.count() == range.count() } else { shape.size == range.size };
    let covered = if linear { shape.count() >= range.count() } else { (0..3).all(|k| shape.size[k] >= range.size[k]) };
    let own = radius == [0; 3] && edge != Edge::Wrapped;
    let reach = match (own, fitted) {
        (true, _) if fitted || (covered && linear) => Reach::Own,
        (true, _) if covered => Reach::Corner,
        (false, true) => Reach::Near(Near { radius, edge }),
        _ => Reach::Any,
    };
    (reach, own && !covered && range.count() > 1)
}

/// Where the access lies from the item, along each axis of the range.
pub(super) fn neighbour_offsets(visit: &Visit, range: Shape) -> Option<([Interval; 3], Edge)> {
    // An index that overflows may come back into the buffer, at a place that its offsets modulo the extent do not name.
    let may_overflow = visit.index.iter().flatten().any(|index| !Affine { signed: Some(true), ..*index }.is_faithful());
    match visit.index[..] {
        _ if may_overflow => None,
        [linear] => linear_offsets(linear?, range),
        _ => offsets(visit, range),
    }
}

fn offsets(visit: &Visit, range: Shape) -> Option<([Interval; 3], Edge)> {
    let mut offsets = [Interval::default(); 3];
    let mut edge = Edge::Open;
    for (axis, offset) in offsets.iter_mut().enumerate() {
        let component = (*visit.index.get(axis)?)?;
        *offset = if range.size[axis] == 1 {
            component.bounds
        } else {
            let (_, term) = component.along_axis(range.size).filter(|found| found.0 == axis)?;
            edge = if term.wrapped { Edge::Wrapped } else { edge };
            term.offset
        };
    }
    Some((offsets, edge))
}

fn linear_offsets(index: Affine, range: Shape) -> Option<([Interval; 3], Edge)> {
    let mut offsets = [Interval::default(); 3];
    let mut pitch = 1;
    let mut rest = index.constant;
    for (axis, term) in index.terms.iter().enumerate() {
        if term.scale != if range.size[axis] > 1 { pitch } else { 0 } {
            return None;
        }
        offsets[axis] = term.offset;
        pitch *= i64::from(range.size[axis].max(1));
    }
    let wrapped = index.terms.iter().any(|term| term.wrapped);
    let inside = rest == Interval(0, 0) && index.terms.iter().all(|term| term.scale == 0 || term.inside);
    // Spread the constant over the axes, as `i + width + 1` means one row down and one to the right.
    let lines = if range.is_line() { 0 } else { 1 + usize::from(range.size[2] > 1) };
    for (offset, extent) in offsets.iter_mut().zip(range.size).take(lines) {
        let part = nearest(rest, extent);
        let whole = (rest.0 - part.0) / i64::from(extent.max(1));
        *offset = offset.plus(part);
        rest = Interval(whole, whole);
    }
    offsets[lines] = offsets[lines].plus(rest);
    match (wrapped, inside || lines == 0) {
        (true, true) => Some((offsets, Edge::Wrapped)),
        (true, false) => None,
        (false, true) => Some((offsets, Edge::Open)),
        (false, false) => Some((offsets, Edge::Helical)),
    }
}
