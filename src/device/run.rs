//! A plan bound to buffers, and the loop that replays it.

use std::{cell::Cell, rc::Rc};

use super::{
    Runtime,
    journal::Effect,
    memory::{Backing, Memory},
    pipelines::{Compiled, Group},
    profile::Profiler,
    queue::Item,
    signal::Signal,
};
use crate::{
    Buffer, Result, Scalar,
    graph::Bindings,
    ops::Given,
    plan::{Home, Step},
    resource::Life,
    task,
};

/// An executable's own copy of its table.
pub struct Table {
    pub memory: Memory,
    /// The last batch that reads it.
    pub batch: Cell<u64>,
}

pub struct Bound {
    pub compiled: Rc<Compiled>,
    pub bindings: Bindings,
    pub scratch: Vec<Buffer>,
    /// Eager work has none, and passes its tables through the ring.
    pub table: Option<Rc<Table>>,
    /// One for each dispatch.
    groups: Vec<Rc<Group>>,
    /// What may yet turn out to have failed.
    doubts: Vec<Signal>,
    /// For each allocation that lasts, its number and whether the work writes it.
    used: Vec<(usize, bool)>,
    has_temps: bool,
    /// The browser has accepted a whole run of it, so it will accept another.
    pub is_proven: Cell<bool>,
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

    /// The steps that the params in this table skip.
    pub fn skipped(&self, table: &[u32]) -> Vec<u32> {
        let skips = |(step, _): &(&Step, u32)| matches!(step, Step::Begin(task::Passes { condition: Some((word, test)), .. }, _) if !test.passes(table[*word as usize]));
        self.compiled.plan.steps.iter().zip(0..).filter(skips).map(|entry| entry.1).collect()
    }

    pub fn buffer(&self, home: Home) -> &Rc<crate::resource::Allocation> {
        match home {
            Home::Given(number) => &self.bindings.allocations[number as usize],
            Home::Scratch(number) => &self.scratch[number as usize].allocation,
        }
    }
}

impl Run {
    pub fn new(bound: Rc<Bound>, skipped: Vec<u32>, first_word: usize, words: Vec<u32>) -> Box<Self> {
        Box::new(Self { bound, first_word, words, skipped, step: 0, dispatch: 0, loops: Vec::new(), profiler: None })
    }
}

impl Runtime {
    pub(super) fn scratch(&self, bytes: u32) -> Result<Buffer> {
        Ok(self.allocate(Scalar::U8.into(), bytes.into(), None)?.0)
    }

    pub(super) fn bind(
        &self,
        compiled: Rc<Compiled>,
        bindings: Bindings,
        scratch: Vec<Buffer>,
        table: Option<Rc<Table>>,
    ) -> Result<Rc<Bound>> {
        let engine = self.engine();
        let lasting =
            (0..bindings.allocations.len()).filter(|number| bindings.allocations[*number].life == Life::Lasting);
        let used: Vec<(usize, bool)> = lasting.map(|number| (number, compiled.written[number])).collect();
        let (has_temps, doubts) = (
            used.len() < bindings.allocations.len(),
            compiled.pipelines.iter().map(|pipeline| pipeline.compiled.clone()),
        );
        let doubts = doubts.filter(|doubt| !doubt.has_succeeded()).collect();
        let mut bound = Bound {
            compiled,
            bindings,
            scratch,
            table,
            groups: Vec::new(),
            doubts,
            used,
            has_temps,
            is_proven: Cell::new(false),
        };
        for dispatch in &bound.compiled.plan.dispatches {
            let backings = dispatch
                .bindings
                .iter()
                .map(|home| bound.buffer(*home).backed())
                .collect::<Result<Vec<Rc<Backing>>>>()?;
            for doubt in backings.iter().flat_map(|backing| &backing.doubt).filter(|doubt| !doubt.has_succeeded()) {
                crate::util::intern(&mut bound.doubts, doubt.clone());
            }
            let memories: Vec<&Memory> = backings.iter().map(|backing| &backing.memory).collect();
            let table = bound.table.as_ref().map_or(&engine.ring, |table| &table.memory);
            bound.groups.push(engine.group(&bound.compiled.pipelines[dispatch.program], table, &memories));
        }
        Ok(Rc::new(bound))
    }

    /// Submits the runs as one, after whatever their buffers have out on loan. Nothing is submitted if one is refused.
    pub(super) fn start(&self, bounds: &[Rc<Bound>], runs: &mut dyn FnMut(&mut Vec<Item>)) -> Result<u64> {
        let used = || {
            bounds.iter().flat_map(|bound| {
                bound.used.iter().map(|(number, writes)| (&bound.bindings.allocations[*number], *writes))
            })
        };
        used().try_for_each(|(allocation, _)| allocation.check())?;
        let (mut items, mut written) = (Vec::new(), Vec::new());
        for (allocation, writes) in used().filter(|(allocation, _)| allocation.is_lent.get()) {
            self.reclaim(allocation, None, true)?;
            written.extend(self.host_memory(allocation).filter(|_| writes));
        }
        runs(&mut items);
        Ok(self.enqueue(items, written))
    }

    /// Encodes the run until it ends, or until it must wait for the host.
    pub(super) fn advance(&self, mut run: Box<Run>, ticket: u64) {
        let (engine, bound) = (self.engine(), run.bound.clone());
        let (plan, pipelines) = (&bound.compiled.plan, &bound.compiled.pipelines);
        if let Some(table) = bound.table.as_ref().filter(|_| !run.words.is_empty()) {
            // A write lands before the whole of the next submit.
            if table.batch.get() == engine.batch.borrow().number {
                self.submit_batch();
            }
            engine.queue.write_buffer(
                &table.memory.buffer,
                4 * run.first_word as u64,
                bytemuck::cast_slice(&std::mem::take(&mut run.words)),
            );
        }
        let doubts: Vec<Signal> = bound.doubts.iter().filter(|doubt| !doubt.has_succeeded()).cloned().collect();
        let is_doomed = doubts.iter().any(Signal::has_failed);
        self.open_batch(&doubts);
        while let Some(step) = plan.steps.get(run.step) {
            match step {
                Step::Run(dispatches, _) => {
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
                        batch.dispatch(engine, pipeline, &bound.groups[position], offset, dispatch.groups);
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
                Step::Begin(_, end) if run.skipped.binary_search(&(run.step as u32)).is_ok() => run.step = *end,
                Step::Begin(passes, _) => run.loops.push((run.step, passes.count)),
                Step::End => match run.loops.last_mut() {
                    Some((begin, left @ 2..)) => (run.step, *left) = (*begin, *left - 1),
                    _ => drop(run.loops.pop()),
                },
                Step::Host(..) if self.try_show(&bound, run.step, ticket).is_some() => {}
                Step::Host(..) => {
                    let task = self.host_step(bound.clone(), run.step, ticket);
                    run.step += 1;
                    return self.block(run, ticket, task);
                }
            }
            run.step += 1;
        }
        if let Some(profiler) = &run.profiler {
            profiler.resolve(self, ticket);
        }
        if bound.table.is_some() && run.skipped.is_empty() && !bound.is_proven.get() {
            self.note(Effect::Prove(bound.clone()), None, ticket);
        }
        if bound.has_temps {
            self.note(Effect::End(bound), None, ticket);
        }
    }
}
