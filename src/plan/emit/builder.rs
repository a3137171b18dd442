//! Builds a plan, one segment after another.

use std::rc::Rc;

use super::{
    dispatch::{self, Emitted},
    part::Copies,
    placement::{Placement, last_uses},
    plan::{Dispatch, Instruction, Plan, check_length},
    program::Program,
    table::{Patch, Rows, TABLE_ALIGN_WORDS},
};
use crate::{
    Result,
    error::ensure,
    plan::{
        form::{
            loop_remarks::{LoopRemark, loop_remarks},
            part::Part,
            remarks::{Pass, Passes},
        },
        passes::{
            context::Context,
            reasons::{as_planned, zeroed_temp},
        },
    },
    task::{ParamCount, Repetition, Step},
    tuning::{DeviceModel, Scope},
    util::{Map, Set, sort_unique},
};

pub struct PlanBuilder {
    plan: Plan,
    placement: Placement,
    copies: Copies,
    /// Where the plan has each program, and the first word of each table.
    programs: Map<Rc<Program>, usize>,
    tables: Map<Rows, u32>,
    open_loops: Vec<OpenLoop>,
    /// How many dispatches a run encodes.
    encoded: u64,
}

struct OpenLoop {
    /// The position of its `Instruction::Begin`.
    begin: usize,
    /// How often a run goes through its body, with the loops around it.
    iterations: u64,
}

impl PlanBuilder {
    pub fn new(model: &DeviceModel) -> Self {
        Self {
            plan: Plan::default(),
            placement: Placement::new(model.scope > Scope::Nothing),
            copies: Copies::default(),
            programs: Map::default(),
            tables: Map::default(),
            open_loops: Vec::new(),
            encoded: 0,
        }
    }

    /// A segment's dispatches, which do the work of these steps of the script.
    pub fn add_dispatches(&mut self, context: &Context, dispatches: Vec<Vec<Part>>, origins: Vec<u32>) -> Result {
        let first = self.plan.dispatches.len();
        let last_uses = last_uses(&dispatches, &context.allocations);
        self.encoded = self.encoded.saturating_add(self.iterations().saturating_mul(dispatches.len() as u64));
        for (parts, ending) in dispatches.into_iter().zip(last_uses) {
            self.add_dispatch(context, &parts)?;
            ending.into_iter().for_each(|allocation| self.placement.release(allocation, &context.allocations));
        }
        self.plan.instructions.push(Instruction::Run(first..self.plan.dispatches.len(), origins));
        Ok(())
    }

    pub fn begin_loop(&mut self, Repetition { count, condition, param }: Repetition) {
        let iterations = self.iterations().saturating_mul(count.into());
        self.open_loops.push(OpenLoop { begin: self.plan.instructions.len(), iterations });
        // The host finds each value in a table of its own.
        let mut word_of =
            |value| append_table(&mut self.plan, &Rows { words: vec![0], patches: vec![Patch { value, word: 0 }] });
        let condition = condition.map(|(value, test)| (word_of(value), test));
        let param = param.map(|count| ParamCount { value: word_of(count.value), ..count });
        self.plan.instructions.push(Instruction::Begin(Repetition { count, condition, param }, 0));
    }

    pub fn end_loop(&mut self) {
        let OpenLoop { begin, iterations } = self.open_loops.pop().expect("segments pair each end with a beginning");
        let here = self.plan.instructions.len();
        if let Instruction::Begin(_, end) = &mut self.plan.instructions[begin] {
            *end = here;
        }
        // An iteration that dispatches nothing still takes the host some time.
        self.encoded = self.encoded.max(iterations);
        self.plan.instructions.push(Instruction::End);
    }

    pub fn add_host_task(&mut self, context: &Context, origin: u32, step: &Step) {
        let accesses = step.accesses();
        let buffers = accesses.iter().map(|access| self.placement.locate(&access.view, &context.allocations)).collect();
        self.plan.instructions.push(Instruction::Host(origin, buffers));
    }

