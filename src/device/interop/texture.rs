//! Textures, their views and their bind groups.
//!
//! These go to WebGPU directly: wgpu would need each format and descriptor translated there and back, and turns
//! exceptions, such as that of a closed image, into panics.

use js_sys::Array;
use wasm_bindgen::{JsCast, JsValue};

use super::{
    RawDevice,
    js::{call, caught, get, gpu_call, object},
};
use crate::{
    Code, Result, Shape,
    error::error,
    kernel::{Dimension, TextureType},
    resource::{Aspect, Subresources, Texels, Usage, ViewDescriptor},
};

pub const RGBA: &str = "rgba8unorm";
pub(super) const RENDER_ATTACHMENT: u32 = 16;
const ASPECTS: [&str; 2] = ["depth-only", "stencil-only"];

pub fn number_of(object: &JsValue, name: &str) -> Option<u32> {
    get(object, name).as_f64().map(|number| number as u32)
}

/// From a `GPUTextureViewDescriptor`.
pub fn read_view(descriptor: &JsValue) -> Result<ViewDescriptor> {
    let dimension = get(descriptor, "dimension")
        .as_string()
        .map(|name| Dimension::named(&name).ok_or_else(|| error!(Argument, "'{name}' is not the dimension of a view")));
    let aspect = get(descriptor, "aspect");
    Ok(ViewDescriptor {
        dimension: dimension.transpose()?,
        aspect: [Aspect::Depth, Aspect::Stencil].into_iter().find(|known| aspect == ASPECTS[*known as usize]),
        first_level: number_of(descriptor, "baseMipLevel").unwrap_or(0),
        levels: number_of(descriptor, "mipLevelCount"),
        first_layer: number_of(descriptor, "baseArrayLayer"),
        layers: number_of(descriptor, "arrayLayerCount"),
    })
}

/// The view that a parameter of this type gets.
pub fn create_view(texture: &JsValue, texels: &Texels, ty: TextureType) -> Result<JsValue> {
    let Subresources { levels, layers, aspect } = texels.select(ty);
    let usage = if matches!(ty, TextureType::Storage { .. }) { Usage::StorageBinding } else { Usage::TextureBinding };
    // One aspect has a format of its own, which WebGPU works out.
    let format = if aspect.is_some() { JsValue::UNDEFINED } else { (&texels.format).into() };
    let descriptor = object(&[
        ("format", format),
        ("dimension", ty.dimension().name().into()),
        ("usage", usage.texture_flag().into()),
        ("aspect", aspect.map(|aspect| ASPECTS[aspect as usize]).into()),
        ("baseMipLevel", levels.start.into()),
        ("mipLevelCount", (levels.end - levels.start).into()),
        ("baseArrayLayer", layers.start.into()),
        ("arrayLayerCount", (layers.end - layers.start).into()),
    ]);
    gpu_call(texture, "createView", &[descriptor])
}

fn extent(size: Shape) -> JsValue {
    Array::of2(&size.size[0].into(), &size.size[1].into()).into()
}

/// A new canvas of this size, with the image on it.
fn drawn(image: &JsValue, size: Shape) -> Result<JsValue> {
    let class = get(&js_sys::global(), "OffscreenCanvas");
    let canvas = js_sys::Reflect::construct(class.unchecked_ref::<js_sys::Function>(), extent(size).unchecked_ref())
        .map_err(|thrown| caught(Code::Gpu, "OffscreenCanvas", thrown))?;
    let context = gpu_call(&canvas, "getContext", &["2d".into()])?;
    call(&context, "drawImage", &[image.clone(), 0.into(), 0.into()], Code::Argument).and(Ok(canvas))
}

/// Of an `ImageBitmap`, a canvas or a `VideoFrame`.
pub fn image_size(image: &JsValue) -> Shape {
    let side = |names: [&str; 2]| names.iter().find_map(|name| number_of(image, name)).unwrap_or_default();
    Shape::from([side(["displayWidth", "width"]), side(["displayHeight", "height"])])
}

impl RawDevice {
    /// A texture that can take an image of this size, and be copied to a buffer.
    pub fn texture_for_image(&self, size: Shape) -> Result<JsValue> {
        let usage = Usage::CopySource.texture_flag() | Usage::CopyTarget.texture_flag() | RENDER_ATTACHMENT;
        self.create("createTexture", &[("size", extent(size)), ("format", RGBA.into()), ("usage", usage.into())])
    }

    /// One that kernels can use in the place of the one with these texels.
    pub fn texture_like(&self, texels: &Texels) -> Result<JsValue> {
        let usages = [Usage::TextureBinding, Usage::StorageBinding].into_iter();
        let usage: u32 = usages.filter(|usage| texels.allocation.allows(*usage)).map(Usage::texture_flag).sum();
        let members = [
            ("size", texels.size.into_iter().map(JsValue::from).collect::<Array>().into()),
            ("dimension", ["1d", "2d", "3d"][texels.axes as usize - 1].into()),
            ("mipLevelCount", texels.levels.into()),
            ("format", (&texels.format).into()),
            ("usage", usage.into()),
        ];
        self.create("createTexture", &members)
    }

    /// Copies the image to the texture, ahead of the open batch.
    pub fn copy_image(&self, image: &JsValue, texture: &JsValue, size: Shape) -> Result {
        let target = object(&[("texture", texture.clone())]);
        let take =
            |source: JsValue| self.copy_external_image(&[object(&[("source", source)]), target.clone(), extent(size)]);
        // Firefox takes a `VideoFrame` only by way of a canvas.
        take(image.clone()).or_else(|refusal| drawn(image, size).and_then(take).or(Err(refusal)))
    }
}
