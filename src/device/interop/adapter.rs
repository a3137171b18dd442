//! Asks for a device with all the limits and useful features of its adapter, or takes the app's.
//!
//! The device never comes from wgpu. `hand_to_wgpu` passes it on, and says why.

use js_sys::{Array, Object, Promise, Reflect, Set, futures::JsFuture};
use wasm_bindgen::prelude::*;

use super::{
    js::{self, get, object},
    stand_in::{StandIn, hand_to_wgpu},
};
use crate::{Code, Info, Limits, Result, error::ensure, resource::Target};

const USEFUL_FEATURES: [&str; 3] = ["shader-f16", "subgroups", "timestamp-query"];
/// A device in compatibility mode may allow fewer.
const LEAST_GROUP_SIZE: u32 = 256;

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

/// `gpu` is `navigator.gpu`, which Node.js may lack. `adapter` is undefined for the app's device.
fn describe(gpu: &JsValue, adapter: &JsValue, device: &JsValue) -> Result<Target> {
    let text = |name: &str| get(&get(device, "adapterInfo"), name).as_string().unwrap_or_default();
    let features = get(device, "features");
    // At most `u32::MAX`.
    let limit = |name| get(&get(device, "limits"), name).as_f64().unwrap_or_default() as u32;
    let adapter_info = if adapter.is_object() { get(adapter, "info") } else { get(device, "adapterInfo") };
    let info = Info {
        vendor: text("vendor"),
        architecture: text("architecture"),
        description: text("description"),
        software: get(&adapter_info, "isFallbackAdapter").is_truthy(),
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
    ensure!(
        limits.group_size >= LEAST_GROUP_SIZE,
        Limit,
        "the device allows groups of {} items, and the runtime needs core WebGPU's {LEAST_GROUP_SIZE}",
        limits.group_size
    );
    let preferred_format = js::call(gpu, "getPreferredCanvasFormat", &[], Code::NoWebGpu);
    Ok(Target {
        limits,
        subgroup_ids: info.subgroups && has(&get(gpu, "wgslLanguageFeatures"), "subgroup_id"),
        // Another format costs a copy, and in Firefox crashes the browser if the canvas is in the page.
        blue_first: preferred_format.is_ok_and(|format| format == "bgra8unorm"),
        filters_f32: has(&features, "float32-filterable"),
        texture_side: limit("maxTextureDimension2D"),
        info,
    })
}

pub struct Granted {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub stand_in: StandIn,
    pub target: Target,
    pub is_the_apps: bool,
}

fn navigator_gpu() -> JsValue {
    get(&js_sys::global(), "navigator.gpu")
}

async fn grant(adapter: &JsValue, raw_device: &JsValue) -> Result<Granted> {
    let target = describe(&navigator_gpu(), adapter, raw_device)?;
    let (device, queue) = hand_to_wgpu(raw_device).await?;
    Ok(Granted { device, queue, stand_in: StandIn::new().await?, target, is_the_apps: adapter.is_undefined() })
}

pub async fn adopt_device(device: &JsValue) -> Result<Granted> {
    grant(&JsValue::UNDEFINED, device).await
}

/// `needed` are features besides the useful ones.
pub async fn request_device(preference: PowerPreference, needed: &[&str]) -> Result<Granted> {
    let gpu = navigator_gpu();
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
    for name in needed {
        ensure!(has(&offered, name), Feature, "this adapter lacks the feature '{name}'");
    }
    let useful = USEFUL_FEATURES.iter().filter(|name| has(&offered, name));
    let features: Array = useful.chain(needed).map(|name| JsValue::from(*name)).collect();
    let descriptor = object(&[("requiredFeatures", features.into()), ("requiredLimits", listed_limits(&adapter))]);
    grant(&adapter, &ask(&adapter, "requestDevice", descriptor).await?).await
}
