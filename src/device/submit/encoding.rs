//! The host steps that wait for nothing: the app's own passes, and copies of textures.

use std::rc::Rc;

use wgpu::ErrorFilter;

use super::{
    batcher::Batcher,
    bound_plan::BoundPlan,
    host_callee::{HostCallee, HostFunction},
    journal::Effect,
};
use crate::{
    Result,
    device::{compile::TextureSource, errors::Validity, memory::Backing},
    error::error,
    ops::TextureCopy,
    resource::Aspect,
};

/// Calls the function of the `encode` at `position`. Its commands are a submit of their own, as nobody can tell in time
/// whether they are valid. The queue must be blocked meanwhile.
pub fn call_encoder(batcher: &Batcher, bound: Rc<BoundPlan>, position: usize, ticket: u64) {
    let gpu = batcher.gpu();
    let callee = bound.host_step(position).task.function().map(|function| HostCallee::of(function));
    let Some(HostFunction::Encode(function)) = callee.as_ref().map(|callee| callee.function()) else { return };
    let encode = || -> Result {
        let raw = gpu.raw().create_encoder()?;
        let mut encoder = gpu.stand_in().encoder(&raw);
        function(&mut encoder, &raw)?;
        gpu.queue().submit([encoder.finish()]);
        Ok(())
    };
    batcher.submit();
    let (called, caught) = gpu.scopes().capture(ErrorFilter::Validation, encode);
    let validity = Validity::of(Box::pin(async move {
        called?;
        caught.await.map_err(|cause| error!(Gpu, "the commands of encode are invalid: {cause}"))
    }));
    batcher.note(Effect::Instruction { bound, position, times: 1 }, Some(validity), ticket);
}

/// Adds the copy at `position` to the open batch.
pub fn copy_texture(batcher: &Batcher, bound: &BoundPlan, position: usize, copy: &TextureCopy) -> Result {
    let gpu = batcher.gpu();
    let Some(texels) = copy.texture.texels() else { return Ok(()) };
    let (home, rows) = &bound.host_step(position).homes[usize::from(!copy.is_to_texture)];
    let allocation = bound.allocation(*home);
    let backing = Backing::find(allocation).ok_or_else(|| error!(Disposed, "{} was disposed", allocation.name()))?;
    // Only a canvas makes calls here, and their errors spoil the copy too.
    let is_canvas = TextureSource::of(&copy.texture).is_canvas();
    let texture = gpu.quietly(is_canvas, || TextureSource::current(&copy.texture, gpu, &|| batcher.submit()))?;

    let subresources = texels.first_level();
    let texture = wgpu::TexelCopyTextureInfo {
        texture: &gpu.stand_in().texture(&texture),
        mip_level: subresources.levels.start,
        origin: wgpu::Origin3d { x: 0, y: 0, z: subresources.layers.start },
        aspect: match subresources.aspect {
            Some(Aspect::Depth) => wgpu::TextureAspect::DepthOnly,
            Some(Aspect::Stencil) => wgpu::TextureAspect::StencilOnly,
            None => wgpu::TextureAspect::All,
        },
    };
    let layout = wgpu::TexelCopyBufferLayout {
        offset: rows.offset.into(),
        bytes_per_row: Some(rows.pitch[0] * rows.ty.stride()),
        rows_per_image: Some(rows.pitch[1] / rows.pitch[0]),
    };
    let buffer = wgpu::TexelCopyBufferInfo { buffer: backing.buffer().wgpu(), layout };
    let [width, height, depth_or_array_layers] = rows.shape.size;
    let size = wgpu::Extent3d { width, height, depth_or_array_layers };
    if copy.is_to_texture {
        batcher.batch().encoder(gpu).copy_buffer_to_texture(buffer, texture, size);
    } else {
        batcher.batch().encoder(gpu).copy_texture_to_buffer(texture, buffer, size);
    }
    Ok(())
}
