//! Drops the tasks and stores whose results nothing sees.

use super::{
    Pass, Planner,
    part::{Part, Planned, Register},
    temps::Memories,
};
use crate::{Scalar, layout::View, task::Access, util::Map};

/// The dead views remembered for one allocation.
const REMEMBERED: usize = 8;

/// What is dead at a point of a segment, going backward from its end.
struct Liveness<'a> {
    memories: &'a Memories,
    dead: Map<u32, Vec<View>>,
}

impl Liveness<'_> {
    fn dead(&mut self, allocation: u32) -> &mut Vec<View> {
        let local = self.memories[allocation].local;
        let everything = || View::dense(allocation, Scalar::U8.into(), 0, u32::MAX.into());
        self.dead.entry(allocation).or_insert_with(|| local.then(everything).into_iter().collect())
    }

    fn is_dead(&mut self, view: &View) -> bool {
        view.len() == 0 || self.dead(view.allocation).iter().any(|dead| dead.contains(view))
    }

    fn step_over(&mut self, accesses: &[Access], is_sure: bool) {
        for access in accesses.iter().filter(|_| is_sure) {
            if self.memories.replaces(access) && !self.is_dead(&access.view) {
                let dead = self.dead(access.view.allocation);
                dead.truncate(REMEMBERED - 1);
                dead.push(access.view.clone());
            }
        }
        for access in accesses.iter().filter(|access| access.loads) {
            self.dead(access.view.allocation).retain(|dead| !dead.overlaps(&access.view));
        }
    }

    fn prune(&mut self, registers: &mut [Register]) -> bool {
        registers
            .iter_mut()
            .fold(false, |pruned, register| register.store.take_if(|view| self.is_dead(view)).is_some() | pruned)
    }
}

impl Planner<'_> {
    pub(super) fn drop_dead_tasks(&mut self, tasks: &mut Vec<Planned>) {
        let (mut liveness, count) = (Liveness { memories: &self.memories, dead: Map::default() }, tasks.len());
        tasks.reverse();
        tasks.retain(|Planned { task, .. }| {
            let accesses = task.accesses();
            let is_needed = accesses.iter().any(|access| access.writes && !liveness.is_dead(&access.view));
            if is_needed {
                liveness.step_over(&accesses, task.gate.is_none());
            }
            is_needed
        });
        tasks.reverse();
        self.passes.add_if(tasks.len() < count, Pass::DeadStore);
    }

    pub(super) fn drop_dead_stores(&mut self, mut parts: Vec<Part>) -> Vec<Part> {
        let mut liveness = Liveness { memories: &self.memories, dead: Map::default() };
        for part in parts.iter_mut().rev() {
            if let Some((_, registers)) = &mut part.tile {
                part.passes.add_if(liveness.prune(registers), Pass::DeadStore);
            }
            for phase in part.phases.iter_mut().rev() {
                part.passes.add_if(liveness.prune(&mut phase.registers), Pass::DeadStore);
                liveness.step_over(&phase.needs.accesses, part.gate.is_none());
            }
        }
        parts
    }
}
