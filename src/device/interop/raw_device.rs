//! The `GPUDevice` and `GPUQueue` under wgpu's, for the calls that wgpu lacks or makes dearer.

use js_sys::{Array, Promise, Uint8Array, futures::JsFuture};
use wasm_bindgen::prelude::*;
use wgpu::{BufferBindingType, ErrorFilter};

use super::js::{call, gpu_call, object};
use crate::{Code, Result, Scalar, kernel::TextureType, task::TextureBinding};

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
    /// Their names are made once, as a string is dear to pass.
    filters: [JsValue; 3],
}

/// The member of a `GPUBindGroupLayoutEntry` that says what it binds.
fn layout_member(TextureBinding { ty, filters }: TextureBinding) -> (&'static str, JsValue) {
    let dimension = ("viewDimension", ty.dimension().name().into());
    let sample_type = match (ty, ty.scalar()) {
        (TextureType::External, _) => return ("externalTexture", object(&[])),
        (TextureType::Sampler { compares }, _) => {
            let blending = if filters { "filtering" } else { "non-filtering" };
            return ("sampler", object(&[("type", if compares { "comparison" } else { blending }.into())]));
        }
        (TextureType::Storage { format, access, .. }, _) => {
            let access = ["read-only", "write-only", "read-write"][access as usize];
            return ("storageTexture", object(&[("access", access.into()), ("format", format.into()), dimension]));
        }
        (TextureType::Depth { .. }, _) => "depth",
        (_, Scalar::U32) => "uint",
        (_, Scalar::I32) => "sint",
        _ if filters => "float",
        _ => "unfilterable-float",
    };
    ("texture", object(&[("sampleType", sample_type.into()), ("multisampled", ty.is_multisampled().into()), dimension]))
}

impl RawDevice {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self {
            device: JsValue::from(device.as_webgpu().cloned()).unchecked_into(),
            queue: JsValue::from(queue.as_webgpu().cloned()).unchecked_into(),
            filters: ["out-of-memory", "validation", "internal"].map(JsValue::from),
        }
    }

    pub(super) fn device(&self) -> &JsValue {
        &self.device
    }

    pub(super) fn create(&self, method: &str, descriptor: &[(&str, JsValue)]) -> Result<JsValue> {
        gpu_call(&self.device, method, &[object(descriptor)])
    }

    /// Gives the scope's bare promise. wgpu makes a future of each, which costs more than making a small buffer, and
    /// panics at an error whose class is no global, as in Node.js.
    pub fn catch<T>(&self, filter: ErrorFilter, call: impl FnOnce() -> T) -> (T, JsValue) {
        self.device.push_error_scope(match filter {
            ErrorFilter::OutOfMemory => &self.filters[0],
            ErrorFilter::Validation => &self.filters[1],
            ErrorFilter::Internal => &self.filters[2],
        });
        let result = call();
        (result, self.device.pop_error_scope())
    }

    /// Writes `size` bytes from `start` on. wgpu takes only wasm memory, which would cost a copy.
    pub fn write_buffer(&self, buffer: &wgpu::Buffer, offset: u32, data: &Uint8Array, start: u32, size: u32) {
        self.queue.write_buffer(&raw_buffer(buffer), offset, data, start, size);
    }

    /// wgpu does not hand out its own.
    pub fn create_encoder(&self) -> Result<JsValue> {
        gpu_call(&self.device, "createCommandEncoder", &[])
    }

    /// Submits what `encode` gives a command encoder at once, ahead of the open batch.
    fn submit(&self, encode: &dyn Fn(&JsValue) -> Result<JsValue>) -> Result {
        let encoder = self.create_encoder()?;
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

    fn layout(&self, members: &mut dyn Iterator<Item = (&str, JsValue)>) -> Result<JsValue> {
        let entry = |(member, binding): (_, u32)| {
            object(&[("binding", binding.into()), ("visibility", COMPUTE_STAGE.into()), member])
        };
        let entries: Array = members.zip(0..).map(entry).collect();
        self.create("createBindGroupLayout", &[("entries", entries.into())])
    }

    pub fn texture_layout(&self, textures: &[TextureBinding]) -> Result<JsValue> {
        self.layout(&mut textures.iter().map(|binding| layout_member(*binding)))
    }

    pub fn bind_group(&self, layout: &JsValue, resources: Vec<JsValue>) -> Result<JsValue> {
        let entry = |(resource, binding): (_, u32)| object(&[("binding", binding.into()), ("resource", resource)]);
        let entries: Array = resources.into_iter().zip(0..).map(entry).collect();
        self.create("createBindGroup", &[("layout", layout.clone()), ("entries", entries.into())])
    }

    /// A bind group of the buffer's first word, as storage.
    pub fn bind_first_word(&self, buffer: &JsValue) -> Result<JsValue> {
        let layout = self.layout(&mut [("buffer", object(&[("type", "storage".into())]))].into_iter())?;
        self.bind_group(&layout, vec![object(&[("buffer", buffer.clone()), ("size", 4.into())])])
    }

    /// Submits a pass that has the bind group, and does nothing.
    pub fn submit_bound(&self, group: &JsValue) -> Result {
        self.submit(&|encoder| {
            let pass = gpu_call(encoder, "beginComputePass", &[])?;
            gpu_call(&pass, "setBindGroup", &[0.into(), group.clone()])?;
            gpu_call(&pass, "end", &[])
        })
    }

    /// wgpu compiles only in turn. This compiles a pipeline on the browser's threads, and wgpu's call for the same one
    /// then finds it in the browser's cache, for as long as the result is held. The first binding has a dynamic offset.
    pub fn precompile(
        &self,
        wgsl: &str,
        buffers: &[BufferBindingType],
        textures: &[TextureBinding],
    ) -> Result<JsFuture> {
        let member = |(ty, binding): (&BufferBindingType, u32)| {
            let ty = match ty {
                BufferBindingType::Uniform => "uniform",
                BufferBindingType::Storage { read_only: false } => "storage",
                BufferBindingType::Storage { read_only: true } => "read-only-storage",
            };
            ("buffer", object(&[("type", ty.into()), ("hasDynamicOffset", (binding == 0).into())]))
        };
        let groups = Array::of1(&self.layout(&mut buffers.iter().zip(0..).map(member))?);
        if !textures.is_empty() {
            groups.push(&self.texture_layout(textures)?);
        }
        let layout = self.create("createPipelineLayout", &[("bindGroupLayouts", groups.into())])?;
        let stage = object(&[("module", self.create("createShaderModule", &[("code", wgsl.into())])?)]);
        let pipeline = self.create("createComputePipelineAsync", &[("layout", layout), ("compute", stage)])?;
        Ok(pipeline.unchecked_into::<Promise>().into())
    }
}
