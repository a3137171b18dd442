//! Decides how each kernel's own loops run: whole, split among threads, or for blocks of items.
//!
//! Where a launch has too few items for that to fill the GPU, a loop is first spread over many workgroups. That makes
//! two tasks of one, with partial results between them.

use super::context::Context;
use crate::{
    Result, Shape,
    analysis::{outer_loops, reuse::Blocking},
    kernel::{Instance, Role},
    layout::View,
    plan::{
        form::{
            decisions::{Choice, Subject},
            duration::Duration,
            footprint::MAX_PRIVATE_BYTES,
            loops::{Blocks, LoopSchedule, Split, THREADS},
            remarks::Pass,
            stage::{PlannedTask, Stage},
        },
        model::loops::{LoopModel, PRODUCT_DEPTHS, PRODUCT_ITEMS, STRIP_LENGTHS},
    },
    task::{Operand, Task},
    tuning::LoopTuning,
    util::{Shared, sort_unique},
};

const CHUNKS: [u32; 4] = [1, 4, 32, 256];

pub fn run(context: &mut Context, tasks: Vec<PlannedTask>) -> Result<Vec<PlannedTask>> {
    let Some(tuned) = &context.model.loops else { return Ok(tasks) };
    let mut result = Vec::with_capacity(tasks.len());
    for mut planned in tasks {
        if planned.task.may_share_loops() {
            for number in 0..planned.task.instance.loops().walks.len() {
                result.extend(spread(context, tuned, &mut planned, number)?);
            }
            schedule(context, tuned, &mut planned, None);
        }
        result.push(planned);
    }
    Ok(result)
}

/// If the shared loop with this number is to be spread, gives the task that runs its chunks, and has this one join them.
fn spread(
    context: &mut Context,
    tuned: &LoopTuning,
    planned: &mut PlannedTask,
    number: usize,
) -> Result<Option<PlannedTask>> {
    let task = &planned.task;
    let loops = task.instance.loops();
    let axis = task.range.rank as usize;
    if number >= loops.walks.len()
        || axis == 3
        || task.end.is_some()
        || !loops.can_spread(number)
        || !has_spare_binding(context, task)
    {
        return Ok(None);
    }
    let Some(ty) = loops.partial_type(loops.shared()[number]) else { return Ok(None) };
    let most = context.model.reductions.partial_bytes / ty.stride() / task.range.count().max(1);
    let fits = |schedule| fits(context, planned, schedule);
    let model = LoopModel { task, tuned, fits: &fits };
    let passes = model.shared_passes(number);
    let preferred = model.chunks(number).clamp(1, most.max(1));
    let subject = Subject { origin: planned.origin, operand: Some(number) };
    let legal = || CHUNKS.into_iter().filter(|chunks| *chunks <= most.min(passes).max(1)).collect();
    let chunks = context.decisions.decide(subject, Choice::Chunks, preferred, &legal);
    if chunks == 1 {
        return Ok(None);
    }

    let mut range = Shape { rank: task.range.rank + 1, ..task.range };
    range.size[axis] = chunks;
    let partials = View::dense(context.allocations.add_scratch(&ty, range.count()).allocation, ty, 0, range);
    let [first, second] = task.instance.spread(number, axis)?;
    let derive = |instance: Shared<Instance>, range| {
        let operand = |(position, operand): (usize, &Operand)| match (operand, instance.parameters[position].role) {
            (Operand::Target { .. }, Role::Buffer) => Operand::None,
            _ => operand.clone(),
        };
        let added = [Operand::None, Operand::None, Operand::View(partials.clone(), None)];
        let operands = task.operands.iter().enumerate().map(operand).chain(added).collect();
        Task { gate: task.gate.clone(), ..Task::new(instance, operands, range, None) }
    };
    let mut chunked = PlannedTask::new(derive(first, range), planned.origin);
    if number == 0 && task.analysis.bounded {
        chunked.task.analysis = Shared::new(chunked.task.analysis.as_chunk_of(&task.analysis, chunks));
    }
    planned.task = derive(second, task.range);
    for each in [&mut chunked, &mut *planned] {
        each.passes.add(Pass::Spread);
    }
    schedule(context, tuned, &mut chunked, Some(Chunk { number, passes: passes.div_ceil(chunks) }));
    Ok(Some(chunked))
}

