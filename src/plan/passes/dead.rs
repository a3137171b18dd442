//! Drops the tasks, and later the stores of registers, whose results nothing sees.

use super::context::Context;
use crate::{
    Result, Scalar,
    layout::View,
    plan::form::{
        part::Part,
        phase::Register,
        remarks::{Pass, Passes},
        stage::PlannedTask,
    },
    task::Access,
    util::Map,
};

pub fn drop_tasks(context: &mut Context, tasks: &mut Vec<PlannedTask>) {
    let count = tasks.len();
    let mut liveness = Liveness::at_end(context);
    tasks.reverse();
    tasks.retain(|PlannedTask { task, .. }| {
        let accesses = task.accesses();
        let is_needed = accesses.iter().any(|access| access.writes && !liveness.is_dead(&access.view));
        if is_needed {
            liveness.step_back(&accesses, task.gate.is_none());
        }
        is_needed
    });
    tasks.reverse();
    if tasks.len() < count {
        context.passes.add(Pass::DeadStore);
    }
}

pub fn drop_stores(context: &mut Context, mut parts: Vec<Part>) -> Result<Vec<Part>> {
    let mut liveness = Liveness::at_end(context);
    for part in parts.iter_mut().rev() {
        let is_sure_to_run = part.gate.is_none();
        let mut passes = part.passes;
        part.edit_tile_registers(context.model, &mut |registers| liveness.drop_dead_stores(registers, &mut passes));
        for phase in part.phases_mut().iter_mut().rev() {
            liveness.drop_dead_stores(&mut phase.registers, &mut passes);
            liveness.step_back(&phase.usage().accesses, is_sure_to_run);
        }
        for producer in part.producers() {
            liveness.step_back(&producer.phase.usage().accesses, is_sure_to_run);
        }
        part.passes = passes;
    }
    Ok(parts)
}

/// What is dead at a point of a segment, going backward from its end.
struct Liveness<'a> {
    context: &'a Context<'a>,
    dead: Map<u32, Vec<View>>,
}

impl<'a> Liveness<'a> {
    fn at_end(context: &'a Context) -> Self {
        Self { context, dead: Map::default() }
    }

    fn dead_views(&mut self, allocation: u32) -> &mut Vec<View> {
        let is_dead_at_end = self.context.allocations[allocation].is_local;
        let everything = || View::dense(allocation, Scalar::U8.into(), 0, u32::MAX.into());
        self.dead.entry(allocation).or_insert_with(|| if is_dead_at_end { vec![everything()] } else { Vec::new() })
    }

    fn is_dead(&mut self, view: &View) -> bool {
        view.len() == 0 || self.dead_views(view.allocation).iter().any(|dead| dead.contains(view))
    }

    fn step_back(&mut self, accesses: &[Access], is_sure_to_run: bool) {
        let remembered = self.context.model.effort.dead_views;
        for access in accesses {
            if is_sure_to_run && self.context.allocations.replaces(access) && !self.is_dead(&access.view) {
                let dead = self.dead_views(access.view.allocation);
                dead.truncate(remembered - 1);
                dead.push(access.view.clone());
            }
        }
        for access in accesses.iter().filter(|access| access.loads) {
            self.dead_views(access.view.allocation).retain(|dead| !dead.overlaps(&access.view));
        }
    }

    fn drop_dead_stores(&mut self, registers: &mut [Register], passes: &mut Passes) {
        for register in registers {
            if register.store.take_if(|view| self.is_dead(view)).is_some() {
                passes.add(Pass::DeadStore);
            }
        }
    }
}
