//! Gathers work into one batch, and submits that at the end of the microtask or when something needs it ended.
//!
//! A write to a buffer lands before the whole of the next submit, so it ends a batch that may use the buffer.

use std::{
    cell::{Cell, RefCell, RefMut},
    rc::Rc,
};

use js_sys::Uint8Array;

use super::{
    batch::{Batch, RING_WORDS},
    bound_plan::BoundPlan,
    journal::{Effect, Entry, Journal, SubmittedBatch},
    readback::{Destination, Readback, Take, to_host},
    table::TableUpdate,
};
use crate::{
    Buffer,
    device::{
        errors::Validity,
        gpu::Gpu,
        memory::{Backing, Bytes, GpuBuffer, Memory},
        signal::{Signal, spawn},
    },
    graph::debug::Log,
    resource::Allocation,
    util::intern,
};

/// Host memory that the open batch writes.
struct WriteBack {
    buffer: Buffer,
    /// The last submission that writes it.
    ticket: u64,
}

pub struct Batcher {
    gpu: Rc<Gpu>,
    memory: Rc<Memory>,
    journal: Rc<Journal>,
    table_ring: Rc<GpuBuffer>,
    /// What was last written there.
    ring_words: RefCell<Vec<u32>>,
    is_submit_due: Cell<bool>,
    /// Of the open batch, as are the fields after it.
    number: Cell<u64>,
    batch: RefCell<Batch>,
    entries: RefCell<Vec<Entry>>,
    /// What all of its work needs, and may well turn out invalid.
    risks: RefCell<Vec<Validity>>,
    /// What was made as its work was encoded.
    causes: RefCell<Vec<Validity>>,
    write_backs: RefCell<Vec<WriteBack>>,
    /// Disposed buffers that it may use.
    retired: RefCell<Vec<Rc<Backing>>>,
    /// The last submission that ends in it or before it.
    ticket: Cell<u64>,
}

impl Batcher {
    pub fn new(gpu: Rc<Gpu>, memory: Rc<Memory>, journal: Rc<Journal>) -> Self {
        Self {
            table_ring: GpuBuffer::new(&gpu, 4 * RING_WORDS as u32, GpuBuffer::TABLE, None),
            gpu,
            memory,
            journal,
            ring_words: RefCell::default(),
            is_submit_due: Cell::new(false),
            number: Cell::new(0),
            batch: RefCell::default(),
            entries: RefCell::default(),
            risks: RefCell::default(),
            causes: RefCell::default(),
            write_backs: RefCell::default(),
            retired: RefCell::default(),
            ticket: Cell::new(0),
        }
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    pub fn table_ring(&self) -> &Rc<GpuBuffer> {
        &self.table_ring
    }

    pub fn batch(&self) -> RefMut<'_, Batch> {
        self.batch.borrow_mut()
    }

    pub fn batch_number(&self) -> u64 {
        self.number.get()
    }

    fn has_risks(&self, risks: &[Validity]) -> bool {
        let open = self.risks.borrow();
        *open == risks || (open.len() == risks.len() && risks.iter().all(|risk| open.contains(risk)))
    }

    /// Makes the open batch one for work with these risks, in any order and none twice.
    pub fn open_for(self: &Rc<Self>, risks: &[Validity]) {
        if !self.has_risks(risks) {
            self.submit();
            self.risks.replace(risks.into());
        }
        self.submit_soon();
    }

    pub fn note(&self, effect: Effect, validity: Option<Validity>, ticket: u64) {
        self.entries.borrow_mut().push(Entry { effect, validity, ticket });
    }

    /// The repeats of one instruction make one entry.
    pub fn note_dispatches(&self, bound: &Rc<BoundPlan>, position: usize, ticket: u64) {
        let mut entries = self.entries.borrow_mut();
        if let Some(last) = entries.last_mut().filter(|last| last.ticket == ticket)
            && let Effect::Instruction { bound: last_bound, position: last_position, times } = &mut last.effect
            && Rc::ptr_eq(last_bound, bound)
            && *last_position == position
        {
            *times += 1;
        } else {
            let effect = Effect::Instruction { bound: bound.clone(), position, times: 1 };
            entries.push(Entry { effect, validity: None, ticket });
        }
    }

    pub fn write_table(&self, table: &GpuBuffer, update: &TableUpdate) {
        if table.is_read_by(self.number.get()) {
            self.submit();
        }
        let bytes = bytemuck::cast_slice(&update.words);
        let write = || self.gpu.queue().write_buffer(table.wgpu(), 4 * update.first_word as u64, bytes);
        self.gpu.quietly(self.gpu.could_disturb_app(table.validity()), write);
    }

