//! A *producer*: a phase that has no items of its own any more. Wherever its part loads an element that it would have
//! stored, the item of that element runs, and hands it over in a register.

use super::{
    phase::{Phase, Register},
    usage::{PHASE_ROWS, ResourceUsage},
};
use crate::{
    kernel::{Reach, Touch},
    layout::View,
};

pub struct Producer {
    /// It has a register for each view that it writes, and for no other.
    pub phase: Phase,
}

impl Producer {
    pub fn new(mut phase: Phase) -> Self {
        let register = |view: &View| Register { view: view.clone(), load: None, store: None };
        phase.registers = phase.usage().written().map(|access| register(&access.view)).collect();
        Self { phase }
    }

    /// The register that has its elements of the view.
    pub fn register_for(&self, view: &View) -> Option<usize> {
        self.phase.registers.iter().position(|register| register.view == *view)
    }
}

/// How the consumer's stages touch what the producer writes.
pub fn touches_of_results(producer: &Phase, consumer: &Phase) -> Vec<Touch> {
    let mut touches = Vec::new();
    for stage in consumer.stages() {
        let results =
            stage.accesses.iter().filter(|access| producer.usage().written().any(|ours| ours.view == access.view));
        touches.extend(results.filter_map(|access| Some(stage.task.analysis.touches[access.operand?])));
    }
    touches
}

/// How often one item of the consumer runs the producer, at most.
pub fn runs_per_item(producer: &Phase, consumer: &Phase) -> u32 {
    touches_of_results(producer, consumer).iter().map(|touch| touch.lookups).fold(0, u32::saturating_add)
}

/// What the producer adds to the usage of its consumer.
pub(super) fn usage_as_producer(producer: &Phase, consumer: &Phase) -> ResourceUsage {
    let runs = runs_per_item(producer, consumer);
    let mut usage = producer.usage().clone();
    usage.accesses.iter_mut().for_each(|access| access.reach = Reach::Any);
    usage.value_rows += PHASE_ROWS;
    usage.phases = 0;
    usage.cost = usage.cost.saturating_mul(runs);
    usage.duration = usage.duration.recomputed(producer.count(), consumer.count(), runs);
    usage
}
