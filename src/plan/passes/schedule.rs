//! Decides which transforms each kernel's own code gets.

use super::context::Context;
use crate::{
    Result,
    kernel::{Reach, Schedule},
    plan::form::{
        decisions::{Choice, Subject},
        part::Part,
        stage::{Notes, Stage, Work},
    },
    task::Access,
};

pub fn run(context: &mut Context, mut parts: Vec<Part>) -> Result<Vec<Part>> {
    for part in &mut parts {
        let is_joined = part.stages().count() > 1;
        let notes = |stage: &Stage, in_tile| Notes {
            schedule: Some(schedule(context, stage, in_tile, is_joined)),
            ..stage.notes
        };
        let is_tiled = part.tiling().is_some();
        part.annotate_prologue(&mut |stage| notes(stage, false));
        part.phases_mut().iter_mut().for_each(|phase| phase.annotate(&mut |stage| notes(stage, is_tiled)));
    }
    Ok(parts)
}

fn schedule(context: &Context, stage: &Stage, in_tile: bool, is_joined: bool) -> Schedule {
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
    };
    let legal = || match stage.work {
        Work::Items if can_predicate => vec![Schedule { predicates: !preferred.predicates, ..preferred }],
        Work::Items if !in_tile => [1, 2, 4, 8].map(|unrolling| Schedule { unrolling, ..preferred }).into(),
        _ => Vec::new(),
    };
    context.decisions.decide(Subject::step(stage.origin), Choice::Schedule, preferred, &legal)
}
