//! Turns tasks into parts. A task that reduces is split into its items, and a stage that finishes each of its targets.
//!
//! Partial results are joined in a fixed order, so a plan gives the same bits on every run. Atomics are used only where
//! order cannot matter, or where the bins are too many for anything else.

use super::context::Context;
use crate::{
    Operator, Result, Scalar, Type,
    algebra::Algebra,
    error::ensure,
    kernel::{Reach, Role, Use},
    layout::{Field, View},
    plan::{
        form::{
            decisions::{Choice, Subject},
            duration::Duration,
            footprint::MAX_PRIVATE_BYTES,
            loops::LoopSchedule,
            part::Part,
            phase::Phase,
            reduction::{Reducer, Reduction, Strategy},
            stage::{Notes, PlannedTask, Stage},
        },
        model::reductions as model,
    },
    task::{Access, Operand, Task, Transfer},
    tuning::DeviceModel,
    util::Map,
};

/// For each target, the memories of the last two reductions into it. Reductions take small ones in turn, so that a
/// repeated one is the same stage again, and can become a loop.
#[derive(Default)]
pub struct RecentPartials(Map<View, [Option<View>; 2]>);

impl RecentPartials {
    fn take(&mut self, context: &mut Context, target: &View, ty: &Type, length: u32) -> View {
        let [older, newer] = self.0.entry(target.clone()).or_default();
        let allocations = &mut context.allocations;
        let fits = |view: &mut View| view.ty == *ty && view.len() == length && allocations[view.allocation].is_packed;
        let view = older.take_if(fits).unwrap_or_else(|| allocations.add_packable_scratch(ty, length, context.model));
        *older = newer.replace(view.clone());
        view
    }
}

pub fn run(context: &mut Context, tasks: Vec<PlannedTask>, recent: &mut RecentPartials) -> Result<Vec<Part>> {
    let mut parts = Vec::with_capacity(tasks.len());
    for planned in tasks {
        if planned.task.reduces() {
            split(context, planned, recent, &mut parts)?;
        } else {
            parts.push(Part::of_task(planned, context.model));
        }
    }
    Ok(parts)
}

/// One target of a task.
struct Target {
    reducer: Reducer,
    bins: u32,
    /// How the finish writes it.
    access: Access,
}

impl Target {
    fn copy_bytes(&self) -> u32 {
        self.bins.saturating_mul(self.reducer.partial.stride())
    }
}

fn split(context: &mut Context, planned: PlannedTask, recent: &mut RecentPartials, parts: &mut Vec<Part>) -> Result {
    let model = context.model;
    let PlannedTask { task, origin, passes, loops } = planned;
    let mut items = Stage { loops, ..Stage::of_items(task, origin) };
    let targets = targets(context, &items)?;
    let workgroup = items.task.workgroup.or_else(|| workgroup_for_copies(&targets, model));
    if workgroup.is_some() {
        items.loops = LoopSchedule::Whole;
    }
    let workgroup_size = workgroup.map_or(model.workgroups.size, |size| size.iter().product());
    let workgroups: Vec<u32> = targets.iter().map(|target| workgroups(context, &items, target, workgroup)).collect();

    let mut finishes = Vec::new();
    for (target, workgroups) in targets.into_iter().zip(workgroups) {
        let Target { reducer, bins, access } = target;
        let copies = reducer.strategy.copies(workgroups, workgroup_size);
        let partials = recent.take(context, &access.view, &reducer.partial, bins.saturating_mul(copies));
        if reducer.strategy == Strategy::Atomic {
            let clear =
                Task { gate: items.task.gate.clone(), ..Transfer::Fill.task(Operand::Words([0; 4]), &partials)? };
            parts.push(Part::of_task(PlannedTask::new(clear, origin), model));
        }
        let reduction = Reduction { reducer, partials, workgroups };
        let finish = Stage {
            task: items.task.clone(),
            origin,
            loops: LoopSchedule::Whole,
            work: model::finish(bins, copies, model),
            accesses: finish_accesses(&items.task, access, &reduction.partials),
            reductions: vec![reduction.clone()],
            notes: Notes::default(),
        };
        finishes.push(Part::new(Phase::new(finish, bins.into(), None, model), model));
        items.accesses.push(Access::update(&reduction.partials));
        items.reductions.push(reduction);
    }
    let range = items.task.range;
    let mut part = Part::new(Phase::new(items, range, workgroup, model), model);
    part.passes = passes;
    parts.push(part);
    parts.append(&mut finishes);
    Ok(())
}

