//! Images into buffers.

use wasm_bindgen::JsValue;

use super::runtime::Runtime;
use crate::{
    Buffer, Result, Scalar, Type,
    device::{
        errors::Validity,
        gpu::Gpu,
        interop::{Texture, image_size},
        memory::Backing,
        submit::Item,
    },
    error::ensure,
    graph,
    ops::picture,
};

fn take_image(gpu: &Gpu, image: &JsValue, pixels: &Buffer) -> Result {
    let view = &pixels.view;
    let texture = gpu.scopes().allocating(4 * view.len(), || Texture::new(gpu.raw(), view)).0?;
    texture.copy_image(gpu.raw(), image, Backing::of(&pixels.allocation)?.buffer().wgpu(), view)
}

impl Buffer {
    /// Replaces the contents of a `[width, height]` buffer of `u32` by an `ImageBitmap`, a canvas or a `VideoFrame` of
    /// that size, as RGBA8 with red lowest and the top row first.
    pub fn write_image(&self, image: &JsValue) -> Result {
        let runtime = Runtime::for_transfer(self)?;
        let engine = runtime.engine();
        let shape = self.shape();
        ensure!(*self.ty() == Type::U32, Type, "an image goes into a buffer of u32, not of {}", self.ty());
        let size = image_size(image);
        ensure!(size.count() > 0, Argument, "the image is empty, or has been closed");
        ensure!(size == shape, Range, "the image is {size}, and the buffer's shape is {shape}");
        picture::check_shape(self)?;
        engine.gpu.raw().check_texture_size(shape)?;

        // The image is taken now, into memory of its own. Only the copy from there waits its turn.
        let pixels =
            picture::padded(shape, &|length| engine.memory.allocate_internal(&runtime.owner(), Scalar::U32, length))?;
        let mut taken = Ok(());
        let caught = engine.gpu.scopes().using_memory(&mut || taken = take_image(&engine.gpu, image, &pixels));
        taken?;
        engine.queue.enqueue(vec![Item::Create { buffer: pixels.clone(), validity: Validity::of(caught) }], Vec::new());
        runtime.submit(graph::copy(&pixels, self)?).map(drop)
    }
}
