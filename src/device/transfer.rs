//! Moves bytes between the host and the GPU, whatever their offset, length and gaps.

use std::cell::RefCell;

use js_sys::Uint8Array;
use wgpu::BufferUsages as Usages;

use super::{Runtime, journal::Effect, memory::Memory, queue::Item, signal::Signal};
use crate::{Buffer, Result, Type, error::ensure, graph};

/// The staging buffers kept for later reads take this much, at most.
const POOLED_BYTES: u64 = 64 << 20;
const POOLED_BUFFERS: usize = 64;

#[derive(Default)]
pub struct StagingPool(RefCell<Vec<Memory>>);

pub struct Read {
    pub buffer: Buffer,
    pub staging: Memory,
    pub mapped: Signal,
    /// With none, the bytes go back to the buffer's host memory.
    result: Option<Signal<Uint8Array>>,
    backing: std::rc::Rc<super::memory::Backing>,
}

impl Read {
    pub fn mapped_bytes(&self) -> u64 {
        u64::from(self.buffer.view.rounded(Type::U32).span().len() as u32).max(8)
    }
}

pub fn to_vec<T: bytemuck::Pod>(bytes: &Uint8Array) -> Vec<T> {
    let mut values = vec![T::zeroed(); bytes.length() as usize / size_of::<T>()];
    bytes.copy_to(bytemuck::cast_slice_mut(&mut values));
    values
}

impl Type {
    /// Only vectors of three are laid out differently on the two sides, so only they pass through wasm memory.
    pub(super) fn array_to_gpu(&self, bytes: &Uint8Array) -> Uint8Array {
        if self.host_stride() == self.stride() { bytes.clone() } else { self.to_gpu(&bytes.to_vec())[..].into() }
    }

    pub(super) fn array_to_host(&self, bytes: &Uint8Array) -> Uint8Array {
        if self.host_stride() == self.stride() {
            bytes.slice(0, bytes.length())
        } else {
            self.to_host(&bytes.to_vec())[..].into()
        }
    }
}

impl Buffer {
    pub(super) fn check_host_bytes(&self, bytes: &Uint8Array) -> Result {
        let (given, stride, ty) = (bytes.length(), self.ty().host_stride(), self.ty());
        let unit = ty.host_scalar().map_or(stride, |scalar| scalar.size());
        ensure!(
            given == self.len() * stride,
            Range,
            "{} elements of {ty} take an array of length {}, not {}",
            self.len(),
            self.len() * stride / unit,
            given / unit
        );
        Ok(())
    }
}

impl Runtime {
    fn stand_in(&self, buffer: &Buffer) -> Result<Buffer> {
        Ok(self.allocate(buffer.ty().clone(), buffer.len().into(), None)?.0)
    }

    fn copy_item(&self, from: &Buffer, to: &Buffer) -> Result<Item> {
        let bound = self.prepare_eager(&graph::copy(from, to)?)?;
        Ok(Self::eager_run(bound.clone(), bound.words()))
    }

    /// What it takes to write the buffer from bytes in the host's layout.
    pub(super) fn write_items(&self, buffer: &Buffer, bytes: &Uint8Array) -> Result<Vec<Item>> {
        buffer.check_host_bytes(bytes)?;
        let (span, bytes) = (buffer.view.span(), buffer.ty().array_to_gpu(bytes));
        let in_words =
            span.start.is_multiple_of(4) && (span.end.is_multiple_of(4) || span.end == buffer.allocation.bytes);
        if span.is_empty() {
            return Ok(Vec::new());
        } else if buffer.view.is_dense() && in_words {
            return Ok(vec![Item::Write(buffer.clone(), bytes)]);
        }
        let stand_in = self.stand_in(buffer)?;
        Ok(vec![Item::Write(stand_in.clone(), bytes), self.copy_item(&stand_in, buffer)?])
    }

    pub(super) fn read_items(&self, buffer: &Buffer) -> Result<(Vec<Item>, Signal<Uint8Array>)> {
        let result = Signal::default();
        if buffer.view.is_dense() {
            return Ok((vec![Item::Read(buffer.clone(), result.clone())], result));
        }
        let stand_in = self.stand_in(buffer)?;
        Ok((vec![self.copy_item(buffer, &stand_in)?, Item::Read(stand_in, result.clone())], result))
    }

