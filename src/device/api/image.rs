//! Images into buffers, by way of a texture.

use wasm_bindgen::JsValue;

use super::runtime::Runtime;
use crate::{
    Buffer, Result, Texture, Type,
    device::{
        errors::Validity,
        interop::{image_size, js::gpu_call},
        submit::Item,
    },
    error::ensure,
    graph,
    ops::picture,
};

impl Runtime {
    /// The image is taken now. Only the copy from the texture waits its turn.
    fn copy_through(&self, texture: &JsValue, image: &JsValue, to: &Buffer) -> Result {
        let gpu = &self.engine().gpu;
        let mut taken = Ok(());
        let caught = gpu.scopes().using_memory(&mut || taken = gpu.raw().copy_image(image, texture, to.shape()));
        taken?;
        let texture = Texture::of_webgpu(texture, &JsValue::UNDEFINED)?;
        let texels = texture.require_texels()?;
        let buffer = texels.as_buffer(&texels.whole_view())?;
        let created = Item::Create { buffer, texture_bytes: 4 * to.len(), validity: Validity::of(caught) };
        self.engine().queue.enqueue(vec![created], Vec::new());
        self.submit(graph::copy(&texture, to)?).map(drop)
    }
}

impl Buffer {
    /// Replaces the contents of a `[width, height]` buffer of `u32` by an `ImageBitmap`, a canvas or a `VideoFrame` of
    /// that size, as RGBA8 with red lowest and the top row first.
    pub fn write_image(&self, image: &JsValue) -> Result {
        let runtime = Runtime::for_transfer(self)?;
        let gpu = &runtime.engine().gpu;
        let shape = self.shape();
        ensure!(*self.ty() == Type::U32, Type, "an image goes into a buffer of u32, not of {}", self.ty());
        let size = image_size(image);
        ensure!(size.count() > 0, Argument, "the image is empty, or has been closed");
        ensure!(size == shape, Range, "the image is {size}, and the buffer's shape is {shape}");
        picture::check_shape(self)?;

        let texture = gpu.scopes().allocating(4 * shape.count(), || gpu.raw().texture_for_image(shape)).0?;
        let copied = runtime.copy_through(&texture, image, self);
        // That waits for the copy, as it does for any texture.
        copied.and(gpu_call(&texture, "destroy", &[]).map(drop))
    }
}
