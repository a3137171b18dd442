//! Decides which transforms each kernel's own code gets.

use super::context::Context;
use crate::{
    Result,
    kernel::{LoopLoads, Reach, Schedule},
    plan::{
        form::{
            decisions::{Choice, Subject},
            loops::LoopSchedule,
            part::Part,
            stage::{Notes, Stage, Work},
        },
        model::loops::LoopModel,
    },
    task::Access,
    tuning::Scope,
};

/// What a stage's part is like.
#[derive(Clone, Copy)]
struct Setting {
    in_tile: bool,
    is_joined: bool,
    /// Its stages find their arguments in buffers, or in the item's own registers.
    has_plain_memory: bool,
}

pub fn run(context: &mut Context, mut parts: Vec<Part>) -> Result<Vec<Part>> {
    for part in &mut parts {
        let is_joined = part.stages().count() > 1;
        let notes = |stage: &Stage, setting| Notes { schedule: Some(schedule(context, stage, setting)), ..stage.notes };
        let in_tile = part.tiling().is_some();
        let has_plain_memory = !in_tile && part.in_rows().is_none() && part.producers().is_empty();
        part.annotate_prologue(&mut |stage| {
            notes(stage, Setting { in_tile: false, is_joined, has_plain_memory: false })
        });
        let setting = Setting { in_tile, is_joined, has_plain_memory };
        part.phases_mut().iter_mut().for_each(|phase| phase.annotate(&mut |stage| notes(stage, setting)));
    }
    Ok(parts)
}

/// None if the loads of the stage's loops must stay as they are.
fn loop_loads(context: &Context, stage: &Stage, setting: Setting) -> Option<LoopLoads> {
    let tuned = context.model.loops.as_ref()?;
    let has_planes = stage.accesses.iter().any(|access| access.reach == Reach::Planes);
    let is_free = setting.has_plain_memory
        && !has_planes
        && context.model.scope > Scope::Nothing
        && stage.work == Work::Items
        && !matches!(stage.loops, LoopSchedule::Blocked(_))
        && stage.task.may_share_loops();
    is_free.then(|| LoopModel { task: &stage.task, tuned, fits: &|_| true }.loads(stage.loops.ways()))
}

fn schedule(context: &Context, stage: &Stage, setting: Setting) -> Schedule {
    let Setting { in_tile, is_joined, .. } = setting;
    let loop_loads = loop_loads(context, stage, setting);
    let tuned = &context.model.kernels;
    let analysis = &stage.task.analysis;
    let can_predicate = in_tile && stage.task.instance.can_predicate();
    // Both sides of every branch then run.
    let predication_pays = analysis.cost <= tuned.most_predicated_cost || !analysis.branches;
    let preferred = Schedule {
        unrolling: tuned.unrolling,
        separates_loads: in_tile && stage.accesses.iter().any(Access::reads_neighbours),
        clamps_indices: in_tile,
        predicates: can_predicate && predication_pays,
        writes_out_loops: is_joined && stage.accesses.iter().any(|access| access.reach == Reach::Planes),
        loop_loads: loop_loads.unwrap_or(LoopLoads::AsWritten),
        branches_around_loads: tuned.branches_if_cooperating && stage.task.instance.cooperates,
    };
    let legal = || match stage.work {
        _ if matches!(stage.loops, LoopSchedule::Blocked(_)) => Vec::new(),
        Work::Items if can_predicate => [false, true].map(|predicates| Schedule { predicates, ..preferred }).into(),
        Work::Items if !in_tile => {
            let unrolled = [1, 2, 4, 8].map(|unrolling| Schedule { unrolling, ..preferred });
            let others = [LoopLoads::AsWritten, LoopLoads::CheckedOnce, LoopLoads::Ahead(8)]
                .into_iter()
                .filter(|_| loop_loads.is_some());
            let others = others.map(|loop_loads| Schedule { loop_loads, ..preferred });
            let other_checks = Schedule { branches_around_loads: !preferred.branches_around_loads, ..preferred };
            [other_checks].into_iter().chain(unrolled).chain(others).collect()
        }
        _ => Vec::new(),
    };
    context.decisions.decide(Subject::step(stage.origin), Choice::Schedule, preferred, &legal)
}
