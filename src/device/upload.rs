//! Large writes go through a ring of mapped buffers, which is several times as fast as `writeBuffer`.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use js_sys::Uint8Array;
use wasm_bindgen::{JsCast, JsValue};
use wgpu::BufferUsages as Usages;

use super::{AssertSend, Engine, raw};
use crate::Code;

const PIECE_BYTES: u32 = 4 << 20;
const PIECES: u32 = 16;
/// The browser moves all of a mapped buffer, however little of it is used.
const SMALLEST_PIECE: u32 = PIECE_BYTES / 2;

#[derive(Default)]
pub struct Ring {
    mapped: Rc<RefCell<Vec<wgpu::Buffer>>>,
    made: Cell<u32>,
}

impl Engine {
    fn mapped_piece(&self) -> Option<wgpu::Buffer> {
        let make = || {
            let usage = Usages::MAP_WRITE | Usages::COPY_SRC;
            self.uploads.made.set(self.uploads.made.get() + 1);
            self.device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: PIECE_BYTES.into(),
                usage,
                mapped_at_creation: true,
            })
        };
        self.uploads.mapped.borrow_mut().pop().or_else(|| (self.uploads.made.get() < PIECES).then(make))
    }

    /// Gives the bytes that it wrote, from the start. Each piece is submitted as soon as it is full.
    fn write_pieces(&self, target: &wgpu::Buffer, offset: u32, bytes: &Uint8Array) -> u32 {
        let mut done = 0;
        while let size @ SMALLEST_PIECE.. = (bytes.length() - done).min(PIECE_BYTES)
            && let Some(piece) = self.mapped_piece()
        {
            // wgpu's view for writing would copy the bytes into wasm memory and out again.
            let Ok(mapped) = raw::call(&piece.as_webgpu().cloned().into(), "getMappedRange", &[], Code::Gpu) else {
                break;
            };
            Uint8Array::new(&mapped).set(&bytes.subarray(done, done + size), 0);
            piece.unmap();
            let mut encoder = self.device.create_command_encoder(&Default::default());
            encoder.copy_buffer_to_buffer(&piece, 0, target, (offset + done).into(), u64::from(size));
            self.queue.submit([encoder.finish()]);
            let returning = AssertSend((self.uploads.mapped.clone(), piece.clone()));
            piece.map_async(wgpu::MapMode::Write, .., move |mapped| {
                let (ring, piece) = returning.get();
                ring.borrow_mut().extend(mapped.map(|()| piece.clone()));
            });
            done += size;
        }
        done
    }

    /// Writes ahead of the next submit. The last word is padded with zeros.
    pub(super) fn upload(&self, target: &wgpu::Buffer, offset: u32, bytes: &Uint8Array) {
        let (queue, whole) = (self.raw_queue.unchecked_ref::<raw::Queue>(), bytes.length() & !3);
        let (done, raw_target) =
            (self.write_pieces(target, offset, &bytes.subarray(0, whole)), JsValue::from(target.as_webgpu().cloned()));
        queue.write_buffer(&raw_target, offset + done, &bytes.subarray(done, whole));
        if whole < bytes.length() {
            let last = Uint8Array::new_with_length(4);
            last.set(&bytes.subarray(whole, bytes.length()), 0);
            queue.write_buffer(&raw_target, offset + whole, &last);
        }
    }
}
