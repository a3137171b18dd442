//! Images into buffers and buffers onto canvases, through textures and never through the CPU.
//!
//! These go to WebGPU directly: wgpu turns the exceptions that a closed or foreign image throws into panics.

use std::rc::Rc;

use js_sys::Array;
use wasm_bindgen::{JsCast, JsValue};

use super::{
    Runtime,
    host::{Host, HostStep},
    journal::Effect,
    raw::{call, caught, get, object},
    run::Bound,
    signal::Signal,
};
use crate::{
    Argument, Buffer, Call, Code, Command, Result, Shape, Type,
    error::ensure,
    graph,
    layout::View,
    ops::{Callee, picture},
};

const RGBA: &str = "rgba8unorm";
const COPY_SRC: u32 = 1;
const COPY_DST: u32 = 2;
const RENDER_ATTACHMENT: u32 = 16;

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
        Callee::show(Host { function: None, object: canvas.clone(), is_weak: false })?,
        scale.fold(Call::new().arg("from", from), |call, (name, limit)| call.arg(name, limit)),
    )
}

fn extent(view: &View) -> JsValue {
    Array::of2(&view.shape.size[0].into(), &view.shape.size[1].into()).into()
}

/// A new canvas of the view's size, with the image on it.
fn drawn(image: &JsValue, view: &View) -> Result<JsValue> {
    let class = get(&js_sys::global(), "OffscreenCanvas");
    let canvas = js_sys::Reflect::construct(class.unchecked_ref::<js_sys::Function>(), extent(view).unchecked_ref())
        .map_err(|thrown| caught(Code::Gpu, "OffscreenCanvas", thrown))?;
    let context = call(&canvas, "getContext", &["2d".into()], Code::Gpu)?;
    call(&context, "drawImage", &[image.clone(), 0.into(), 0.into()], Code::Argument).and(Ok(canvas))
}

impl Runtime {
    fn check_texture_size(&self, shape: Shape) -> Result {
        let limit = self.engine().device.limits().max_texture_dimension_2d;
        ensure!(
            shape.size.iter().all(|extent| *extent <= limit),
            Limit,
            "a picture of {shape} is past this device's limit of {limit} a side"
        );
        Ok(())
    }

    /// Submits one copy between a texture and padded pixels, at once.
    fn copy_pixels(&self, texture: JsValue, buffer: &wgpu::Buffer, view: &View, to_texture: bool) -> Result {
        let buffer = buffer.as_webgpu().cloned().into();
        let pixels =
            object(&[("buffer", buffer), ("offset", view.offset.into()), ("bytesPerRow", (4 * view.pitch[0]).into())]);
        let texture = object(&[("texture", texture)]);
        let (method, from, to) = if to_texture {
            ("copyBufferToTexture", pixels, texture)
        } else {
            ("copyTextureToBuffer", texture, pixels)
        };
        self.engine().submit_copy(method, &[from, to, extent(view)])
    }

    fn take_image(&self, image: &JsValue, pixels: &Buffer) -> Result {
        let (engine, view, usage) = (self.engine(), &pixels.view, COPY_SRC | COPY_DST | RENDER_ATTACHMENT);
        let descriptor = object(&[("size", extent(view)), ("format", RGBA.into()), ("usage", usage.into())]);
        let create = || call(&engine.raw_device, "createTexture", &[descriptor], Code::Gpu);
        let texture = engine.scopes.allocating(4 * view.len(), create).0?;
        let take = |source: JsValue| {
            let arguments = [object(&[("source", source)]), object(&[("texture", texture.clone())]), extent(view)];
            call(&engine.raw_queue, "copyExternalImageToTexture", &arguments, Code::Argument)
        };
        // Firefox takes a `VideoFrame` only by way of a canvas.
        let taken = take(image.clone()).or_else(|refusal| drawn(image, view).and_then(take).or(Err(refusal)));
        let copied = taken
            .and_then(|_| self.copy_pixels(texture.clone(), &pixels.allocation.backed()?.memory.buffer, view, false));
        call(&texture, "destroy", &[], Code::Gpu).and(copied)
    }

    fn draw(&self, canvas: &JsValue, buffer: &wgpu::Buffer, view: &View) -> Result {
        self.check_texture_size(view.shape)?;
        let (device, context) = (&self.engine().raw_device, &context_of(canvas)?);
        for (name, size) in
            ["width", "height"].into_iter().zip(view.shape.size).filter(|(name, size)| get(canvas, name) != *size)
        {
            let _ = js_sys::Reflect::set(canvas, &name.into(), &size.into());
        }
        let (wanted, current) = (
            [
                ("device", device.clone()),
                ("format", if self.0.target.blue_first { "bgra8unorm" } else { RGBA }.into()),
                ("usage", (COPY_DST | RENDER_ATTACHMENT).into()),
                ("alphaMode", "premultiplied".into()),
            ],
            call(context, "getConfiguration", &[], Code::Gpu)?,
        );
        if wanted.iter().any(|(name, value)| get(&current, name) != *value) {
            call(context, "configure", &[object(&wanted)], Code::Gpu)?;
        }
        self.copy_pixels(call(context, "getCurrentTexture", &[], Code::Gpu)?, buffer, view, true)
    }

    /// Runs the plan's host step at `position` if it only shows pixels, which needs no waiting.
    pub(super) fn try_show(&self, bound: &Rc<Bound>, position: usize, ticket: u64) -> Option<()> {
        let HostStep { host, homes, .. } = bound.host_step(position);
        let (canvas, (home, view)) = (Some(Host::of(host)).filter(|host| host.function.is_none())?, homes.first()?);
        let (pixels, mut drawn) = (bound.buffer(*home).backing()?, Ok(()));
        self.submit_batch();
        let verdict =
            self.engine().scopes.using(&mut || drawn = self.draw(&canvas.object(), &pixels.memory.buffer, view));
        let outcome = Signal::of(Box::pin(async { drawn.and(verdict.await) }));
        self.note(Effect::Step(bound.clone(), position, 1), Some(outcome), ticket);
        Some(())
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
