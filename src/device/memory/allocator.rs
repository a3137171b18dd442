//! Makes the memory of one runtime, and counts it.

use std::rc::Rc;

use super::{Backing, Bytes, Charge, GpuBuffer, Purpose, charge::Meter, pool::BufferPool, upload::UploadRing};
use crate::{
    Buffer, Result, Scalar, Shape, Type,
    device::gpu::Gpu,
    layout::View,
    resource::{Allocation, Life, Owner},
};

pub struct Memory {
    gpu: Rc<Gpu>,
    meter: Meter,
    pool: Rc<BufferPool>,
    uploads: Rc<UploadRing>,
}

impl Memory {
    pub fn new(gpu: Rc<Gpu>) -> Self {
        Self { gpu, meter: Meter::default(), pool: Rc::default(), uploads: Rc::default() }
    }

    pub fn used(&self) -> u64 {
        self.meter.total()
    }

    /// Makes so many bytes count for as long as the charge is held.
    pub fn charge(&self, bytes: usize) -> Rc<Charge> {
        self.meter.charge(bytes as u64)
    }

    /// The same for an allocation, which counts once however many hold a charge for it.
    pub fn charge_for(&self, allocation: &Allocation) -> Option<Rc<Charge>> {
        let backing = Backing::find(allocation).filter(|backing| !backing.buffer().is_the_apps())?;
        Some(backing.buffer().charge(&self.meter, allocation.bytes))
    }

    /// For these buffers, and for so many bytes more.
    pub fn charges(&self, buffers: &[Buffer], bytes: usize) -> Vec<Rc<Charge>> {
        let for_buffers = buffers.iter().filter_map(|buffer| self.charge_for(&buffer.allocation));
        for_buffers.chain([self.charge(bytes)]).collect()
    }

    /// A user's buffer of zeros, which counts until it is disposed.
    pub fn allocate(&self, owner: &Owner, ty: Type, shape: Shape, label: Option<&str>) -> Result<Buffer> {
        let buffer = Buffer::allocate(owner, ty, shape, Life::Lasting, label.map(Into::into))?;
        self.give_memory(&buffer.allocation);
        Ok(buffer)
    }

    /// It counts until the allocation is disposed.
    pub fn give_memory(&self, allocation: &Allocation) {
        let memory = GpuBuffer::new(&self.gpu, allocation.bytes, GpuBuffer::STORAGE, allocation.label.as_deref());
        let charge = memory.charge(&self.meter, allocation.bytes);
        Backing::attach(allocation, memory, Some(charge));
    }

    /// A buffer of zeros for the runtime's own use, which does not count.
    pub fn allocate_internal(&self, owner: &Owner, ty: Scalar, length: u32) -> Result<Buffer> {
        let buffer = Buffer::allocate(owner, ty.into(), length.into(), Life::Lasting, None)?;
        let memory = GpuBuffer::new(&self.gpu, buffer.allocation.bytes, GpuBuffer::STORAGE, None);
        Backing::attach(&buffer.allocation, memory, None);
        Ok(buffer)
    }

    /// A view of the allocation's memory under a new name, which has no marks and is not disposed.
    pub fn alias(allocation: &Allocation, backing: &Backing, view: View) -> Buffer {
        let alias =
            Allocation::new(allocation.owner.clone(), allocation.bytes, Life::Lasting, allocation.label.clone());
        let alias = Rc::new(Allocation { provenance: allocation.provenance, ..alias });
        Backing::attach(&alias, backing.buffer().clone(), None);
        Buffer::of(&alias, view)
    }

    /// A buffer of the pool that stays there while it is in use.
    pub fn pooled(&self, purpose: Purpose, bytes: u32) -> Rc<GpuBuffer> {
        let buffer = self.pool.take(&self.gpu, purpose, bytes);
        self.pool.keep(purpose, buffer.clone());
        buffer
    }

    /// The same as a buffer of bytes that commands can use.
    pub fn pooled_bytes(&self, owner: &Owner, purpose: Purpose, bytes: u32) -> Result<Buffer> {
        let buffer = Buffer::allocate(owner, Scalar::U8.into(), bytes.into(), Life::Lasting, None)?;
        Backing::attach(&buffer.allocation, self.pooled(purpose, bytes), None);
        Ok(buffer)
    }

    /// Memory that a read of `bytes` can map.
    pub fn take_readback(&self, bytes: u32) -> Rc<GpuBuffer> {
        self.pool.take(&self.gpu, Purpose::Readback, bytes)
    }

    /// It must be unmapped.
    pub fn return_readback(&self, buffer: Rc<GpuBuffer>) {
        self.pool.keep(Purpose::Readback, buffer);
    }

    /// Frees what the runtime keeps for itself and what its user still holds.
    pub fn destroy(&self) {
        self.uploads.clear();
        self.gpu.destroy();
    }

    /// Writes ahead of the next submit. The last word is padded with zeros.
    pub fn upload(&self, target: &GpuBuffer, offset: u32, bytes: Bytes) {
        self.uploads.write(&self.gpu, target.wgpu(), offset, bytes);
    }
}