    pub fn finish(self, context: &Context) -> Result<Plan> {
        let Self { mut plan, placement, encoded, .. } = self;
        check_length(encoded)?;
        let limit = context.limits.buffer_bytes;
        ensure!(
            placement.sizes.iter().all(|bytes| *bytes <= limit),
            Limit,
            "partial results need more than this adapter's {limit} bytes"
        );
        plan.passes.add_all(context.passes);
        plan.joins_commands = context.model.scope == Scope::Graph;
        plan.has_tiles = context.model.tiles.is_some();
        if placement.saves_temps {
            plan.passes.add(Pass::Temp);
        }
        plan.scratch = placement.sizes;
        Ok(plan)
    }

    fn iterations(&self) -> u64 {
        self.open_loops.last().map_or(1, |innermost| innermost.iterations)
    }

    fn add_dispatch(&mut self, context: &Context, parts: &[Part]) -> Result {
        let Emitted { program, table, bindings, textures, workgroups, indirect } =
            dispatch::emit(context, parts, &mut self.placement, &mut self.copies)?;
        let plan = &mut self.plan;
        let program = *self.programs.entry(Rc::new(program)).or_insert_with_key(|program| {
            plan.programs.push(program.clone());
            plan.programs.len() - 1
        });
        // Dispatches that share a table find it in the GPU's cache.
        let table = *self.tables.entry(table).or_insert_with_key(|table| append_table(plan, table));

        let mut origins = parts.iter().flat_map(Part::stages).map(|stage| stage.origin).collect();
        sort_unique(&mut origins);
        let mut passes = Passes::default();
        parts.iter().for_each(|part| passes.add_all(part.passes));
        if parts.len() > 1 {
            passes.add(Pass::Merge);
        }
        let reasons = parts.iter().flat_map(|part| &part.reasons).copied().collect();
        let (zeroed, only_zeroed_for) = zeroing(context, parts);
        plan.passes.add_all(passes);
        let loops = if context.model.scope == Scope::Nothing { Vec::new() } else { remarks_on_loops(parts) };
        plan.dispatches.push(Dispatch {
            program,
            bindings,
            textures,
            workgroups,
            indirect,
            table,
            origins,
            passes,
            zeroed,
            only_zeroed_for,
            reasons,
            loops,
        });
        Ok(())
    }
}

/// The temps that the parts set to zero, and the steps that have no other stage among them.
fn zeroing(context: &Context, parts: &[Part]) -> (Vec<u32>, Vec<u32>) {
    let stages = || parts.iter().map(as_planned).flat_map(Part::stages);
    let fills = stages().filter_map(|stage| Some((zeroed_temp(context, stage)?, stage.origin)));
    let (mut temps, mut origins): (Vec<u32>, Vec<u32>) = fills.unzip();
    sort_unique(&mut temps);
    sort_unique(&mut origins);
    if !origins.is_empty() {
        let worked: Set<u32> =
            stages().filter(|stage| zeroed_temp(context, stage).is_none()).map(|stage| stage.origin).collect();
        origins.retain(|origin| !worked.contains(origin));
    }
    (temps, origins)
}

fn remarks_on_loops(parts: &[Part]) -> Vec<LoopRemark> {
    let mut seen = Set::default();
    let stages = parts.iter().flat_map(Part::stages).filter(|stage| stage.task.analysis.loop_passes > 0);
    stages.filter(|stage| seen.insert(std::ptr::from_ref(&*stage.task.instance))).flat_map(loop_remarks).collect()
}

/// Gives the table's first word in the plan.
fn append_table(plan: &mut Plan, table: &Rows) -> u32 {
    let start = plan.table.len() as u32;
    plan.patches.extend(table.patches.iter().map(|patch| (patch.value, start + patch.word)));
    plan.table.extend(&table.words);
    plan.table.resize(plan.table.len().next_multiple_of(TABLE_ALIGN_WORDS), 0);
    start
}
