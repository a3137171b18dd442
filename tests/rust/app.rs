use kernelgraph::{wgpu::BufferUsages, *};
use wasm_bindgen_test::wasm_bindgen_test;

use crate::support::*;

struct App {
    device: wgpu::Device,
    queue: wgpu::Queue,
    gpu: Runtime,
}

async fn app() -> Result<App> {
    let adapter = wgpu::Instance::default().request_adapter(&Default::default()).await.unwrap();
    let (device, queue) = adapter.request_device(&Default::default()).await.unwrap();
    Ok(App { gpu: Runtime::on_device(&device).await?, device, queue })
}

#[wasm_bindgen_test]
async fn the_apps_buffer_and_commands_take_part() -> Result {
    let App { device, queue, gpu } = app().await?;
    let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
    let theirs =
        device.create_buffer(&wgpu::BufferDescriptor { label: None, size: 12, usage, mapped_at_creation: false });
    queue.write_buffer(&theirs, 0, &[5, 0, 0, 0]);
    let whole = gpu.wrap_buffer(&theirs, Scalar::U32, None, 0)?;
    gpu.submit(fill(&gpu.wrap_buffer(&theirs, Scalar::U32, None, 4)?, 7)?)?;
    let ours = gpu.buffer(Scalar::U32, 3)?;
    let target = ours.wgpu_buffer()?;
    gpu.submit(encode(&[(&whole).into()], &[(&ours).into()], move |encoder| {
        encoder.copy_buffer_to_buffer(&theirs, 0, &target, 0, 12);
        Ok(())
    })?)?;
    assert_eq!(ours.read::<u32>().await?, [5, 7, 7]);
    Ok(())
}

#[wasm_bindgen_test]
async fn the_apps_texture_is_written_and_sampled() -> Result {
    let App { device, gpu, .. } = app().await?;
    let theirs = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: 2, height: 1, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    let picture = gpu.texture(&theirs, &Default::default())?;
    let blending = wgpu::SamplerDescriptor { mag_filter: wgpu::FilterMode::Linear, ..Default::default() };
    let blend = gpu.sampler(&device.create_sampler(&blending));
    let source = "@kernel fn middle(picture: texture_2d<f32>, blend: sampler, y: array<u32>) {
        y[0] = u32(round(255 * textureSampleLevel(picture, blend, vec2f(0.5), 0).r));
    }";
    let middle = gpu.kernel(source, None).await?;
    let y = gpu.buffer(Scalar::U32, 1)?;
    gpu.submit(copy(&gpu.buffer_from(&[10u32, 30])?, &picture)?)?;
    gpu.submit(middle.call(Call::new().arg("picture", &picture).arg("blend", &blend).arg("y", &y))?)?;
    assert_eq!(y.read::<u32>().await?, [20]);
    Ok(())
}

#[wasm_bindgen_test]
async fn params_give_a_shaders_groups_and_its_repeats() -> Result {
    let gpu = runtime().await;
    let source = "@group(0) @binding(0) var<storage, read_write> total: atomic<u32>;
        @compute @workgroup_size(1) fn main() { atomicAdd(&total, 1u); }";
    let count = gpu.shader(source, None).await?;
    let total = gpu.buffer(Scalar::U32, 1)?;
    let groups = gpu.param(&gpu.buffer_from(&[1u32, 1, 1])?);
    let times = gpu.param(1);
    let graph = gpu.graph();
    graph.add(repeat(&times, count.call(Call::new().arg("total", &total).range_of(&groups))?)?)?;
    let executable = graph.finalize(Optimize::On).await?;
    executable.set(&groups, &gpu.buffer_from(&[2u32, 3, 1])?)?;
    executable.set(&times, 10)?;
    gpu.submit(&executable)?;
    assert_eq!(total.read::<u32>().await?, [60]);
    Ok(())
}
