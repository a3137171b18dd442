//! How a run of phases is best split by rows, and whether that pays.

use super::tiles::untiled_time;
use crate::{
    Limits,
    layout::View,
    plan::form::{
        phase::Phase,
        rows::{Cut, InRows, RowSplit},
        stage::Stage,
        usage::ResourceUsage,
    },
    tuning::{DeviceModel, Rows},
};

/// Whether one workgroup can take a row of so many items. `widens_others` says that some phases would do with less.
pub fn suits_width(items: u32, widens_others: bool, limits: &Limits, tuned: &Rows) -> bool {
    let rounds = if widens_others { tuned.rounds } else { tuned.most_rounds };
    items <= rounds * limits.group_size
}

/// The most elements of one buffer that an item stores, and at least one.
pub fn results_per_item(phase: &Phase) -> u32 {
    let of_stage = |stage: &Stage| {
        let written = stage.accesses.iter().filter(|access| access.writes && !access.loads);
        written.filter_map(|access| Some(stage.task.analysis.touches[access.operand?].lookups)).max()
    };
    phase.stages().iter().filter_map(of_stage).fold(1, u32::max)
}

/// `one_row` is the run with a row to each workgroup, and `width` the items of a row in its widest phase.
pub fn split(
    one_row: &InRows,
    width: u32,
    usage: &ResourceUsage,
    limits: &Limits,
    tuned: &Rows,
    model: &DeviceModel,
) -> RowSplit {
    let RowSplit { cut, rows, .. } = one_row.split;
    let usual = model.workgroups.size;
    let row_bytes = one_row.workgroup_bytes();
    let rows_within = |bytes: u32| bytes.min(limits.local_memory_bytes) / row_bytes.max(1);
    let rows_per_core = (rows / model.timings.cores as u32).max(1);
    let busy_rows = (tuned.least_items / width).min(rows_per_core).max(usual / width);
    let mut rows_per_workgroup = busy_rows.min(rows_within(usual * tuned.bytes_per_thread));
    if cut == Cut::Columns {
        let narrowest = usage.accesses.iter().map(|access| access.view.ty.stride()).min().unwrap_or(4);
        let most = rows_within(u32::MAX).min(tuned.most_rounds * limits.group_size / width).max(1);
        rows_per_workgroup = rows_per_workgroup.max(tuned.column_bytes.div_ceil(narrowest)).min(most);
        rows_per_workgroup = 1 << rows_per_workgroup.ilog2();
    }
    let rows_per_workgroup = rows_per_workgroup.clamp(1, rows);

    // A workgroup that has a core to itself hides its waits only with threads of its own.
    let rounds = if rows_per_core > 1 { tuned.rounds } else { 1 };
    let items = width * rows_per_workgroup;
    let for_memory = row_bytes * rows_per_workgroup / tuned.bytes_per_thread;
    let wanted_threads = items.div_ceil(rounds).max(for_memory).min(items).next_power_of_two();
    // Where memory allows few items, threads beyond those would only wait.
    let least_threads = items.next_power_of_two().clamp(tuned.least_threads, usual);
    let threads = wanted_threads.clamp(least_threads, model.workgroups.large_size.min(limits.group_size));
    RowSplit { cut, rows, rows_per_workgroup, threads }
}

pub fn pays(phases: &[&Phase], in_rows: &InRows, tuned: &Rows, model: &DeviceModel) -> bool {
    let apart: f32 = phases.iter().map(|phase| untiled_time(phase.usage(), phase.range(), &model.timings)).sum();
    time(phases, in_rows, tuned, model) < apart * tuned.worthwhile_share
}

/// In microseconds.
fn time(phases: &[&Phase], in_rows: &InRows, tuned: &Rows, model: &DeviceModel) -> f32 {
    let timings = &model.timings;
    let split = in_rows.split;
    let on_one_core = |phase: &&Phase| {
        let cost = phase.usage().cost as f32 + timings.item_start_cost;
        (split.rounds(phase) * split.threads) as f32 * cost * timings.operation + timings.barrier
    };
    let waves = (split.workgroups() as f32 / timings.cores).ceil();
    let compute = waves * phases.iter().map(on_one_core).sum::<f32>();

    let traffic = |view: &View, loads: bool, stores: bool| {
        let adjacent_bytes = (split.rows_per_workgroup * view.ty.stride()) as f32;
        let waste = if split.cut == Cut::Columns { (tuned.column_bytes as f32 / adjacent_bytes).max(1.0) } else { 1.0 };
        view.span().len() as f32 * waste * (f32::from(loads) + f32::from(stores))
    };
    let accesses = phases.iter().flat_map(|phase| &phase.usage().accesses);
    let direct = accesses
        .filter(|access| in_rows.find(&access.view).is_none())
        .map(|access| traffic(&access.view, access.loads, access.writes));
    let of_areas = in_rows.held.iter().map(|held| traffic(&held.view, held.loads, held.stores));
    let busy_share = (split.workgroups() as f32 / timings.cores).min(1.0);
    let missed_share = if in_rows.exchanges_in_buffers { tuned.missed_share } else { 1.0 };
    let memory =
        (direct.sum::<f32>() * missed_share + of_areas.sum::<f32>()) / (timings.bytes_per_microsecond * busy_share);
    timings.dispatch_gap + compute.max(memory)
}
