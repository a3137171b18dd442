//! Asks for a device with all the limits and useful features of its adapter.
//!
//! The device always comes from WebGPU itself. `hand_to_wgpu` then passes it on, and says why.

use js_sys::{Array, Object, Promise, Reflect, Set, futures::JsFuture};
use wasm_bindgen::prelude::*;

use super::js::{self, get, object};
use crate::{
    Code, Info, Limits, Result,
    error::{ensure, error},
    resource::Target,
};

const USEFUL_FEATURES: [&str; 3] = ["shader-f16", "subgroups", "timestamp-query"];

/// Which adapter to prefer where there are several.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PowerPreference {
    /// Usually a discrete GPU.
    #[default]
    HighPerformance,
    /// Usually an integrated GPU.
    LowPower,
}

async fn ask(target: &JsValue, method: &str, options: JsValue) -> Result<JsValue> {
    let asked = js::call(target, method, &[options], Code::NoWebGpu)?;
    let answer = JsFuture::from(Promise::resolve(&asked)).await;
    answer.map_err(|thrown| js::caught(Code::NoWebGpu, "WebGPU gave no device", thrown))
}

fn has(set: &JsValue, name: &str) -> bool {
    set.is_object() && set.unchecked_ref::<Set>().has(&name.into())
}

/// A plain copy of the limits that the adapter lists. A browser refuses any that it does not know.
fn listed_limits(adapter: &JsValue) -> JsValue {
    let limits = get(adapter, "limits");
    let copy = Object::new();
    let mut holder: Object = limits.clone().unchecked_into();
    while holder.is_object() {
        for name in Object::keys(&holder) {
            if let Some(limit) = Reflect::get(&limits, &name).ok().filter(|limit| limit.as_f64().is_some()) {
                let _ = Reflect::set(&copy, &name, &limit);
            }
        }
        holder = Object::get_prototype_of(&holder);
    }
    copy.into()
}

/// Makes wgpu wrap a device of ours. It cannot adopt one, and its own request names limits that Firefox 150 and older
/// refuse. Its casts are unchecked, so a stand-in can answer that request. No other code runs while `gpu` has it.
async fn hand_to_wgpu(gpu: &JsValue, device: &JsValue) -> Result<(wgpu::Device, wgpu::Queue)> {
    let answering = |answer: JsValue| Closure::once_into_js(move || Promise::resolve(&answer));
    let stand_in = object(&[("requestDevice", answering(device.clone()))]);
    let method = object(&[("value", answering(stand_in)), ("configurable", true.into())]);
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let gpu = gpu.unchecked_ref::<Object>();
    let name = JsValue::from("requestAdapter");
    let options = wgpu::RequestAdapterOptions::default();

    let own_method = Object::get_own_property_descriptor(gpu, &name);
    let is_replaced = Reflect::define_property(gpu, &name, method.unchecked_ref()) == Ok(true);
    ensure!(is_replaced, NoWebGpu, "navigator.gpu is frozen, so the runtime cannot take its device");
    let adapter = instance.request_adapter(&options);
    let _ = match own_method.is_object() {
        true => Reflect::define_property(gpu, &name, own_method.unchecked_ref()),
        false => Reflect::delete_property(gpu, &name),
    };

    let adapter = adapter.await.map_err(|cause| error!(NoWebGpu, "wgpu took no adapter: {cause}"))?;
    adapter.request_device(&Default::default()).await.map_err(|cause| error!(NoWebGpu, "wgpu took no device: {cause}"))
}

/// At most `u32::MAX`.
pub(super) fn limit_of(device: &JsValue, name: &str) -> u32 {
    get(&get(device, "limits"), name).as_f64().unwrap_or_default() as u32
}

fn describe(gpu: &JsValue, adapter: &JsValue, device: &JsValue) -> Result<Target> {
    let text = |name: &str| get(&get(device, "adapterInfo"), name).as_string().unwrap_or_default();
    let features = get(device, "features");
    let limit = |name| limit_of(device, name);
    let info = Info {
        vendor: text("vendor"),
        architecture: text("architecture"),
        description: text("description"),
        software: get(adapter, "info.isFallbackAdapter").is_truthy(),
        subgroups: has(&features, "subgroups"),
        f16: has(&features, "shader-f16"),
    };
    let limits = Limits {
        // Generated code addresses bytes with 32 bits.
        buffer_bytes: limit("maxBufferSize").min(limit("maxStorageBufferBindingSize")) & !255,
        buffers_per_kernel: limit("maxStorageBuffersPerShaderStage").min(64),
        group_size: limit("maxComputeInvocationsPerWorkgroup").min(limit("maxComputeWorkgroupSizeX")),
        local_memory_bytes: limit("maxComputeWorkgroupStorageSize"),
    };
    let subgroup_ids = info.subgroups && has(&get(gpu, "wgslLanguageFeatures"), "subgroup_id");
    // Another format costs a copy, and in Firefox crashes the browser if the canvas is in the page.
    let blue_first = js::call(gpu, "getPreferredCanvasFormat", &[], Code::NoWebGpu)? == "bgra8unorm";
    Ok(Target { limits, info, subgroup_ids, blue_first })
}

pub struct Granted {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub target: Target,
}

pub async fn request_device(preference: PowerPreference) -> Result<Granted> {
    let gpu = get(&js_sys::global(), "navigator.gpu");
    ensure!(
        gpu.is_object(),
        NoWebGpu,
        "WebGPU is not available: it needs a browser that has it, and https or localhost"
    );
    let preference = match preference {
        PowerPreference::HighPerformance => "high-performance",
        PowerPreference::LowPower => "low-power",
    };
    let adapter = ask(&gpu, "requestAdapter", object(&[("powerPreference", preference.into())])).await?;
    ensure!(
        adapter.is_object(),
        NoWebGpu,
        "WebGPU has no adapter here: the GPU may be blocked, or turned off in the browser"
    );
    let offered = get(&adapter, "features");
    let features: Array = USEFUL_FEATURES.into_iter().filter(|name| has(&offered, name)).map(JsValue::from).collect();
    let descriptor = object(&[("requiredFeatures", features.into()), ("requiredLimits", listed_limits(&adapter))]);
    let raw_device = ask(&adapter, "requestDevice", descriptor).await?;
    let (device, queue) = hand_to_wgpu(&gpu, &raw_device).await?;
    Ok(Granted { device, queue, target: describe(&gpu, &adapter, &raw_device)? })
}