fn finish_accesses(task: &Task, mut target: Access, partials: &View) -> Vec<Access> {
    // The item that finishes a bin can go on to whatever uses that bin alone.
    if target.view.len() > 1 {
        target.reach = Reach::Own;
    }
    let flag = task.gate.iter().map(|gate| Access::read(&gate.flag));
    [target, Access::read(partials)].into_iter().chain(flag).collect()
}

/// The memory that one reduction may use.
#[derive(Clone, Copy)]
struct Room {
    workgroup_bytes: u32,
    private_bytes: u32,
}

/// Shares out the memory that the kernel leaves, and decides each target's strategy.
fn targets(context: &Context, items: &Stage) -> Result<Vec<Target>> {
    let task = &items.task;
    let operands: Vec<usize> = (0..task.operands.len()).filter(|operand| task.target(*operand).is_some()).collect();
    let taken_bytes = task.instance.private_bytes + items.loops.private_bytes(&task.instance);
    let private_bytes = (MAX_PRIVATE_BYTES.saturating_sub(taken_bytes) / operands.len() as u32).max(4);
    let mut left = context
        .limits
        .local_memory_bytes
        .saturating_sub(task.local_bytes() as u32 + items.loops.workgroup_bytes(&task.instance));
    let mut targets = Vec::new();
    for (operand, later_targets) in operands.iter().zip((0..operands.len() as u32).rev()) {
        // Each later target keeps its share, or what it is likely to need if that is less.
        let kept_for_each = (left / (later_targets + 1)).min(2 * context.model.reductions.window_bytes);
        let workgroup_bytes = (left - later_targets * kept_for_each) / 16 * 16;
        let target = target(context, items, *operand, Room { workgroup_bytes, private_bytes })?;
        left = left.saturating_sub(target.reducer.workgroup_bytes());
        targets.push(target);
    }
    Ok(targets)
}

fn target(context: &Context, items: &Stage, operand: usize, room: Room) -> Result<Target> {
    let task = &items.task;
    let (Some(access), Role::Reduce { operator }) = (task.target(operand), task.instance.parameters[operand].role)
    else {
        unreachable!("only a @reduce parameter has a target");
    };
    let partial = partial_type(operator, &task.instance.uses[operand], &access.view.ty);
    ensure!(
        partial.register_size() <= room.workgroup_bytes,
        Limit,
        "kernel '{}' leaves too little of this device's {} bytes of local memory to reduce in",
        task.instance.name(),
        context.limits.local_memory_bytes
    );
    let window_bytes = room.workgroup_bytes.min(context.model.reductions.window_bytes);
    let window = 1 << (window_bytes / partial.register_size()).clamp(1, context.model.workgroups.size).ilog2();
    let mut reducer = Reducer {
        operand,
        operator,
        strategy: Strategy::PerThread,
        partial,
        target: access.view.ty.clone(),
        accumulates: access.loads,
        window,
    };
    let bins = access.view.len().max(1);
    reducer.strategy = strategy(context, items, &reducer, bins, room);
    Ok(Target { reducer, bins, access })
}

fn partial_type(operator: Option<Operator>, parameter: &Use, target: &Type) -> Type {
    let field = |name, ty| Field { name, ty, align: None, size: None };
    match operator {
        Some(operator) => Algebra::new(operator, target).partial(),
        None if parameter.identity.is_some() => parameter.ty.widened(),
        None => Type::structure("Partial", vec![field("value", parameter.ty.widened()), field("present", Type::U32)]),
    }
}

