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
        remarks::{Pass, Why},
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
            let can_move = |producer: &mut Part| !*is_followed && can_fuse(self.context, producer, &part);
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
    fn settle(&mut self, part: Part, latest: Option<usize>) -> usize {
        let suits =
            |latest: &usize| self.hosts[*latest].part.as_ref().is_none_or(|host| can_fuse(self.context, host, &part));
        let position = latest.filter(suits).or_else(|| self.sibling(&part, latest));
        if let Some(position) = position
            && let Some(host) = &mut self.hosts[position].part
        {
            fuse(host, part);
            return position;
        }
        let position = self.hosts.len();
        self.hosts.push(Host { part: Some(part), moved_to: position, is_followed: false });
        position
    }

    /// A recent host after `latest` that touches the same memory, so that the two can share its loads.
    fn sibling(&self, part: &Part, latest: Option<usize>) -> Option<usize> {
        let is_ours =
            |theirs: &Access| part.usage().accesses.iter().any(|ours| ours.view.allocation == theirs.view.allocation);
        let suits = |host: &Part| host.usage().accesses.iter().any(is_ours) && can_fuse(self.context, host, part);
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

/// Whether `later` can run in the items of `earlier`. Each is one phase.
fn can_fuse(context: &Context, earlier: &Part, later: &Part) -> bool {
    !has_hazard_between_items(earlier.first_phase(), later.first_phase()) && obstacle(context, earlier, later).is_none()
}

/// What keeps the two apart, if their items depend on no other items.
pub fn obstacle(context: &Context, earlier: &Part, later: &Part) -> Option<Why> {
    let (a, b) = (earlier.first_phase(), later.first_phase());
    let coordinates_differ = a.range().rank > 1 && b.range().rank > 1 && a.range().size != b.range().size;
    let items_take_workgroups = a.count() == 1 || a.usage().finishes_together || b.usage().finishes_together;
    if earlier.gate != later.gate {
        Some(Why::Control)
    } else if !a.can_fuse() || !b.can_fuse() {
        Some(Why::Groups)
    } else if !suit_shared_loops(a, b) {
        Some(Why::SharedLoops)
    } else if a.count() != b.count() || coordinates_differ {
        Some(Why::Range)
    } else if items_take_workgroups && a.usage().reductions + b.usage().reductions > 0 {
        Some(Why::Reduction)
    } else {
        context.excess(&earlier.usage_if_fused(later), 0).map(Why::Limit)
    }
}

pub fn suit_shared_loops(earlier: &Phase, later: &Phase) -> bool {
    later.loops().is_whole() && (earlier.loops().is_whole() || can_follow_shared_loops(earlier, later))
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

/// Whether an item of one phase depends on a different item of the other.
fn has_hazard_between_items(a: &Phase, b: &Phase) -> bool {
    let crosses = |ours: &Access| {
        b.usage().accesses.iter().any(|theirs| ours.conflicts(theirs) && !ours.meets_within_items(theirs))
    };
    !(a.is_single() && b.is_single()) && a.usage().accesses.iter().any(crosses)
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
