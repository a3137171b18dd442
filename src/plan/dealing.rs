//! How a phase that is not tiled deals its items to groups and threads.

use super::{
    Planner, cost,
    part::{Phase, Register},
    program::Style,
};
use crate::{Shape, kernel::Reach, resource::Life, task::Access};

/// Memory is padded to a multiple of this.
const BLOCK_BYTES: u32 = 16;

pub struct Dealing {
    pub style: Style,
    /// The phase's items, in the shape that gives them their coordinates.
    pub range: Shape,
    /// The groups that it needs along each axis.
    pub grid: [u32; 3],
    pub steps: u32,
}

/// Items in a line that own the elements of a region take its shape, and so find them with no division.
fn shaped(phase: &Phase) -> Shape {
    let is_region = |access: &&Access| access.reach == Reach::Own && !access.view.is_dense();
    let region = phase.needs.accesses.iter().find(is_region).filter(|_| phase.range.rank == 1 && phase.is_free());
    region.map(|access| access.view.shape).filter(|shape| shape.count() == phase.count()).unwrap_or(phase.range)
}

impl Planner<'_> {
    /// Whether each thread can take this many times its share of the items. Only a software adapter limits its loops.
    fn allows_turns(&self, phase: &Phase, times: u32) -> bool {
        let needs = &phase.needs;
        !self.target.info.software || needs.items_per_thread.saturating_mul(times) <= needs.duration.items_per_thread()
    }

    /// Whether each thread can take this many neighbouring items, and move their own elements as vectors.
    fn allows_lanes(&self, phase: &Phase, lanes: u32) -> bool {
        let fits = |Register { view, store, .. }: &Register| {
            let bytes = lanes * view.ty.stride();
            // The last block is stored whole, so what follows the view must be padding.
            let is_padded = bytes <= BLOCK_BYTES && view.span().end >= self.memories[view.allocation].bytes;
            let ends_well = store.is_none() || view.len().is_multiple_of(lanes) || is_padded;
            let is_vector = bytes.is_power_of_two() && bytes <= if lanes > 4 { BLOCK_BYTES } else { 2 * BLOCK_BYTES };
            let room = self.memories[view.allocation].bytes.next_multiple_of(BLOCK_BYTES);
            let loads_inside = || view.span().end.checked_next_multiple_of(bytes).is_some_and(|end| end <= room);
            view.is_dense() && is_vector && view.offset.is_multiple_of(bytes) && ends_well && loads_inside()
        };
        // Beside those, only what all items share: values, small tables and partial results.
        let is_held = |access: &Access| match access.reach {
            Reach::Own => phase.registers.iter().any(|register| register.view == access.view),
            _ if cost::packs(phase) => !access.writes,
            Reach::Near(_) => false,
            _ => access.view.len() <= cost::SMALL_TABLE || self.memories[access.view.allocation].life == Life::Scratch,
        };
        !phase.registers.is_empty()
            && phase.registers.iter().all(fits)
            && phase.needs.accesses.iter().all(is_held)
            && self.allows_turns(phase, lanes)
            && cost::suits_lanes(phase, lanes, self.optimize)
    }

    pub(super) fn deal(&self, phase: &Phase, threads: u32) -> Dealing {
        let boxes = |range: Shape, size: [u32; 3], whole, steps: u32| {
            let mut grid = [0, 1, 2].map(|axis| range.size[axis].div_ceil(size[axis]));
            grid[1] = grid[1].div_ceil(steps);
            Dealing { style: Style::Boxes { size, whole, in_line: grid[1..] == [1, 1] }, range, grid, steps }
        };
        let (task, range) = (&phase.stages[0].task, phase.range);
        let line = |style, each: u32, steps| Dealing {
            style,
            range,
            grid: [range.count().div_ceil(each * steps), 1, 1],
            steps,
        };
        if let Some(size) = task.group.filter(|_| phase.group.is_some()) {
            let whole = (0..3).all(|axis| range.size[axis].is_multiple_of(size[axis])) && task.end.is_none();
            return boxes(range, size, whole, 1);
        } else if phase.is_single() || phase.finishes_bins_together() {
            return line(Style::Together, 1, 1);
        } else if let Some(lanes) = [16, 8, 4].into_iter().find(|lanes| self.allows_lanes(phase, *lanes)) {
            return line(Style::Line { lanes }, threads * lanes, cost::steps_ahead(phase, lanes, self.optimize));
        }
        let shaped = shaped(phase);
        let steps = cost::steps(phase, self.target, self.optimize);
        let steps = if !self.as_written && self.allows_turns(phase, steps) { steps } else { 1 };
        match cost::block(phase, shaped, threads) {
            Some(size) => boxes(shaped, size, false, if shaped.size[1] >= 2 * steps * size[1] { steps } else { 1 }),
            None => line(Style::Line { lanes: 1 }, threads, steps),
        }
    }
}
