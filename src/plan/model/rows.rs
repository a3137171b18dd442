//! How a run of phases is best split by rows, and whether that pays.

use super::tiles::untiled_time;
use crate::{
    Limits,
    plan::form::{
        phase::Phase,
        rows::{InRows, RowSplit},
    },
    task::Access,
    tuning::{DeviceModel, Rows},
};

/// Whether one workgroup can take a row of so many items. `widens_others` says that some phases would do with less.
pub fn suits_width(items: u32, widens_others: bool, limits: &Limits, tuned: &Rows) -> bool {
    let rounds = if widens_others { tuned.rounds } else { tuned.most_rounds };
    items <= rounds * limits.group_size
}

/// `width` is the items of a row in a typical phase, and `row_bytes` the workgroup memory that would hold one row.
pub fn split(rows: u32, width: u32, row_bytes: u32, limits: &Limits, tuned: &Rows, model: &DeviceModel) -> RowSplit {
    let usual = model.workgroups.size;
    let rows_per_core = (rows / model.timings.cores as u32).max(1);
    let room = limits.local_memory_bytes.min(usual * tuned.bytes_per_thread);
    let fitting_rows = (room / row_bytes.max(1)).max(1);
    let busy_rows = (tuned.least_items / width).min(rows_per_core).max(usual / width);
    let rows_per_workgroup = busy_rows.min(fitting_rows).clamp(1, rows);

    // A workgroup that has a core to itself hides its waits only with threads of its own.
    let rounds = if rows_per_core > 1 { tuned.rounds } else { 1 };
    let for_items = (width * rows_per_workgroup).div_ceil(rounds);
    let wanted_threads =
        for_items.max(row_bytes / tuned.bytes_per_thread).min(width * rows_per_workgroup).next_power_of_two();
    let threads = wanted_threads.clamp(usual, model.workgroups.large_size.min(limits.group_size));
    RowSplit { rows, rows_per_workgroup, threads }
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

    let traffic = |bytes: usize, loads: bool, stores: bool| bytes as f32 * (f32::from(loads) + f32::from(stores));
    let accesses = phases.iter().flat_map(|phase| &phase.usage().accesses);
    let direct = accesses
        .filter(|access| in_rows.find(&access.view).is_none())
        .map(|Access { view, loads, writes, .. }| traffic(view.span().len(), *loads, *writes));
    let of_areas = in_rows.held.iter().map(|held| traffic(held.view.span().len(), held.loads, held.stores));
    let busy_share = (split.workgroups() as f32 / timings.cores).min(1.0);
    let missed_share = if in_rows.exchanges_in_buffers { tuned.missed_share } else { 1.0 };
    let memory =
        (direct.sum::<f32>() * missed_share + of_areas.sum::<f32>()) / (timings.bytes_per_microsecond * busy_share);
    timings.dispatch_gap + compute.max(memory)
}
