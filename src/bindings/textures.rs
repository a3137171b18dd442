//! Textures and samplers.

use wasm_bindgen::prelude::*;

use super::handles::register;
use crate::{Result, Texture, resource::Contents};

/// A handle, and the extents.
#[wasm_bindgen]
pub fn texture(texture: &JsValue, descriptor: &JsValue) -> Result<Vec<f64>> {
    let texture = Texture::of_webgpu(texture, descriptor)?;
    let shape = texture.require_texels()?.shape();
    Ok([register(texture)].into_iter().chain(shape.extents().iter().map(|extent| f64::from(*extent))).collect())
}

/// A sampler, or else an external texture.
#[wasm_bindgen]
pub fn opaque_texture(object: JsValue, is_sampler: bool) -> f64 {
    register(Texture::of_opaque(object, if is_sampler { Contents::Sampler } else { Contents::External }))
}
