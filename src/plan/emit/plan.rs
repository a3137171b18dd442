//! The planner's result. It names buffers and values only by their numbers, so equal scripts share it.

use std::{ops::Range, rc::Rc};

use super::{placement::BufferId, program::Program};
use crate::{
    Result,
    error::ensure,
    layout::View,
    plan::form::{
        loop_remarks::LoopRemark,
        remarks::{Passes, Reason},
    },
    task::{ParamCount, Repetition},
    util::hash_of,
};

/// The most dispatches that one run may encode, counting every iteration of every loop.
const MAX_DISPATCHES: u64 = 1 << 21;

pub(super) fn check_length(encoded: u64) -> Result {
    ensure!(
        encoded <= MAX_DISPATCHES,
        Limit,
        "a run may encode {MAX_DISPATCHES} dispatches, with every pass of every loop; this has {encoded}"
    );
    Ok(())
}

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

/// How often one loop runs, by the params of one run.
#[derive(Clone, Copy)]
pub struct Iterations {
    /// Of its `Instruction::Begin`.
    pub position: usize,
    pub count: u32,
}

impl Repetition {
    pub fn iterations(&self, table: &[u32]) -> u32 {
        if self.condition.is_some_and(|(word, test)| !test.passes(table[word as usize])) {
            return 0;
        }
        let Some(ParamCount { value, divisor, modulus }) = self.param else { return self.count };
        let quotient = table[value as usize] / divisor;
        modulus.map_or(quotient, |modulus| quotient % modulus)
    }
}

impl Plan {
    /// The loops to which the params in this table give another count than their own, in order.
    pub fn iterations(&self, table: &[u32]) -> Vec<Iterations> {
        let mut changed = Vec::new();
        for (position, instruction) in self.instructions.iter().enumerate() {
            if let Instruction::Begin(repetition, _) = instruction
                && repetition.iterations(table) != repetition.count
            {
                changed.push(Iterations { position, count: repetition.iterations(table) });
            }
        }
        changed
    }

    /// Checks that the counts which params give do not make a run too long.
    pub fn check_iterations(&self, table: &[u32]) -> Result {
        let mut outer = Vec::new();
        let mut times: u64 = 1;
        let mut encoded: u64 = 0;
        for instruction in &self.instructions {
            match instruction {
                Instruction::Begin(repetition, _) => {
                    outer.push(times);
                    times = times.saturating_mul(repetition.iterations(table).into());
                }
                Instruction::End => {
                    encoded = encoded.max(times);
                    times = outer.pop().unwrap_or(1);
                }
                Instruction::Run(dispatches, _) => {
                    encoded = encoded.saturating_add(times.saturating_mul(dispatches.len() as u64));
                }
                Instruction::Host(..) => {}
            }
        }
        check_length(encoded)
    }
}

/// What the host does to run a plan.
pub enum Instruction {
    /// The dispatches in this range, which do the work of these steps of the script.
    Run(Range<usize>, Vec<u32>),
    /// With the position of the matching `End`. The condition and the param name words of the table.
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
    /// The numbers of its textures and samplers.
    pub textures: Vec<u32>,
    pub workgroups: [u32; 3],
    /// Where WebGPU is to read those instead.
    pub indirect: Option<(BufferId, View)>,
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
