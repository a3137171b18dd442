//! Arrays that stand for a buffer on the host: a mapping until the next GPU use, and host memory for good.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use js_sys::Uint8Array;

use super::{Runtime, host_bytes::with_edits, raw};
use crate::{Buffer, Result, Shape, Type, error::ensure, layout::View, resource::Allocation};

/// An array of the caller's. Its bytes are in the host's layout.
pub(crate) trait Lent {
    fn bytes(&self) -> Result<Uint8Array>;
    fn replace(&self, bytes: &Uint8Array) -> Result;
    /// Leaves the caller with an empty array.
    fn detach(&self);
}

impl Lent for Uint8Array {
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
        raw::detach(self);
    }
}

struct Mapping {
    view: View,
    /// Set once the contents have been read.
    array: RefCell<Option<Rc<dyn Lent>>>,
    /// For host memory, the bytes as they were mapped. The caller has two arrays then, and may change either.
    original: RefCell<Option<Uint8Array>>,
}

#[derive(Default)]
pub struct Loans {
    /// With the whole buffer's view.
    host: RefCell<Option<(Rc<dyn Lent>, View)>>,
    mappings: RefCell<Vec<Rc<Mapping>>>,
    /// The last submission that writes the host memory.
    pub written_until: Cell<u64>,
    /// The last one whose results have come back to it.
    returned_until: Cell<u64>,
    /// The GPU has the host memory's contents, and work in this batch uses them.
    pub uploaded_in: Cell<Option<u64>>,
}

impl Loans {
    /// Ends the submission's use of the host memory, whether or not its results could be read.
    pub fn give_back(&self, bytes: Result<Uint8Array>, ticket: u64) -> Result {
        let host = self.host.borrow().clone();
        let outcome = bytes.and_then(|bytes| host.map_or(Ok(()), |host| host.0.replace(&bytes)));
        self.returned_until.set(ticket);
        outcome
    }

    /// The host memory and the whole buffer's view, unless work has yet to write it. The array is then the buffer.
    fn current_host(&self) -> Option<(Rc<dyn Lent>, View)> {
        self.host.borrow().clone().filter(|_| self.written_until.get() <= self.returned_until.get())
    }

    pub fn detach_mappings(&self) {
        self.mappings.take().iter().filter_map(|mapping| mapping.array.take()).for_each(|array| array.detach());
    }
}

impl Runtime {
    /// The whole of the allocation, if it is host memory.
    pub(super) fn host_memory(&self, allocation: &Rc<Allocation>) -> Option<Buffer> {
        let view = allocation.backing()?.loans.host.borrow().as_ref()?.1.clone();
        Some(Buffer { allocation: allocation.clone(), view, end: None })
    }

    /// Brings the GPU up to date before a use: takes back the mappings that overlap `view`, and uploads host memory.
    /// `changes` says that the use could outdate a mapping that is still being read.
    pub(super) fn reclaim(&self, allocation: &Rc<Allocation>, view: Option<&View>, changes: bool) -> Result {
        let backing = allocation.backed()?;
        let (loans, mappings) = (&backing.loans, backing.loans.mappings.borrow().clone());
        for mapping in mappings.iter().filter(|mapping| view.is_none_or(|view| view.overlaps(&mapping.view))) {
            let array = mapping.array.borrow().clone();
            if let Some(array) = &array {
                let part = Buffer { allocation: allocation.clone(), view: mapping.view.clone(), end: None };
                let (mut bytes, original) = (array.bytes()?, mapping.original.borrow().clone());
                if let (Some(original), Some((host, whole))) = (original, loans.current_host()) {
                    part.check_host_bytes(&bytes)?;
                    let current = part.gather(&part.with_view(whole).host_to_gpu(&host.bytes()?)?);
                    bytes = with_edits(&current, &original, &bytes, part.ty());
                }
                self.write_reclaimed(&part, &bytes)?;
                array.detach();
            }
            if array.is_some() || changes {
                loans.mappings.borrow_mut().retain(|other| !Rc::ptr_eq(other, mapping));
            }
        }
        let batch = self.engine().batch.borrow().number;
        if let Some((array, view)) = loans.current_host().filter(|_| loans.uploaded_in.get() != Some(batch)) {
            // Under another name, as this is not an overwrite that clears a failure's mark.
            let whole = self.backed_by(backing.clone(), allocation.bytes)?.with_view(view);
            whole.allocation.shares_padding.set(allocation.shares_padding.get());
            self.enqueue(self.write_items(&whole, &array.bytes()?)?, Vec::new());
        }
        allocation.is_lent.set(loans.host.borrow().is_some() || !loans.mappings.borrow().is_empty());
        Ok(())
    }

