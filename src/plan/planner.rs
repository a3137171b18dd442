//! Runs the passes on each segment of a script, and emits the plan.

use super::{
    emit::{builder::PlanBuilder, plan::Plan},
    form::{
        allocations::Allocations,
        decisions::{Decision, Decisions},
        part::Part,
        remarks::{Pass, Passes},
        stage::PlannedTask,
        verify::Verifier,
    },
    passes::{
        blocks, constants,
        context::Context,
        dead, fold, fuse, loops, mapping, merge, ping_pong, recompute,
        reductions::{self, RecentPartials},
        registers, rename, rows, schedule,
        segments::{self, Segment},
        serial, swap, temps, tile,
    },
    recipe::Recipe,
};
use crate::{
    Result,
    resource::Target,
    task::{Script, Step},
    tuning::{DeviceModel, Preset, Scope},
    util::Map,
};

/// How hard `finalize` tries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Optimize {
    /// Each command runs by itself, and each kernel as it is written. This is the reference for results.
    Off,
    /// Every pass that the cost model expects to pay.
    #[default]
    On,
    /// Every legal pass, whatever it costs: for tests and experiments.
    Always,
}

impl Optimize {
    pub(super) fn model(self, target: &Target) -> DeviceModel {
        let device = DeviceModel::of(target);
        match self {
            Optimize::Off => device.reference(),
            Optimize::On => device,
            Optimize::Always => device.always(),
        }
    }
}

type TaskPass = fn(&mut Context, &mut Vec<PlannedTask>);
type PartPass = fn(&mut Context, Vec<Part>) -> Result<Vec<Part>>;

/// Each pass with its name, and the least scope in which it runs.
const TASK_PASSES: [(&str, Scope, TaskPass); 4] = [
    ("swap", Scope::Graph, swap::run),
    ("constants", Scope::Graph, constants::run),
    ("dead tasks", Scope::Graph, dead::drop_tasks),
    ("rename", Scope::Graph, rename::run),
];

/// Before these, `loops` decides how kernels run their own loops, and `reductions` turns tasks into parts. After them,
/// `merge` turns parts into dispatches. Those that a recipe may leave out have their public name too.
const PART_PASSES: [(&str, Scope, Option<Pass>, PartPass); 14] = [
    ("fuse", Scope::Graph, Some(Pass::Fuse), fuse::run),
    ("serial", Scope::Command, Some(Pass::Serial), serial::run),
    ("rows before tiles", Scope::Graph, Some(Pass::Rows), rows::run_before_tiles),
    ("tile", Scope::Graph, Some(Pass::Tile), tile::run),
    ("rows", Scope::Graph, Some(Pass::Rows), rows::run),
    ("recompute", Scope::Graph, None, recompute::run),
    ("registers", Scope::Command, None, registers::run),
    ("dead stores", Scope::Graph, None, dead::drop_stores),
    ("ping-pong", Scope::Graph, None, ping_pong::run),
    ("fold", Scope::Graph, Some(Pass::Fold), fold::run),
    ("ends of iterations", Scope::Command, None, serial::join_ends_of_iterations),
    ("blocks", Scope::Command, None, blocks::run),
    ("mapping", Scope::Nothing, None, mapping::run),
    ("schedule", Scope::Nothing, None, schedule::run),
];

pub fn plan(script: &Script, target: &Target, optimize: Optimize) -> Result<Plan> {
    Ok(plan_within_budget(script, target, &optimize.model(target), &Recipe::default(), false)?.0)
}

/// With `Optimize::Off` no commands are joined, but each is still tuned by itself.
pub fn plan_eager(script: &Script, target: &Target, optimize: Optimize) -> Result<Plan> {
    let model = if optimize == Optimize::Off { DeviceModel::of(target).eager() } else { optimize.model(target) };
    Ok(plan_within_budget(script, target, &model, &Recipe::default(), false)?.0)
}

/// A recipe that takes the plan past a limit is set aside.
pub fn plan_with_recipe(script: &Script, target: &Target, recipe: &Recipe) -> Result<Plan> {
    match plan_within_budget(script, target, &model_for(recipe, target), recipe, false) {
        Ok((plan, _)) => Ok(Plan { is_tuned: true, ..plan }),
        Err(_) => plan(script, target, Optimize::On),
    }
}

