//! Buffers onto canvases. wgpu would turn the exceptions of a canvas into panics, so this goes to WebGPU directly.

use std::cell::RefCell;

use js_sys::Array;
use wasm_bindgen::JsValue;

use super::{
    RawDevice,
    js::{call, get, gpu_call, object},
    raw_device::raw_buffer,
    texture::{COPY_DST, RENDER_ATTACHMENT, RGBA, copy_ends, extent},
};
use crate::{Code, Result, error::ensure, layout::View, ops::picture::ROW_PIXELS};

const STORAGE_BINDING: u32 = 8;

/// It follows a constant `ROW_PIXELS`.
const STORE_PIXELS: &str = "@group(0) @binding(0) var<storage> pixels: array<u32>; \
    @group(0) @binding(1) var canvas: texture_storage_2d<rgba8unorm, write>; \
    @compute @workgroup_size(32, 8) fn main(@builtin(global_invocation_id) p: vec3u) { \
    let size = textureDimensions(canvas); \
    let pitch = (size.x + ROW_PIXELS - 1) / ROW_PIXELS * ROW_PIXELS; \
    if (all(p.xy < size)) { textureStore(canvas, p.xy, unpack4x8unorm(pixels[p.x + p.y * pitch])); } }";

pub fn webgpu_context(canvas: &JsValue) -> Result<JsValue> {
    let context = call(canvas, "getContext", &["webgpu".into()], Code::Argument)?;
    ensure!(context.is_object(), Argument, "the canvas already has a context that is not WebGPU's");
    Ok(context)
}

pub struct CanvasPainter {
    raw: RawDevice,
    /// Canvases have blue in the lowest byte.
    blue_first: bool,
    /// It is `undefined` until a canvas needs it.
    pipeline: RefCell<JsValue>,
}

impl CanvasPainter {
    pub fn new(raw: RawDevice, blue_first: bool) -> Self {
        Self { raw, blue_first, pipeline: RefCell::default() }
    }

    /// Gives the canvas the view's size and pixels, ahead of the open batch.
    pub fn draw(&self, canvas: &JsValue, buffer: &wgpu::Buffer, view: &View) -> Result {
        self.raw.check_texture_size(view.shape)?;
        let context = webgpu_context(canvas)?;
        for (name, size) in ["width", "height"].into_iter().zip(view.shape.size) {
            if get(canvas, name) != size {
                let _ = js_sys::Reflect::set(canvas, &name.into(), &size.into());
            }
        }
        self.configure(&context)?;
        let texture = gpu_call(&context, "getCurrentTexture", &[])?;
        if !self.blue_first {
            return self.store_pixels(&texture, buffer, view);
        }
        let [texture, rows] = copy_ends(&texture, buffer, view);
        self.raw.submit_copy("copyBufferToTexture", &[rows, texture, extent(view)])
    }

    fn configure(&self, context: &JsValue) -> Result {
        let (format, usage) = if self.blue_first { ("bgra8unorm", COPY_DST) } else { (RGBA, STORAGE_BINDING) };
        let wanted = [
            ("device", self.raw.device().clone()),
            ("format", format.into()),
            ("usage", (usage | RENDER_ATTACHMENT).into()),
            ("alphaMode", "premultiplied".into()),
        ];
        let current = gpu_call(context, "getConfiguration", &[])?;
        if wanted.iter().any(|(name, value)| get(&current, name) != *value) {
            gpu_call(context, "configure", &[object(&wanted)])?;
        }
        Ok(())
    }

    /// A shader fills a large texture several times as fast as a copy, but can only store to RGBA.
    fn store_pixels(&self, texture: &JsValue, buffer: &wgpu::Buffer, view: &View) -> Result {
        let create = |method, descriptor: &[_]| self.raw.create(method, descriptor);
        let mut pipeline = self.pipeline.borrow_mut();
        if pipeline.is_undefined() {
            let code = format!("const ROW_PIXELS = {ROW_PIXELS}; {STORE_PIXELS}");
            let stage = object(&[("module", create("createShaderModule", &[("code", code.into())])?)]);
            *pipeline = create("createComputePipeline", &[("layout", "auto".into()), ("compute", stage)])?;
        }
        let entry = |binding: u32, resource| object(&[("binding", binding.into()), ("resource", resource)]);
        let pixels = object(&[("buffer", raw_buffer(buffer))]);
        let entries = Array::of2(&entry(0, pixels), &entry(1, gpu_call(texture, "createView", &[])?));
        let layout = gpu_call(&pipeline, "getBindGroupLayout", &[0.into()])?;
        let group = create("createBindGroup", &[("layout", layout), ("entries", entries.into())])?;
        let [width, height, _] = view.shape.size;
        self.raw.submit(&|encoder| {
            let pass = gpu_call(encoder, "beginComputePass", &[])?;
            gpu_call(&pass, "setPipeline", std::slice::from_ref(&pipeline))?;
            gpu_call(&pass, "setBindGroup", &[0.into(), group.clone()])?;
            gpu_call(&pass, "dispatchWorkgroups", &[width.div_ceil(32).into(), height.div_ceil(8).into()])?;
            gpu_call(&pass, "end", &[])
        })
    }
}