    pub(super) fn encode_write(&self, buffer: Buffer, bytes: &Uint8Array, ticket: u64) {
        let (engine, Some(backing)) = (self.engine(), buffer.allocation.backing()) else { return };
        // A write lands before the whole of the next submit.
        if engine.batch.borrow().has_commands() {
            self.submit_batch();
        }
        let upload = || engine.upload(&backing.memory.buffer, buffer.byte_offset(), bytes);
        let ((), verdict) = engine.scoped(wgpu::ErrorFilter::Validation, upload);
        let doubt = backing.doubt.clone();
        let outcome = Signal::of(Box::pin(async move {
            if let Some(doubt) = doubt {
                doubt.wait().await?;
            }
            verdict.await
        }));
        self.note(Effect::Write(buffer), Some(outcome), ticket);
    }

    pub(super) fn encode_write_back(&self, buffer: Buffer) {
        let ticket = self.engine().batch.borrow().ticket;
        self.stage_read(buffer, None, ticket);
    }

    pub(super) fn encode_read(&self, buffer: Buffer, result: Signal<Uint8Array>, ticket: u64) {
        let doubt = buffer
            .allocation
            .backing()
            .and_then(|backing| backing.doubt.clone())
            .filter(|doubt| !doubt.has_succeeded());
        self.open_batch(doubt.as_slice());
        self.stage_read(buffer, Some(result), ticket);
    }

    fn stage_read(&self, buffer: Buffer, result: Option<Signal<Uint8Array>>, ticket: u64) {
        let (engine, Some(backing)) = (self.engine(), buffer.allocation.backing()) else { return };
        let span = buffer.view.rounded(Type::U32).span();
        let (bytes, mut pool) = (span.len() as u32, engine.staging.0.borrow_mut());
        let size = if u64::from(bytes) <= POOLED_BYTES { bytes.next_power_of_two().max(256) } else { bytes };
        let pooled = pool
            .iter()
            .position(|memory| memory.buffer.size() == size.into())
            .map(|position| pool.swap_remove(position));
        let staging =
            pooled.unwrap_or_else(|| Memory::new(&engine.device, size, Usages::MAP_READ | Usages::COPY_DST, None));
        engine.batch.borrow_mut().encoder(engine).copy_buffer_to_buffer(
            &backing.memory.buffer,
            span.start.into(),
            &staging.buffer,
            0,
            u64::from(bytes),
        );
        self.note(Effect::Read(Read { buffer, staging, mapped: Signal::default(), result, backing }), None, ticket);
    }

    /// Hands the bytes over. A read that fails tells its own caller, and no event.
    pub(super) async fn finish_read(&self, read: Read, outcome: Result) -> Result {
        let (engine, mapped) = (self.engine(), self.polled(read.mapped.clone().wait()).await);
        let (buffer, skipped) = (&read.buffer, read.buffer.byte_offset() % 4);
        let marks = buffer.allocation.check_marks(&buffer.view);
        let marks = marks.map_err(|error| error.within(format_args!("{}", buffer.allocation.name())));
        let bytes = engine.check_alive().and(marks).and(outcome).and(mapped).and_then(|()| {
            let view = read
                .staging
                .buffer
                .get_mapped_range(..read.mapped_bytes())
                .map_err(|_| crate::error::error!(DeviceLost, "the device was lost during a read"))?;
            Ok(buffer
                .ty()
                .array_to_host(&view.as_uint8array().subarray(skipped, skipped + buffer.view.span().len() as u32)))
        });
        if bytes.is_ok() {
            read.staging.buffer.unmap();
            let mut pool = engine.staging.0.borrow_mut();
            pool.push(read.staging);
            while pool.len() > POOLED_BUFFERS
                || pool.iter().map(|memory| memory.buffer.size()).sum::<u64>() > POOLED_BYTES
            {
                pool.remove(0);
            }
        }
        match read.result {
            Some(result) => result.set(bytes),
            None => read.backing.loans.give_back(&bytes?)?,
        }
        Ok(())
    }
}