/// Those that lead to the recipe's plan.
pub fn decisions(script: &Script, target: &Target, recipe: &Recipe) -> Result<Vec<Decision>> {
    Ok(plan_within_budget(script, target, &model_for(recipe, target), recipe, true)?.1)
}

fn model_for(recipe: &Recipe, target: &Target) -> DeviceModel {
    DeviceModel::with_preset(recipe.preset.unwrap_or(Preset::of(target)), target)
}

/// A graph so irregular that it would take too many shaders is planned again, with fewer kinds of stage to each. With
/// `explores` it lists its decisions.
pub(super) fn plan_within_budget(
    script: &Script,
    target: &Target,
    model: &DeviceModel,
    recipe: &Recipe,
    explores: bool,
) -> Result<(Plan, Vec<Decision>)> {
    let kind_limits = model.shaders.kind_limits;
    let mut attempt = 0;
    loop {
        let mut context = Context {
            limits: target.limits,
            model,
            kind_limit: kind_limits[attempt],
            allocations: Allocations::new(script),
            decisions: Decisions::new(script, &recipe.requests, explores),
            passes: Passes::default(),
            without: recipe.without,
        };
        let plan = Plan { is_rationed: attempt > 0, ..plan_script(&mut context, script)? };
        attempt += 1;
        if attempt == kind_limits.len() || plan.programs.len() <= model.shaders.spare + 2 * count_kernels(script) {
            return Ok((plan, context.decisions.into_list()));
        }
    }
}

fn count_kernels(script: &Script) -> usize {
    let kernels = script.steps.iter().filter_map(|step| match step {
        Step::Task(task) => Some((&task.instance, ())),
        _ => None,
    });
    kernels.collect::<Map<_, _>>().len()
}

fn plan_script(context: &mut Context, script: &Script) -> Result<Plan> {
    let mut segments = segments::split(script, context.model);
    if context.model.scope == Scope::Nothing {
        forget_claims(&mut segments);
    }
    temps::run(context, &mut segments, script)?;

    let mut builder = PlanBuilder::new(context.model);
    let mut partials = RecentPartials::default();
    for segment in segments {
        match segment {
            Segment::Tasks(tasks) => {
                let origins = tasks.iter().map(|task| task.origin).collect();
                let dispatches = run_passes(context, tasks, &mut partials)?;
                builder.add_dispatches(context, dispatches, origins)?;
            }
            Segment::Begin(repetition) => builder.begin_loop(repetition),
            Segment::End => builder.end_loop(),
            Segment::Host(origin) => builder.add_host_task(context, origin, &script.steps[origin as usize]),
        }
    }
    builder.finish(context)
}

/// Every index is then checked, every access goes to memory, and every temp is cleared.
fn forget_claims(segments: &mut [Segment]) {
    for segment in segments {
        let Segment::Tasks(tasks) = segment else { continue };
        for PlannedTask { task, .. } in tasks {
            task.analysis = task.instance.without_claims(&task.analysis);
        }
    }
}

/// The parts of each of a segment's dispatches.
fn run_passes(
    context: &mut Context,
    mut tasks: Vec<PlannedTask>,
    partials: &mut RecentPartials,
) -> Result<Vec<Vec<Part>>> {
    let scope = context.model.scope;
    let mut verifier = Verifier::new(&tasks, &context.allocations, context.limits, context.model);
    for (name, least_scope, pass) in TASK_PASSES {
        if scope >= least_scope {
            pass(context, &mut tasks);
            verifier.check_tasks(name, &tasks, &context.allocations);
        }
    }
    if scope >= Scope::Command {
        tasks = loops::run(context, tasks)?;
        verifier.check_tasks("loops", &tasks, &context.allocations);
    }
    let mut parts = reductions::run(context, tasks, partials)?;
    verifier.number_stages(&mut parts);
    for (name, least_scope, optional, pass) in PART_PASSES {
        if scope >= least_scope && !optional.is_some_and(|pass| context.without.has(pass)) {
            parts = pass(context, parts)?;
            verifier.check_parts(name, &parts);
        }
    }
    let dispatches = match scope {
        Scope::Graph => merge::run(context, parts),
        _ => parts.into_iter().map(|part| vec![part]).collect(),
    };
    verifier.check_dispatches(&dispatches);
    Ok(dispatches)
}
