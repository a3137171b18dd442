//! Finds the temps that live within one segment, and adds the fills that make a temp start at zero.
//!
//! A temp needs no fill if each segment has overwritten whatever it loads of it, by one task or by several.

use std::ops::Range;

use super::{context::Context, segments::Segment};
use crate::{
    Result,
    layout::View,
    plan::form::{allocations::Allocations, stage::PlannedTask},
    resource::Life,
    task::{Access, Script, Transfer},
    util::{Map, add_range},
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Position {
    segment: usize,
    task: usize,
}

/// How the script uses one allocation.
#[derive(Clone)]
struct Lifetime {
    first: Position,
    /// Those of the first use.
    origin: u32,
    view: View,
    last_segment: usize,
    /// The bytes that the last segment is sure to have overwritten so far.
    overwritten: Vec<Range<u32>>,
    /// Some segment needs the old contents.
    inherits: bool,
    /// A loop or a host task uses it.
    is_outside_straight_code: bool,
}

impl Lifetime {
    fn has_overwritten(&self, span: Range<u32>) -> bool {
        let next = self.overwritten.partition_point(|bytes| bytes.end < span.end);
        self.overwritten.get(next).is_some_and(|bytes| bytes.start <= span.start)
    }
}

pub fn run(context: &mut Context, segments: &mut Vec<Segment>, script: &Script) -> Result {
    if script.storage.iter().all(|storage| storage.life == Life::Lasting) {
        return Ok(());
    }
    let mut fills_at_start = Vec::new();
    let mut fills_before = Map::<Position, Vec<PlannedTask>>::default();
    for (lifetime, allocation) in lifetimes(&context.allocations, segments, script).into_iter().zip(0..) {
        let facts = &mut context.allocations[allocation];
        let Some(lifetime) = lifetime.filter(|lifetime| lifetime.inherits && facts.is_local) else { continue };
        let is_temp = facts.life == Life::Temp;
        let spans_segments = lifetime.first.segment != lifetime.last_segment;
        facts.is_local = !(spans_segments || is_temp && lifetime.is_outside_straight_code);
        if is_temp && facts.bytes > 0 {
            let fill = Transfer::zero(&lifetime.view, script.storage[allocation as usize])?;
            let fills =
                if facts.is_local { fills_before.entry(lifetime.first).or_default() } else { &mut fills_at_start };
            fills.push(PlannedTask::new(fill, lifetime.origin));
        }
    }
    for (segment, contents) in segments.iter_mut().enumerate() {
        let Segment::Tasks(tasks) = contents else { continue };
        for (task, planned) in std::mem::take(tasks).into_iter().enumerate() {
            tasks.extend(fills_before.remove(&Position { segment, task }).unwrap_or_default());
            tasks.push(planned);
        }
    }
    if !fills_at_start.is_empty() {
        segments.insert(0, Segment::Tasks(fills_at_start));
    }
    Ok(())
}

/// For each allocation of the script that is used.
fn lifetimes(allocations: &Allocations, segments: &[Segment], script: &Script) -> Vec<Option<Lifetime>> {
    let mut lifetimes = vec![None::<Lifetime>; script.storage.len()];
    let mut loop_depth = 0;
    for (segment, contents) in segments.iter().enumerate() {
        let is_outside_straight_code = loop_depth > 0 || matches!(contents, Segment::Host(_));
        let mut visit = |task: usize, origin: u32, accesses: &[Access], is_sure_to_run: bool| {
            for Access { view, loads, .. } in accesses {
                let lifetime = lifetimes[view.allocation as usize].get_or_insert_with(|| Lifetime {
                    first: Position { segment, task },
                    origin,
                    view: view.clone(),
                    last_segment: segment,
                    overwritten: Vec::new(),
                    inherits: false,
                    is_outside_straight_code,
                });
                if lifetime.last_segment != segment {
                    lifetime.overwritten.clear();
                }
                lifetime.inherits |= *loads && !lifetime.has_overwritten(view.span());
                lifetime.last_segment = segment;
                lifetime.is_outside_straight_code |= is_outside_straight_code;
            }
            let replaces_span = |access: &&Access| allocations.replaces(access) && access.view.is_dense();
            for Access { view, .. } in accesses.iter().filter(|_| is_sure_to_run).filter(replaces_span) {
                if let Some(lifetime) = &mut lifetimes[view.allocation as usize] {
                    add_range(&mut lifetime.overwritten, view.span());
                }
            }
        };
        match contents {
            Segment::Tasks(tasks) => {
                for (position, PlannedTask { task, origin, .. }) in tasks.iter().enumerate() {
                    visit(position, *origin, &task.accesses(), task.gate.is_none());
                }
            }
            Segment::Host(origin) => visit(0, *origin, &script.steps[*origin as usize].accesses(), false),
            Segment::Begin(_) => loop_depth += 1,
            Segment::End => loop_depth -= 1,
        }
    }
    lifetimes
}
