//! How long a dispatch may become when commands are joined.
//!
//! A watchdog ends the device if one dispatch takes about two seconds. And Mesa's software adapter silently ends all
//! of a thread's loops once they have made 65,535 passes together.

use super::part::{Stage, Work};
use crate::{kernel::Reach, task::Access};

/// Of a kernel's cost, summed over its items: about 50 ms on a laptop.
const MAX_OPERATIONS: f32 = 2e10;
/// Of all loops in one thread. It also bounds the time of a few items with long loops.
const MAX_LOOP_PASSES: u32 = 65_000;
/// A loop without constant bounds may take nearly all of both, so no thread runs two such kernels in turn.
const UNBOUNDED_SHARE: f32 = 0.98;
/// The items that a laptop runs at once. Up to these, kernels of unknown length take no longer side by side.
const CONCURRENT_ITEMS: u32 = 4096;
/// The operations that fit in the time of a load that misses the caches, and the bytes that those hold.
const MISS_OPERATIONS: f32 = 32.0;
const CACHE_BYTES: usize = 1 << 18;

/// The most that some stages may take.
#[derive(Clone, Copy, Default)]
pub struct Duration {
    operations: f32,
    /// For one item.
    loop_passes: u32,
    is_unbounded: bool,
}

impl Duration {
    pub fn of(stage: &Stage) -> Self {
        let (analysis, items) = (&stage.task.analysis, stage.task.range.count());
        if stage.work != Work::Items {
            return Self::default();
        } else if !analysis.bounded {
            let share = UNBOUNDED_SHARE * items.clamp(256, CONCURRENT_ITEMS) as f32 / CONCURRENT_ITEMS as f32;
            let loop_passes = (UNBOUNDED_SHARE * MAX_LOOP_PASSES as f32) as u32;
            return Self { operations: share * MAX_OPERATIONS, loop_passes, is_unbounded: true };
        }
        let misses = |access: &Access| access.reach == Reach::Any && access.view.span().len() > CACHE_BYTES;
        let waiting = if stage.accesses.iter().any(misses) { analysis.lookups as f32 * MISS_OPERATIONS } else { 0.0 };
        Self {
            operations: items as f32 * (analysis.cost as f32 + waiting),
            // A run of like stages is a loop too.
            loop_passes: analysis.loop_passes.saturating_add(1),
            is_unbounded: false,
        }
    }

    /// The two in turn, in the same threads.
    pub fn then(self, later: Self) -> Self {
        Self { loop_passes: self.loop_passes.saturating_add(later.loop_passes), ..self.beside(later) }
    }

    /// The two in different threads.
    pub fn beside(self, other: Self) -> Self {
        Self {
            operations: self.operations + other.operations,
            loop_passes: self.loop_passes.max(other.loop_passes),
            is_unbounded: self.is_unbounded || other.is_unbounded,
        }
    }

    pub fn is_unbounded(self) -> bool {
        self.is_unbounded
    }

    /// How many items one thread may take in turn. It is zero if even one is too long.
    pub fn items_per_thread(self) -> u32 {
        MAX_LOOP_PASSES / self.loop_passes.saturating_add(1)
    }

    pub fn fits_one_dispatch(self, items_per_thread: u32) -> bool {
        self.operations <= MAX_OPERATIONS && items_per_thread <= self.items_per_thread()
    }
}
