//! Fusion: stages that meet only at each item's own elements run one after another in the same item.
//!
//! Parts are taken in order. Each joins its latest predecessor, or else a later part that touches the same memory.
//! Earlier predecessors that nothing else follows yet move down with it.

use super::context::Context;
use crate::{
    Result,
    kernel::Reach,
    layout::View,
    plan::form::{
        order::predecessors,
        part::Part,
        phase::Phase,
        remarks::{Pass, Reason, Why},
        stage::Work,
    },
    resource::Life,
    task::Access,
    util::{Map, sort_unique},
};

pub fn run(context: &mut Context, parts: Vec<Part>) -> Result<Vec<Part>> {
    count_register_uses(context, &parts);
    let predecessors = predecessors(&parts);
    let mut fusion = Fusion { context, hosts: Vec::new(), first_hosts: Vec::with_capacity(parts.len()) };
    for (part, earlier) in parts.into_iter().zip(predecessors) {
        fusion.place(part, &earlier);
    }
    let fused: Vec<Part> = fusion.hosts.into_iter().filter_map(|host| host.part).collect();
    for (access, uses) in fused.iter().flat_map(|part| part.usage().counted_accesses()) {
        let facts = &mut context.allocations[access.view.allocation];
        facts.is_in_register |= facts.register_uses == uses;
    }
    Ok(fused)
}

/// A position in the result.
struct Host {
    /// None once its stages have moved down.
    part: Option<Part>,
    /// Where they went, or else its own position.
    moved_to: usize,
    /// A later host must follow it, so it can no longer move.
    is_followed: bool,
}

struct Fusion<'a> {
    context: &'a Context<'a>,
    hosts: Vec<Host>,
    /// For each part so far, the host that it went to.
    first_hosts: Vec<usize>,
}

impl Fusion<'_> {
    fn place(&mut self, mut part: Part, predecessors: &[u32]) {
        let mut earlier: Vec<u32> = predecessors.iter().map(|part| self.host_of(*part) as u32).collect();
        sort_unique(&mut earlier);
        let earlier = earlier.iter().map(|position| *position as usize);

        let mut moved = Vec::new();
        for position in earlier.clone().rev().skip(1).take(self.context.model.effort.neighbours) {
            let Host { part: producer, is_followed, .. } = &mut self.hosts[position];
            let can_move = |producer: &mut Part| !*is_followed && obstacle(self.context, producer, &part).is_none();
            if let Some(mut producer) = producer.take_if(can_move) {
                fuse(&mut producer, part);
                part = producer;
                moved.push(position);
            }
        }
        let host = self.settle(part, earlier.clone().next_back());
        moved.into_iter().for_each(|position| self.hosts[position].moved_to = host);
        earlier.filter(|position| *position != host).for_each(|position| self.hosts[position].is_followed = true);
        self.first_hosts.push(host);
    }

    /// Gives the part to a host no earlier than `latest`, or to a new one.
    fn settle(&mut self, mut part: Part, latest: Option<usize>) -> usize {
        let reason = latest.and_then(|latest| obstacle(self.context, self.hosts[latest].part.as_ref()?, &part));
        let position = latest.filter(|_| reason.is_none()).or_else(|| self.sibling(&part, latest));
        if let Some(position) = position
            && let Some(host) = &mut self.hosts[position].part
        {
            fuse(host, part);
            return position;
        }
        part.reason = reason;
        let position = self.hosts.len();
        self.hosts.push(Host { part: Some(part), moved_to: position, is_followed: false });
        position
    }

    /// A recent host after `latest` that touches the same memory, so that the two can share its loads.
    fn sibling(&self, part: &Part, latest: Option<usize>) -> Option<usize> {
        let is_ours =
            |theirs: &Access| part.usage().accesses.iter().any(|ours| ours.view.allocation == theirs.view.allocation);
        let suits =
            |host: &Part| host.usage().accesses.iter().any(is_ours) && obstacle(self.context, host, part).is_none();
        let candidates = latest.map_or(0, |latest| latest + 1)..self.hosts.len();
        let mut recent = candidates.rev().take(self.context.model.effort.neighbours);
        recent.find(|position| self.hosts[*position].part.as_ref().is_some_and(suits))
    }

    /// Where the part's stage is now. It shortens the path on its way, as in union-find.
    fn host_of(&mut self, part: u32) -> usize {
        let mut position = self.first_hosts[part as usize];
        while self.hosts[position].moved_to != position {
            let next = self.hosts[self.hosts[position].moved_to].moved_to;
            self.hosts[position].moved_to = next;
            position = next;
        }
        position
    }
}

