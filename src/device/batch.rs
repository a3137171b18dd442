//! Encodes work into one pass and one submit, until something needs them ended.

use std::rc::Rc;

use wgpu::BufferUsages as Usages;

use super::{
    Engine, Runtime,
    journal::{Effect, Entry, Submitted},
    memory::{Backing, Memory},
    pipelines::{Group, Pipeline},
    run::Bound,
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
    pub entries: Vec<Entry>,
    /// What all of its work needs, and may turn out to have failed. One invalid object spoils a whole submit.
    doubts: Vec<Signal>,
    /// Host memory that its work wrote.
    pub write_backs: Vec<Buffer>,
    /// Disposed buffers that it may use.
    pub retired: Vec<Rc<Backing>>,
    /// The latest eager launches. They are forgotten with the batch, as they keep their buffers alive.
    pub recent: Vec<(Launch, Rc<Bound>)>,
    /// The last submission that ends in it or before it.
    pub ticket: u64,
}

pub fn ring(device: &wgpu::Device) -> Memory {
    Memory::new(device, 4 * RING_WORDS as u32, Usages::UNIFORM | Usages::COPY_DST, None)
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
        self.dispatches >= MOST_DISPATCHES || self.ring.len() + table_words > RING_WORDS
    }

    /// Gives the table's offset in the ring.
    pub fn stage_table(&mut self, words: &[u32]) -> u32 {
        let start = self.ring.len();
        self.ring.extend_from_slice(words);
        self.ring.resize(self.ring.len().next_multiple_of(TABLE_ALIGN_WORDS), 0);
        4 * start as u32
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
        let write_backs = std::mem::take(&mut engine.batch.borrow_mut().write_backs);
        write_backs.into_iter().for_each(|buffer| self.encode_write_back(buffer));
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
        // Asking for a verdict makes a small submit a fifth dearer. A mere replay cannot fail where it once passed, unless
        // someone else has had a chance to destroy its buffers.
        let is_replay = |entry: &Entry| matches!(&entry.effect, Effect::Step(bound, ..) | Effect::End(bound) if bound.is_proven.get());
        let is_safe = !engine.has_shared_buffers.get() && batch.entries.iter().all(is_replay);
        let verdict = batch.encoder.take().and_then(|encoder| {
            if !batch.ring.is_empty() {
                engine.queue.write_buffer(&engine.ring.buffer, 0, bytemuck::cast_slice(&batch.ring));
            }
            let submit = || _ = engine.queue.submit([encoder.finish()]);
            if is_safe {
                submit();
                return None;
            }
            Some(engine.scoped(wgpu::ErrorFilter::Validation, submit).1)
        });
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