fn has_spare_binding(context: &Context, task: &Task) -> bool {
    let mut allocations = task.item_accesses().iter().map(|access| access.view.allocation).collect();
    sort_unique(&mut allocations);
    allocations.len() + task.target_count() < context.limits.buffers_per_kernel as usize
}

/// What each item runs of a loop that is spread.
#[derive(Clone, Copy)]
struct Chunk {
    /// The loop's number, which tells apart the tasks that come of one step.
    number: usize,
    passes: u32,
}

fn schedule(context: &Context, tuned: &LoopTuning, planned: &mut PlannedTask, chunk: Option<Chunk>) {
    let fits = |schedule| fits(context, planned, schedule);
    let model = LoopModel { task: &planned.task, tuned, fits: &fits };
    let legal = || {
        let passes = chunk.map_or_else(|| model.most_shared_passes(), |chunk| chunk.passes);
        candidates(&model, passes).into_iter().filter(|schedule| fits(*schedule)).collect()
    };
    let subject = Subject { origin: planned.origin, operand: chunk.map(|chunk| chunk.number) };
    planned.loops = context.decisions.decide(subject, Choice::Loops, model.preferred(), &legal);
    match planned.loops {
        LoopSchedule::Whole => {}
        LoopSchedule::Split(_) => planned.passes.add(Pass::Split),
        LoopSchedule::Blocked(_) => planned.passes.add(Pass::Block),
    }
}

/// A loop gets no more threads than it has passes. More would only idle, and one trial could then stall a small GPU.
fn candidates(model: &LoopModel, passes: u32) -> Vec<LoopSchedule> {
    let loops = model.task.instance.loops();
    let mut schedules = vec![LoopSchedule::Whole];
    for ways in (1..=THREADS.ilog2()).map(|bits| 1 << bits).filter(|ways| *ways <= passes) {
        schedules.extend([true, false].map(|ways_are_adjacent| LoopSchedule::Split(Split { ways, ways_are_adjacent })));
    }
    for (position, blockable) in loops.blockable.iter().enumerate() {
        let blocks: Vec<Blocks> = match blockable.blocking {
            Blocking::Product => {
                let of_depth = |depth| PRODUCT_ITEMS.map(|items| Blocks::product(position, [items; 2], depth));
                PRODUCT_DEPTHS[..2].iter().copied().flat_map(of_depth).collect()
            }
            Blocking::Strip(axis) if axis < model.task.range.rank as usize => {
                STRIP_LENGTHS.map(|length| Blocks::strip(position, model.strip_threads(), axis, length)).into()
            }
            Blocking::Strip(_) => Vec::new(),
        };
        schedules.extend(blocks.into_iter().map(LoopSchedule::Blocked));
    }
    schedules
}

fn fits(context: &Context, planned: &PlannedTask, schedule: LoopSchedule) -> bool {
    /// A block's results are in a function's variables too, beside its operands.
    const MOST_BLOCK_BYTES: u32 = MAX_PRIVATE_BYTES / 8;
    let task = &planned.task;
    let model = context.model;
    let targets = task.target_count() as u32;
    let workgroup_bytes = schedule.workgroup_bytes(&task.instance) + targets * model.reductions.window_bytes;
    let block_bytes = schedule.private_bytes(&task.instance);
    let fits_memory = workgroup_bytes <= context.limits.local_memory_bytes
        && block_bytes <= MOST_BLOCK_BYTES
        && block_bytes + task.instance.private_bytes <= MAX_PRIVATE_BYTES / 2;
    let LoopSchedule::Blocked(blocks) = schedule else { return schedule.is_whole() || fits_memory };
    let fits_range = (0..3).all(|axis| task.range.size[axis] >= blocks.run[axis]);

    // A thread then runs the kernel's other loops for each item of its block.
    let duration = Duration::of(&Stage::of_items(task.clone(), planned.origin), model);
    let loops = task.instance.loops();
    let has_one_loop = outer_loops(&loops.kernel[loops.kernel.entry()].body).len() == 1;
    let ends_in_time =
        !model.limits_loops || has_one_loop || schedule.items_per_thread() <= duration.most_items_per_thread(model);
    fits_memory && fits_range && ends_in_time && task.end.is_none()
}
