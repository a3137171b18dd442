//! Which thread mapping suits a phase.

use super::reductions::shared_bins_workgroup_size;
use crate::{
    Limits, Shape,
    kernel::Reach,
    plan::form::{mapping::ItemsPerThread, part::Part, phase::Phase, reduction::Strategy, stage::Stage},
    task::Access,
    tuning::DeviceModel,
};

/// The bytes that a cache fetches at a time.
const CACHE_LINE_BYTES: u32 = 32;

/// For a part that may have any. One that `could_merge` with a neighbour needs the usual size for that.
pub fn workgroup_size(part: &Part, could_merge: &dyn Fn() -> bool, limits: &Limits, model: &DeviceModel) -> u32 {
    let workgroups = &model.workgroups;
    let is_long_run = part.phases().len() > workgroups.long_run_phases
        && part.phases().iter().any(|phase| phase.count() > workgroups.size);
    let mut reducers = part.stages().flat_map(Stage::reducers);
    let phase = part.first_phase();
    let is_short_and_heavy = part.only_phase().is_some_and(Phase::maps_freely)
        && phase.usage().reductions == 0
        && !model.limits_loops
        && phase.usage().cost >= workgroups.least_cost_for_small
        && (workgroups.small_size + 1..=workgroups.most_items_for_small).contains(&phase.count());
    if is_short_and_heavy && !could_merge() {
        workgroups.small_size
    } else if is_long_run {
        workgroups.large_size.min(limits.group_size)
    } else if reducers.any(|reducer| matches!(reducer.strategy, Strategy::Shared { .. })) {
        shared_bins_workgroup_size(part.first_phase().count(), limits, model)
    } else {
        workgroups.size
    }
}

/// Whether a thread should take this many adjacent items. `is_table` picks out what all items share.
pub fn suits_vectors(phase: &Phase, adjacent: u32, is_table: &dyn Fn(&Access) -> bool, model: &DeviceModel) -> bool {
    let usage = phase.usage();
    let packs = phase.registers.iter().any(|register| register.store.is_some() && register.view.ty.stride() < 4);
    // Other loads would no longer be adjacent from one thread to the next. Only sparing atomics is worth that.
    let is_harmless = |access: &Access| match access.reach {
        Reach::Own => true,
        _ if packs => !access.writes,
        Reach::Near(_) => false,
        _ => is_table(access),
    };
    let is_shared_table =
        |access: &Access| !access.writes && (2..=model.kernels.small_table_length).contains(&access.view.len());
    let vectors = &model.vectors;
    let threshold = match adjacent {
        16 => vectors.sixteen,
        8 => vectors.eight,
        _ if packs => vectors.packing,
        _ if usage.reductions > 0 => vectors.reducing,
        _ if usage.accesses.iter().any(is_shared_table) => vectors.with_table,
        _ => vectors.plain,
    };
    threshold.is_met(usage.cost, phase.count()) && usage.accesses.iter().all(is_harmless)
}

/// For threads that move vectors, and would load those of all rounds at once.
pub fn rounds_of_vectors(phase: &Phase, adjacent: u32, model: &DeviceModel) -> u32 {
    let usage = phase.usage();
    let is_light_reduction = usage.reductions > 0
        && adjacent == 4
        && phase.registers.len() <= model.rounds.most_registers_ahead
        && model.rounds.loading_ahead.is_met(usage.cost, phase.count());
    if is_light_reduction { model.rounds.count } else { 1 }
}

/// For threads that take one item in a round. Their workgroup takes boxes of this shape, or else a line.
pub fn rounds_of_items(phase: &Phase, range: Shape, shape: Option<[u32; 3]>, model: &DeviceModel) -> u32 {
    let usage = phase.usage();
    let rounds = &model.rounds;
    // A thread that loads from a line of the cache that it has just stored to waits for that store.
    let shares_lines = |access: &Access| {
        access.loads && !(access.view.is_dense() && access.view.offset.is_multiple_of(CACHE_LINE_BYTES))
    };
    // Whole vectors from one buffer to another keep the memory busy as it is, and so do planes.
    let moves_vectors = usage.accesses.len() == 2 && usage.accesses.iter().all(|access| access.view.ty.stride() == 16);
    let streams = moves_vectors || usage.writes_planes();
    let upsets_caches = rounds.minds_caches && (streams || usage.written().any(shares_lines));
    let has_rows = shape.is_none_or(|[_, height, _]| range.size[1] >= 2 * rounds.count * height);
    // The loads of several rounds cannot overlap across a loop of unknown length.
    let is_straight = !rounds.minds_caches || phase.stages().iter().all(|stage| stage.task.analysis.bounded);
    let pays = rounds.plain.is_met(usage.cost, phase.count()) && has_rows && is_straight && !upsets_caches;
    if pays { rounds.count } else { 1 }
}

/// The axis along which most loads and stores coalesce.
pub fn fastest_axis(phase: &Phase, range: Shape) -> usize {
    let scatters =
        |stage: &Stage| stage.accesses.iter().any(|access| access.reach == Reach::Any && access.view.len() > 1);
    if !phase.stages().iter().any(scatters) {
        return 0;
    }
    let mut weights = [0u32; 3];
    for stage in phase.stages() {
        let own = stage.accesses.iter().filter(|access| access.reach != Reach::Any).count() as u32;
        let theirs = if scatters(stage) && stage.task.range.rank > 1 {
            stage.task.instance.loops().coalescing
        } else {
            [own, 0, 0]
        };
        weights = [0, 1, 2].map(|axis| weights[axis].saturating_add(theirs[axis]));
    }
    let is_better = |axis: &usize| weights[*axis] > weights[0] && range.size[*axis] >= CACHE_LINE_BYTES / 4;
    (1..3).filter(is_better).max_by_key(|axis| weights[*axis]).unwrap_or(0)
}

/// Each plane is a stream of its own, which long lines keep in order.
pub fn box_width(phase: &Phase, model: &DeviceModel) -> u32 {
    if phase.usage().writes_planes() { model.workgroups.planes_box_width } else { model.workgroups.box_width }
}

/// Items that reach around in several dimensions find more in the cache if their workgroup is a box.
pub fn suits_boxes(phase: &Phase) -> bool {
    let reaches_around =
        |access: &Access| access.view.len() > 1 && (access.reach != Reach::Own || !access.view.is_dense());
    phase.usage().accesses.iter().any(reaches_around) || phase.usage().footprint.has_textures()
}

/// The most workgroups that a phase should have, if there is a reason to have few.
pub fn most_workgroups(part: &Part, items: u32, per_thread: ItemsPerThread, model: &DeviceModel) -> Option<u32> {
    if per_thread.loads_ahead() {
        Some(model.workgroups.few_for(items).unwrap_or(model.workgroups.most_loading_ahead))
    } else if !part.mirrors().is_empty() {
        Some(model.most_workgroups(items))
    } else {
        None
    }
}
