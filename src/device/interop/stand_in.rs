//! The seam to wgpu. On the web it adopts no device, buffer or other object that it did not make, and hands out only some.
//!
//! Its casts are unchecked, so a stand-in can answer its request with an object of our choice, and can take note of what
//! it was asked for. No global stays changed, and no object of the app's is changed at all.

use std::cell::Cell;

use js_sys::{Object, Promise, Reflect};
use wasm_bindgen::prelude::*;

use super::js::{get, object};
use crate::{
    Result,
    error::{ensure, error},
};

/// The methods of the stand-in for a device or a texture.
const METHODS: [&str; 5] =
    ["createBuffer", "createBindGroup", "createBindGroupLayout", "createCommandEncoder", "createView"];

thread_local! {
    /// The stand-in's next answer, and after that the descriptor that it was given.
    static EXCHANGED: Cell<JsValue> = const { Cell::new(JsValue::UNDEFINED) };
    static EXCHANGE: Closure<dyn Fn(JsValue) -> JsValue> = Closure::new(|descriptor| EXCHANGED.replace(descriptor));
}

/// Runs `call`, which must run no code of the app's, while a global has this value.
fn with_global<T>(name: &str, value: JsValue, call: impl FnOnce() -> Result<T>) -> Result<T> {
    let global = js_sys::global();
    let key = JsValue::from(name);
    let before = Object::get_own_property_descriptor(&global, &key);
    let property = object(&[("value", value), ("configurable", true.into())]);
    let is_replaced = Reflect::define_property(&global, &key, property.unchecked_ref()) == Ok(true);
    ensure!(is_replaced, NoWebGpu, "the global '{name}' is frozen, so the runtime cannot take its device");
    let result = call();
    let _ = match before.is_object() {
        true => Reflect::define_property(&global, &key, before.unchecked_ref()),
        false => Reflect::delete_property(&global, &key),
    };
    result
}

/// Makes wgpu wrap a device. Its own request names limits that Firefox 150 and older refuse, and it looks for
/// `navigator.gpu` in a window or a worker, which Node.js lacks.
pub async fn hand_to_wgpu(device: &JsValue) -> Result<(wgpu::Device, wgpu::Queue)> {
    let answering = |answer: JsValue| Closure::once_into_js(move || Promise::resolve(&answer));
    let adapter = object(&[("requestDevice", answering(device.clone()))]);
    let navigator = object(&[("gpu", object(&[("requestAdapter", answering(adapter))]))]);
    let start = || Ok(wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle()));
    let instance = with_global("navigator", navigator, || with_global("Window", true.into(), start))?;

    let adapter = instance.request_adapter(&Default::default()).await;
    let adapter = adapter.map_err(|cause| error!(NoWebGpu, "wgpu took no adapter: {cause}"))?;
    adapter.request_device(&Default::default()).await.map_err(|cause| error!(NoWebGpu, "wgpu took no device: {cause}"))
}

fn answering<T>(answer: &JsValue, request: impl FnOnce() -> T) -> T {
    EXCHANGED.set(answer.clone());
    let wrapped = request();
    EXCHANGED.take();
    wrapped
}

/// The descriptor that wgpu gives WebGPU for a request.
fn descriptor_of<T>(request: impl FnOnce() -> T) -> JsValue {
    EXCHANGED.set(Object::new().into());
    request();
    EXCHANGED.take()
}

/// Wraps WebGPU's objects as wgpu's, and the reverse.
pub struct StandIn {
    object: JsValue,
    device: wgpu::Device,
}

impl StandIn {
    /// wgpu must have been handed a real device before, as it tries out a canvas on the first.
    pub async fn new() -> Result<Self> {
        let object = EXCHANGE.with(|exchange| object(&METHODS.map(|method| (method, exchange.as_ref().clone()))));
        Ok(Self { device: hand_to_wgpu(&object).await?.0, object })
    }

    /// wgpu takes it to have this size.
    pub fn buffer(&self, buffer: &JsValue, size: u32) -> wgpu::Buffer {
        let usage = wgpu::BufferUsages::empty();
        let descriptor = wgpu::BufferDescriptor { label: None, size: size.into(), usage, mapped_at_creation: false };
        answering(buffer, || self.device.create_buffer(&descriptor))
    }

    /// For a copy, which leaves all checks to WebGPU.
    pub fn texture(&self, texture: &JsValue) -> wgpu::Texture {
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d::default(),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8Unorm,
            usage: wgpu::TextureUsages::empty(),
            view_formats: &[],
            texture_binding_view_dimension: None,
        };
        self.device.create_texture_from_webgpu_handle(texture.clone().unchecked_into(), &descriptor, None)
    }

    pub fn layout(&self, layout: &JsValue) -> wgpu::BindGroupLayout {
        let descriptor = wgpu::BindGroupLayoutDescriptor { label: None, entries: &[] };
        answering(layout, || self.device.create_bind_group_layout(&descriptor))
    }

    /// Any layout will do.
    pub fn bind_group(&self, group: &JsValue, layout: &wgpu::BindGroupLayout) -> wgpu::BindGroup {
        let descriptor = wgpu::BindGroupDescriptor { label: None, layout, entries: &[] };
        answering(group, || self.device.create_bind_group(&descriptor))
    }

    pub fn encoder(&self, encoder: &JsValue) -> wgpu::CommandEncoder {
        answering(encoder, || self.device.create_command_encoder(&Default::default()))
    }

    /// The `GPUSampler` or `GPUExternalTexture`.
    pub fn unwrap(&self, resource: wgpu::BindingResource) -> JsValue {
        let layout = &self.layout(&self.object);
        let entries = &[wgpu::BindGroupEntry { binding: 0, resource }];
        let request = || self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });
        get(&descriptor_of(request), "entries.0.resource")
    }

    /// The same as a `GPUTextureViewDescriptor`.
    pub fn view_descriptor(&self, descriptor: &wgpu::TextureViewDescriptor) -> JsValue {
        let texture = self.texture(&self.object);
        descriptor_of(|| texture.create_view(descriptor))
    }
}
