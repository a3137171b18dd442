//! Asks for a device with all the limits and useful features of its adapter.

use wasm_bindgen::JsCast;
use wgpu::Features;

use super::raw;
use crate::{
    Code, Info, Limits, Result,
    error::{ensure, error},
    resource::Target,
};

/// Which adapter to prefer where there are several.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PowerPreference {
    /// Usually a discrete GPU.
    #[default]
    HighPerformance,
    /// Usually an integrated GPU.
    LowPower,
}

pub async fn request(preference: PowerPreference) -> Result<(wgpu::Device, wgpu::Queue, Target)> {
    let gpu = raw::get(&js_sys::global(), "navigator.gpu");
    ensure!(
        gpu.is_object(),
        NoWebGpu,
        "WebGPU is not available: it needs a browser that has it, and https or localhost"
    );
    let power_preference = match preference {
        PowerPreference::HighPerformance => wgpu::PowerPreference::HighPerformance,
        PowerPreference::LowPower => wgpu::PowerPreference::LowPower,
    };
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapter =
        instance.request_adapter(&wgpu::RequestAdapterOptions { power_preference, ..Default::default() }).await;
    let adapter = adapter.map_err(|_| {
        error!(NoWebGpu, "WebGPU has no adapter here: the GPU may be blocked, or turned off in the browser")
    })?;
    let (features, limits) = (
        adapter.features() & (Features::SHADER_F16 | Features::SUBGROUP | Features::TIMESTAMP_QUERY),
        adapter.limits(),
    );
    let descriptor =
        wgpu::DeviceDescriptor { required_features: features, required_limits: limits.clone(), ..Default::default() };
    let (device, queue) = adapter
        .request_device(&descriptor)
        .await
        .map_err(|cause| error!(NoWebGpu, "WebGPU gave no device: {cause}"))?;

    let text = |name: &str| {
        device
            .as_webgpu()
            .and_then(|device| raw::get(&raw::get(device, "adapterInfo"), name).as_string())
            .unwrap_or_default()
    };
    let info = Info {
        vendor: text("vendor"),
        architecture: text("architecture"),
        description: text("description"),
        software: adapter.get_info().device_type == wgpu::DeviceType::Cpu,
        subgroups: features.contains(Features::SUBGROUP),
        f16: features.contains(Features::SHADER_F16),
    };
    let limits = Limits {
        // Generated code addresses bytes with 32 bits.
        buffer_bytes: limits.max_buffer_size.min(limits.max_storage_buffer_binding_size).min(u32::MAX.into()) as u32
            & !255,
        buffers_per_kernel: limits.max_storage_buffers_per_shader_stage.min(64),
        group_size: limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x),
        local_memory_bytes: limits.max_compute_workgroup_storage_size,
    };
    let language = raw::get(&gpu, "wgslLanguageFeatures");
    let subgroup_ids =
        info.subgroups && language.is_object() && language.unchecked_ref::<js_sys::Set>().has(&"subgroup_id".into());
    // Another format costs a copy, and in Firefox crashes the browser if the canvas is in the page.
    let blue_first = raw::call(&gpu, "getPreferredCanvasFormat", &[], Code::NoWebGpu)? == "bgra8unorm";
    Ok((device, queue, Target { limits, info, subgroup_ids, blue_first }))
}
