//! The graph compiler: a script to a plan of dispatches.
//!
//! A *stage* is one kernel's work, or the last step of a reduction. A *phase* runs its stages one after another for
//! each item. A *part* runs its phases with barriers between them, and a *dispatch* runs its parts side by side. Passes
//! regroup these and choose where values live; they never edit a kernel. Unoptimized, each part is one stage.

mod blocks;
mod body;
mod constants;
mod cost;
mod dead;
mod dealing;
mod duration;
mod explain;
mod fold;
mod footprint;
mod fuse;
mod merge;
mod needs;
mod part;
mod placement;
pub mod program;
mod reduction;
mod registers;
mod segments;
mod sequence;
mod serial;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod snapshots;
mod swap;
mod table;
mod temps;
mod tile;
mod twins;
mod verify;

use std::rc::Rc;

pub use explain::{Pass, Passes, Reason};
pub use placement::BufferId;
pub use reduction::{Reducer, Strategy};
pub use table::TABLE_ALIGN_WORDS;

use crate::{
    Result,
    error::ensure,
    layout::View,
    resource::Target,
    task::{self, Script},
    util::{Map, intern},
};
use part::{Part, Planned};
use placement::Placement;
use program::Program;
use segments::Segment;
use temps::Memories;
use verify::Verifier;

/// The most dispatches that one run may encode, counting every pass of every loop.
pub const MAX_DISPATCHES: u64 = 1 << 21;
/// How many different stages one shader may hold. Later entries are for graphs that would need too many shaders.
const FORM_LIMITS: [usize; 3] = [32, 3, 1];
/// How many shaders a plan may have beyond two for each kernel.
const SPARE_PROGRAMS: usize = 48;

/// How hard `finalize` tries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Optimize {
    /// Each command runs by itself, and each kernel as it is written. This is the reference for results.
    Off,
    /// Every pass that the cost model expects to pay.
    #[default]
    On,
    /// Every legal pass, whatever it costs: for tests and experiments.
    Always,
}

#[derive(Default)]
pub struct Plan {
    pub instructions: Vec<Instruction>,
    pub dispatches: Vec<Dispatch>,
    pub programs: Vec<Rc<Program>>,
    /// Sizes, offsets and values for all dispatches, in rows of four words.
    pub table: Vec<u32>,
    /// Each value's number, and a word of the table where it goes.
    pub patches: Vec<(u32, u32)>,
    /// The bytes of each buffer that the plan needs for itself.
    pub scratch: Vec<u32>,
    pub passes: Passes,
    /// Fewer stages were joined than could be, to bound the time to compile.
    pub rationed: bool,
}

pub enum Instruction {
    /// The dispatches in this range, which do the work of these steps of the script.
    Run(std::ops::Range<usize>, Vec<u32>),
    /// With the position of the matching `End`. The condition names a word of the table.
    Begin(task::Repetition, usize),
    End,
    /// The script's step, and where each of its buffers lives.
    Host(u32, Vec<(BufferId, View)>),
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
    /// Why it is not part of an earlier dispatch.
    pub reason: Option<Reason>,
}

struct Planner<'a> {
    target: &'a Target,
    optimize: Optimize,
    /// Nothing relies on what the analysis claims of a kernel.
    as_written: bool,
    form_limit: usize,
    memories: Memories,
    /// The last two memories for partial results, by their target.
    partials: Map<Option<View>, [Option<View>; 2]>,
    passes: Passes,
}

pub fn plan(script: &Script, target: &Target, optimize: Optimize) -> Result<Plan> {
    plan_within_budget(script, target, optimize, optimize == Optimize::Off)
}

/// With `Optimize::Off` no commands are joined, but each is still tuned by itself.
pub fn plan_eager(script: &Script, target: &Target, optimize: Optimize) -> Result<Plan> {
    plan_within_budget(script, target, optimize, false)
}

fn plan_within_budget(script: &Script, target: &Target, optimize: Optimize, as_written: bool) -> Result<Plan> {
    let mut kernels = Vec::new();
    for step in &script.steps {
        if let task::Step::Task(task) = step {
            intern(&mut kernels, task.instance.clone());
        }
    }
    let mut plan = Plan::default();
    for form_limit in FORM_LIMITS {
        let mut planner = Planner {
            target,
            optimize,
            as_written,
            form_limit,
            memories: Memories::new(script),
            partials: Map::default(),
            passes: Passes::default(),
        };
        plan = Plan { rationed: form_limit != FORM_LIMITS[0], ..planner.plan(script)? };
        if optimize != Optimize::On || plan.programs.len() <= SPARE_PROGRAMS + 2 * kernels.len() {
            break;
        }
    }
    Ok(plan)
}

