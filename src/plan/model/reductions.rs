//! Which strategy suits a reduction, and how many workgroups it can use well.

use crate::{
    Limits,
    plan::form::{
        reduction::{Reducer, Strategy},
        stage::Work,
    },
    tuning::DeviceModel,
};

/// The best of the strategies that fit. `PerThread` always does.
pub fn strategy(reducer: &Reducer, bins: u32, fitting: &[Strategy], limits: &Limits, model: &DeviceModel) -> Strategy {
    let tuned = &model.reductions;
    let bytes = bins.saturating_mul(reducer.partial.register_size());
    let wants_atomics = reducer.is_native() && bins > tuned.most_bins_without_atomics;
    let pays = |strategy: &Strategy| match strategy {
        Strategy::Shared { .. } => wants_atomics,
        Strategy::Columns { .. } => !wants_atomics && bins > tuned.most_bins_without_columns,
        Strategy::Private { .. } => !wants_atomics && (bins == 1 || bytes <= tuned.private_bytes),
        Strategy::Atomic => wants_atomics || bytes > limits.local_memory_bytes,
        Strategy::PerThread => true,
    };
    fitting.iter().copied().find(pays).unwrap_or(Strategy::PerThread)
}

pub fn shared_bins_workgroup_size(items: u32, limits: &Limits, model: &DeviceModel) -> u32 {
    if items >= model.reductions.large_workgroup_items {
        model.workgroups.large_size.min(limits.group_size)
    } else {
        model.workgroups.size
    }
}

/// A workgroup that leaves many bins should have many items to show for it. `workgroup` is set if its shape is fixed.
pub fn workgroups(
    strategy: Strategy,
    bins: u32,
    items: u32,
    workgroup: Option<[u32; 3]>,
    limits: &Limits,
    model: &DeviceModel,
) -> u32 {
    let tuned = &model.reductions;
    let threads = workgroup.map_or(model.workgroups.size, |size| size.iter().product());
    let with_items_each = |each: u32| items.div_ceil(each.max(threads));
    let all_bins = bins.saturating_mul(threads);
    let worthwhile = match strategy {
        Strategy::Private { .. } => with_items_each(all_bins),
        Strategy::Columns { .. } => {
            with_items_each(all_bins).min(with_items_each(2 * all_bins).max(tuned.column_workgroups))
        }
        Strategy::Shared { .. } if workgroup.is_none() => {
            let most = model.workgroups.most * threads / shared_bins_workgroup_size(items, limits, model);
            with_items_each(bins / tuned.bins_per_item).min(most)
        }
        Strategy::Shared { .. } => with_items_each(bins / tuned.bins_per_item),
        Strategy::PerThread => with_items_each(all_bins / tuned.bins_per_item),
        Strategy::Atomic => u32::MAX,
    };
    worthwhile.min(model.most_workgroups(items)).min(tuned.most_workgroups)
}

/// Whether a thread or a whole workgroup joins the copies of each bin.
pub fn finish(bins: u32, copies: u32, model: &DeviceModel) -> Work {
    let few = model.reductions.few_copies;
    if bins > 1 && copies <= few.max(bins / few) { Work::FinishEach } else { Work::FinishTogether }
}
