//! Whether it pays to run a producer again for each load of its results.

use super::tiles::untiled_time;
use crate::{
    plan::form::{
        part::Part,
        phase::Phase,
        producer::{runs_per_item, touches_of_results},
    },
    task::Access,
    tuning::{DeviceModel, Producers},
};

/// The driver makes a copy of the producer for each load, but leaves a long loop rolled.
pub fn suits_one_shader(producer: &Phase, consumer: &Part, tuned: &Producers) -> bool {
    let phase = consumer.first_phase();
    let copies = if walks_once(producer, phase) { tuned.copies_in_a_loop } else { runs_per_item(producer, phase) };
    copies.saturating_mul(producer.usage().cost) <= tuned.most_cost && consumer.producers().len() < tuned.most_in_a_part
}

/// Whether the consumer loads each result about once, in a loop. The producer then does no more work than before.
fn walks_once(producer: &Phase, consumer: &Phase) -> bool {
    let [touch] = touches_of_results(producer, consumer)[..] else { return false };
    let runs = runs_per_item(producer, consumer);
    // Chunks differ by one pass.
    let is_read_once = runs.saturating_sub(1).saturating_mul(consumer.count()) <= producer.count();
    touch.sites == 1 && touch.scattered_lookups == 0 && runs > 1 && is_read_once
}

pub fn pays(producer: &Phase, consumer: &Part, tuned: &Producers, model: &DeviceModel) -> bool {
    let timings = &model.timings;
    let phase = consumer.first_phase();
    if walks_once(producer, phase) {
        return true;
    } else if !phase.loops().is_whole() {
        return false;
    }
    let apart = untiled_time(producer.usage(), producer.range(), timings)
        + untiled_time(consumer.usage(), phase.range(), timings);

    let runs = runs_per_item(producer, phase);
    let loads: u32 = producer.stages().iter().map(|stage| stage.task.analysis.lookups).sum();
    let results = producer.usage().written().count() as u32;
    let mut usage = consumer.usage_if_recomputing(producer);
    usage.cost = usage.cost.saturating_add(runs * loads.saturating_sub(results + 1) * tuned.load_cost);

    // Where the index is data, each further input is a further miss of the cache.
    let scattered: u32 = touches_of_results(producer, phase).iter().map(|touch| touch.scattered_lookups).sum();
    let is_large_input = |access: &&Access| !access.writes && access.view.span().len() > model.watchdog.cache_bytes;
    let further_inputs = producer.usage().accesses.iter().filter(is_large_input).count().saturating_sub(1);
    let missed_bytes = phase.count() as f32 * scattered as f32 * further_inputs as f32 * tuned.miss_bytes;

    let joined = untiled_time(&usage, phase.range(), timings) + missed_bytes / timings.bytes_per_microsecond;
    joined < apart * tuned.worthwhile_share
}
