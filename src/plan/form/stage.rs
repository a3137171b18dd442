//! Stages: the pieces of work that passes regroup.

use super::{
    loops::LoopSchedule,
    reduction::{Reducer, Reduction},
    remarks::Passes,
};
use crate::{
    kernel::Schedule,
    task::{Access, Task},
};

/// A task before it becomes stages.
#[derive(Clone)]
pub struct PlannedTask {
    pub task: Task,
    /// The step of the script that it comes from.
    pub origin: u32,
    pub passes: Passes,
    pub loops: LoopSchedule,
}

impl PlannedTask {
    pub fn new(task: Task, origin: u32) -> Self {
        Self { task, origin, passes: Passes::default(), loops: LoopSchedule::Whole }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Work {
    /// The kernel.
    Items,
    /// The last step of the stage's one reduction, with a thread for each bin.
    FinishEach,
    /// The same, with a whole workgroup for each bin.
    FinishTogether,
}

pub struct Stage {
    pub task: Task,
    /// The step of the script that it comes from.
    pub origin: u32,
    pub work: Work,
    /// Unless it is whole, the stage is the first of its phase, and that phase is alone in its part.
    pub loops: LoopSchedule,
    pub accesses: Vec<Access>,
    pub reductions: Vec<Reduction>,
    pub notes: Notes,
}

/// What is filled in once a stage is in a phase. Its resource usage does not depend on these.
#[derive(Default)]
pub struct Notes {
    /// For the verifier: its place among the segment's stages before any were regrouped, unless a pass has added it.
    pub order: Option<u32>,
    /// Set by the pass `schedule`.
    pub schedule: Option<Schedule>,
}

impl Stage {
    /// The task's kernel, as yet without its reductions.
    pub fn of_items(task: Task, origin: u32) -> Self {
        let accesses = task.item_accesses();
        Self {
            task,
            origin,
            work: Work::Items,
            loops: LoopSchedule::Whole,
            accesses,
            reductions: Vec::new(),
            notes: Notes::default(),
        }
    }

    pub fn reducers(&self) -> impl Iterator<Item = &Reducer> {
        self.reductions.iter().map(|reduction| &reduction.reducer)
    }

    /// The reductions that its kernel feeds, and not the one that it finishes.
    pub fn started_reductions(&self) -> &[Reduction] {
        if self.work == Work::Items { &self.reductions } else { &[] }
    }
}
