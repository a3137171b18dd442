//! The app's textures, samplers and canvases, as arguments.

use std::rc::Rc;

use wasm_bindgen::JsValue;

use super::{app_objects::allocation_of, runtime::Runtime};
use crate::{
    Result, Sampler, Texture,
    device::{
        compile::{Origin, TextureSource},
        interop::{HostObject, RGBA, js::get, number_of, read_view, webgpu_context},
    },
    resource::{Allocation, Contents, Life, Owner, Provenance, Texels, Usage, ViewDescriptor},
};

fn texture_allocation(
    object: &JsValue,
    subresources: u32,
    usage: u32,
    label: Option<String>,
) -> Result<Rc<Allocation>> {
    allocation_of(object, &Owner::default(), &|_| {
        let plain = Allocation::new(Owner::default(), 4 * subresources, Life::Lasting, label.clone());
        Ok(Rc::new(Allocation { provenance: Provenance::AppTexture { usage }, ..plain }))
    })
}

impl Texture {
    /// Of a `GPUTexture`, by a `GPUTextureViewDescriptor` or by `undefined`.
    pub(crate) fn of_webgpu(texture: &JsValue, descriptor: &JsValue) -> Result<Self> {
        let number = |name| number_of(texture, name).unwrap_or(1);
        let text = |object, name| get(object, name).as_string().filter(|text| !text.is_empty());
        let size = ["width", "height", "depthOrArrayLayers"].map(number);
        let axes = match text(texture, "dimension").as_deref() {
            Some("1d") => 1,
            Some("3d") => 3,
            _ => 2,
        };
        let levels = number("mipLevelCount");
        let subresources = if axes == 3 { levels } else { levels.saturating_mul(size[2]) };
        let texels = Texels {
            allocation: texture_allocation(
                texture,
                subresources.min(1 << 24),
                number("usage"),
                text(texture, "label"),
            )?,
            format: text(descriptor, "format").or_else(|| text(texture, "format")).unwrap_or_default(),
            size,
            axes,
            levels,
            is_multisampled: number("sampleCount") > 1,
            view: read_view(descriptor)?,
        };
        texels.check_view()?;
        Ok(TextureSource::attach(Contents::Texels(texels), Origin::Object(texture.clone())))
    }

    /// Of a `GPUSampler` or a `GPUExternalTexture`.
    pub(crate) fn of_opaque(object: JsValue, contents: Contents) -> Self {
        TextureSource::attach(contents, Origin::Object(object))
    }

    /// Each command gives it its size.
    pub(crate) fn of_canvas(canvas: HostObject, owner: &Owner) -> Result<Self> {
        let object = canvas.get();
        webgpu_context(&object)?;
        let blue_first = owner.0.as_ref().is_some_and(|home| home.target.blue_first);
        let (format, usage) =
            if blue_first { ("bgra8unorm", Usage::CopyTarget) } else { (RGBA, Usage::StorageBinding) };
        let texels = Texels {
            allocation: texture_allocation(&object, 1, usage.texture_flag(), Some("canvas".into()))?,
            format: format.into(),
            size: [1; 3],
            axes: 2,
            levels: 1,
            is_multisampled: false,
            view: ViewDescriptor::default(),
        };
        Ok(TextureSource::attach(Contents::Texels(texels), Origin::Canvas(canvas)))
    }
}

impl Runtime {
    /// A view of the app's texture. The parameter that it is given to settles what the descriptor leaves open.
    pub fn texture(&self, texture: &wgpu::Texture, view: &wgpu::TextureViewDescriptor) -> Result<Texture> {
        self.check()?;
        let descriptor = self.engine().gpu.stand_in().view_descriptor(view);
        Texture::of_webgpu(&texture.as_webgpu().cloned().into(), &descriptor)
    }

    /// The app's sampler, as an argument.
    pub fn sampler(&self, sampler: &wgpu::Sampler) -> Sampler {
        let object = self.engine().gpu.stand_in().unwrap(wgpu::BindingResource::Sampler(sampler));
        Sampler(Texture::of_opaque(object, Contents::Sampler))
    }

    /// A video's frame, as an argument of the type `texture_external`.
    pub fn external_texture(&self, frame: &wgpu::ExternalTexture) -> Texture {
        let object = self.engine().gpu.stand_in().unwrap(wgpu::BindingResource::ExternalTexture(frame));
        Texture::of_opaque(object, Contents::External)
    }
}
