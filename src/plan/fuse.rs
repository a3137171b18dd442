//! Fusion: stages that meet only at each item's own elements run one after another in the same item.

use super::{
    Pass, Planner, Reason,
    explain::Why,
    part::{Part, Work, predecessors},
    registers::can_hold,
};
use crate::{kernel::Reach, resource::Life, task::Access};

/// How many of the latest parts are tried as a sibling.
const SIBLINGS: usize = 8;

impl Planner<'_> {
    /// Why `later` cannot run in the items of `earlier`. Each is one phase.
    fn separation(&self, earlier: &Part, later: &Part) -> Option<Reason> {
        let (a, b) = (&earlier.phases[0], &later.phases[0]);
        let reason = |why, allocation| Some(Reason { why, allocation, after: earlier.last_origin() });
        let alone = a.is_single() && b.is_single();
        for ours in a.needs.accesses.iter().filter(|_| !alone) {
            let clashes = |theirs: &&Access| {
                ours.conflicts(theirs)
                    && !(ours.reach == Reach::Own && theirs.reach == Reach::Own && ours.view == theirs.view)
            };
            if let Some(theirs) = b.needs.accesses.iter().find(clashes) {
                let why = match (ours.reach, theirs.reach) {
                    _ if b.stages[0].work != Work::Items || a.stages[0].work != Work::Items => Why::Reduction,
                    _ if a.count() != b.count() => Why::Range,
                    (Reach::Any, _) | (_, Reach::Any) => Why::Scattered,
                    (Reach::Own, Reach::Own) => Why::Shifted,
                    _ => Why::Neighbours,
                };
                return reason(why, Some(ours.view.allocation));
            }
        }
        let why = if earlier.gate != later.gate {
            Why::Control
        } else if !a.is_open() || !b.is_open() {
            Why::Groups
        } else if a.count() != b.count() || (a.range.rank > 1 && b.range.rank > 1 && a.range.size != b.range.size) {
            Why::Range
        } else if (a.count() == 1 || a.needs.together || b.needs.together)
            && a.needs.reductions + b.needs.reductions > 0
        {
            Why::Reduction
        } else {
            let mut needs = a.needs.clone();
            needs.fuse(&b.needs);
            self.excess(&needs, 0)?
        };
        reason(why, None)
    }

    /// Counts the uses of each temp that one phase could keep in a register.
    fn find_private_temps(&mut self, parts: &[Part]) {
        let mut first = crate::util::Map::<u32, Option<&Access>>::default();
        for part in parts {
            let (phase, stage) = (&part.phases[0], &part.phases[0].stages[0]);
            for access in &stage.accesses {
                let (allocation, memory) = (access.view.allocation, &mut self.memories[access.view.allocation]);
                if memory.life == Life::Lasting {
                    continue;
                }
                let starts = memory.local
                    && part.needs.accesses.iter().all(|sum| sum.view != access.view || sum.overwrites && !sum.loads);
                let known = first.entry(allocation).or_insert_with(|| {
                    (memory.private_uses, memory.vanished) = (0, false);
                    starts.then_some(access)
                });
                *known = known.filter(|known| known.view == access.view && can_hold(phase, stage, access));
                memory.private_uses = if known.is_some() { memory.private_uses + 1 } else { 0 };
            }
        }
    }

    pub(super) fn fuse(&mut self, parts: Vec<Part>) -> Vec<Part> {
        self.find_private_temps(&parts);
        let predecessors = predecessors(&parts);
        let mut fused = Vec::<Option<Part>>::new();
        // For each of `fused`: where its stages are now, and whether another must follow it.
        let (mut moved_to, mut followed, mut homes) = (Vec::<usize>::new(), Vec::<bool>::new(), Vec::<usize>::new());
        for (mut part, earlier) in parts.into_iter().zip(predecessors) {
            let mut earlier: Vec<u32> =
                earlier.iter().map(|k| find(&mut moved_to, homes[*k as usize]) as u32).collect();
            crate::util::sort_unique(&mut earlier);
            let latest = earlier.last().map(|latest| *latest as usize);

            // A producer that nothing else follows yet can wait for this consumer.
            let mut sunk = Vec::new();
            for position in earlier.iter().rev().skip(1).take(SIBLINGS).map(|position| *position as usize) {
                if let Some(mut producer) =
                    fused[position].take_if(|p| !followed[position] && self.separation(p, &part).is_none())
                {
                    absorb(&mut producer, part);
                    part = producer;
                    sunk.push(position);
                }
            }
            let reason = latest.and_then(|latest| self.separation(fused[latest].as_ref()?, &part));
            let shares = |other: &Part| {
                other
                    .needs
                    .accesses
                    .iter()
                    .any(|a| part.needs.accesses.iter().any(|b| a.view.allocation == b.view.allocation))
            };
            let is_sibling = |position: &usize| {
                fused[*position].as_ref().is_some_and(|p| shares(p) && self.separation(p, &part).is_none())
            };
            let mut siblings = (latest.map_or(0, |latest| latest + 1)..fused.len()).rev().take(SIBLINGS);
            let home = latest.filter(|_| reason.is_none()).or_else(|| siblings.find(is_sibling)).unwrap_or(fused.len());
            match fused.get_mut(home) {
                Some(Some(host)) => absorb(host, part),
                _ => {
                    fused.push(Some(Part { reason, ..part }));
                    moved_to.push(home);
                    followed.push(false);
                }
            }
            sunk.iter().for_each(|position| moved_to[*position] = home);
            earlier
                .iter()
                .filter(|position| **position as usize != home)
                .for_each(|position| followed[*position as usize] = true);
            homes.push(home);
        }
        let fused: Vec<Part> = fused.into_iter().flatten().collect();
        for (access, uses) in fused.iter().flat_map(|part| part.needs.accesses.iter().zip(&part.needs.uses)) {
            let memory = &mut self.memories[access.view.allocation];
            memory.vanished |= memory.private_uses == *uses;
        }
        fused
    }
}

fn find(moved_to: &mut [usize], mut position: usize) -> usize {
    while moved_to[position] != position {
        moved_to[position] = moved_to[moved_to[position]];
        position = moved_to[position];
    }
    position
}

/// Runs the stages of `later` in the one phase of `host`.
pub fn absorb(host: &mut Part, mut later: Part) {
    let (ours, theirs) = (&mut host.phases[0], &mut later.phases[0]);
    if theirs.range.rank > ours.range.rank {
        ours.range = theirs.range;
    }
    ours.stages.append(&mut theirs.stages);
    ours.needs.fuse(&theirs.needs);
    host.needs.fuse(&later.needs);
    host.passes = host.passes.with(later.passes);
    host.passes.add_if(true, Pass::Fuse);
}
