//! A plan bound to buffers, and the loop that replays it.

use std::{
    cell::{Cell, OnceCell, RefCell},
    rc::Rc,
};

use wasm_bindgen::JsValue;

use super::{
    Runtime,
    host::Host,
    journal::Effect,
    memory::{Backing, Doubt, Memory},
    pipelines::Group,
    plans::Compiled,
    profile::Profiler,
    signal::Signal,
};
use crate::{
    Buffer, Result,
    graph::Bindings,
    ops::Given,
    plan::{BufferId, Instruction},
    resource::{Life, PADDING_EPOCH},
    task::{self, Storage},
};

/// An executable's own copy of its table.
pub struct Table {
    pub memory: Memory,
    /// The last batch that reads it.
    pub batch: Cell<u64>,
}

impl Table {
    pub fn fits(&self, bytes: u32) -> bool {
        (bytes.into()..=4 * u64::from(bytes)).contains(&self.memory.buffer.size())
    }
}

pub struct Bound {
    pub compiled: Rc<Compiled>,
    pub bindings: Bindings,
    pub scratch: Vec<Buffer>,
    /// Eager work has none, and passes its tables through the ring.
    pub table: Option<Rc<Table>>,
    /// The id of its executable, if it has one.
    pub executable: Option<u64>,
    /// What tells its runs from other work, once a failure calls for that.
    pub work: OnceCell<Option<u64>>,
    /// One for each dispatch.
    groups: Vec<Rc<Group>>,
    doubts: RefCell<Vec<Doubt>>,
    /// The news of what was made for it: pipelines, scratch and the table.
    pub made: Vec<Signal>,
    /// For each allocation that lasts, its number and whether the work writes it.
    used: Vec<(usize, bool)>,
    has_temps: bool,
    /// The last `PADDING_EPOCH` at which the plan was known to suit its buffers.
    padding_epoch: Cell<u64>,
}

/// One submission of a bound plan, and how far it has come.
pub struct Run {
    pub bound: Rc<Bound>,
    /// The word at which `words` go: all of the table for eager work, and else the part that has changed.
    first_word: usize,
    words: Vec<u32>,
    /// The steps whose condition fails.
    skipped: Vec<u32>,
    step: usize,
    dispatch: usize,
    /// For each open loop, its first step and the passes left.
    loops: Vec<(usize, u32)>,
    pub profiler: Option<Rc<Profiler>>,
    /// Keeps the functions and canvases of its host steps alive.
    _attached: Vec<JsValue>,
}

/// Puts a value's bytes at a word of the table.
pub fn patch(table: &mut [u32], word: u32, bytes: &[u8]) {
    bytemuck::cast_slice_mut(&mut table[word as usize..])[..bytes.len()].copy_from_slice(bytes);
}

impl Bound {
    /// The plan's table, with the values in it.
    pub fn words(&self) -> Vec<u32> {
        self.words_with(&self.bindings.values)
    }

    pub fn words_with(&self, values: &[Given]) -> Vec<u32> {
        let mut words = self.compiled.plan.table.clone();
        for (value, word) in &self.compiled.plan.patches {
            patch(&mut words, *word, &values[*value as usize].bytes);
        }
        words
    }

    /// Whether the browser is sure to accept a run, as it has accepted one of this plan and all the memory exists.
    pub fn is_proven(&self) -> bool {
        self.compiled.is_proven.get() && self.doubts.borrow().is_empty()
    }

    pub fn has_failed(&self) -> bool {
        !self.is_proven() && self.made.iter().any(Signal::has_failed)
    }

    /// Whether a buffer's padding has come to be shared since the plan was made.
    pub fn is_outdated(&self) -> bool {
        if self.padding_epoch.get() == PADDING_EPOCH.get() {
            return false;
        }
        let mut pairs = self.bindings.allocations.iter().zip(&self.compiled.script.storage);
        let is_outdated = pairs.any(|(allocation, planned)| Storage::of(allocation) != *planned);
        if !is_outdated {
            self.padding_epoch.set(PADDING_EPOCH.get());
        }
        is_outdated
    }

