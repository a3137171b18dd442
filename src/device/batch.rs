//! Encodes work into one pass and one submit, until something needs them ended.

use std::{cell::RefCell, rc::Rc};

use wgpu::BufferUsages as Usages;

use super::{
    Engine, Runtime,
    journal::{Effect, Entry, Submitted},
    memory::{Backing, Memory},
    pipelines::{Group, Pipeline},
    run::Bound,
    scopes::Scopes,
    signal::{Signal, spawn},
};
use crate::{Buffer, error::error, ops::Launch, plan::TABLE_ALIGN_WORDS};

/// Holds the tables of eager dispatches until they are submitted.
const RING_WORDS: usize = 1 << 18;
/// A long run is submitted in pieces, so that the GPU starts early and the browser holds few commands.
const MOST_DISPATCHES: u32 = 8192;

#[derive(Default)]
pub struct Batch {
    pub number: u64,
    pass: Option<wgpu::ComputePass<'static>>,
    encoder: Option<wgpu::CommandEncoder>,
    /// The pipeline, bind group and offset that the pass has.
    state: (u64, u64, u32),
    dispatches: u32,
    ring: Vec<u32>,
    /// Where the last table starts in the ring.
    last_table: usize,
    pub entries: Vec<Entry>,
    /// What all of its work needs, and may turn out to have failed. One invalid object spoils a whole submit.
    doubts: Vec<Signal>,
    /// It has commands that no entry vouches for.
    pub needs_verdict: bool,
    /// Host memory that its work wrote, each with the last submission that did.
    pub write_backs: Vec<(Buffer, u64)>,
    /// Disposed buffers that it may use.
    pub retired: Vec<Rc<Backing>>,
    /// The latest eager launches. They are forgotten with the batch, as they keep their buffers alive.
    pub recent: Vec<(Launch, Rc<Bound>)>,
    /// The last submission that ends in it or before it.
    pub ticket: u64,
}

pub struct Ring {
    pub memory: Memory,
    /// What was last written there.
    words: RefCell<Vec<u32>>,
}

impl Ring {
    pub fn new(scopes: &Scopes) -> Self {
        let memory = Memory::new(scopes, 4 * RING_WORDS as u32, Usages::UNIFORM | Usages::COPY_DST, None);
        Self { memory, words: RefCell::default() }
    }

    fn write(&self, queue: &wgpu::Queue, words: Vec<u32>) {
        if !self.words.borrow().starts_with(&words) {
            queue.write_buffer(&self.memory.buffer, 0, bytemuck::cast_slice(&words));
            self.words.replace(words);
        }
    }
}

impl Batch {
    pub fn has_commands(&self) -> bool {
        self.encoder.is_some()
    }

    pub fn encoder(&mut self, engine: &Engine) -> &mut wgpu::CommandEncoder {
        self.pass = None;
        self.encoder.get_or_insert_with(|| engine.device.create_command_encoder(&Default::default()))
    }

    pub fn begin_pass(&mut self, engine: &Engine, timestamp_writes: Option<wgpu::ComputePassTimestampWrites>) {
        let pass = self
            .encoder(engine)
            .begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes })
            .forget_lifetime();
        (self.pass, self.state) = (Some(pass), Default::default());
    }

    pub fn is_full(&self, table_words: usize) -> bool {
        self.dispatches >= MOST_DISPATCHES || self.ring.len() + TABLE_ALIGN_WORDS + table_words > RING_WORDS
    }

    /// Gives the table's offset in the ring.
    pub fn stage_table(&mut self, words: &[u32]) -> u32 {
        if self.ring[self.last_table..] != *words {
            self.last_table = self.ring.len().next_multiple_of(TABLE_ALIGN_WORDS);
            self.ring.resize(self.last_table, 0);
            self.ring.extend_from_slice(words);
        }
        4 * self.last_table as u32
    }

    pub fn dispatch(&mut self, engine: &Engine, pipeline: &Pipeline, group: &Group, offset: u32, [x, y, z]: [u32; 3]) {
        if self.pass.is_none() {
            self.begin_pass(engine, None);
        }
        let Some(pass) = &mut self.pass else { return };
        if self.state.0 != pipeline.id {
            pass.set_pipeline(&pipeline.compute);
        }
        if (self.state.1, self.state.2) != (group.id, offset) {
            pass.set_bind_group(0, &group.bindings, &[offset]);
        }
        pass.dispatch_workgroups(x, y, z);
        self.state = (pipeline.id, group.id, offset);
        self.dispatches += 1;
    }
}

impl Runtime {
    /// Makes the batch one for work with these doubts.
    pub(super) fn open_batch(&self, doubts: &[Signal]) {
        let engine = self.engine();
        if engine.batch.borrow().doubts != doubts {
            self.submit_batch();
            engine.batch.borrow_mut().doubts = doubts.into();
        }
        self.flush_soon();
    }

    /// Sees that the batch is submitted by the end of the microtask.
    pub(super) fn flush_soon(&self) {
        if !self.engine().flush_is_due.replace(true) {
            let runtime = self.clone();
            spawn(Box::pin(async move {
                runtime.engine().flush_is_due.set(false);
                runtime.submit_batch();
            }));
        }
    }

    pub(super) fn submit_batch(&self) {
        let engine = self.engine();
        self.encode_write_backs();
        let mut open = engine.batch.borrow_mut();
        open.recent.clear();
        if open.entries.is_empty()
            && open.encoder.is_none()
            && open.retired.is_empty()
            && open.ticket == engine.flushed.get()
        {
            return;
        }
        let next =
            Batch { number: open.number + 1, ticket: open.ticket, doubts: open.doubts.clone(), ..Batch::default() };
        let mut batch = std::mem::replace(&mut *open, next);
        drop(open);
        batch.pass = None;
        // Asking for a verdict makes a small submit a fifth dearer. What once passed cannot fail, unless someone else
        // has had a chance to destroy its buffers.
        let is_safe = !engine.has_shared_buffers.get()
            && !batch.needs_verdict
            && batch.entries.iter().all(|entry| entry.effect.is_proven());
        let (has_commands, mut verdict) = (batch.has_commands(), None);
        let submit = &mut || {
            engine.ring.write(&engine.queue, std::mem::take(&mut batch.ring));
            engine.queue.submit(batch.encoder.take().map(wgpu::CommandEncoder::finish));
        };
        match (has_commands, is_safe) {
            (true, true) => submit(),
            (true, false) => verdict = Some(engine.scopes.using(submit)),
            (false, _) => {}
        }
        for entry in &batch.entries {
            if let Effect::Read(read) = &entry.effect {
                let mapped = super::AssertSend(read.mapped.clone());
                read.staging.buffer.map_async(wgpu::MapMode::Read, ..read.mapped_bytes(), move |result| {
                    mapped.get().set(result.map_err(|_| error!(DeviceLost, "the device was lost during a read")));
                });
            }
        }
        engine.flushed.set(batch.ticket);
        engine.progress.wake();
        self.settle_later(Submitted { entries: batch.entries, doubts: batch.doubts, verdict, ticket: batch.ticket });
    }
}
