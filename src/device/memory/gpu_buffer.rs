//! One `GPUBuffer`.

use std::{
    cell::{Cell, RefCell},
    rc::{Rc, Weak},
};

use wasm_bindgen::JsValue;
use wgpu::BufferUsages;

use super::charge::{Charge, Meter};
use crate::{
    device::{
        errors::Validity,
        gpu::{Gpu, OwnBuffers},
    },
    util::unique_id,
};

/// The GPU may well have no room for a buffer of this size.
const RISKY_BYTES: u64 = 16 << 20;

enum Maker {
    /// With the list that has it, on the app's device.
    Runtime(Option<OwnBuffers>),
    App,
}

/// Destroys the runtime's own buffer when it is dropped, which wgpu on the web does not.
pub struct GpuBuffer {
    id: u64,
    buffer: wgpu::Buffer,
    maker: Maker,
    validity: Validity,
    /// Shared by all that hold it, so that it counts once.
    charge: RefCell<Weak<Charge>>,
    /// For a table, the number of the last batch that reads it.
    last_batch: Cell<Option<u64>>,
}

impl Drop for GpuBuffer {
    fn drop(&mut self) {
        if let Maker::Runtime(list) = &self.maker {
            list.iter().for_each(|list| drop(list.borrow_mut().remove(&self.id)));
            self.buffer.destroy();
        }
    }
}

impl GpuBuffer {
    /// A renderer may use such a buffer in any way.
    pub const STORAGE: BufferUsages = BufferUsages::STORAGE
        .union(Self::TABLE)
        .union(BufferUsages::COPY_SRC)
        .union(BufferUsages::VERTEX)
        .union(BufferUsages::INDEX)
        .union(BufferUsages::INDIRECT);
    pub const TABLE: BufferUsages = BufferUsages::UNIFORM.union(BufferUsages::COPY_DST);

    pub fn new(gpu: &Gpu, bytes: u32, usage: BufferUsages, label: Option<&str>) -> Rc<Self> {
        let size = u64::from(bytes.max(1)).next_multiple_of(16);
        let descriptor = wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: false };
        let (buffer, validity) = gpu.scopes().allocating(bytes, || gpu.device().create_buffer(&descriptor));
        let made = Self::of(buffer, Maker::Runtime(gpu.own_buffers().cloned()), validity.risky_if(size >= RISKY_BYTES));
        if let Some(list) = gpu.own_buffers() {
            list.borrow_mut().insert(made.id, made.buffer.clone());
        }
        made
    }

    /// The first `bytes` of the app's `GPUBuffer`.
    pub fn of_app(gpu: &Gpu, buffer: &JsValue, bytes: u32, validity: Validity) -> Rc<Self> {
        Self::of(gpu.stand_in().buffer(buffer, bytes), Maker::App, validity)
    }

    fn of(buffer: wgpu::Buffer, maker: Maker, validity: Validity) -> Rc<Self> {
        Rc::new(Self { id: unique_id(), buffer, maker, validity, charge: RefCell::default(), last_batch: None.into() })
    }

    pub fn is_the_apps(&self) -> bool {
        matches!(self.maker, Maker::App)
    }

    pub fn id(&self) -> u64 {
        self.id
    }

    pub fn wgpu(&self) -> &wgpu::Buffer {
        &self.buffer
    }

    pub fn size(&self) -> u64 {
        self.buffer.size()
    }

    /// It is invalid if the GPU had no room, or if the app's is of no use on this device.
    pub fn validity(&self) -> &Validity {
        &self.validity
    }

    pub fn note_read_by(&self, batch: u64) {
        self.last_batch.set(Some(batch));
    }

    pub fn is_read_by(&self, batch: u64) -> bool {
        self.last_batch.get() == Some(batch)
    }

    /// Makes it count as `bytes` for as long as anyone holds the charge.
    pub(super) fn charge(&self, meter: &Meter, bytes: u32) -> Rc<Charge> {
        let mut shared = self.charge.borrow_mut();
        let charge = shared.upgrade().unwrap_or_else(|| meter.charge(bytes.into()));
        *shared = Rc::downgrade(&charge);
        charge
    }
}