    /// The buffer is of whole words, but for the allocation's last.
    pub fn write(&self, buffer: Buffer, bytes: Bytes, ticket: u64) {
        let Some(backing) = Backing::find(&buffer.allocation) else { return };
        if self.batch.borrow().has_commands() {
            self.submit();
        }
        let exists = backing.buffer().validity().clone();
        let upload = &mut || self.memory.upload(backing.buffer(), buffer.byte_offset(), bytes);
        // An error scope takes longer than a small write.
        let validity = if exists.needs_own_batch() || self.gpu.could_disturb_app(&exists) || bytes.needs_chunks() {
            let caught = self.gpu.scopes().using_memory(upload);
            Validity::of(Box::pin(async move { exists.wait().await.and(caught.await) }))
        } else {
            upload();
            exists
        };
        self.note(Effect::Write(buffer), Some(validity), ticket);
    }

    /// The buffer has no gaps.
    pub fn read(self: &Rc<Self>, buffer: Buffer, take: Take, result: Signal<Uint8Array>, ticket: u64) {
        let exists = Backing::find(&buffer.allocation).map(|backing| backing.buffer().validity().clone());
        self.open_for(exists.filter(Validity::needs_own_batch).as_slice());
        // Whoever gets this data knows that the work before it is over, and may take its host memory to be theirs.
        self.encode_write_backs();
        self.encode_readback(buffer, take, Destination::Caller(result), ticket);
    }

    /// The submission is not over until the log's reports have been handed on.
    pub fn read_log(&self, log: Rc<Log>, ticket: u64) {
        self.encode_readback(log.buffer.clone(), to_host(), Destination::Reports(log), ticket);
    }

    fn encode_write_backs(&self) {
        for WriteBack { buffer, ticket } in self.write_backs.take() {
            self.encode_readback(buffer, to_host(), Destination::HostMemory(ticket), ticket);
        }
    }

    fn encode_readback(&self, buffer: Buffer, take: Take, destination: Destination, ticket: u64) {
        let Some(backing) = Backing::find(&buffer.allocation) else { return };
        let readback = Readback::new(&self.memory, buffer, backing, take, destination);
        readback.encode(self.batch().encoder(&self.gpu));
        self.note(Effect::Read(readback), None, ticket);
    }

    /// The open batch's work fails if this does, and with its error.
    pub fn depend_on(&self, validity: &Validity) {
        if !validity.is_valid() {
            intern(&mut self.causes.borrow_mut(), validity.clone());
        }
    }

    /// Frees a disposed buffer's memory, once no commands that use it are left to submit.
    pub fn retire(&self, allocation: &Rc<Allocation>) {
        let is_written_back =
            self.write_backs.borrow().iter().any(|due| Rc::ptr_eq(&due.buffer.allocation, allocation));
        if is_written_back {
            self.submit();
        } else if self.batch.borrow().has_commands() {
            self.retired.borrow_mut().extend(Backing::find(allocation));
        }
        allocation.backing.take();
    }

    /// `written` is the host memory that the submission wrote.
    pub fn end_submission(self: &Rc<Self>, written: Vec<Buffer>, ticket: u64) {
        for buffer in written {
            let mut write_backs = self.write_backs.borrow_mut();
            write_backs.retain(|due| !Rc::ptr_eq(&due.buffer.allocation, &buffer.allocation));
            write_backs.push(WriteBack { buffer, ticket });
        }
        self.ticket.set(ticket);
        self.submit_soon();
    }

    fn submit_soon(self: &Rc<Self>) {
        if !self.is_submit_due.replace(true) {
            let batcher = self.clone();
            spawn(Box::pin(async move {
                batcher.is_submit_due.set(false);
                batcher.submit();
            }));
        }
    }

    fn has_news(&self) -> bool {
        self.batch.borrow().has_commands()
            || !self.entries.borrow().is_empty()
            || self.ticket.get() != self.journal.submitted()
    }

    fn send(&self, batch: &mut Batch) {
        let words = batch.take_ring();
        if !self.ring_words.borrow().starts_with(&words) {
            self.gpu.queue().write_buffer(self.table_ring.wgpu(), 0, bytemuck::cast_slice(&words));
            self.ring_words.replace(words);
        }
        self.gpu.queue().submit(batch.finish());
    }

    pub fn submit(&self) {
        self.encode_write_backs();
        if !self.has_news() {
            return;
        }
        self.number.set(self.number.get() + 1);
        let mut batch = self.batch.take();
        let entries = self.entries.take();
        let mut caught = None;
        if batch.has_commands() {
            // An error scope makes a small submit a fifth dearer. What once passed cannot fail, unless it uses something
            // of the app's.
            let is_valid = !batch.has_queries() && entries.iter().all(|entry| entry.effect.is_valid());
            if is_valid {
                self.send(&mut batch);
            } else {
                caught = Some(self.gpu.scopes().using_memory(&mut || self.send(&mut batch)));
            }
        }
        for entry in &entries {
            if let Effect::Read(readback) = &entry.effect {
                readback.start_mapping(&self.gpu);
            }
        }
        self.retired.take();
        let mut risks = self.risks.borrow().clone();
        risks.append(&mut self.causes.take());
        self.journal.add(SubmittedBatch { entries, risks, caught, ticket: self.ticket.get() });
    }
}
