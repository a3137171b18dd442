//! Large writes go through a ring of mapped buffers, which is several times as fast as `writeBuffer`.
//!
//! The pieces go to WebGPU directly: wgpu would copy the bytes through wasm memory, and panic where the browser has no
//! room for a mapping.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use js_sys::{Array, Promise, Uint8Array, futures::JsFuture};
use wasm_bindgen::{JsCast, JsValue};

use super::{
    Engine,
    raw::{self, gpu_call, object},
    signal::spawn,
};
use crate::Result;

const PIECE_BYTES: u32 = 1 << 20;
const PIECES: u32 = 64;
/// The browser moves all of a mapped buffer, however little of it is used.
const SMALLEST_PIECE: u32 = PIECE_BYTES / 2;
const MAP_WRITE_AND_COPY_SRC: u32 = 2 | 4;
const MAP_MODE_WRITE: u32 = 2;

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

    pub fn needs_pieces(self) -> bool {
        self.len() >= SMALLEST_PIECE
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
pub struct Ring(Rc<Pieces>);

#[derive(Default)]
struct Pieces {
    mapped: RefCell<Vec<JsValue>>,
    in_use: Cell<u32>,
}

impl Engine {
    /// Submits what `encode` gives a command encoder at once, past wgpu and ahead of the open batch.
    pub(super) fn submit_raw(&self, encode: &dyn Fn(&JsValue) -> Result<JsValue>) -> Result {
        let encoder = gpu_call(&self.raw_device, "createCommandEncoder", &[])?;
        encode(&encoder)?;
        let commands = Array::of1(&gpu_call(&encoder, "finish", &[])?);
        gpu_call(&self.raw_queue, "submit", &[commands.into()]).map(drop)
    }

    /// The same for one of the encoder's copies.
    pub(super) fn submit_copy(&self, method: &str, arguments: &[JsValue]) -> Result {
        self.submit_raw(&|encoder| gpu_call(encoder, method, arguments))
    }

    fn new_piece(&self) -> Result<JsValue> {
        let descriptor = object(&[
            ("size", PIECE_BYTES.into()),
            ("usage", MAP_WRITE_AND_COPY_SRC.into()),
            ("mappedAtCreation", true.into()),
        ]);
        self.scopes.allocating(PIECE_BYTES, || gpu_call(&self.raw_device, "createBuffer", &[descriptor])).0
    }

    /// Writes and submits `size` bytes from `start` on.
    fn write_piece(&self, target: &JsValue, offset: u32, bytes: Bytes, start: u32, size: u32) -> Result {
        let pieces = self.uploads.0.clone();
        let piece = pieces.mapped.borrow_mut().pop().map_or_else(|| self.new_piece(), Ok)?;
        bytes.copy_to(&Uint8Array::new(&gpu_call(&piece, "getMappedRange", &[])?), start, start + size);
        gpu_call(&piece, "unmap", &[])?;
        let copy = [piece.clone(), 0.into(), target.clone(), (offset + start).into(), size.into()];
        self.submit_copy("copyBufferToBuffer", &copy)?;
        let mapping =
            JsFuture::from(gpu_call(&piece, "mapAsync", &[MAP_MODE_WRITE.into()])?.unchecked_into::<Promise>());
        pieces.in_use.set(pieces.in_use.get() + 1);
        spawn(Box::pin(async move {
            let mapped = mapping.await;
            pieces.in_use.set(pieces.in_use.get() - 1);
            pieces.mapped.borrow_mut().extend(mapped.map(|_| piece));
        }));
        Ok(())
    }

    /// Writes ahead of the next submit. The last word is padded with zeros.
    pub(super) fn upload(&self, target: &wgpu::Buffer, offset: u32, bytes: Bytes) {
        let (raw_target, length, mut done) = (JsValue::from(target.as_webgpu().cloned()), bytes.len(), 0);
        let (queue, whole) = (self.raw_queue.unchecked_ref::<raw::Queue>(), length & !3);
        while let size @ SMALLEST_PIECE.. = (whole - done).min(PIECE_BYTES)
            && self.uploads.0.in_use.get() < PIECES
            && self.write_piece(&raw_target, offset, bytes, done, size).is_ok()
        {
            done += size;
        }
        match bytes {
            _ if done == whole => {}
            Bytes::Array(array) => queue.write_buffer(&raw_target, offset + done, array, done, whole - done),
            Bytes::Slice(slice) => {
                self.queue.write_buffer(target, (offset + done).into(), &slice[done as usize..whole as usize]);
            }
        }
        if whole < length {
            let last = Uint8Array::new_with_length(4);
            bytes.copy_to(&last, whole, length);
            queue.write_buffer(&raw_target, offset + whole, &last, 0, 4);
        }
    }
}
