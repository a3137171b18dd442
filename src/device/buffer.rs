//! Making, reading, writing and disposing buffers.

use std::{cell::Cell, rc::Rc};

use js_sys::Uint8Array;
use wasm_bindgen::JsValue;

use super::{
    Runtime,
    queue::Item,
    signal::Task,
    transfer::{Take, to_host, to_vec},
};
use crate::{Buffer, Result, Scalar, Shape, Type, Value, error::ensure, graph::note_change, resource::Life};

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
        let buffer = self.allocate(ty, shape, label.map(Into::into))?;
        let backing = buffer.allocation.backed()?;
        backing.charge.replace(self.charge_for(&buffer.allocation));
        self.enqueue(vec![Item::Created(buffer.clone(), backing.memory.exists.clone())], Vec::new());
        Ok(buffer)
    }

    /// A buffer with a copy of `data`. Give it another shape or type with [`Buffer::view`].
    pub fn buffer_from<T: Element>(&self, data: &[T]) -> Result<Buffer> {
        let buffer = self.buffer(T::SCALAR, data.len() as u32)?;
        self.write_slice(&buffer, bytemuck::cast_slice(data))?;
        Ok(buffer)
    }
}

impl Buffer {
    pub(super) fn accessible(&self) -> Result<Runtime> {
        let runtime = Runtime::of(&self.allocation.owner)?;
        self.allocation.backed()?;
        runtime.check_may_write()?;
        Ok(runtime)
    }

    /// The bytes in the host's layout, as they are after all work submitted so far.
    pub(crate) fn start_read(&self) -> Result<Task<Result<Uint8Array>>> {
        self.start_taking(to_host())
    }

    fn start_taking(&self, take: Take) -> Result<Task<Result<Uint8Array>>> {
        let runtime = self.accessible()?;
        runtime.check_may_wait(None)?;
        let end = self.end.as_ref().map(|end| end.0.enqueue_read(&runtime, to_host()).map(|count| (count, end.1)));
        let end = end.transpose()?;
        let result = self.enqueue_read(&runtime, take)?;
        runtime.note_wait(runtime.engine().order.issued.get());
        let (length, stride) = (self.len(), self.ty().host_stride());
        Ok(Box::pin(async move {
            let bytes = result.await?;
            let Some((count, start)) = end else { return Ok(bytes) };
            Ok(bytes.slice(0, to_vec::<u32>(&count.await?)[0].saturating_sub(start).min(length) * stride))
        }))
    }

    fn enqueue_read(&self, runtime: &Runtime, take: Take) -> Result<Task<Result<Uint8Array>>> {
        runtime.reclaim(&self.allocation, Some(&self.view), false)?;
        let (items, result) = runtime.read_items(self, take)?;
        let (ticket, runtime) = (runtime.enqueue(items, Vec::new()), runtime.clone());
        Ok(Box::pin(async move {
            // A region is first copied, which fails on a mark. This caller hears of that, so `finish` need not.
            result.wait().await.inspect_err(|_| drop(runtime.engine().journal.failures.borrow_mut().verdict(ticket)))
        }))
    }

    /// The numbers that make up the elements, as they are after all work submitted before this call.
    pub fn read<T: Element>(&self) -> impl Future<Output = Result<Vec<T>>> + use<T> {
        let (numbers, mut take) = (Rc::new(Cell::new(None)), to_host());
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
        let (started, ty) = (self.start_read(), self.ty().clone());
        async move { Ok(ty.unpack(&started?.await?.to_vec())) }
    }

    /// Replaces the contents by these bytes, in the host's layout, with no copy through wasm memory.
    pub fn write_bytes(&self, bytes: &Uint8Array) -> Result {
        let runtime = self.accessible()?;
        self.check_fixed()?;
        self.check_host_bytes(bytes)?;
        // The bytes may be those of a mapping, which is about to be detached.
        let bytes = if self.allocation.is_lent.get() { bytes.slice(0, bytes.length()) } else { bytes.clone() };
        runtime.reclaim(&self.allocation, Some(&self.view), true)?;
        runtime.write_reclaimed(self, &bytes)
    }

    /// Replaces the contents, after all work submitted so far. Vectors are tight: a `vec3f` is three floats.
    pub fn write<T: Element>(&self, data: &[T]) -> Result {
        self.ty().check_scalar(T::SCALAR)?;
        let (runtime, bytes) = (self.accessible()?, bytemuck::cast_slice(data));
        self.check_fixed()?;
        if self.allocation.is_lent.get() { self.write_bytes(&bytes.into()) } else { runtime.write_slice(self, bytes) }
    }

    /// The same from one value for each element, which structs need.
    pub fn write_values(&self, values: &[Value]) -> Result {
        self.write_bytes(&self.ty().pack(values)?[..].into())
    }

    /// The `GPUBuffer`, for a renderer. It stays the same for the buffer's life.
    pub fn gpu_buffer(&self) -> Result<JsValue> {
        let runtime = Runtime::of(&self.allocation.owner)?;
        runtime.reclaim(&self.allocation, Some(&self.view), false)?;
        runtime.engine().has_shared_buffers.set(true);
        self.share_padding();
        Ok(self.allocation.backed()?.memory.buffer.as_webgpu().map_or(JsValue::NULL, JsValue::from))
    }

    /// Frees the whole allocation once the work already submitted is over. Later use is refused.
    pub fn dispose(&self) {
        let allocation = &self.allocation;
        if allocation.life == Life::Temp {
            note_change();
        }
        if let (false, Some(home), Some(backing)) =
            (allocation.disposed.replace(true), &allocation.owner.0, allocation.backing())
        {
            backing.charge.take();
            backing.loans.detach_mappings();
            Runtime(home.clone()).enqueue(vec![Item::Retire(allocation.clone())], Vec::new());
        }
    }
}
