//! The device's side of textures and samplers, and the bind groups that hold them.
//!
//! A canvas has a new texture for each frame, so these bind groups are made as a dispatch is encoded.

use std::{cell::RefCell, rc::Rc};

use wasm_bindgen::JsValue;
use wgpu::ErrorFilter;

use super::{bind_groups::BindGroup, pipelines::Pipeline};
use crate::{
    Code, Error, Result, Texture,
    device::{
        errors::{Lapse, Validity},
        gpu::Gpu,
        interop::{CanvasSetup, HostObject, create_view},
    },
    resource::{Contents, Provenance, SideTable},
    util::{Cache, commas, unique_id},
};

const GROUPS_KEPT: usize = 64;

thread_local!(static SOURCES: SideTable<Texture, TextureSource> = SideTable::new());

pub enum Origin {
    /// A `GPUTexture`, a `GPUSampler` or a `GPUExternalTexture`.
    Object(JsValue),
    Canvas(HostObject),
}

pub struct TextureSource {
    origin: Origin,
    /// A texture may be one that expires, and nothing tells. So only work that uses it may share a batch.
    validity: Validity,
    /// Those in which it is the newest, so that they go with what is likeliest to go first. By pipeline and texture ids.
    groups: RefCell<Cache<Vec<u64>, Rc<TextureGroup>>>,
}

pub struct TextureGroup {
    /// There is none if WebGPU threw.
    pub group: Option<BindGroup>,
    pub validity: Validity,
}

impl TextureSource {
    pub fn attach(contents: Contents, origin: Origin) -> Texture {
        let lapse = if matches!(contents, Contents::Sampler) { Lapse::Never } else { Lapse::Possible };
        let validity = Validity::known(Ok(())).lapsing(lapse);
        let source = Rc::new(Self { origin, validity, groups: Cache::new(GROUPS_KEPT).into() });
        Texture::new(contents, Some(Rc::new(SOURCES.with(|table| table.insert(source)))))
    }

    pub fn of(texture: &Texture) -> Rc<Self> {
        let key = texture.0.source.as_ref().expect("only native tests make a texture with no source");
        SOURCES.with(|table| table.get(key))
    }

    pub fn validity(&self) -> &Validity {
        &self.validity
    }

    pub fn canvas(&self) -> Option<JsValue> {
        if let Origin::Canvas(canvas) = &self.origin { Some(canvas.get()) } else { None }
    }

    pub fn is_canvas(&self) -> bool {
        matches!(self.origin, Origin::Canvas(_))
    }

    /// WebGPU's object, as of now. `flush` must submit all work that may use a canvas's earlier texture.
    pub fn current(texture: &Texture, gpu: &Gpu, flush: &dyn Fn()) -> Result<JsValue> {
        match &Self::of(texture).origin {
            Origin::Object(object) => Ok(object.clone()),
            Origin::Canvas(canvas) => {
                let texels = texture.require_texels()?;
                let Provenance::AppTexture { usage } = texels.allocation.provenance else {
                    unreachable!("a canvas has a texture's allocation")
                };
                let setup = CanvasSetup { size: [texels.size[0], texels.size[1]], format: &texels.format, usage };
                gpu.raw().canvas_texture(&canvas.get(), setup, flush)
            }
        }
    }
}

pub fn names_of(textures: &[&Texture]) -> String {
    commas(textures.len(), &mut |position| textures[position].name())
}

/// Only the browser's words tell whether the cause is another device.
fn refusal(names: &str, cause: &Error) -> Error {
    let code = if cause.message().to_ascii_lowercase().contains("device") { Code::Foreign } else { cause.code() };
    cause.reworded(code, format_args!("a kernel cannot be given {names}: {cause}"))
}

impl TextureGroup {
    /// `flush` is as for `TextureSource::current`.
    pub fn get(gpu: &Gpu, pipeline: &Pipeline, textures: &[&Texture], flush: &dyn Fn()) -> Rc<Self> {
        let has_canvas = textures.iter().any(|texture| TextureSource::of(texture).is_canvas());
        let Some(newest) = textures.iter().max_by_key(|texture| texture.id()).filter(|_| !has_canvas) else {
            return Self::create(gpu, pipeline, textures, flush);
        };
        let key = textures.iter().map(|texture| texture.id()).chain([pipeline.id]).collect();
        let source = TextureSource::of(newest);
        let mut groups = source.groups.borrow_mut();
        groups.get(&key).unwrap_or_else(|| groups.insert(key, Self::create(gpu, pipeline, textures, flush)))
    }

    fn create(gpu: &Gpu, pipeline: &Pipeline, textures: &[&Texture], flush: &dyn Fn()) -> Rc<Self> {
        let create = || {
            let mut resources = Vec::new();
            for (texture, binding) in textures.iter().zip(&pipeline.textures) {
                let object = TextureSource::current(texture, gpu, flush)?;
                resources.push(match texture.texels() {
                    Some(texels) => create_view(&object, texels, binding.ty)?,
                    None => object,
                });
            }
            let group = gpu.raw().bind_group(&pipeline.texture_layout, resources)?;
            Ok(BindGroup { id: unique_id(), group: gpu.stand_in().bind_group(&group, &pipeline.layout.group) })
        };
        let (group, caught): (Result<BindGroup>, _) = gpu.scopes().capture(ErrorFilter::Validation, create);
        let names = names_of(textures);
        Rc::new(match group {
            Ok(group) => {
                let outcome = async move { caught.await.map_err(|cause| refusal(&names, &cause)) };
                Self { group: Some(group), validity: Validity::of(Box::pin(outcome)) }
            }
            Err(thrown) => Self { group: None, validity: Validity::known(Err(thrown)) },
        })
    }
}
