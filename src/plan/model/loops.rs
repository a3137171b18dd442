//! Which way to run a kernel's loops pays, for one launch.

use crate::{
    analysis::{
        fixed_passes,
        reuse::{Blocking, Variety},
        strides::{Walk, Walks},
    },
    kernel::{Blockable, LoopLoads, Loops},
    plan::form::loops::{Blocks, LoopSchedule, PRODUCT_SIDE, Split, THREADS},
    syntax::Span,
    task::{Operand, Task},
    tuning::LoopTuning,
};

pub const PRODUCT_ITEMS: [u32; 4] = [8, 4, 2, 1];
pub const PRODUCT_DEPTHS: [u32; 3] = [16, 8, 4];
pub const STRIP_LENGTHS: [u32; 3] = [8, 4, 2];

pub struct LoopModel<'a> {
    pub task: &'a Task,
    pub tuned: &'a LoopTuning,
    /// Whether a schedule keeps to the device's limits.
    pub fits: &'a dyn Fn(LoopSchedule) -> bool,
}

fn power_of_two_up_to(number: u32) -> u32 {
    1 << number.max(1).ilog2()
}

impl LoopModel<'_> {
    pub fn preferred(&self) -> LoopSchedule {
        let blocked = self.product().or_else(|| self.strip()).map(LoopSchedule::Blocked);
        let split = || self.split().map(LoopSchedule::Split).filter(|split| (self.fits)(*split));
        blocked.or_else(split).unwrap_or_default()
    }

    /// Into how many chunks the shared loop with this number should be cut. With one it stays as it is.
    pub fn chunks(&self, number: usize) -> u32 {
        let passes = self.shared_passes(number);
        let tuned = self.tuned;
        let (threads, passes_per_thread) = match self.preferred() {
            LoopSchedule::Whole => (self.items(), passes),
            LoopSchedule::Split(split) => (self.items().saturating_mul(split.ways), passes / split.ways),
            LoopSchedule::Blocked(blocks) => return self.chunks_of_blocks(blocks, passes),
        };
        if threads > tuned.threads_to_spread || passes_per_thread < tuned.passes_to_spread {
            return 1;
        }
        (tuned.threads_to_fill / threads).min(passes_per_thread / tuned.least_passes_per_thread).max(1)
    }

    fn chunks_of_blocks(&self, blocks: Blocks, passes: u32) -> u32 {
        let tuned = self.tuned;
        if self.task.instance.loops().blockable[blocks.blockable].blocking != Blocking::Product {
            return 1;
        }
        let blocks = Blocks::product(blocks.blockable, self.product_items(tuned.spread_product_items), 1);
        let workgroups = self.workgroups(&blocks);
        // Thin blocks mostly wait for memory, so a core needs more of them.
        let wanted = tuned.cores * (tuned.product_items_per_core / blocks.items_per_thread()).max(2);
        if workgroups >= wanted / 2 || passes < tuned.passes_to_spread_product {
            return 1;
        }
        (wanted / workgroups).min(passes / tuned.least_chunk_of_product).max(1)
    }

    /// For a loop that runs whole, or in so many ways.
    pub fn loads(&self, ways: u32) -> LoopLoads {
        let tuned = self.tuned;
        let Loops { plain, inner_plain, repeated_bytes, .. } = self.task.instance.loops();
        let is_long =
            |(span, walks): &(Span, Walks)| !walks.is_uneven && self.passes(*span, walks) / ways >= tuned.long_passes;
        let is_checked = |walk: &Walk| !self.task.analysis.touches[walk.parameter].stays_inside;
        let holds = (1..=tuned.held_bytes).contains(repeated_bytes);
        if holds || inner_plain.iter().flat_map(|walks| &walks.walks).any(is_checked) {
            LoopLoads::Inner { holds }
        } else if plain.is_empty() || !plain.iter().all(is_long) {
            LoopLoads::AsWritten
        } else if self.items().saturating_mul(ways) <= tuned.threads_to_load_ahead {
            LoopLoads::Ahead(tuned.passes_ahead)
        } else if plain.iter().flat_map(|(_, walks)| &walks.walks).any(is_checked) {
            LoopLoads::CheckedOnce
        } else {
            LoopLoads::AsWritten
        }
    }

    fn items(&self) -> u32 {
        self.task.range.count().max(1)
    }

    fn workgroups(&self, blocks: &Blocks) -> u32 {
        blocks.grid(self.task.range.size).into_iter().fold(1, u32::saturating_mul).max(1)
    }

    /// The bounds may say how many passes a loop makes. If not, the sizes of the buffers that it walks do.
    fn passes(&self, span: Span, walks: &Walks) -> u32 {
        let elements_per_item = |walk: &Walk| {
            let (Operand::View(view, _) | Operand::Constant(view, _)) = &self.task.operands[walk.parameter] else {
                return 0;
            };
            let extents = (0..3).filter(|axis| walk.axes >> axis & 1 != 0).map(|axis| self.task.range.size[axis]);
            view.len() / extents.fold(1, u32::saturating_mul).max(1)
        };
        let from_sizes = || walks.walks.iter().map(elements_per_item).max();
        self.task.analysis.most_passes(span).or_else(from_sizes).unwrap_or(self.tuned.unknown_passes)
    }

    pub fn shared_passes(&self, number: usize) -> u32 {
        let loops = self.task.instance.loops();
        self.passes(loops.shared()[number].span, &loops.walks[number])
    }

    fn longest_shared_loop(&self) -> Option<usize> {
        (0..self.task.instance.loops().walks.len()).max_by_key(|number| self.shared_passes(*number))
    }

    /// Those of the longest shared loop, or 0 if there is none.
    pub fn most_shared_passes(&self) -> u32 {
        self.longest_shared_loop().map_or(0, |number| self.shared_passes(number))
    }

    /// Those of a nest's levels.
    fn level_passes(&self, blockable: &Blockable) -> Vec<u32> {
        let loops = self.task.instance.loops();
        let levels = &loops.nests[blockable.nest].levels;
        let passes = levels.iter().zip(&blockable.walks).map(|(level, walks)| {
            fixed_passes(&loops.kernel, &level.counted).unwrap_or_else(|| self.passes(level.span, walks))
        });
        passes.collect()
    }

    fn nest_passes(&self, blockable: &Blockable) -> u32 {
        self.level_passes(blockable).into_iter().fold(1, u32::saturating_mul)
    }

    fn split(&self) -> Option<Split> {
        let tuned = self.tuned;
        let loops = self.task.instance.loops();
        let longest = self.longest_shared_loop()?;
        let passes = self.shared_passes(longest);
        let Walks { walks, is_uneven } = &loops.walks[longest];

        // What all items load alike is in the cache either way.
        let own = || walks.iter().filter(|walk| walk.axes & 1 != 0 || self.items() < tuned.least_adjacent_items);
        let by_pass = own().filter(|walk| walk.is_near_by_pass && !walk.is_near_by_item).count();
        let by_item = own().filter(|walk| walk.is_near_by_item).count();
        // Items that fill most of the GPU gain too little to pay for a join.
        let is_full = self.items() > tuned.threads_to_fill / 2;
        let to_fill = if is_full { 1 } else { tuned.threads_to_fill.div_ceil(self.items()).next_power_of_two() };
        let ways_are_adjacent = by_pass > by_item;
        let least_passes = if self.items() <= THREADS { tuned.least_passes_of_few } else { tuned.least_passes };
        let ways = if ways_are_adjacent && *is_uneven {
            (passes / tuned.uneven_passes_per_way)
                .next_power_of_two()
                .min(tuned.coalescing_ways)
                .max(to_fill.min(passes))
        } else if passes < least_passes {
            1
        } else if ways_are_adjacent {
            to_fill
                .max(tuned.coalescing_ways)
                .max(passes / tuned.passes_per_adjacent_way)
                .min(passes / tuned.least_passes_per_adjacent_way)
        } else {
            let side_by_side = self.items().next_power_of_two().min(tuned.least_adjacent_items);
            to_fill.min(THREADS / side_by_side).min(passes / tuned.least_passes_per_thread)
        };
        let ways = power_of_two_up_to(ways.min(THREADS));
        (ways > 1).then_some(Split { ways, ways_are_adjacent })
    }

    /// At most so many along each axis, and no more than the range has use for.
    fn product_items(&self, most: u32) -> [u32; 2] {
        [0, 1].map(|axis| self.task.range.size[axis].div_ceil(PRODUCT_SIDE).next_power_of_two().min(most))
    }

    /// The largest blocks that leave every core a workgroup.
    fn product(&self) -> Option<Blocks> {
        let tuned = self.tuned;
        let mut candidates = self.task.instance.loops().blockable.iter().enumerate();
        let (position, blockable) = candidates.find(|(_, blockable)| {
            blockable.blocking == Blocking::Product && self.nest_passes(blockable) >= tuned.least_product_passes
        })?;
        if self.task.range.size[..2].iter().any(|extent| *extent < tuned.least_product_side) {
            return None;
        }
        let carried_bytes = self.task.instance.loops().carried_bytes(blockable);
        let blocks = |most| {
            let mut depths =
                PRODUCT_DEPTHS.into_iter().map(|depth| Blocks::product(position, self.product_items(most), depth));
            depths.find(|blocks| (self.fits)(LoopSchedule::Blocked(*blocks)))
        };
        let fitting = PRODUCT_ITEMS.into_iter().filter_map(blocks);
        let mut affordable = fitting.filter(|blocks| blocks.items_per_thread() * carried_bytes <= tuned.block_bytes);
        affordable.find(|blocks| {
            self.workgroups(blocks) >= tuned.cores || blocks.items_per_thread() <= tuned.least_product_items
        })
    }

    /// The strips that save most loads, if they save enough and still leave enough threads.
    fn strip(&self) -> Option<Blocks> {
        let tuned = self.tuned;
        let loops = self.task.instance.loops();
        let mut best = None;
        let mut best_share = tuned.strip_share_of_loads;
        for (position, blockable) in loops.blockable.iter().enumerate() {
            let Blocking::Strip(axis) = blockable.blocking else { continue };
            for length in STRIP_LENGTHS {
                let blocks = Blocks::strip(position, self.strip_threads(), axis, length);
                let share = self.share_of_loads(blockable, axis, length);
                let suits = self.nest_passes(blockable) >= tuned.least_strip_passes
                    && self.task.range.size[axis] >= blocks.size()[axis]
                    && self.items() / length >= tuned.least_strip_threads
                    && length * loops.carried_bytes(blockable) <= tuned.block_bytes
                    && (self.fits)(LoopSchedule::Blocked(blocks));
                if suits && share < best_share {
                    best = Some(blocks);
                    best_share = share;
                }
            }
        }
        best
    }

    pub fn strip_threads(&self) -> [u32; 3] {
        let [width, height, _] = self.task.range.size;
        let rows = (THREADS / self.tuned.strip_width.min(width.next_power_of_two())).min(height.next_power_of_two());
        [THREADS / rows, rows, 1]
    }

    /// Of the loads that each item would make by itself.
    fn share_of_loads(&self, blockable: &Blockable, axis: usize, length: u32) -> f32 {
        let reuse = &blockable.reuse;
        let [own, common, sliding] =
            [reuse.own_loads, reuse.count(Variety::ByPass), reuse.count(Variety::Sliding)].map(|count| count as f32);
        let window_passes = reuse.window.map_or(1, |window| self.level_passes(blockable)[window.level].max(1)) as f32;
        let length = length as f32;
        // Along x, threads side by side load a strip apart, which takes as long as all the loads that it saves.
        let each_sliding = if axis == 0 { 1.0 } else { (window_passes + length - 1.0) / window_passes / length };
        let each_own = if axis == 0 { length } else { 1.0 };
        (own * each_own + common / length + sliding * each_sliding) / (own + common + sliding)
    }
}