impl Planner<'_> {
    fn plan(&mut self, script: &Script) -> Result<Plan> {
        let mut segments = segments::split(script, self.optimize);
        for segment in &mut segments {
            if let Segment::Tasks(tasks) = segment {
                self.forget_claims(tasks);
            }
        }
        self.prepare_temps(&mut segments, script)?;
        let (mut plan, mut known) = (Plan::default(), table::Known::default());
        let mut placement = Placement::new(!self.as_written);
        let (mut open, mut repeats, mut total) = (Vec::new(), 1u64, 0u64);
        for segment in segments {
            let step = match segment {
                Segment::Tasks(tasks) => {
                    let (origins, first) = (tasks.iter().map(|task| task.origin).collect(), plan.dispatches.len());
                    let dispatches = self.compile(tasks)?;
                    placement.schedule(&dispatches, &self.memories);
                    for parts in dispatches {
                        table::lay_out(self, &parts, &mut placement, &mut known, &mut plan)?;
                    }
                    total = total.saturating_add(repeats.saturating_mul((plan.dispatches.len() - first) as u64));
                    Instruction::Run(first..plan.dispatches.len(), origins)
                }
                Segment::Begin(passes) => {
                    open.push((plan.instructions.len(), repeats));
                    repeats = repeats.saturating_mul(passes.count.into());
                    let condition = passes.condition.map(|(value, test)| {
                        let word = plan.table.len();
                        plan.patches.push((value, word as u32));
                        plan.table.resize(word + table::TABLE_ALIGN_WORDS, 0);
                        (word as u32, test)
                    });
                    Instruction::Begin(task::Repetition { condition, ..passes }, 0)
                }
                Segment::End => {
                    let (here, (begin, outer)) = (plan.instructions.len(), open.pop().unwrap_or_default());
                    if let Instruction::Begin(_, end) = &mut plan.instructions[begin] {
                        *end = here;
                    }
                    // A pass that dispatches nothing still takes the host some time.
                    (total, repeats) = (total.max(repeats), outer);
                    Instruction::End
                }
                Segment::Host(origin) => {
                    let accesses = script.steps[origin as usize].accesses();
                    Instruction::Host(
                        origin,
                        accesses.iter().map(|access| placement.locate(&access.view, &self.memories)).collect(),
                    )
                }
            };
            plan.instructions.push(step);
        }
        ensure!(
            total <= MAX_DISPATCHES,
            Limit,
            "a run may encode {MAX_DISPATCHES} dispatches, with every pass of every loop; this has {total}"
        );
        let limit = self.target.limits.buffer_bytes;
        ensure!(
            placement.sizes.iter().all(|bytes| *bytes <= limit),
            Limit,
            "partial results need more than this adapter's {limit} bytes"
        );
        self.passes.add_if(placement.saved, Pass::Temp);
        plan.passes = plan.dispatches.iter().fold(self.passes, |all, dispatch| all.with(dispatch.passes));
        plan.scratch = placement.sizes;
        Ok(plan)
    }

    /// Every index is then checked, every access goes to memory, and every temp is cleared.
    fn forget_claims(&self, tasks: &mut [Planned]) {
        for Planned { task, .. } in tasks.iter_mut().filter(|_| self.as_written) {
            task.analysis = task.instance.without_claims(&task.analysis);
        }
    }

    /// The passes, in order.
    fn compile(&mut self, mut tasks: Vec<Planned>) -> Result<Vec<Vec<Part>>> {
        let optimizes = self.optimize != Optimize::Off;
        let mut verifier = Verifier::new(&tasks, &self.memories);
        if optimizes {
            let passes: [(&str, TaskPass<Self>); 3] = [
                ("swap", Self::swap_copies),
                ("constant", |planner, tasks| planner.forward_constants(tasks)),
                ("dead tasks", Self::drop_dead_tasks),
            ];
            for (name, pass) in passes {
                pass(self, &mut tasks);
                verifier.check_tasks(name, &tasks, &self.memories);
            }
        }
        let mut parts = Vec::with_capacity(tasks.len());
        for task in tasks {
            self.split_reductions(task, &mut parts)?;
        }
        verifier.number_stages(&mut parts);

        let tunes = !self.as_written;
        let passes: [(&str, bool, PartPass<Self>); 9] = [
            ("fuse", optimizes, |planner, parts| Ok(planner.fuse(parts))),
            ("serial", tunes, |planner, parts| Ok(planner.serialize(parts))),
            ("tile", optimizes, |planner, parts| Ok(planner.tile(parts))),
            ("registers", tunes, |planner, parts| Ok(planner.assign_registers(parts))),
            ("dead stores", optimizes, |planner, parts| Ok(planner.drop_dead_stores(parts))),
            ("twins", optimizes, Self::add_twins),
            ("fold", optimizes, Self::fold),
            ("ends of passes", tunes, |planner, parts| Ok(planner.join_ends_of_passes(parts))),
            ("blocks", tunes, Self::use_blocks),
        ];
        for (name, _, pass) in passes.into_iter().filter(|(_, applies, _)| *applies) {
            parts = pass(self, parts)?;
            verifier.check_parts(name, &parts, self);
        }
        let dispatches = if optimizes { self.merge(parts) } else { parts.into_iter().map(|part| vec![part]).collect() };
        verifier.check_dispatches(&dispatches, self);
        Ok(dispatches)
    }
}

type TaskPass<P> = fn(&mut P, &mut Vec<Planned>);
type PartPass<P> = fn(&mut P, Vec<Part>) -> Result<Vec<Part>>;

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
