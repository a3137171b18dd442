//! Reads and writes, and keeping the GPU in step with the arrays on the host that stand for buffers.
//!
//! Before any use of a buffer, its mappings are taken back and its host memory is uploaded.

use std::rc::Rc;

use js_sys::Uint8Array;

use super::{
    batcher::Batcher,
    binder::Binder,
    bound_plan::BoundPlan,
    journal::Journal,
    queue::Queue,
    readback::Take,
    transfer::{read_items, write_items},
};
use crate::{
    Buffer, Result,
    device::{
        memory::{Backing, Memory, check_copyable},
        signal::{LocalFuture, Signal},
    },
    layout::View,
    resource::{Allocation, Usage},
};

pub struct HostSync {
    binder: Rc<Binder>,
    batcher: Rc<Batcher>,
    journal: Rc<Journal>,
    queue: Rc<Queue>,
}

/// The whole of the allocation, if it is host memory.
fn as_host_memory(allocation: &Rc<Allocation>) -> Option<Buffer> {
    Some(Buffer::of(allocation, Backing::find(allocation)?.host().memory()?.view.clone()))
}

impl HostSync {
    pub fn new(binder: Rc<Binder>, batcher: Rc<Batcher>, journal: Rc<Journal>, queue: Rc<Queue>) -> Self {
        Self { binder, batcher, journal, queue }
    }

    /// For a use that leaves the buffer as it is, so that a mapping that is still being read stays good.
    pub fn before_read(&self, buffer: &Buffer) -> Result {
        self.bring_up_to_date(&buffer.allocation, Some(&buffer.view), false)
    }

    pub fn before_change(&self, buffer: &Buffer) -> Result {
        self.bring_up_to_date(&buffer.allocation, Some(&buffer.view), true)
    }

    /// Checks and updates the buffers of runs that are about to be submitted. Gives the host memory that they write.
    pub fn before_runs(&self, plans: &[Rc<BoundPlan>]) -> Result<Vec<Buffer>> {
        let mut has_host_copies = false;
        for plan in plans {
            for (allocation, _) in plan.lasting() {
                allocation.check()?;
                has_host_copies |= allocation.has_host_copy.get();
            }
        }
        let mut written = Vec::new();
        if !has_host_copies {
            return Ok(written);
        }
        let on_host =
            || plans.iter().flat_map(|plan| plan.lasting()).filter(|(allocation, _)| allocation.has_host_copy.get());
        for (allocation, is_written) in on_host() {
            self.bring_up_to_date(allocation, None, true)?;
            written.extend(as_host_memory(allocation).filter(|_| is_written));
        }
        // Only now is it sure that work will use the arrays, so that their owner may not change them.
        for backing in on_host().filter_map(|(allocation, _)| Backing::find(allocation)) {
            backing.host().set_uploaded_in(Some(self.batcher.batch_number()));
        }
        Ok(written)
    }

    /// With no view, for all of the allocation.
    fn bring_up_to_date(&self, allocation: &Rc<Allocation>, view: Option<&View>, may_change: bool) -> Result {
        let backing = Backing::of(allocation)?;
        let host = backing.host();
        for mapping in host.mappings_overlapping(view) {
            let part = Buffer::of(allocation, mapping.view().clone());
            let bytes = host.mapped_bytes(&mapping, &part)?;
            if let Some(bytes) = &bytes {
                self.write(&part, bytes)?;
            }
            if bytes.is_some() || may_change {
                host.end_mapping(&mapping);
            }
        }
        if let Some(memory) = host.memory_to_upload(self.batcher.batch_number()) {
            // Under another name, as this is not an overwrite that clears a failure's mark.
            let whole = Memory::alias(allocation, &backing, memory.view.clone());
            whole.allocation.shares_padding.set(allocation.shares_padding.get());
            self.queue.enqueue(write_items(&self.binder, &whole, &memory.array.bytes()?)?, Vec::new());
        }
        allocation.has_host_copy.set(!host.is_empty());
        Ok(())
    }

    /// Writes a buffer whose mappings are out of the way, from bytes in the host's layout.
    pub fn write(&self, buffer: &Buffer, bytes: &Uint8Array) -> Result {
        let items = write_items(&self.binder, buffer, bytes)?;
        let backing = Backing::of(&buffer.allocation)?;
        let mut written = Vec::new();
        if let Some(memory) = backing.host().current_memory() {
            // The caller's array is the buffer, so the write shows there at once.
            let contents = buffer.with_view(memory.view.clone()).host_to_gpu(&memory.array.bytes()?)?;
            buffer.scatter(bytes, &contents);
            memory.array.replace(&memory.view.ty.array_to_host(&contents))?;
            backing.host().set_uploaded_in(None);
        } else {
            written.extend(as_host_memory(&buffer.allocation));
        }
        self.queue.enqueue(items, written);
        Ok(())
    }

    /// Writes a buffer that has no copy on the host from wasm memory, with no copy between where it can.
    pub fn write_slice(&self, buffer: &Buffer, bytes: &[u8]) -> Result {
        let is_as_on_gpu = buffer.ty().host_stride() == buffer.stride();
        let fits = !bytes.is_empty() && bytes.len() == buffer.view.span().len();
        if self.queue.is_blocked() || !fits || !is_as_on_gpu || !buffer.is_in_words() {
            return self.write(buffer, &bytes.into());
        }
        check_copyable(&buffer.allocation, Usage::CopyTarget)?;
        self.queue.write_now(buffer.clone(), bytes);
        Ok(())
    }

    pub fn read(&self, buffer: &Buffer, take: Take) -> Result<LocalFuture<Result<Uint8Array>>> {
        self.before_read(buffer)?;
        let result = Signal::default();
        let ticket = self.queue.enqueue(read_items(&self.binder, buffer, take, result.clone())?, Vec::new());
        let journal = self.journal.clone();
        // A region is first copied, which fails on a mark. This caller hears of that, so `finish` need not.
        Ok(Box::pin(async move { result.wait().await.inspect_err(|_| drop(journal.report(ticket))) }))
    }
}
