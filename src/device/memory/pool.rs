//! The buffer pool: memory that is kept from one use to the next, since making a buffer takes longer than most work.
//!
//! It holds bare GPU buffers, as a user's buffer would keep its runtime, and so the pool, alive. A large buffer stays
//! only while large ones are in demand.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use wgpu::BufferUsages;

use super::GpuBuffer;
use crate::device::{gpu::Gpu, interop::sleep, signal::spawn};

/// Eager plans share this many scratch buffers, and make others each time.
const SCRATCH_SLOTS: usize = 6;
const LARGE_BYTES: u32 = 16 << 20;
/// The most that the buffers of one purpose take together, beside one large one.
const BYTES_PER_PURPOSE: u64 = 4 * LARGE_BYTES as u64;
const LARGEST_TABLE_BYTES: u64 = 1 << 16;
const DEMAND_MILLISECONDS: u32 = 1000;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// The scratch buffer with this number in an eager plan. Plans run in turn, so they all share it.
    Scratch(usize),
    /// Holds a region's elements with no gaps, on their way to or from the host. It is shared likewise.
    Packing,
    /// Debug mode's log, which each run clears at its start and reads at its end. It is shared likewise.
    Log,
    /// What one read maps.
    Readback,
    /// The table of one executable.
    Table,
}

/// Whether a plan with scratch buffers of these sizes needs only what the pool keeps for good.
#[cfg(feature = "bindings")]
pub fn is_pooled_for_good(scratch: &[u32]) -> bool {
    scratch.len() <= SCRATCH_SLOTS && scratch.iter().all(|bytes| *bytes <= LARGE_BYTES)
}

pub fn fits_table(buffer: &GpuBuffer, bytes: u32) -> bool {
    (bytes.into()..=4 * u64::from(bytes)).contains(&buffer.size())
}

fn is_large(buffer: &GpuBuffer) -> bool {
    buffer.size() > LARGE_BYTES.into()
}

impl Purpose {
    fn usage(self) -> BufferUsages {
        match self {
            Purpose::Scratch(_) | Purpose::Packing | Purpose::Log => GpuBuffer::STORAGE,
            Purpose::Readback => BufferUsages::MAP_READ | BufferUsages::COPY_DST,
            Purpose::Table => GpuBuffer::TABLE,
        }
    }

    /// The size to make for a need of `bytes`. Small ones are rounded up, so that a buffer fits many uses.
    fn size_for(self, bytes: u32) -> u32 {
        match self {
            _ if bytes > LARGE_BYTES => bytes,
            Purpose::Scratch(_) | Purpose::Packing | Purpose::Log => bytes.max(1 << 16).next_power_of_two(),
            Purpose::Readback => bytes.max(256).next_power_of_two(),
            Purpose::Table => bytes,
        }
    }

    fn can_reuse(self, buffer: &Rc<GpuBuffer>, bytes: u32) -> bool {
        let fits = match self {
            // A plan may hold small scratch for long, and must not hold a large buffer in its place.
            Purpose::Scratch(_) | Purpose::Packing | Purpose::Log => {
                buffer.size() >= bytes.into() && is_large(buffer) == (bytes > LARGE_BYTES)
            }
            Purpose::Readback => buffer.size() == u64::from(self.size_for(bytes)).next_multiple_of(16),
            Purpose::Table => Rc::strong_count(buffer) == 1 && fits_table(buffer, bytes),
        };
        fits && !buffer.validity().is_invalid()
    }

    fn most_kept(self) -> usize {
        match self {
            Purpose::Scratch(_) | Purpose::Packing | Purpose::Log => 1,
            Purpose::Readback => 64,
            Purpose::Table => 4,
        }
    }

    fn keeps(self, buffer: &GpuBuffer) -> bool {
        match self {
            Purpose::Scratch(slot) => slot < SCRATCH_SLOTS,
            Purpose::Table => buffer.size() <= LARGEST_TABLE_BYTES,
            Purpose::Packing | Purpose::Log | Purpose::Readback => true,
        }
    }
}

struct Pooled {
    purpose: Purpose,
    buffer: Rc<GpuBuffer>,
}

#[derive(Default)]
pub struct BufferPool {
    /// The latest come first.
    buffers: RefCell<Vec<Pooled>>,
    /// Set while a timer runs, to whether a large buffer has been used since it started.
    demand: Cell<Option<bool>>,
}

impl BufferPool {
    /// Takes a buffer out of the pool, or makes one. It has whatever contents its last use left.
    pub fn take(&self, gpu: &Gpu, purpose: Purpose, bytes: u32) -> Rc<GpuBuffer> {
        let mut buffers = self.buffers.borrow_mut();
        if let Some(position) =
            buffers.iter().position(|kept| kept.purpose == purpose && purpose.can_reuse(&kept.buffer, bytes))
        {
            return buffers.remove(position).buffer;
        }
        if purpose.most_kept() == 1 {
            // The new one takes its place, and may need its room.
            buffers.retain(|kept| kept.purpose != purpose);
        }
        GpuBuffer::new(gpu, purpose.size_for(bytes), purpose.usage(), None)
    }

    /// Puts a buffer in, and drops the oldest of its purpose that are past the limits.
    pub fn keep(self: &Rc<Self>, purpose: Purpose, buffer: Rc<GpuBuffer>) {
        if !purpose.keeps(&buffer) {
            return;
        }
        if is_large(&buffer) {
            self.note_demand();
        }
        let mut buffers = self.buffers.borrow_mut();
        buffers.insert(0, Pooled { purpose, buffer });
        let mut count = 0;
        let mut bytes = 0;
        let mut has_large = false;
        buffers.retain(|kept| {
            if kept.purpose != purpose {
                return true;
            }
            count += 1;
            if is_large(&kept.buffer) && !has_large {
                has_large = true;
            } else {
                bytes += kept.buffer.size();
            }
            count <= purpose.most_kept() && bytes <= BYTES_PER_PURPOSE
        });
    }

    fn note_demand(self: &Rc<Self>) {
        if self.demand.replace(Some(true)).is_none() {
            spawn(Box::pin(self.clone().drop_large_when_idle()));
        }
    }

    async fn drop_large_when_idle(self: Rc<Self>) {
        while self.demand.replace(Some(false)) == Some(true) {
            sleep(DEMAND_MILLISECONDS).await;
        }
        self.demand.set(None);
        self.buffers.borrow_mut().retain(|kept| !is_large(&kept.buffer));
    }
}