    /// The doubts that call for a submit of its own.
    fn isolating_doubts(&self) -> Vec<Signal> {
        let (mut doubts, mut signals) = (self.doubts.borrow_mut(), Vec::new());
        doubts.retain(|doubt| !doubt.signal.has_succeeded());
        for doubt in doubts.iter().filter(|doubt| doubt.isolates()) {
            crate::util::intern(&mut signals, doubt.signal.clone());
        }
        signals
    }

    /// The steps that the params in this table skip.
    pub fn skipped(&self, table: &[u32]) -> Vec<u32> {
        let skips = |(step, _): &(&Instruction, u32)| matches!(step, Instruction::Begin(task::Repetition { condition: Some((word, test)), .. }, _) if !test.passes(table[*word as usize]));
        self.compiled.plan.instructions.iter().zip(0..).filter(skips).map(|entry| entry.1).collect()
    }

    pub fn buffer(&self, home: BufferId) -> &Rc<crate::resource::Allocation> {
        match home {
            BufferId::Given(number) => &self.bindings.allocations[number as usize],
            BufferId::Scratch(number) => &self.scratch[number as usize].allocation,
        }
    }
}

impl Run {
    /// What it takes of the host's memory.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.words[..])
    }

    pub fn new(bound: Rc<Bound>, skipped: Vec<u32>, first_word: usize, words: Vec<u32>) -> Box<Self> {
        let _attached = bound.bindings.hosts.iter().map(|task| Host::of(&task.function).object()).collect();
        let (step, dispatch, loops, profiler) = Default::default();
        Box::new(Self { bound, first_word, words, skipped, step, dispatch, loops, profiler, _attached })
    }
}

impl Runtime {
    pub(super) fn bind(
        &self,
        compiled: Rc<Compiled>,
        bindings: Bindings,
        scratch: Vec<Buffer>,
        table: Option<Rc<Table>>,
        executable: Option<u64>,
    ) -> Result<Rc<Bound>> {
        let engine = self.engine();
        let lasting =
            (0..bindings.allocations.len()).filter(|number| bindings.allocations[*number].life == Life::Lasting);
        let used: Vec<(usize, bool)> = lasting.map(|number| (number, compiled.written[number])).collect();
        let table_memory = table.as_ref().map_or(&engine.ring.memory, |table| &table.memory);
        let mut made: Vec<Signal> = compiled.pipelines.iter().map(|pipeline| pipeline.compiled.clone()).collect();
        let mut doubts: Vec<Doubt> =
            made.iter().map(|signal| Doubt { signal: signal.clone(), is_likely: true }).collect();
        made.push(table_memory.exists.clone());
        doubts.push(table_memory.doubt());
        for buffer in &scratch {
            made.push(buffer.allocation.backed()?.memory.exists.clone());
        }
        let mut bound = Bound {
            has_temps: used.len() < bindings.allocations.len(),
            compiled,
            bindings,
            scratch,
            table: table.clone(),
            executable,
            work: OnceCell::new(),
            groups: Vec::new(),
            doubts: RefCell::default(),
            made,
            used,
            padding_epoch: Cell::new(0),
        };
        for dispatch in &bound.compiled.plan.dispatches {
            let backings = dispatch
                .bindings
                .iter()
                .map(|home| bound.buffer(*home).backed())
                .collect::<Result<Vec<Rc<Backing>>>>()?;
            let memories: Vec<&Memory> = backings.iter().map(|backing| &backing.memory).collect();
            doubts.extend(memories.iter().filter(|memory| !memory.exists.has_succeeded()).map(|memory| memory.doubt()));
            bound.groups.push(engine.group(&bound.compiled.pipelines[dispatch.program], table_memory, &memories));
        }
        bound.doubts.replace(doubts);
        Ok(Rc::new(bound))
    }

    /// Checks the buffers of runs that are about to be submitted, and takes back what those have out on loan. Gives the
    /// host memory that the runs write.
    pub(super) fn reclaim_all(&self, bounds: &[Rc<Bound>]) -> Result<Vec<Buffer>> {
        let used = || {
            bounds.iter().flat_map(|bound| {
                bound.used.iter().map(|(number, writes)| (&bound.bindings.allocations[*number], *writes))
            })
        };
        used().try_for_each(|(allocation, _)| allocation.check())?;
        let lent = || used().filter(|(allocation, _)| allocation.is_lent.get());
        let mut written = Vec::new();
        for (allocation, writes) in lent() {
            self.reclaim(allocation, None, true)?;
            written.extend(self.host_memory(allocation).filter(|_| writes));
        }
        // Only now is it sure that work will use the arrays, so that their owner may not change them.
        for backing in lent().filter_map(|(allocation, _)| allocation.backing()) {
            backing.loans.uploaded_in.set(Some(self.engine().batch.borrow().number));
        }
        Ok(written)
    }

