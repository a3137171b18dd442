//! Images into buffers, through textures and never through the CPU.
//!
//! These go to WebGPU directly: wgpu turns the exceptions that a closed or foreign image throws into panics.

use js_sys::Array;
use wasm_bindgen::{JsCast, JsValue};

use super::{
    Runtime,
    raw::{call, caught, get, gpu_call, object},
    signal::Signal,
};
use crate::{Buffer, Code, Result, Shape, Type, error::ensure, graph, layout::View, ops::picture};

pub const RGBA: &str = "rgba8unorm";
const COPY_SRC: u32 = 1;
pub const COPY_DST: u32 = 2;
pub const RENDER_ATTACHMENT: u32 = 16;

pub fn extent(view: &View) -> JsValue {
    Array::of2(&view.shape.size[0].into(), &view.shape.size[1].into()).into()
}

/// The two ends of a copy between a texture and padded pixels.
pub fn copy_ends(texture: &JsValue, buffer: &wgpu::Buffer, view: &View) -> [JsValue; 2] {
    let rows = [("buffer", buffer.as_webgpu().cloned().into()), ("bytesPerRow", (4 * view.pitch[0]).into())];
    [object(&[("texture", texture.clone())]), object(&rows)]
}

/// A new canvas of the view's size, with the image on it.
fn drawn(image: &JsValue, view: &View) -> Result<JsValue> {
    let class = get(&js_sys::global(), "OffscreenCanvas");
    let canvas = js_sys::Reflect::construct(class.unchecked_ref::<js_sys::Function>(), extent(view).unchecked_ref())
        .map_err(|thrown| caught(Code::Gpu, "OffscreenCanvas", thrown))?;
    let context = gpu_call(&canvas, "getContext", &["2d".into()])?;
    call(&context, "drawImage", &[image.clone(), 0.into(), 0.into()], Code::Argument).and(Ok(canvas))
}

impl Runtime {
    pub(super) fn check_texture_size(&self, shape: Shape) -> Result {
        let limit = super::adapter::limit_of(&self.engine().raw_device, "maxTextureDimension2D");
        ensure!(
            shape.size.iter().all(|extent| *extent <= limit),
            Limit,
            "a picture of {shape} is past this device's limit of {limit} a side"
        );
        Ok(())
    }

    fn take_image(&self, image: &JsValue, pixels: &Buffer) -> Result {
        let (engine, view, usage) = (self.engine(), &pixels.view, COPY_SRC | COPY_DST | RENDER_ATTACHMENT);
        let descriptor = object(&[("size", extent(view)), ("format", RGBA.into()), ("usage", usage.into())]);
        let create = || gpu_call(&engine.raw_device, "createTexture", &[descriptor]);
        let texture = engine.scopes.allocating(4 * view.len(), create).0?;
        let take = |source: JsValue| {
            let arguments = [object(&[("source", source)]), object(&[("texture", texture.clone())]), extent(view)];
            call(&engine.raw_queue, "copyExternalImageToTexture", &arguments, Code::Argument)
        };
        // Firefox takes a `VideoFrame` only by way of a canvas.
        let taken = take(image.clone()).or_else(|refusal| drawn(image, view).and_then(take).or(Err(refusal)));
        let copied = taken.and_then(|_| {
            let [texture, rows] = copy_ends(&texture, &pixels.allocation.backed()?.memory.buffer, view);
            engine.submit_copy("copyTextureToBuffer", &[texture, rows, extent(view)])
        });
        gpu_call(&texture, "destroy", &[]).and(copied)
    }
}

impl Buffer {
    /// Replaces the contents of a `[width, height]` buffer of `u32` by an `ImageBitmap`, a canvas or a `VideoFrame` of
    /// that size, as RGBA8 with red lowest and the top row first.
    pub fn write_image(&self, image: &JsValue) -> Result {
        let runtime = self.accessible()?;
        let shape = self.shape();
        ensure!(*self.ty() == Type::U32, Type, "an image goes into a buffer of u32, not of {}", self.ty());
        let side =
            |names: [&str; 2]| names.iter().find_map(|name| get(image, name).as_f64()).unwrap_or_default() as u32;
        let size = Shape::from([side(["displayWidth", "width"]), side(["displayHeight", "height"])]);
        ensure!(size.count() > 0, Argument, "the image is empty, or has been closed");
        ensure!(size == shape, Range, "the image is {size}, and the buffer's shape is {shape}");
        picture::check_shape(self).and(runtime.check_texture_size(shape))?;

        // The image is taken now, into memory of its own. Only the copy from there waits its turn.
        let pixels = picture::padded(shape, &|length| runtime.allocate(Type::U32, length.into(), None))?;
        let mut taken = Ok(());
        let verdict = runtime.engine().scopes.using(&mut || taken = runtime.take_image(image, &pixels));
        taken?;
        runtime.enqueue(vec![super::queue::Item::Created(pixels.clone(), Signal::of(verdict))], Vec::new());
        runtime.submit(graph::copy(&pixels, self)?).map(drop)
    }
}
