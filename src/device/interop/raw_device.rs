//! The `GPUDevice` and `GPUQueue` under wgpu's, for the calls that wgpu lacks or makes dearer.

use js_sys::{Array, Promise, Uint8Array, futures::JsFuture};
use wasm_bindgen::prelude::*;
use wgpu::BufferBindingType;

use super::{
    adapter::limit_of,
    js::{call, gpu_call, object},
};
use crate::{Code, Result, Shape, error::ensure};

const COMPUTE_STAGE: u32 = 4;

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    type Queue;
    #[wasm_bindgen(method, js_name = writeBuffer)]
    fn write_buffer(this: &Queue, buffer: &JsValue, offset: u32, data: &Uint8Array, start: u32, size: u32);

    #[derive(Clone)]
    type Device;
    #[wasm_bindgen(method, js_name = pushErrorScope)]
    fn push_error_scope(this: &Device, filter: &JsValue);
    #[wasm_bindgen(method, js_name = popErrorScope)]
    fn pop_error_scope(this: &Device) -> JsValue;
}

/// wgpu asks that its callbacks be `Send`, though on the web they never leave the thread.
pub struct AssertSend<T>(pub T);

// SAFETY: without the `atomics` target feature, wasm has one thread, and wgpu's web backend calls back on it.
#[cfg(not(target_feature = "atomics"))]
unsafe impl<T> Send for AssertSend<T> {}

impl<T> AssertSend<T> {
    pub fn get(&self) -> &T {
        &self.0
    }
}

pub(super) fn raw_buffer(buffer: &wgpu::Buffer) -> JsValue {
    buffer.as_webgpu().cloned().into()
}

#[derive(Clone)]
pub struct RawDevice {
    device: Device,
    queue: Queue,
    /// Made once, as a string is dear to pass.
    out_of_memory: JsValue,
}

impl RawDevice {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self {
            device: JsValue::from(device.as_webgpu().cloned()).unchecked_into(),
            queue: JsValue::from(queue.as_webgpu().cloned()).unchecked_into(),
            out_of_memory: "out-of-memory".into(),
        }
    }

    pub(super) fn device(&self) -> &JsValue {
        &self.device
    }

    pub(super) fn create(&self, method: &str, descriptor: &[(&str, JsValue)]) -> Result<JsValue> {
        gpu_call(&self.device, method, &[object(descriptor)])
    }

    /// Gives the scope's bare promise. wgpu makes a future of each, which costs more than making a small buffer.
    pub fn catch_out_of_memory<T>(&self, call: impl FnOnce() -> T) -> (T, JsValue) {
        self.device.push_error_scope(&self.out_of_memory);
        let result = call();
        (result, self.device.pop_error_scope())
    }

    /// Writes `size` bytes from `start` on. wgpu takes only wasm memory, which would cost a copy.
    pub fn write_buffer(&self, buffer: &wgpu::Buffer, offset: u32, data: &Uint8Array, start: u32, size: u32) {
        self.queue.write_buffer(&raw_buffer(buffer), offset, data, start, size);
    }

    /// Submits what `encode` gives a command encoder at once, ahead of the open batch.
    pub(super) fn submit(&self, encode: &dyn Fn(&JsValue) -> Result<JsValue>) -> Result {
        let encoder = gpu_call(&self.device, "createCommandEncoder", &[])?;
        encode(&encoder)?;
        let commands = Array::of1(&gpu_call(&encoder, "finish", &[])?);
        gpu_call(&self.queue, "submit", &[commands.into()]).map(drop)
    }

    /// The same for one of the encoder's copies.
    pub(super) fn submit_copy(&self, method: &str, arguments: &[JsValue]) -> Result {
        self.submit(&|encoder| gpu_call(encoder, method, arguments))
    }

    pub(super) fn copy_external_image(&self, arguments: &[JsValue]) -> Result {
        call(&self.queue, "copyExternalImageToTexture", arguments, Code::Argument).map(drop)
    }

    pub fn check_texture_size(&self, shape: Shape) -> Result {
        let limit = limit_of(&self.device, "maxTextureDimension2D");
        ensure!(
            shape.size.iter().all(|extent| *extent <= limit),
            Limit,
            "a picture of {shape} is past this device's limit of {limit} a side"
        );
        Ok(())
    }

    /// wgpu compiles only in turn. This compiles a pipeline on the browser's threads, and wgpu's call for the same one
    /// then finds it in the browser's cache, for as long as the result is held. The first binding has a dynamic offset.
    pub fn precompile(&self, wgsl: &str, bindings: &[BufferBindingType]) -> Result<JsFuture> {
        let entry = |(ty, binding): (&BufferBindingType, u32)| {
            let ty = match ty {
                BufferBindingType::Uniform => "uniform",
                BufferBindingType::Storage { read_only: false } => "storage",
                BufferBindingType::Storage { read_only: true } => "read-only-storage",
            };
            let buffer = object(&[("type", ty.into()), ("hasDynamicOffset", (binding == 0).into())]);
            object(&[("binding", binding.into()), ("visibility", COMPUTE_STAGE.into()), ("buffer", buffer)])
        };
        let entries: Array = bindings.iter().zip(0..).map(entry).collect();
        let groups = Array::of1(&self.create("createBindGroupLayout", &[("entries", entries.into())])?);
        let layout = self.create("createPipelineLayout", &[("bindGroupLayouts", groups.into())])?;
        let stage = object(&[("module", self.create("createShaderModule", &[("code", wgsl.into())])?)]);
        let pipeline = self.create("createComputePipelineAsync", &[("layout", layout), ("compute", stage)])?;
        Ok(pipeline.unchecked_into::<Promise>().into())
    }
}
