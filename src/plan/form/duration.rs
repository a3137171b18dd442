//! An upper estimate of how long some stages take, which keeps a joined dispatch clear of the watchdog.

use super::stage::{Stage, Work};
use crate::{
    kernel::Reach,
    task::Access,
    tuning::{DeviceModel, Watchdog},
};

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Duration {
    /// Of all items.
    operations: u64,
    /// Of all loops, for one item.
    loop_iterations: u32,
    is_unbounded: bool,
}

impl Duration {
    pub fn of(stage: &Stage, model: &DeviceModel) -> Self {
        match stage.work {
            Work::Items if stage.task.analysis.bounded => Self::bounded(stage, &model.watchdog),
            Work::Items => Self::unbounded(stage.task.range.count(), model),
            Work::FinishEach | Work::FinishTogether => Self::default(),
        }
    }

    fn bounded(stage: &Stage, watchdog: &Watchdog) -> Self {
        let analysis = &stage.task.analysis;
        let misses = |access: &Access| {
            matches!(access.reach, Reach::Any | Reach::Planes) && access.view.span().len() > watchdog.cache_bytes
        };
        let mut cost = u64::from(analysis.cost);
        if stage.accesses.iter().any(misses) {
            cost += u64::from(analysis.lookups) * u64::from(watchdog.lookup_operations);
            cost += u64::from(analysis.gathers) * u64::from(watchdog.gather_operations);
        }
        Self {
            operations: cost.saturating_mul(stage.task.range.count().into()),
            // A run of like stages is a loop too.
            loop_iterations: analysis.loop_passes.saturating_add(1),
            is_unbounded: false,
        }
    }

    fn unbounded(items: u32, model: &DeviceModel) -> Self {
        let Watchdog { operations, loop_iterations, unbounded_percent, concurrent_items, .. } = model.watchdog;
        let busy_items = items.clamp(model.workgroups.size, concurrent_items);
        let if_all_are_busy = operations / 100 * u64::from(unbounded_percent);
        Self {
            operations: if_all_are_busy * u64::from(busy_items) / u64::from(concurrent_items),
            loop_iterations: loop_iterations / 100 * unbounded_percent,
            is_unbounded: true,
        }
    }

    /// The two in turn, in the same threads.
    pub fn then(self, later: Self) -> Self {
        Self { loop_iterations: self.loop_iterations.saturating_add(later.loop_iterations), ..self.beside(later) }
    }

    /// That of a phase of `items`, if instead each of `hosts` items runs `runs` of them.
    pub fn recomputed(self, items: u32, hosts: u32, runs: u32) -> Self {
        let of_one_item = self.operations / u64::from(items.max(1));
        Self {
            operations: of_one_item.saturating_mul(u64::from(hosts) * u64::from(runs)),
            loop_iterations: self.loop_iterations.saturating_mul(runs),
            ..self
        }
    }

    /// The two in different threads.
    pub fn beside(self, other: Self) -> Self {
        Self {
            operations: self.operations.saturating_add(other.operations),
            loop_iterations: self.loop_iterations.max(other.loop_iterations),
            is_unbounded: self.is_unbounded || other.is_unbounded,
        }
    }

    /// Whether some loop has no constant bounds.
    pub fn is_unbounded(self) -> bool {
        self.is_unbounded
    }

    /// How many items one thread may take. It is zero if even one is too long.
    pub fn most_items_per_thread(self, model: &DeviceModel) -> u32 {
        model.watchdog.loop_iterations / self.loop_iterations.saturating_add(1)
    }

    pub fn fits_one_dispatch(self, items_per_thread: u32, model: &DeviceModel) -> bool {
        self.operations <= model.watchdog.operations && items_per_thread <= self.most_items_per_thread(model)
    }
}