    /// Writes a buffer whose mappings are out of the way.
    pub(crate) fn write_reclaimed(&self, buffer: &Buffer, bytes: &Uint8Array) -> Result {
        let (items, backing) = (self.write_items(buffer, bytes)?, buffer.allocation.backed()?);
        let mut written = self.host_memory(&buffer.allocation);
        if let Some((array, whole)) = backing.loans.current_host() {
            // The caller's array is the buffer, so the write shows there at once.
            let contents = buffer.with_view(whole.clone()).host_to_gpu(&array.bytes()?)?;
            buffer.scatter(bytes, &contents);
            array.replace(&whole.ty.array_to_host(&contents))?;
            backing.loans.uploaded_in.set(None);
            written = None;
        }
        self.enqueue(items, written.into_iter().collect());
        Ok(())
    }

    pub(crate) fn lend(&self, buffer: &Buffer, array: Rc<dyn Lent>) -> Result {
        buffer.check_host_bytes(&array.bytes()?)?;
        buffer.allocation.backed()?.loans.host.replace(Some((array, buffer.view.clone())));
        buffer.allocation.is_lent.set(true);
        Ok(())
    }

    /// A buffer whose memory is the caller's own array of bytes. The array is the caller's whenever no submitted work
    /// uses it, and is current when that work is done.
    pub fn host_buffer(&self, ty: impl Into<Type>, shape: impl Into<Shape>, bytes: &Uint8Array) -> Result<Buffer> {
        let buffer = self.buffer(ty, shape)?;
        self.lend(&buffer, Rc::new(bytes.clone()))?;
        Ok(buffer)
    }
}

impl Buffer {
    /// `lend` makes the array that the caller gets.
    pub(crate) fn map_as<T: Lent + Clone + 'static, F: FnOnce(Uint8Array) -> Result<T>>(
        &self,
        lend: F,
    ) -> impl Future<Output = Result<T>> + use<T, F> {
        let started = self.accessible().and_then(|runtime| {
            self.check_fixed()?;
            runtime.check_may_wait(None)?;
            runtime.reclaim(&self.allocation, Some(&self.view), true)?;
            let (read, backing) = (self.start_read()?, self.allocation.backed()?);
            let mapping = Rc::new(Mapping { view: self.view.clone(), array: None.into(), original: None.into() });
            backing.loans.mappings.borrow_mut().push(mapping.clone());
            self.allocation.is_lent.set(true);
            Ok((read, backing, mapping, self.allocation.clone()))
        });
        async move {
            let (read, backing, mapping, allocation) = started?;
            let bytes = read.await?;
            allocation.check()?;
            let is_current = backing.loans.mappings.borrow().iter().any(|other| Rc::ptr_eq(other, &mapping));
            ensure!(
                is_current,
                Argument,
                "{} was used again before its map() resolved; await map() first",
                allocation.name()
            );
            let array = lend(bytes)?;
            if backing.loans.host.borrow().is_some() {
                let original = array.bytes()?;
                mapping.original.replace(Some(original.slice(0, original.length())));
            }
            mapping.array.replace(Some(Rc::new(array.clone())));
            Ok(array)
        }
    }

    /// The contents as bytes to read and change. The next GPU use takes them back and detaches the array.
    pub fn map(&self) -> impl Future<Output = Result<Uint8Array>> + use<> {
        self.map_as(Ok)
    }
}
