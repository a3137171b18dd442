//! The planner's result. It names buffers and values only by their numbers, so equal scripts share it.

use std::{ops::Range, rc::Rc};

use super::{placement::BufferId, program::Program};
use crate::{
    layout::View,
    plan::form::{
        loop_remarks::LoopRemark,
        remarks::{Passes, Reason},
    },
    task::Repetition,
    util::hash_of,
};

#[derive(Default)]
pub struct Plan {
    pub instructions: Vec<Instruction>,
    pub dispatches: Vec<Dispatch>,
    pub programs: Vec<Rc<Program>>,
    /// The tables of all dispatches.
    pub table: Vec<u32>,
    /// Each value's number, and a word of the table where it goes.
    pub patches: Vec<(u32, u32)>,
    /// The bytes of each buffer that the plan needs for itself.
    pub scratch: Vec<u32>,
    pub passes: Passes,
    /// Fewer stages were joined than could be, to bound the time to compile.
    pub is_rationed: bool,
    /// The planner tried to join commands, and could have used tiles for that.
    pub joins_commands: bool,
    pub has_tiles: bool,
    /// It follows a recipe.
    pub is_tuned: bool,
}

impl Plan {
    /// Plans that have the same one all but surely give the GPU the same work.
    pub fn fingerprint(&self) -> u64 {
        let dispatches: Vec<_> = self.dispatches.iter().map(|it| (it.program, it.workgroups, it.table)).collect();
        hash_of(&(&self.programs, dispatches, &self.table))
    }
}

/// What the host does to run a plan.
pub enum Instruction {
    /// The dispatches in this range, which do the work of these steps of the script.
    Run(Range<usize>, Vec<u32>),
    /// With the position of the matching `End`. The condition names a word of the table.
    Begin(Repetition, usize),
    End,
    /// The script's step, and where each of its buffers lives.
    Host(u32, Vec<(BufferId, View)>),
}

impl Instruction {
    /// The steps of the script whose work it does.
    pub fn origins(&self) -> &[u32] {
        match self {
            Instruction::Run(_, origins) => origins,
            Instruction::Host(origin, _) => std::slice::from_ref(origin),
            _ => &[],
        }
    }
}

pub struct Dispatch {
    pub program: usize,
    pub bindings: Vec<BufferId>,
    pub workgroups: [u32; 3],
    /// Its first word in the table.
    pub table: u32,
    /// The script's steps that it covers.
    pub origins: Vec<u32>,
    pub passes: Passes,
    /// The temps that it sets to zero, and the steps for which it does no more than that.
    pub zeroed: Vec<u32>,
    pub only_zeroed_for: Vec<u32>,
    /// Why its parts are not in earlier dispatches.
    pub reasons: Vec<Reason>,
    /// For the first stage of each kernel that the user wrote.
    pub loops: Vec<LoopRemark>,
}

impl Dispatch {
    /// The steps whose own work it does.
    pub fn worked_origins(&self) -> impl Iterator<Item = u32> {
        self.origins.iter().copied().filter(|origin| !self.only_zeroed_for.contains(origin))
    }
}
