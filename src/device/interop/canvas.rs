//! The texture of a canvas. wgpu would turn the exceptions of a canvas into panics, so this goes to WebGPU directly.

use wasm_bindgen::JsValue;

use super::{
    RawDevice,
    js::{call, get, gpu_call, object},
    texture::RENDER_ATTACHMENT,
};
use crate::{Code, Result, error::ensure};

pub fn webgpu_context(canvas: &JsValue) -> Result<JsValue> {
    let context = call(canvas, "getContext", &["webgpu".into()], Code::Argument)?;
    ensure!(context.is_object(), Argument, "the canvas already has a context that is not WebGPU's");
    Ok(context)
}

/// What a command wants of a canvas's texture.
pub struct CanvasSetup<'a> {
    pub size: [u32; 2],
    pub format: &'a str,
    pub usage: u32,
}

impl RawDevice {
    /// A new size or configuration destroys the texture that the canvas has, so `before_change` is called first.
    pub fn canvas_texture(&self, canvas: &JsValue, setup: CanvasSetup, before_change: &dyn Fn()) -> Result<JsValue> {
        let context = webgpu_context(canvas)?;
        for (name, size) in ["width", "height"].into_iter().zip(setup.size) {
            if get(canvas, name) != size {
                before_change();
                let _ = js_sys::Reflect::set(canvas, &name.into(), &size.into());
            }
        }
        let wanted = [
            ("device", self.device().clone()),
            ("format", setup.format.into()),
            ("usage", (setup.usage | RENDER_ATTACHMENT).into()),
            ("alphaMode", "premultiplied".into()),
        ];
        let current = gpu_call(&context, "getConfiguration", &[])?;
        if wanted.iter().any(|(name, value)| get(&current, name) != *value) {
            before_change();
            gpu_call(&context, "configure", &[object(&wanted)])?;
        }
        gpu_call(&context, "getCurrentTexture", &[])
    }
}
