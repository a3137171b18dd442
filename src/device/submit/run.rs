//! One submission of a bound plan, and the loop that encodes it.

use std::{ops::Range, rc::Rc};

use wasm_bindgen::JsValue;

use super::{
    batcher::Batcher,
    bound_plan::BoundPlan,
    host_callee::HostCallee,
    journal::Effect,
    profiler::Profiler,
    table::{TableUpdate, filled_table},
};
use crate::{
    device::{errors::Validity, memory::Backing, signal::LocalFuture},
    plan::Instruction,
};

/// What a run must wait for before it goes on.
pub enum Pause {
    /// The host task at this position of the plan.
    HostTask(usize),
    Profiler(LocalFuture<()>),
}

struct OpenLoop {
    /// The position of its first instruction.
    begin: usize,
    iterations_left: u32,
}

pub struct Run {
    bound: Rc<BoundPlan>,
    /// All of the table for eager work, and else the part that has changed.
    table: TableUpdate,
    /// The positions of the instructions whose condition fails.
    skipped: Vec<usize>,
    skips_host: bool,
    /// Of the next instruction.
    position: usize,
    /// How many of that instruction's dispatches have been encoded.
    dispatches_done: usize,
    loops: Vec<OpenLoop>,
    profiler: Option<Rc<Profiler>>,
    /// Keeps the functions and canvases of its host steps alive.
    _host_objects: Vec<JsValue>,
}

impl Run {
    pub fn new(bound: Rc<BoundPlan>, skipped: Vec<usize>, table: TableUpdate) -> Box<Self> {
        let _host_objects = bound.bindings().hosts.iter().map(|task| HostCallee::of(&task.function).object()).collect();
        Box::new(Self {
            bound,
            table,
            skipped,
            skips_host: false,
            position: 0,
            dispatches_done: 0,
            loops: Vec::new(),
            profiler: None,
            _host_objects,
        })
    }

    pub fn eager(bound: Rc<BoundPlan>, words: Vec<u32>) -> Box<Self> {
        let skipped = bound.skipped(&words);
        Self::new(bound, skipped, TableUpdate { first_word: 0, words })
    }

    /// So many runs with the values that the plan was bound with, and none of the host's steps.
    pub fn rehearsals(bound: &Rc<BoundPlan>, count: u32) -> Vec<Self> {
        let words = filled_table(bound.plan(), &bound.bindings().values);
        let skipped = bound.skipped(&words);
        let mut table = TableUpdate { first_word: 0, words };
        let run =
            |_| Self { skips_host: true, ..*Self::new(bound.clone(), skipped.clone(), std::mem::take(&mut table)) };
        (0..count).map(run).collect()
    }

    pub fn set_profiler(&mut self, profiler: Rc<Profiler>) {
        self.profiler = Some(profiler);
    }

    pub fn bound(&self) -> &Rc<BoundPlan> {
        &self.bound
    }

    /// What it takes of the host's memory.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.table.words[..])
    }

    /// Encodes the run until it ends, or until it must wait.
    pub fn advance(&mut self, batcher: &Rc<Batcher>, ticket: u64) -> Option<Pause> {
        let bound = self.bound.clone();
        let risks = bound.risks();
        let is_doomed = risks.iter().any(Validity::is_invalid);
        if let Some(table) = bound.own_table().filter(|_| !self.table.words.is_empty()) {
            batcher.write_table(table, &std::mem::take(&mut self.table));
        }
        batcher.open_for(&risks);
        while let Some(instruction) = bound.plan().instructions.get(self.position) {
            let position = self.position;
            match instruction {
                Instruction::Run(dispatches, _) => {
                    let pause = if is_doomed { None } else { self.encode_dispatches(batcher, dispatches, ticket) };
                    batcher.note_dispatches(&bound, position, ticket);
                    if let Some(dispatch) = pause {
                        return self
                            .profiler
                            .clone()
                            .map(|profiler| Pause::Profiler(profiler.time_on_host(batcher, dispatch)));
                    }
                    self.dispatches_done = 0;
                }
                Instruction::Begin(_, end) if self.skipped.binary_search(&position).is_ok() => self.position = *end,
                Instruction::Begin(repetition, _) => {
                    self.loops.push(OpenLoop { begin: position, iterations_left: repetition.count });
                }
                Instruction::End => self.end_iteration(),
                Instruction::Host(..) if self.skips_host => {}
                Instruction::Host(..) => {
                    if !self.try_to_draw(batcher, ticket) {
                        self.position += 1;
                        return Some(Pause::HostTask(position));
                    }
                }
            }
            self.position += 1;
        }
        if let Some(profiler) = &self.profiler {
            profiler.read_timestamps(batcher, ticket);
        }
        if let Some(log) = &bound.bindings().log {
            batcher.read_log(log.clone(), ticket);
        }
        if self.skipped.is_empty() && !bound.compiled().has_passed() {
            batcher.note(Effect::WholeRun(bound.clone()), None, ticket);
        }
        if bound.has_temps() {
            batcher.note(Effect::RunEnd(bound), None, ticket);
        }
        None
    }

    fn end_iteration(&mut self) {
        match self.loops.last_mut() {
            Some(open) if open.iterations_left > 1 => {
                open.iterations_left -= 1;
                self.position = open.begin;
            }
            _ => drop(self.loops.pop()),
        }
    }

    /// It stops after a dispatch that the host must time, and gives its number.
    fn encode_dispatches(&mut self, batcher: &Batcher, dispatches: &Range<usize>, ticket: u64) -> Option<usize> {
        let gpu = batcher.gpu();
        let bound = &self.bound;
        let compiled = bound.compiled();
        let own_table = bound.own_table();
        let mut batch = batcher.batch();
        for number in dispatches.start + self.dispatches_done..dispatches.end {
            let dispatch = &compiled.plan.dispatches[number];
            let pipeline = &compiled.pipelines[dispatch.program];
            let staged = match own_table {
                Some(_) => &[],
                None => &self.table.words[dispatch.table as usize..][..4 * pipeline.rows as usize],
            };
            if batch.is_full(staged.len()) {
                drop(batch);
                batcher.note_dispatches(bound, self.position, ticket);
                batcher.submit();
                batch = batcher.batch();
            }
            let offset = match own_table {
                Some(table) => {
                    table.note_read_by(batcher.batch_number());
                    4 * dispatch.table
                }
                None => batch.stage_table(staged),
            };
            let profiler = self.profiler.as_ref().filter(|profiler| profiler.begin(gpu, &mut batch, number));
            batch.dispatch(gpu, pipeline, bound.group(number), offset, dispatch.workgroups);
            if let Some(profiler) = profiler {
                batch.end_pass();
                if !profiler.has_timestamps() {
                    self.dispatches_done = number + 1 - dispatches.start;
                    return Some(number);
                }
            }
        }
        None
    }

    /// Runs the next host step if it only shows pixels, which needs no waiting.
    fn try_to_draw(&self, batcher: &Batcher, ticket: u64) -> bool {
        let step = self.bound.host_step(self.position);
        let callee = HostCallee::of(&step.task.function);
        if callee.function().is_none()
            && let Some((home, view)) = step.homes.first()
            && let Some(pixels) = Backing::find(self.bound.allocation(*home))
        {
            let validity = batcher.draw(&callee.object(), pixels.buffer(), view);
            let effect = Effect::Instruction { bound: self.bound.clone(), position: self.position, times: 1 };
            batcher.note(effect, Some(validity), ticket);
            return true;
        }
        false
    }
}
