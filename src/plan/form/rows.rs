//! A part that runs *in rows*: its items and the views that its phases exchange are cut into equal runs, and no item
//! touches another row of those views than its own. So a workgroup can take a few rows through all of the phases.
//!
//! Columns serve as well. They are then called rows too, though their elements are not adjacent.

use super::{
    mapping::{ItemsPerThread, Style, ThreadMapping},
    phase::Phase,
    stage::Stage,
    usage::ResourceUsage,
};
use crate::{kernel::Reach, layout::View, task::Access};

/// Which of so many rows has the item or the element with some number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cut {
    /// Each has a run of numbers.
    Rows,
    /// They take the numbers in turn.
    Columns,
}

impl Cut {
    /// The most rows that the access keeps to. It keeps to any divisor of that too.
    pub fn rows_of(self, stage: &Stage, access: &Access) -> u32 {
        let task = &stage.task;
        match (access.operand, self) {
            _ if access.reach == Reach::Own => access.view.len(),
            (Some(operand), Cut::Rows) => {
                let with_literals = task.rows.as_ref().map_or(1, |rows| rows[operand]);
                task.analysis.touches[operand].rows.max(with_literals)
            }
            (Some(operand), Cut::Columns) => task.analysis.touches[operand].columns,
            (None, _) => 1,
        }
    }
}

/// How the rows fall to workgroups.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RowSplit {
    pub cut: Cut,
    pub rows: u32,
    /// The last workgroup may have fewer.
    pub rows_per_workgroup: u32,
    pub threads: u32,
}

impl RowSplit {
    pub fn workgroups(self) -> u32 {
        self.rows.div_ceil(self.rows_per_workgroup)
    }

    /// How many of so many items or elements fall to one workgroup.
    pub fn share_of(self, count: u32) -> u32 {
        count / self.rows * self.rows_per_workgroup
    }

    /// The items of the phase that one thread takes.
    pub fn rounds(self, phase: &Phase) -> u32 {
        self.share_of(phase.count()).div_ceil(self.threads)
    }

    pub fn mapping(self, phase: &Phase) -> ThreadMapping {
        ThreadMapping {
            style: Style::Rows { items: self.share_of(phase.count()), range: phase.range().size },
            items_per_thread: ItemsPerThread { adjacent: 1, rounds: self.rounds(phase) },
            range: phase.range(),
            grid: [self.workgroups(), 1, 1],
            workgroups: self.workgroups(),
            is_strided: false,
        }
    }

    /// The workgroup memory that holds a workgroup's rows of the view.
    pub fn area_bytes(self, view: &View) -> u32 {
        self.share_of(view.len()).saturating_mul(view.ty.stride())
    }
}

/// A view whose rows lie in an *area* of workgroup memory. Views whose lives do not overlap may have the same one.
#[derive(Clone)]
pub struct HeldView {
    pub view: View,
    pub area: usize,
    /// It is loaded from its buffer before the first phase, and stored there after the last.
    pub loads: bool,
    pub stores: bool,
}

#[derive(Clone)]
pub struct InRows {
    pub split: RowSplit,
    pub held: Vec<HeldView>,
    /// Some view that the phases exchange stays in its buffer.
    pub exchanges_in_buffers: bool,
}

impl InRows {
    pub fn find(&self, view: &View) -> Option<&HeldView> {
        self.held.iter().find(|held| held.view == *view)
    }

    /// Adds what it takes to run these phases in rows to the usage that sums them up.
    pub fn add_to<'a>(&self, usage: &mut ResourceUsage, phases: impl Iterator<Item = &'a Phase>) {
        // A thread's rounds are a loop around each phase.
        usage.items_per_thread = phases.map(|phase| self.split.rounds(phase)).fold(usage.items_per_thread, u32::max);
        usage.footprint.workgroup_bytes += self.workgroup_bytes();
        usage.views += self.held.len() as u32;
    }

    /// As WebGPU counts it.
    pub fn workgroup_bytes(&self) -> u32 {
        let is_first_in_area = |(position, held): &(usize, &HeldView)| {
            self.held[..*position].iter().all(|earlier| earlier.area != held.area)
        };
        let areas = self.held.iter().enumerate().filter(is_first_in_area);
        areas.map(|(_, held)| self.split.area_bytes(&held.view).next_multiple_of(16)).sum()
    }
}
