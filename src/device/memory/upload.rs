//! Large writes go through a ring of mapped chunks, which is several times as fast as `writeBuffer`.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use js_sys::Uint8Array;

use crate::{
    Result,
    device::{gpu::Gpu, interop::UploadChunk, signal::spawn},
};

const CHUNK_BYTES: u32 = 1 << 20;
const MOST_CHUNKS: u32 = 64;
/// The browser moves all of a mapped buffer, however little of it is used.
const SMALLEST_CHUNK: u32 = CHUNK_BYTES / 2;

#[derive(Clone, Copy)]
pub enum Bytes<'a> {
    Array(&'a Uint8Array),
    Slice(&'a [u8]),
}

impl Bytes<'_> {
    fn len(self) -> u32 {
        match self {
            Bytes::Array(array) => array.length(),
            Bytes::Slice(slice) => slice.len() as u32,
        }
    }

    pub fn needs_chunks(self) -> bool {
        self.len() >= SMALLEST_CHUNK
    }

    /// Puts the bytes from `start` up to `end` at the start of `target`.
    fn copy_to(self, target: &Uint8Array, start: u32, end: u32) {
        match self {
            Bytes::Array(array) => target.set(&array.subarray(start, end), 0),
            Bytes::Slice(slice) => target.subarray(0, end - start).copy_from(&slice[start as usize..end as usize]),
        }
    }
}

#[derive(Default)]
pub struct UploadRing {
    mapped: RefCell<Vec<UploadChunk>>,
    in_flight: Cell<u32>,
}

impl UploadRing {
    fn take_chunk(&self, gpu: &Gpu) -> Result<UploadChunk> {
        let create = || gpu.scopes().allocating(CHUNK_BYTES, || UploadChunk::new(gpu.raw(), CHUNK_BYTES)).0;
        self.mapped.borrow_mut().pop().map_or_else(create, Ok)
    }

    /// Writes and submits as many whole words as chunks can take, and gives the number of their bytes.
    fn write_chunks(self: &Rc<Self>, gpu: &Gpu, target: &wgpu::Buffer, offset: u32, bytes: Bytes) -> u32 {
        let send = |start: u32, size: u32| -> Result {
            let chunk = self.take_chunk(gpu)?;
            bytes.copy_to(&chunk.contents()?, start, start + size);
            let returned = chunk.send(gpu.raw(), target, offset + start, size)?;
            self.in_flight.set(self.in_flight.get() + 1);
            let ring = self.clone();
            spawn(Box::pin(async move {
                let chunk = returned.await;
                ring.in_flight.set(ring.in_flight.get() - 1);
                ring.mapped.borrow_mut().extend(chunk);
            }));
            Ok(())
        };
        let whole_words = bytes.len() & !3;
        let mut done = 0;
        while let size @ SMALLEST_CHUNK.. = (whole_words - done).min(CHUNK_BYTES)
            && self.in_flight.get() < MOST_CHUNKS
            && send(done, size).is_ok()
        {
            done += size;
        }
        done
    }

    pub fn clear(&self) {
        self.mapped.take();
    }

    pub fn write(self: &Rc<Self>, gpu: &Gpu, target: &wgpu::Buffer, offset: u32, bytes: Bytes) {
        let length = bytes.len();
        let whole_words = length & !3;
        let done = if length >= SMALLEST_CHUNK { self.write_chunks(gpu, target, offset, bytes) } else { 0 };
        match bytes {
            _ if done == whole_words => {}
            Bytes::Array(array) => gpu.raw().write_buffer(target, offset + done, array, done, whole_words - done),
            Bytes::Slice(slice) => {
                gpu.queue().write_buffer(target, (offset + done).into(), &slice[done as usize..whole_words as usize]);
            }
        }
        if whole_words < length {
            let last = Uint8Array::new_with_length(4);
            bytes.copy_to(&last, whole_words, length);
            gpu.raw().write_buffer(target, offset + whole_words, &last, 0, 4);
        }
    }
}