fn fuse(host: &mut Part, later: Part) {
    host.fuse(later);
    host.passes.add(Pass::Fuse);
}

/// Why `later` cannot run in the items of `earlier`. Each is one phase.
fn obstacle(context: &Context, earlier: &Part, later: &Part) -> Option<Reason> {
    let (a, b) = (earlier.first_phase(), later.first_phase());
    let after = earlier.last_origin();
    if let Some((ours, theirs)) = hazard_between_items(a, b) {
        let why = match (ours.reach, theirs.reach) {
            _ if a.stages()[0].work != Work::Items || b.stages()[0].work != Work::Items => Why::Reduction,
            _ if a.count() != b.count() => Why::Range,
            (Reach::Any, _) | (_, Reach::Any) => Why::Scattered,
            (Reach::Own | Reach::Planes, Reach::Own | Reach::Planes) => Why::Shifted,
            (Reach::Planes, _) | (_, Reach::Planes) => Why::Scattered,
            _ => Why::Neighbours,
        };
        return Some(Reason { why, allocation: Some(ours.view.allocation), after });
    }
    let coordinates_differ = a.range().rank > 1 && b.range().rank > 1 && a.range().size != b.range().size;
    let items_take_workgroups = a.count() == 1 || a.usage().finishes_together || b.usage().finishes_together;
    let why = if earlier.gate != later.gate {
        Why::Control
    } else if !a.can_fuse() || !b.can_fuse() {
        Why::Groups
    } else if !b.loops().is_whole() || !a.loops().is_whole() && !can_follow_shared_loops(a, b) {
        Why::SharedLoops
    } else if a.count() != b.count() || coordinates_differ {
        Why::Range
    } else if items_take_workgroups && a.usage().reductions + b.usage().reductions > 0 {
        Why::Reduction
    } else {
        context.excess(&earlier.usage_if_fused(later), 0)?
    };
    Some(Reason { why, allocation: None, after })
}

/// An item's first thread runs `later`, while other threads may still be in the loops, and load for any item. They
/// may also still store the item's planes.
fn can_follow_shared_loops(earlier: &Phase, later: &Phase) -> bool {
    let only_loaded = || earlier.stages()[0].accesses.iter().filter(|access| !access.writes);
    let planes = || earlier.stages()[0].accesses.iter().filter(|access| access.reach == Reach::Planes);
    let has_loops = later.stages().iter().any(|stage| stage.task.analysis.loop_passes > 0);
    later.usage().reductions == 0
        && later.stages().iter().all(|stage| stage.work == Work::Items)
        && !has_loops
        && later.usage().accesses.iter().all(|access| planes().all(|planes| !planes.conflicts(access)))
        && later.usage().written().all(|written| only_loaded().all(|loaded| !loaded.conflicts(written)))
}

/// Two accesses through which an item of one phase depends on a different item of the other.
fn hazard_between_items<'a>(a: &'a Phase, b: &'a Phase) -> Option<(&'a Access, &'a Access)> {
    if a.is_single() && b.is_single() {
        return None;
    }
    a.usage().accesses.iter().find_map(|ours| {
        let theirs =
            b.usage().accesses.iter().find(|theirs| ours.conflicts(theirs) && !ours.meets_within_items(theirs))?;
        Some((ours, theirs))
    })
}

/// Counts the uses of each temp that could be a register alone. A phase that has all of them needs no binding for it.
fn count_register_uses(context: &mut Context, parts: &[Part]) {
    // For each temp, the view through which all uses so far went, if a register can still stand in for it.
    let mut held = Map::<u32, Option<&View>>::default();
    for phase in parts.iter().map(Part::first_phase) {
        let stage = &phase.stages()[0];
        for access in &stage.accesses {
            let facts = &mut context.allocations[access.view.allocation];
            if facts.life == Life::Lasting {
                continue;
            }
            let view = held.entry(access.view.allocation).or_insert_with(|| {
                facts.register_uses = 0;
                facts.is_in_register = false;
                let mut sums = phase.usage().accesses.iter().filter(|sum| sum.view == access.view);
                let starts_afresh = facts.is_local && sums.all(|sum| sum.overwrites && !sum.loads);
                starts_afresh.then_some(&access.view)
            });
            let can_hold =
                phase.can_hold(stage, access, context.model) || phase.can_hold_planes(stage, access, context.model);
            *view = view.filter(|view| **view == access.view && can_hold);
            facts.register_uses = if view.is_some() { facts.register_uses + 1 } else { 0 };
        }
    }
}
