//! Making, reading, writing and disposing buffers.

use std::{cell::Cell, rc::Rc};

use js_sys::Uint8Array;
use wasm_bindgen::JsValue;

use super::{app_objects::allocation_of, runtime::Runtime};
use crate::{
    Buffer, Result, Scalar, Shape, Type, Value,
    device::{
        interop::{Identity, number_of},
        memory::{Backing, Memory, allocation_for, to_vec},
        signal::LocalFuture,
        submit::{Item, Take, to_host},
    },
    error::ensure,
    graph::note_change,
    layout::View,
    resource::Life,
};

/// A Rust number that buffers hold as it is.
pub trait Element: bytemuck::Pod {
    /// Its name on the GPU.
    const SCALAR: Scalar;
}

macro_rules! elements {
    ($($ty:ty: $scalar:ident),+) => {$(
        impl Element for $ty {
            const SCALAR: Scalar = Scalar::$scalar;
        }
    )+};
}
elements!(f32: F32, i32: I32, u32: U32, half::f16: F16, u8: U8, i8: I8, u16: U16, i16: I16, u64: U64, i64: I64);

impl Type {
    fn check_scalar(&self, scalar: Scalar) -> Result {
        ensure!(self.host_scalar() == Some(scalar), Type, "a buffer of {self} is not made of {}", Type::Scalar(scalar));
        Ok(())
    }
}

impl Runtime {
    /// A buffer of zeros.
    pub fn buffer(&self, ty: impl Into<Type>, shape: impl Into<Shape>) -> Result<Buffer> {
        self.labelled_buffer(ty.into(), shape.into(), None)
    }

    /// A buffer of zeros, which errors and `explain` call by its label.
    pub fn labelled_buffer(&self, ty: Type, shape: Shape, label: Option<&str>) -> Result<Buffer> {
        self.check()?;
        let buffer = self.engine().memory.allocate(&self.owner(), ty, shape, label)?;
        let validity = Backing::of(&buffer.allocation)?.buffer().validity().clone();
        self.engine()
            .queue
            .enqueue(vec![Item::Create { buffer: buffer.clone(), texture_bytes: 0, validity }], Vec::new());
        Ok(buffer)
    }

    /// A buffer with a copy of `data`. Give it another shape or type with [`Buffer::view`].
    pub fn buffer_from<T: Element>(&self, data: &[T]) -> Result<Buffer> {
        let buffer = self.buffer(T::SCALAR, data.len() as u32)?;
        self.engine().host_sync.write_slice(&buffer, bytemuck::cast_slice(data))?;
        Ok(buffer)
    }

    /// The app's buffer, with no copy, from `byte_offset` on. With no shape it has as many elements as fit. The runtime
    /// never destroys it, and all wrappers of one buffer share their hazards.
    pub fn wrap_buffer(
        &self,
        buffer: &wgpu::Buffer,
        ty: impl Into<Type>,
        shape: Option<Shape>,
        byte_offset: u32,
    ) -> Result<Buffer> {
        self.wrap_webgpu_buffer(&buffer.as_webgpu().cloned().into(), ty.into(), shape, byte_offset)
    }

    pub(crate) fn wrap_webgpu_buffer(
        &self,
        buffer: &JsValue,
        ty: Type,
        shape: Option<Shape>,
        offset: u32,
    ) -> Result<Buffer> {
        self.check()?;
        let owner = self.owner();
        owner.check_type(&ty)?;
        let make = |identity: Identity| allocation_for(&self.engine().gpu, self.owner(), buffer, identity.is_watched);
        let allocation = allocation_of(buffer, &owner, &make)?;
        let name = allocation.name();
        let limit = self.limits().buffer_bytes;
        let size = number_of(buffer, "size").unwrap_or(0);
        let room = if size > limit { size } else { allocation.bytes };
        let shape = shape.unwrap_or((room.saturating_sub(offset) / ty.stride()).into());
        let end = u64::from(offset) + u64::from(shape.count()) * u64::from(ty.stride());
        ensure!(offset.is_multiple_of(ty.align().min(4)), Range, "{ty} cannot start at byte {offset}");
        ensure!(
            end <= room.into(),
            Range,
            "{shape} of {ty} from byte {offset} do not lie within the whole words of {name}"
        );
        ensure!(
            end <= limit.into(),
            Limit,
            "a kernel can reach only the first {limit} bytes of a buffer on this device"
        );
        allocation.share_padding();
        Ok(Buffer { wrapper: Some(Rc::default()), ..Buffer::of(&allocation, View::dense(0, ty, offset, shape)) })
    }

    /// Gives a new buffer its contents, which is allowed also where a write is not.
    #[cfg(feature = "bindings")]
    pub(crate) fn initialize(&self, buffer: &Buffer, bytes: &Uint8Array) -> Result {
        self.engine().host_sync.write(buffer, bytes)
    }
}

impl Buffer {
    /// The bytes in the host's layout, as they are after all work submitted so far.
    pub(crate) fn start_read(&self) -> Result<LocalFuture<Result<Uint8Array>>> {
        self.start_taking(to_host())
    }

