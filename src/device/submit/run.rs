//! One submission of a bound plan, and the loop that encodes it.

use std::{ops::Range, rc::Rc};

use wasm_bindgen::JsValue;

use super::{
    batch::Workgroups,
    batcher::Batcher,
    bound_plan::BoundPlan,
    encoding::copy_texture,
    host_callee::HostCallee,
    journal::Effect,
    profiler::Profiler,
    table::{TableUpdate, filled_table},
};
use crate::{
    Texture,
    device::{
        compile::{TextureGroup, TextureSource},
        errors::Validity,
        memory::Backing,
        signal::LocalFuture,
    },
    graph::{HostAction, HostTask},
    plan::{Dispatch, Instruction, Iterations},
};

/// What a run must wait for before it goes on.
pub enum Pause {
    /// The host task at this position of the plan.
    HostTask(usize),
    /// The function of the `encode` there.
    Encoder(usize),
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
    /// Of the loops whose count a param has changed.
    iterations: Vec<Iterations>,
    skips_host: bool,
    /// Of the next instruction.
    position: usize,
    /// How many of that instruction's dispatches have been encoded.
    dispatches_done: usize,
    loops: Vec<OpenLoop>,
    profiler: Option<Rc<Profiler>>,
    /// These two keep alive what JavaScript may let go meanwhile.
    _functions: Vec<JsValue>,
    canvases: Vec<JsValue>,
}

impl Run {
    pub fn new(bound: Rc<BoundPlan>, iterations: Vec<Iterations>, table: TableUpdate) -> Box<Self> {
        let functions = bound.bindings().hosts.iter().filter_map(HostTask::function);
        let _functions = functions.map(|function| HostCallee::of(function).object()).collect();
        let textures = bound.bindings().textures.iter();
        let canvases = textures.filter_map(|texture| TextureSource::of(texture).canvas()).collect();
        Box::new(Self {
            bound,
            table,
            iterations,
            skips_host: false,
            position: 0,
            dispatches_done: 0,
            loops: Vec::new(),
            profiler: None,
            _functions,
            canvases,
        })
    }

    pub fn eager(bound: Rc<BoundPlan>, words: Vec<u32>) -> Box<Self> {
        let iterations = bound.plan().iterations(&words);
        Self::new(bound, iterations, TableUpdate { first_word: 0, words })
    }

    /// So many runs with the values that the plan was bound with, and none of the host's steps.
    pub fn rehearsals(bound: &Rc<BoundPlan>, count: u32) -> Vec<Self> {
        let words = filled_table(bound.plan(), &bound.bindings().values);
        let iterations = bound.plan().iterations(&words);
        let mut table = TableUpdate { first_word: 0, words };
        let run =
            |_| Self { skips_host: true, ..*Self::new(bound.clone(), iterations.clone(), std::mem::take(&mut table)) };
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
                Instruction::Begin(repetition, end) => {
                    let changed = self.iterations.binary_search_by_key(&position, |iterations| iterations.position);
                    match changed.map_or(repetition.count, |found| self.iterations[found].count) {
                        0 => self.position = *end,
                        iterations_left => self.loops.push(OpenLoop { begin: position, iterations_left }),
                    }
                }
                Instruction::End => self.end_iteration(),
                Instruction::Host(..) if self.skips_host => {}
                Instruction::Host(..) => {
                    if let Some(pause) = self.host_step(batcher, is_doomed, ticket) {
                        self.position += 1;
                        return Some(pause);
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
        let is_whole = self.iterations.iter().all(|iterations| iterations.count > 0);
        if is_whole && !bound.compiled().has_passed() {
            batcher.note(Effect::WholeRun(bound.clone()), None, ticket);
        }
        if bound.has_temps() {
            batcher.note(Effect::RunEnd(bound), None, ticket);
        }
        // The app may look at a canvas, or resize it, as soon as this returns.
        if !self.canvases.is_empty() {
            batcher.submit();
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
                self.flush(batcher, ticket);
                batch = batcher.batch();
            }
            let mut textures = None;
            if !dispatch.textures.is_empty() {
                drop(batch);
                let made = textures.insert(self.texture_group(batcher, dispatch, ticket));
                batch = batcher.batch();
                if made.group.is_none() {
                    continue;
                }
            }
            let offset = match own_table {
                Some(table) => {
                    table.note_read_by(batcher.batch_number());
                    4 * dispatch.table
                }
                None => batch.stage_table(staged),
            };
            let profiler = self.profiler.as_ref().filter(|profiler| profiler.begin(gpu, &mut batch, number));
            if let Some(group) = textures.as_ref().and_then(|made| made.group.as_ref()) {
                batch.set_textures(gpu, group);
            }
            let counts = dispatch.indirect.as_ref().and_then(|(home, _)| Backing::find(bound.allocation(*home)));
            let workgroups = match counts.as_ref().zip(dispatch.indirect.as_ref()) {
                Some((counts, (_, view))) => Workgroups::Indirect(counts.buffer().wgpu(), view.offset),
                None => Workgroups::Direct(dispatch.workgroups),
            };
            batch.dispatch(gpu, pipeline, bound.group(number), offset, workgroups);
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

    /// Encodes the host step at `position`, or says what it must wait for.
    fn host_step(&self, batcher: &Batcher, is_doomed: bool, ticket: u64) -> Option<Pause> {
        let position = self.position;
        let outcome = match &self.bound.host_step(position).task.action {
            HostAction::Call(_) => return Some(Pause::HostTask(position)),
            _ if is_doomed => Ok(()),
            HostAction::Encode(_) => return Some(Pause::Encoder(position)),
            HostAction::Copy(copy) => copy_texture(batcher, &self.bound, position, copy),
        };
        let effect = Effect::Instruction { bound: self.bound.clone(), position, times: 1 };
        batcher.note(effect, Some(Validity::known(outcome)), ticket);
        None
    }

    /// Submits the dispatches that have been encoded so far.
    fn flush(&self, batcher: &Batcher, ticket: u64) {
        batcher.note_dispatches(&self.bound, self.position, ticket);
        batcher.submit();
    }

    fn texture_group(&self, batcher: &Batcher, dispatch: &Dispatch, ticket: u64) -> Rc<TextureGroup> {
        let pipeline = &self.bound.compiled().pipelines[dispatch.program];
        let all = &self.bound.bindings().textures;
        let textures: Vec<&Texture> = dispatch.textures.iter().map(|number| &all[*number as usize]).collect();
        let group = TextureGroup::get(batcher.gpu(), pipeline, &textures, &|| self.flush(batcher, ticket));
        batcher.depend_on(&group.validity);
        group
    }
}
