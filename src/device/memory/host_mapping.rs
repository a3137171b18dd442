//! Arrays on the host that stand for a buffer.
//!
//! A *mapping* is a copy of some part, which the caller may change until the next use takes it back and detaches it.
//! *Host memory* is the caller's own array, for the buffer's whole life. It is uploaded before work uses it, and written
//! back after work writes it. This file keeps the books, and `submit::host_sync` moves the bytes.

use std::{
    cell::{Cell, OnceCell, RefCell},
    rc::Rc,
};

use js_sys::Uint8Array;

use super::host_bytes::with_edits;
use crate::{Buffer, Result, device::interop::js, error::ensure, layout::View};

/// An array of the caller's. Its bytes are in the host's layout.
pub trait HostArray {
    fn bytes(&self) -> Result<Uint8Array>;
    fn replace(&self, bytes: &Uint8Array) -> Result;
    /// Leaves the caller with an empty array.
    fn detach(&self);
}

impl HostArray for Uint8Array {
    fn bytes(&self) -> Result<Uint8Array> {
        Ok(self.clone())
    }

    fn replace(&self, bytes: &Uint8Array) -> Result {
        ensure!(
            self.length() == bytes.length(),
            Argument,
            "the array of a buffer in host memory was detached or resized"
        );
        self.set(bytes, 0);
        Ok(())
    }

    fn detach(&self) {
        js::detach(self);
    }
}

#[derive(Clone)]
pub struct HostMemory {
    pub array: Rc<dyn HostArray>,
    /// Of the whole buffer.
    pub view: View,
}

pub struct Mapping {
    view: View,
    /// Set once the contents have been read.
    array: OnceCell<Rc<dyn HostArray>>,
    /// For host memory, the bytes as they were mapped. The caller has two arrays then, and may change either.
    original: OnceCell<Uint8Array>,
}

impl Mapping {
    pub fn view(&self) -> &View {
        &self.view
    }
}

/// Those of one allocation.
#[derive(Default)]
pub struct HostCopies {
    memory: OnceCell<HostMemory>,
    mappings: RefCell<Vec<Rc<Mapping>>>,
    /// The last submission that writes the host memory.
    written_until: Cell<u64>,
    /// The last one whose results have come back to it.
    returned_until: Cell<u64>,
    /// The GPU has the host memory's contents, and work in this batch uses them.
    uploaded_in: Cell<Option<u64>>,
}

impl HostCopies {
    pub fn is_empty(&self) -> bool {
        self.memory.get().is_none() && self.mappings.borrow().is_empty()
    }

    pub fn set_memory(&self, memory: HostMemory) {
        self.memory.get_or_init(|| memory);
    }

    pub fn memory(&self) -> Option<&HostMemory> {
        self.memory.get()
    }

    /// The host memory, unless work has yet to write it. The array is then the buffer.
    pub fn current_memory(&self) -> Option<&HostMemory> {
        self.memory().filter(|_| self.written_until.get() <= self.returned_until.get())
    }

    /// The same, if work in this batch needs it uploaded.
    pub fn memory_to_upload(&self, batch: u64) -> Option<&HostMemory> {
        self.current_memory().filter(|_| self.uploaded_in.get() != Some(batch))
    }

    pub fn set_uploaded_in(&self, batch: Option<u64>) {
        self.uploaded_in.set(batch);
    }

    pub fn expect_write_back(&self, ticket: u64) {
        self.written_until.set(ticket);
    }

    /// Ends the submission's use of the host memory, whether or not its results could be read.
    pub fn write_back(&self, bytes: Result<Uint8Array>, ticket: u64) -> Result {
        let outcome = bytes.and_then(|bytes| self.memory().map_or(Ok(()), |memory| memory.array.replace(&bytes)));
        self.returned_until.set(ticket);
        outcome
    }

    /// A mapping whose contents are still being read.
    pub fn begin_mapping(&self, view: View) -> Rc<Mapping> {
        let mapping = Rc::new(Mapping { view, array: OnceCell::new(), original: OnceCell::new() });
        self.mappings.borrow_mut().push(mapping.clone());
        mapping
    }

    pub fn has_mapping(&self, mapping: &Rc<Mapping>) -> bool {
        self.mappings.borrow().iter().any(|other| Rc::ptr_eq(other, mapping))
    }

    pub fn complete_mapping(&self, mapping: &Mapping, array: Rc<dyn HostArray>) -> Result {
        if self.memory().is_some() {
            let bytes = array.bytes()?;
            mapping.original.get_or_init(|| bytes.slice(0, bytes.length()));
        }
        mapping.array.get_or_init(|| array);
        Ok(())
    }

    /// With no view, all of them.
    pub fn mappings_overlapping(&self, view: Option<&View>) -> Vec<Rc<Mapping>> {
        let overlaps = |mapping: &&Rc<Mapping>| view.is_none_or(|view| view.overlaps(&mapping.view));
        self.mappings.borrow().iter().filter(overlaps).cloned().collect()
    }

    /// What `part`, which the mapping covers, is to hold. There is nothing while the mapping is still being read.
    pub fn mapped_bytes(&self, mapping: &Mapping, part: &Buffer) -> Result<Option<Uint8Array>> {
        let Some(array) = mapping.array.get() else { return Ok(None) };
        let edited = array.bytes()?;
        let Some((original, memory)) = mapping.original.get().zip(self.current_memory()) else {
            return Ok(Some(edited));
        };
        part.check_host_bytes(&edited)?;
        let whole = part.with_view(memory.view.clone()).host_to_gpu(&memory.array.bytes()?)?;
        Ok(Some(with_edits(&part.gather(&whole), original, &edited, part.ty())))
    }

    pub fn end_mapping(&self, mapping: &Rc<Mapping>) {
        if let Some(array) = mapping.array.get() {
            array.detach();
        }
        self.mappings.borrow_mut().retain(|other| !Rc::ptr_eq(other, mapping));
    }

    pub(super) fn detach_mappings(&self) {
        self.mappings.take().iter().filter_map(|mapping| mapping.array.get()).for_each(|array| array.detach());
    }
}