    /// A temp that has kept its contents in debug mode is read under the name of a buffer.
    fn readable(&self) -> Result<Buffer> {
        if self.allocation.life != Life::Temp {
            return Ok(self.clone());
        }
        Runtime::of(&self.allocation.owner)?;
        Ok(Memory::alias(&self.allocation, &*Backing::of(&self.allocation)?, self.view.clone()))
    }

    fn start_taking(&self, take: Take) -> Result<LocalFuture<Result<Uint8Array>>> {
        let readable = self.readable()?;
        let runtime = Runtime::for_transfer(&readable)?;
        runtime.check_may_wait(None)?;
        let engine = runtime.engine();
        let count = self.end.as_ref().map(|end| engine.host_sync.read(&end.count, to_host())).transpose()?;
        let bytes = engine.host_sync.read(&readable, take)?;
        engine.queue.note_wait(None);
        let Some((end, count)) = self.end.as_ref().zip(count) else { return Ok(bytes) };
        let start = end.start;
        let most = self.len();
        let stride = self.ty().host_stride();
        Ok(Box::pin(async move {
            let bytes = bytes.await?;
            let length = to_vec::<u32>(&count.await?)[0].saturating_sub(start).min(most);
            Ok(bytes.slice(0, length * stride))
        }))
    }

    /// The numbers that make up the elements, as they are after all work submitted before this call.
    pub fn read<T: Element>(&self) -> impl Future<Output = Result<Vec<T>>> + use<T> {
        let numbers = Rc::new(Cell::new(None));
        let mut take = to_host();
        // What needs no repacking or cutting goes from the mapping straight into wasm memory.
        if self.end.is_none() && self.ty().host_stride() == self.stride() {
            let numbers = numbers.clone();
            take = Box::new(move |_, bytes| {
                numbers.set(Some(to_vec(bytes)));
                bytes.clone()
            });
        }
        let started = self.ty().check_scalar(T::SCALAR).and_then(|()| self.start_taking(take));
        async move { started?.await.map(|bytes| numbers.take().unwrap_or_else(|| to_vec(&bytes))) }
    }

    /// The same as one value for each element, which structs need.
    pub fn read_values(&self) -> impl Future<Output = Result<Vec<Value>>> + use<> {
        let started = self.start_read();
        let ty = self.ty().clone();
        async move { Ok(ty.unpack(&started?.await?.to_vec())) }
    }

    /// Replaces the contents by these bytes, in the host's layout, with no copy through wasm memory.
    pub fn write_bytes(&self, bytes: &Uint8Array) -> Result {
        let runtime = Runtime::for_transfer(self)?;
        self.check_fixed()?;
        self.check_host_bytes(bytes)?;
        // The bytes may be those of a mapping, which is about to be detached.
        let bytes = if self.allocation.has_host_copy.get() { bytes.slice(0, bytes.length()) } else { bytes.clone() };
        runtime.engine().host_sync.before_change(self)?;
        runtime.engine().host_sync.write(self, &bytes)
    }

    /// Replaces the contents, after all work submitted so far. Vectors are tight: a `vec3f` is three floats.
    pub fn write<T: Element>(&self, data: &[T]) -> Result {
        self.ty().check_scalar(T::SCALAR)?;
        let runtime = Runtime::for_transfer(self)?;
        let bytes = bytemuck::cast_slice(data);
        self.check_fixed()?;
        if self.allocation.has_host_copy.get() {
            self.write_bytes(&bytes.into())
        } else {
            runtime.engine().host_sync.write_slice(self, bytes)
        }
    }

    /// The same from one value for each element, which structs need.
    pub fn write_values(&self, values: &[Value]) -> Result {
        self.write_bytes(&self.ty().pack(values)?[..].into())
    }

    /// The `GPUBuffer`, for a renderer. It stays the same for the buffer's life.
    pub fn gpu_buffer(&self) -> Result<JsValue> {
        let runtime = Runtime::of(&self.allocation.owner)?;
        self.check()?;
        runtime.engine().host_sync.before_read(self)?;
        self.share_padding();
        let buffer = Backing::of(&self.allocation)?.buffer().wgpu().as_webgpu().cloned().into();
        allocation_of(&buffer, &runtime.owner(), &|_| Ok(self.allocation.clone()))?;
        Ok(buffer)
    }

    /// The same as wgpu has it.
    pub fn wgpu_buffer(&self) -> Result<wgpu::Buffer> {
        self.gpu_buffer()?;
        Ok(Backing::of(&self.allocation)?.buffer().wgpu().clone())
    }

    /// Frees the whole allocation once the work already submitted is over. Later use is refused.
    ///
    /// For a wrapper of the app's buffer it frees nothing, and ends only that wrapper and its parts.
    pub fn dispose(&self) {
        if let Some(is_disposed) = &self.wrapper {
            return is_disposed.set(true);
        }
        let allocation = &self.allocation;
        if allocation.life == Life::Temp {
            note_change();
        }
        // An executable outlives its temps, whose memory in debug mode goes with the last that uses them.
        if !allocation.disposed.replace(true)
            && allocation.life != Life::Temp
            && let Some(runtime) = Runtime::find(&allocation.owner)
            && let Some(backing) = Backing::find(allocation)
        {
            backing.dispose();
            runtime.engine().queue.enqueue(vec![Item::Retire(allocation.clone())], Vec::new());
        }
    }
}
