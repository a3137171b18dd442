//! GPU buffers, and what the runtime keeps beside each.

use std::{
    cell::{Cell, RefCell},
    rc::{Rc, Weak},
};

use wgpu::BufferUsages as Usages;

use super::{Runtime, lending::Loans, scopes::Scopes, signal::Signal};
use crate::{
    Buffer, Result, Shape, Type,
    error::error,
    resource::{Allocation, Life},
    util::unique_id,
};

/// Work on a buffer of this size waits in a submit of its own until the buffer is known to exist.
const DOUBTFUL_BYTES: u64 = 16 << 20;

/// Destroys the buffer when it is dropped, which wgpu on the web does not.
pub struct Memory {
    pub id: u64,
    pub buffer: wgpu::Buffer,
    /// Fails if the GPU had no room.
    pub exists: Signal,
    /// Shared by all that hold it, so that it counts once.
    charge: RefCell<Weak<Charge>>,
}

impl Drop for Memory {
    fn drop(&mut self) {
        self.buffer.destroy();
    }
}

impl Memory {
    pub fn new(scopes: &Scopes, bytes: u32, usage: Usages, label: Option<&str>) -> Self {
        let size = u64::from(bytes.max(1)).next_multiple_of(16);
        let descriptor = wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: false };
        let (buffer, exists) = scopes.allocating(bytes, || scopes.device.create_buffer(&descriptor));
        Self { id: unique_id(), buffer, exists, charge: RefCell::default() }
    }

    pub fn doubt(&self) -> Doubt {
        Doubt { signal: self.exists.clone(), is_likely: self.buffer.size() >= DOUBTFUL_BYTES }
    }
}

/// Something that work needs, and that may yet turn out to have failed.
pub struct Doubt {
    pub signal: Signal,
    pub is_likely: bool,
}

impl Doubt {
    /// One invalid object spoils a whole submit, so work that needs this one should have a submit of its own.
    pub fn isolates(&self) -> bool {
        self.signal.has_failed() || (self.is_likely && !self.signal.has_succeeded())
    }
}

/// Bytes that count toward `memory_used` until this is dropped.
pub struct Charge(Rc<Cell<u64>>, u64);

impl Drop for Charge {
    fn drop(&mut self) {
        self.0.set(self.0.get() - self.1);
    }
}

pub struct Backing {
    pub memory: Memory,
    pub charge: RefCell<Option<Rc<Charge>>>,
    pub loans: Loans,
}

impl Allocation {
    /// A temp has none, and neither has a disposed buffer once its work has been encoded.
    pub(super) fn backing(&self) -> Option<Rc<Backing>> {
        self.backing.borrow().clone()?.downcast().ok()
    }

    pub(super) fn backed(&self) -> Result<Rc<Backing>> {
        self.check()?;
        self.backing().ok_or_else(|| {
            error!(Argument, "a temp has no contents outside a run of its graph; copy it to a buffer there")
        })
    }
}

impl Runtime {
    pub(super) fn charge(&self, bytes: u64) -> Charge {
        let used = &self.engine().memory_used;
        used.set(used.get() + bytes);
        Charge(used.clone(), bytes)
    }

    /// Makes the allocation count for as long as anyone holds its charge.
    pub(super) fn charge_for(&self, allocation: &Allocation) -> Option<Rc<Charge>> {
        let backing = allocation.backing()?;
        let mut shared = backing.memory.charge.borrow_mut();
        let charge = shared.upgrade().unwrap_or_else(|| Rc::new(self.charge(allocation.bytes.into())));
        *shared = Rc::downgrade(&charge);
        Some(charge)
    }

    /// For these buffers, and for so many bytes more.
    pub(super) fn charges(&self, buffers: &[Buffer], bytes: usize) -> Vec<Rc<Charge>> {
        let for_buffers = buffers.iter().filter_map(|buffer| self.charge_for(&buffer.allocation));
        for_buffers.chain([Rc::new(self.charge(bytes as u64))]).collect()
    }

    /// A buffer that does not count toward `memory_used`.
    pub(super) fn allocate(&self, ty: Type, shape: Shape, label: Option<String>) -> Result<Buffer> {
        let buffer = Buffer::allocate(&self.owner(), ty, shape, Life::Lasting, label)?;
        let allocation = &buffer.allocation;
        let for_renderers = Usages::VERTEX | Usages::INDEX | Usages::INDIRECT;
        let usage = Usages::STORAGE | Usages::UNIFORM | Usages::COPY_SRC | Usages::COPY_DST | for_renderers;
        let memory = Memory::new(&self.engine().scopes, allocation.bytes, usage, allocation.label.as_deref());
        allocation.backing.replace(Some(Rc::new(Backing {
            memory,
            charge: RefCell::default(),
            loans: Loans::default(),
        })));
        Ok(buffer)
    }

    pub(super) fn scratch(&self, bytes: u32) -> Result<Buffer> {
        self.allocate(crate::Scalar::U8.into(), bytes.into(), None)
    }

    /// The memory under a new name, which has no marks and is not disposed.
    pub(super) fn backed_by(&self, backing: Rc<Backing>, bytes: u32) -> Result<Buffer> {
        let buffer = Buffer::allocate(&self.owner(), crate::Scalar::U8.into(), bytes.into(), Life::Lasting, None)?;
        buffer.allocation.backing.replace(Some(backing));
        Ok(buffer)
    }
}