fn strategy(context: &Context, items: &Stage, reducer: &Reducer, bins: u32, room: Room) -> Strategy {
    let threads = items.task.workgroup.map_or(context.model.workgroups.size, |size| size.iter().product());
    let bytes = bins.saturating_mul(reducer.partial.register_size());
    let fits_workgroup = |bytes: u32| bytes.saturating_add(reducer.window_bytes() + 16) <= room.workgroup_bytes;
    let fits = |strategy: &Strategy| match strategy {
        Strategy::Shared { .. } => reducer.is_native() && fits_workgroup(bytes),
        Strategy::Columns { .. } => fits_workgroup(bytes.saturating_mul(threads)),
        Strategy::Private { .. } => bytes <= room.private_bytes && bins <= context.model.reductions.private_bins,
        Strategy::Atomic => matches!(reducer.partial, Type::Scalar(Scalar::U32 | Scalar::I32 | Scalar::F32)),
        Strategy::PerThread => true,
    };
    let fastest_first = [
        Strategy::Shared { bins },
        Strategy::Columns { bins, threads },
        Strategy::Private { bins },
        Strategy::Atomic,
        Strategy::PerThread,
    ];
    let fitting: Vec<Strategy> = fastest_first.into_iter().filter(fits).collect();
    let preferred = model::strategy(reducer, bins, &fitting, &context.limits, context.model);
    // Other atomics join in no fixed order, and many bins for each thread would take too much memory.
    let is_offered = |strategy: &Strategy| match strategy {
        Strategy::Atomic => reducer.is_native(),
        Strategy::PerThread => bytes <= context.limits.local_memory_bytes,
        _ => true,
    };
    let subject = Subject { origin: items.origin, operand: Some(reducer.operand) };
    context
        .decisions
        .decide(subject, Choice::Strategy, preferred, &|| fitting.iter().copied().filter(is_offered).collect())
}

/// Where each thread has a copy of the bins, workgroups are small enough for one of them to afford that.
fn workgroup_for_copies(targets: &[Target], model: &DeviceModel) -> Option<[u32; 3]> {
    let per_thread = targets.iter().filter(|target| target.reducer.strategy == Strategy::PerThread);
    let affordable = model.reductions.partial_bytes / per_thread.map(Target::copy_bytes).max()?;
    Some([affordable.clamp(1, model.reductions.per_thread_workgroup_size), 1, 1])
}

/// The most workgroups that leave partial results for the target.
fn workgroups(context: &Context, items: &Stage, target: &Target, workgroup: Option<[u32; 3]>) -> u32 {
    let model = context.model;
    let strategy = target.reducer.strategy;
    let count = items.task.range.count().saturating_mul(items.loops.ways());
    let size = workgroup.map_or(model.workgroups.size, |size| size.iter().product());

    let most_per_thread =
        if model.limits_loops { Duration::of(items, model).most_items_per_thread(model).max(1) } else { u32::MAX };
    let needed = count.div_ceil(size.saturating_mul(most_per_thread));
    let affordable = match strategy {
        Strategy::Atomic => u32::MAX,
        _ => model.reductions.partial_bytes / target.copy_bytes().saturating_mul(strategy.copies(1, size)),
    };
    let nearest_legal = |wanted: u32| wanted.max(needed).min(affordable).max(1);

    let preferred = nearest_legal(model::workgroups(strategy, target.bins, count, workgroup, &context.limits, model));
    let legal = || {
        let mut counts = Vec::from([preferred / 4, preferred / 2, 2 * preferred, 4 * preferred].map(nearest_legal));
        counts.dedup();
        counts
    };
    let subject = Subject { origin: items.origin, operand: Some(target.reducer.operand) };
    context.decisions.decide(subject, Choice::ReducingWorkgroups, preferred, &legal)
}
