//! Which parts are worth joining.

use crate::{
    plan::form::{loops::LoopSchedule, part::Part, phase::Phase, usage::ResourceUsage},
    tuning::{DeviceModel, ItemLimit},
};

/// Whether the phase is small enough for one workgroup to run all of it.
pub fn suits_one_workgroup(phase: &Phase, model: &DeviceModel) -> bool {
    let joining = &model.joining;
    let limit = match phase.usage().reductions {
        _ if phase.finishes_bins_together() => ItemLimit::Items(joining.serial_bins),
        0 => joining.serial_items,
        _ => joining.serial_reducing_items,
    };
    let most_items = match limit {
        ItemLimit::Items(items) => items,
        ItemLimit::Operations { total, least_cost } => total / phase.usage().cost.max(least_cost),
    };
    phase.count() <= most_items
}

/// A long run of unlike stages becomes a loop whose table chooses each call.
pub fn suits_one_shader(usage: &ResourceUsage, model: &DeviceModel) -> bool {
    usage.kinds.len() <= 2 || usage.value_rows <= model.shaders.irregular_rows
}

pub fn suits_folding(scalar: &Part, consumer: &Part, model: &DeviceModel) -> bool {
    scalar.usage().cost <= model.joining.folded_cost && consumer.first_phase().count() <= model.joining.folding_items
}

/// `is_unlike` says that the part would bring new code to a dispatch.
pub fn suits_merging(part: &Part, is_unlike: bool, model: &DeviceModel) -> bool {
    let phase = part.first_phase();
    let threads = match phase.loops() {
        LoopSchedule::Whole => phase.count(),
        LoopSchedule::Split(split) => phase.count().saturating_mul(split.ways),
        LoopSchedule::Blocked(_) => phase.count().saturating_mul(model.joining.blocked_item_weight),
    };
    threads <= model.joining.merged_items && (model.joining.merges_unlike_parts || !is_unlike)
}