    fn write_table(&self, table: &Table, first_word: usize, words: &[u32]) {
        let (engine, memory) = (self.engine(), &table.memory);
        // A write lands before the whole of the next submit.
        if table.batch.get() == engine.batch.borrow().number {
            self.submit_batch();
        }
        engine.queue.write_buffer(&memory.buffer, 4 * first_word as u64, bytemuck::cast_slice(words));
    }

    /// Encodes the run until it ends, or until it must wait for the host.
    pub(super) fn advance(&self, mut run: Box<Run>, ticket: u64) {
        let (engine, bound) = (self.engine(), run.bound.clone());
        let (plan, pipelines) = (&bound.compiled.plan, &bound.compiled.pipelines);
        let doubts = bound.isolating_doubts();
        let is_doomed = doubts.iter().any(Signal::has_failed);
        if let Some(table) = bound.table.as_ref().filter(|_| !run.words.is_empty()) {
            self.write_table(table, run.first_word, &std::mem::take(&mut run.words));
        }
        self.open_batch(&doubts);
        while let Some(step) = plan.instructions.get(run.step) {
            match step {
                Instruction::Run(dispatches, _) => {
                    let mut batch = engine.batch.borrow_mut();
                    for position in (dispatches.start + run.dispatch..dispatches.end).filter(|_| !is_doomed) {
                        let (dispatch, profiler) = (&plan.dispatches[position], run.profiler.clone());
                        let (pipeline, first) = (&pipelines[dispatch.program], dispatch.table as usize);
                        let staged =
                            bound.table.is_none().then(|| &run.words[first..first + 4 * pipeline.rows as usize]);
                        if batch.is_full(staged.map_or(0, <[u32]>::len)) {
                            drop(batch);
                            self.note(Effect::Step(bound.clone(), run.step, 1), None, ticket);
                            self.submit_batch();
                            batch = engine.batch.borrow_mut();
                        }
                        let offset = staged.map_or(4 * dispatch.table, |words| batch.stage_table(words));
                        let profiler = profiler.filter(|profiler| profiler.begin(engine, &mut batch, position));
                        batch.dispatch(engine, pipeline, &bound.groups[position], offset, dispatch.workgroups);
                        bound.table.iter().for_each(|table| table.batch.set(batch.number));
                        if let Some(profiler) = profiler.filter(|profiler| profiler.end(engine, &mut batch)) {
                            drop(batch);
                            self.note(Effect::Step(bound.clone(), run.step, 1), None, ticket);
                            run.dispatch = position + 1 - dispatches.start;
                            return self.block(run, ticket, profiler.clock(self, position));
                        }
                    }
                    drop(batch);
                    run.dispatch = 0;
                    self.note(Effect::Step(bound.clone(), run.step, 1), None, ticket);
                }
                Instruction::Begin(_, end) if run.skipped.binary_search(&(run.step as u32)).is_ok() => run.step = *end,
                Instruction::Begin(passes, _) => run.loops.push((run.step, passes.count)),
                Instruction::End => match run.loops.last_mut() {
                    Some((begin, left @ 2..)) => (run.step, *left) = (*begin, *left - 1),
                    _ => drop(run.loops.pop()),
                },
                Instruction::Host(..) if self.try_show(&bound, run.step, ticket).is_some() => {}
                Instruction::Host(..) => {
                    let task = self.run_host_task(bound.clone(), run.step, ticket);
                    run.step += 1;
                    return self.block(run, ticket, task);
                }
            }
            run.step += 1;
        }
        if let Some(profiler) = &run.profiler {
            profiler.resolve(self, ticket);
        }
        if run.skipped.is_empty() && !bound.compiled.is_proven.get() {
            self.note(Effect::Prove(bound.clone()), None, ticket);
        }
        if bound.has_temps {
            self.note(Effect::End(bound), None, ticket);
        }
    }
}
