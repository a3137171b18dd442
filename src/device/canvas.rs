//! Buffers onto canvases. wgpu would turn the exceptions of a canvas into panics, so this goes to WebGPU directly.

use std::rc::Rc;

use js_sys::Array;
use wasm_bindgen::JsValue;

use super::{
    Engine, Runtime,
    host::{Host, HostStep},
    journal::Effect,
    picture::{COPY_DST, RENDER_ATTACHMENT, RGBA, copy_ends, extent},
    raw::{call, get, gpu_call, object},
    run::Bound,
    signal::Signal,
};
use crate::{
    Argument, Buffer, Call, Code, Command, Result,
    error::ensure,
    layout::View,
    ops::{Callee, picture::ROW_PIXELS},
};

const STORAGE_BINDING: u32 = 8;

/// It follows a constant `ROW_PIXELS`.
const STORE_PIXELS: &str = "@group(0) @binding(0) var<storage> pixels: array<u32>; \
    @group(0) @binding(1) var canvas: texture_storage_2d<rgba8unorm, write>; \
    @compute @workgroup_size(32, 8) fn main(@builtin(global_invocation_id) p: vec3u) { \
    let size = textureDimensions(canvas); \
    let pitch = (size.x + ROW_PIXELS - 1) / ROW_PIXELS * ROW_PIXELS; \
    if (all(p.xy < size)) { textureStore(canvas, p.xy, unpack4x8unorm(pixels[p.x + p.y * pitch])); } }";

fn context_of(canvas: &JsValue) -> Result<JsValue> {
    let context = call(canvas, "getContext", &["webgpu".into()], Code::Argument)?;
    ensure!(context.is_object(), Argument, "the canvas already has a context that is not WebGPU's");
    Ok(context)
}

impl Callee {
    pub(crate) fn show(canvas: Host) -> Result<Self> {
        context_of(&canvas.object())?;
        Ok(Callee::Show(Rc::new(canvas)))
    }
}

/// Shows a `[width, height]` buffer on an `HTMLCanvasElement` or `OffscreenCanvas`, which takes its size. `u32` is
/// RGBA8 with red lowest. Floats, and any numbers given a `scale`, are grey from the first of that to the second.
pub fn show(from: &Buffer, canvas: &JsValue, scale: Option<[Argument; 2]>) -> Result<Command> {
    let scale = ["min", "max"].into_iter().zip(scale.into_iter().flatten());
    Command::call(
        Callee::show(Host { function: None, id: 0, object: canvas.clone(), is_weak: false })?,
        scale.fold(Call::new().arg("from", from), |call, (name, limit)| call.arg(name, limit)),
    )
}

impl Engine {
    /// A shader fills a large texture several times as fast as a copy, but can only store to RGBA.
    fn store_pixels(&self, texture: &JsValue, buffer: &wgpu::Buffer, view: &View) -> Result {
        let create = |method, descriptor: &[_]| gpu_call(&self.raw_device, method, &[object(descriptor)]);
        let mut pipeline = self.caches.pixel_pipeline.borrow_mut();
        if pipeline.is_undefined() {
            let code = format!("const ROW_PIXELS = {ROW_PIXELS}; {STORE_PIXELS}");
            let stage = object(&[("module", create("createShaderModule", &[("code", code.into())])?)]);
            *pipeline = create("createComputePipeline", &[("layout", "auto".into()), ("compute", stage)])?;
        }
        let entry = |binding: u32, resource| object(&[("binding", binding.into()), ("resource", resource)]);
        let pixels = object(&[("buffer", buffer.as_webgpu().cloned().into())]);
        let entries = Array::of2(&entry(0, pixels), &entry(1, gpu_call(texture, "createView", &[])?));
        let layout = gpu_call(&pipeline, "getBindGroupLayout", &[0.into()])?;
        let group = create("createBindGroup", &[("layout", layout), ("entries", entries.into())])?;
        let [width, height, _] = view.shape.size;
        self.submit_raw(&|encoder| {
            let pass = gpu_call(encoder, "beginComputePass", &[])?;
            gpu_call(&pass, "setPipeline", std::slice::from_ref(&pipeline))?;
            gpu_call(&pass, "setBindGroup", &[0.into(), group.clone()])?;
            gpu_call(&pass, "dispatchWorkgroups", &[width.div_ceil(32).into(), height.div_ceil(8).into()])?;
            gpu_call(&pass, "end", &[])
        })
    }
}

impl Runtime {
    fn draw(&self, canvas: &JsValue, buffer: &wgpu::Buffer, view: &View) -> Result {
        self.check_texture_size(view.shape)?;
        let (engine, context, blue_first) = (self.engine(), &context_of(canvas)?, self.0.target.blue_first);
        for (name, size) in
            ["width", "height"].into_iter().zip(view.shape.size).filter(|(name, size)| get(canvas, name) != *size)
        {
            let _ = js_sys::Reflect::set(canvas, &name.into(), &size.into());
        }
        let (format, usage) = if blue_first { ("bgra8unorm", COPY_DST) } else { (RGBA, STORAGE_BINDING) };
        let wanted = [
            ("device", engine.raw_device.clone()),
            ("format", format.into()),
            ("usage", (usage | RENDER_ATTACHMENT).into()),
            ("alphaMode", "premultiplied".into()),
        ];
        let current = gpu_call(context, "getConfiguration", &[])?;
        if wanted.iter().any(|(name, value)| get(&current, name) != *value) {
            gpu_call(context, "configure", &[object(&wanted)])?;
        }
        let texture = gpu_call(context, "getCurrentTexture", &[])?;
        if !blue_first {
            return engine.store_pixels(&texture, buffer, view);
        }
        let [texture, rows] = copy_ends(&texture, buffer, view);
        engine.submit_copy("copyBufferToTexture", &[rows, texture, extent(view)])
    }

    /// Runs the plan's host step at `position` if it only shows pixels, which needs no waiting.
    pub(super) fn try_show(&self, bound: &Rc<Bound>, position: usize, ticket: u64) -> Option<()> {
        let HostStep { task, homes, .. } = bound.host_step(position);
        let (canvas, (home, view)) =
            (Some(Host::of(&task.function)).filter(|host| host.function.is_none())?, homes.first()?);
        let (pixels, mut drawn) = (bound.buffer(*home).backing()?, Ok(()));
        self.submit_batch();
        let verdict =
            self.engine().scopes.using(&mut || drawn = self.draw(&canvas.object(), &pixels.memory.buffer, view));
        let outcome = Signal::of(Box::pin(async { drawn.and(verdict.await) }));
        self.note(Effect::Step(bound.clone(), position, 1), Some(outcome), ticket);
        Some(())
    }
}
