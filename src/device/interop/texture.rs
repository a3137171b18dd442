//! Images into buffers, through textures and never through the CPU.
//!
//! These go to WebGPU directly: wgpu turns the exceptions that a closed or foreign image throws into panics.

use js_sys::Array;
use wasm_bindgen::{JsCast, JsValue};

use super::{
    RawDevice,
    js::{call, caught, get, gpu_call, object},
    raw_device::raw_buffer,
};
use crate::{Code, Result, Shape, layout::View};

pub const RGBA: &str = "rgba8unorm";
const COPY_SRC: u32 = 1;
pub const COPY_DST: u32 = 2;
pub const RENDER_ATTACHMENT: u32 = 16;

pub fn extent(view: &View) -> JsValue {
    Array::of2(&view.shape.size[0].into(), &view.shape.size[1].into()).into()
}

/// The two ends of a copy between a texture and padded pixels.
pub fn copy_ends(texture: &JsValue, buffer: &wgpu::Buffer, view: &View) -> [JsValue; 2] {
    let rows = [("buffer", raw_buffer(buffer)), ("bytesPerRow", (4 * view.pitch[0]).into())];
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

/// Of an `ImageBitmap`, a canvas or a `VideoFrame`.
pub fn image_size(image: &JsValue) -> Shape {
    let side = |names: [&str; 2]| names.iter().find_map(|name| get(image, name).as_f64()).unwrap_or_default() as u32;
    Shape::from([side(["displayWidth", "width"]), side(["displayHeight", "height"])])
}

/// The stop between an image and a buffer.
pub struct Texture(JsValue);

impl Drop for Texture {
    fn drop(&mut self) {
        let _ = gpu_call(&self.0, "destroy", &[]);
    }
}

impl Texture {
    pub fn new(raw: &RawDevice, view: &View) -> Result<Self> {
        let usage = COPY_SRC | COPY_DST | RENDER_ATTACHMENT;
        let descriptor = [("size", extent(view)), ("format", RGBA.into()), ("usage", usage.into())];
        raw.create("createTexture", &descriptor).map(Self)
    }

    /// Copies the image to the view of the buffer, ahead of the open batch.
    pub fn copy_image(&self, raw: &RawDevice, image: &JsValue, buffer: &wgpu::Buffer, view: &View) -> Result {
        let [texture, rows] = copy_ends(&self.0, buffer, view);
        let take =
            |source: JsValue| raw.copy_external_image(&[object(&[("source", source)]), texture.clone(), extent(view)]);
        // Firefox takes a `VideoFrame` only by way of a canvas.
        take(image.clone()).or_else(|refusal| drawn(image, view).and_then(take).or(Err(refusal)))?;
        raw.submit_copy("copyTextureToBuffer", &[texture, rows, extent(view)])
    }
}
