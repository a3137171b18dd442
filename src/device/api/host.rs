//! The commands that work on the host: a function to call, or a canvas to draw on.

use js_sys::Uint8Array;
use wasm_bindgen::JsValue;

use crate::{
    Argument, Buffer, Command, Result, Texture,
    device::{interop::HostObject, signal::LocalFuture, submit::HostCallee},
    ops::Callee,
    util::unique_id,
};

/// Calls `function` with the bytes of `reads` and then of `writes`, as the host lays them out. It gives the new bytes
/// of `writes`. Later work waits for it, so it cannot wait for later work.
pub fn host_task<F: Future<Output = Result<Vec<Uint8Array>>> + 'static>(
    reads: &[Buffer],
    writes: &[Buffer],
    function: impl Fn(Vec<Uint8Array>) -> F + 'static,
) -> Result<Command> {
    let function = Box::new(move |arrays| Box::pin(function(arrays)) as LocalFuture<_>);
    HostCallee::task(function, unique_id(), HostObject::Strong(JsValue::UNDEFINED), reads, writes)
}

/// Calls `function` at each run, in order and with no wait, to encode the app's own passes and copies. `reads` and
/// `writes` are the buffers and textures that those use, or params of them.
pub fn encode(
    reads: &[Argument],
    writes: &[Argument],
    function: impl Fn(&mut wgpu::CommandEncoder) -> Result + 'static,
) -> Result<Command> {
    let function = Box::new(move |encoder: &mut wgpu::CommandEncoder, _: &JsValue| function(encoder));
    HostCallee::encode(function, unique_id(), HostObject::Strong(JsValue::UNDEFINED), reads, writes)
}

/// Shows a `[width, height]` buffer on an `HTMLCanvasElement` or `OffscreenCanvas`, which takes its size. `u32` is
/// RGBA8 with red lowest. Floats, and any numbers given a `scale`, are grey from the first of that to the second.
pub fn show(from: &Buffer, canvas: &JsValue, scale: Option<[Argument; 2]>) -> Result<Command> {
    let arguments = [from.into()].into_iter().chain(scale.into_iter().flatten()).collect();
    let canvas = Texture::of_canvas(HostObject::Strong(canvas.clone()), &from.allocation.owner)?;
    Command::builtin(Callee::Show(canvas), arguments)
}
