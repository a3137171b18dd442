//! Textures and samplers, as commands refer to them.
//!
//! A texture has one allocation, however many views there are of it. That has an element for each layer of each mip
//! level, so hazards and failure marks follow textures just as they do buffers, and as finely as WebGPU tells parts apart.
//!
//! What a view's descriptor leaves open is settled by the parameter that it is given to.

use std::{ops::Range, rc::Rc};

use super::{Allocation, Buffer, Key, Target, Usage};
use crate::{
    Result, Scalar, Shape, Type,
    error::{bail, ensure},
    ir::{Dimension, TextureType, scalar_of_format},
    layout::View,
    util::unique_id,
};

/// A view of one of the app's textures, as an argument.
#[derive(Clone)]
pub struct Texture(pub(crate) Rc<TextureData>);

/// One of the app's samplers, as an argument.
#[derive(Clone)]
pub struct Sampler(pub(crate) Texture);

pub(crate) struct TextureData {
    pub id: u64,
    pub contents: Contents,
    /// The device layer's side of it. The textures of native tests have none.
    pub source: Option<Rc<Key<Texture>>>,
}

pub(crate) enum Contents {
    Sampler,
    /// A video's frame, which nothing can write.
    External,
    Texels(Texels),
}

#[derive(Clone)]
pub(crate) struct Texels {
    pub allocation: Rc<Allocation>,
    /// As the view has it.
    pub format: String,
    /// Of the first mip level. The last is the depth, or else the number of layers.
    pub size: [u32; 3],
    /// Of the texture itself: 1, 2 or 3.
    pub axes: u32,
    pub levels: u32,
    pub is_multisampled: bool,
    pub view: ViewDescriptor,
}

/// What the app has stated of a view.
#[derive(Clone, Default)]
pub(crate) struct ViewDescriptor {
    pub dimension: Option<Dimension>,
    pub aspect: Option<Aspect>,
    pub first_level: u32,
    pub levels: Option<u32>,
    pub first_layer: Option<u32>,
    pub layers: Option<u32>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Aspect {
    Depth,
    Stencil,
}

/// The parts of a texture that one use has.
pub(crate) struct Subresources {
    pub levels: Range<u32>,
    pub layers: Range<u32>,
    /// Set if the format has a depth or a stencil.
    pub aspect: Option<Aspect>,
}

impl Texels {
    pub fn layer_count(&self) -> u32 {
        if self.axes == 3 { 1 } else { self.size[2] }
    }

    /// Checks that the view lies within the texture.
    pub fn check_view(&self) -> Result {
        let ViewDescriptor { first_level, levels, first_layer, layers, .. } = self.view;
        let fits = |first: u32, count: Option<u32>, all: u32| {
            first < all && count.is_none_or(|count| (1..=all - first).contains(&count))
        };
        ensure!(
            fits(first_level, levels, self.levels) && fits(first_layer.unwrap_or(0), layers, self.layer_count()),
            Range,
            "the view does not lie within {}, which has {} mip levels and {} layers",
            self.allocation.name(),
            self.levels,
            self.layer_count()
        );
        Ok(())
    }

    /// All that the view has.
    pub fn whole_view(&self) -> Subresources {
        let view = &self.view;
        let first_layer = view.first_layer.unwrap_or(0);
        let layers = view.layers.or(view.dimension.and_then(layers_of));
        let has_one_aspect = match (self.format.starts_with("depth"), self.format.ends_with("stencil8")) {
            (true, false) => Some(Aspect::Depth),
            (false, true) => Some(Aspect::Stencil),
            _ => None,
        };
        Subresources {
            levels: view.first_level..view.levels.map_or(self.levels, |count| view.first_level + count),
            layers: first_layer..layers.map_or(self.layer_count(), |count| first_layer + count),
            aspect: view.aspect.or(has_one_aspect),
        }
    }

    /// What a copy moves: the view's first mip level.
    pub fn first_level(&self) -> Subresources {
        Subresources { levels: self.view.first_level..self.view.first_level + 1, ..self.whole_view() }
    }

    /// Of the view's first mip level. It has a third extent if the texture has a depth, or the view several layers.
    pub fn shape(&self) -> Shape {
        let [width, height, depth] = self.size.map(|extent| (extent >> self.view.first_level).max(1));
        match (self.axes, self.whole_view().layers.len() as u32) {
            (1, _) => width.into(),
            (3, _) => [width, height, depth].into(),
            (_, 1) => [width, height].into(),
            (_, layers) => [width, height, layers].into(),
        }
    }

    /// What a parameter of this type gets.
    pub fn select(&self, ty: TextureType) -> Subresources {
        let mut selected = if matches!(ty, TextureType::Storage { .. }) && self.view.levels.is_none() {
            self.first_level()
        } else {
            self.whole_view()
        };
        if let (Some(first), None, Some(count)) = (self.view.first_layer, self.view.layers, layers_of(ty.dimension())) {
            selected.layers = first..selected.layers.end.min(first + count);
        }
        if self.format.contains("-stencil8") {
            selected.aspect.get_or_insert(if ty.scalar() == Scalar::U32 { Aspect::Stencil } else { Aspect::Depth });
        }
        selected
    }

    /// The elements of the allocation that stand for those.
    pub fn as_buffer(&self, Subresources { levels, layers, .. }: &Subresources) -> Result<Buffer> {
        let all = View::dense(0, Type::U32, 0, [self.layer_count(), self.levels].into());
        let size = [layers.len() as u32, levels.len() as u32];
        Ok(Buffer::of(&self.allocation, all.region([layers.start, levels.start].into(), size.into())?))
    }

    fn check_type(&self, ty: TextureType) -> Result {
        let name = self.allocation.name();
        let format = &self.format;
        let Subresources { levels, layers, aspect } = self.select(ty);
        let has_format = match ty {
            TextureType::Storage { format: wanted, .. } => wanted == format,
            TextureType::Depth { .. } => aspect == Some(Aspect::Depth),
            _ if aspect == Some(Aspect::Stencil) => ty.scalar() == Scalar::U32,
            _ => ty.scalar() == scalar_of_format(format),
        };
        ensure!(has_format, Type, "a {ty} is wanted, and {name} has the format {format}");
        let samples = if self.is_multisampled { "several samples" } else { "one sample" };
        ensure!(ty.is_multisampled() == self.is_multisampled, Type, "a {ty} is wanted, and {name} has {samples}");

        let dimension = ty.dimension();
        let has_shape = match dimension {
            Dimension::D1 => self.axes == 1,
            Dimension::D3 => self.axes == 3,
            Dimension::CubeArray => self.axes == 2 && layers.len().is_multiple_of(6),
            _ => self.axes == 2 && layers_of(dimension).is_none_or(|count| count == layers.len() as u32),
        };
        ensure!(
            has_shape && self.view.dimension.is_none_or(|stated| stated == dimension),
            Type,
            "a {ty} is wanted, and this view of {name} is {}; pick a layer or a dimension with gpu.texture()",
            self.view.dimension.map_or_else(|| self.shape().to_string(), |stated| stated.name().into())
        );
        let is_storage = matches!(ty, TextureType::Storage { .. });
        ensure!(!is_storage || levels.len() == 1, Range, "a {ty} has one mip level, not {}", levels.len());
        self.allocation.check_usage(if is_storage { Usage::StorageBinding } else { Usage::TextureBinding })
    }

    fn is_filterable(&self, target: &Target) -> bool {
        let format = &self.format;
        let is_wide_norm = format.ends_with("16unorm") || format.ends_with("16snorm");
        scalar_of_format(format) == Scalar::F32
            && !format.starts_with("depth")
            && !is_wide_norm
            && (target.filters_f32 || !format.ends_with("32float"))
    }

    /// The bytes of a texel in a copy. WebGPU copies no texels of a compressed format, nor a depth of 24 bits.
    pub fn texel_bytes(&self) -> Option<u32> {
        let format = &self.format[..];
        match self.whole_view().aspect {
            Some(Aspect::Stencil) => return Some(1),
            Some(Aspect::Depth) if format.starts_with("depth16") => return Some(2),
            Some(Aspect::Depth) if format.starts_with("depth32") => return Some(4),
            _ => {}
        }
        let (channels, rest) = format.split_at(format.find(|letter: char| letter.is_ascii_digit())?);
        let channel_bytes = match rest.as_bytes() {
            _ if !matches!(channels, "r" | "rg" | "rgb" | "rgba" | "bgra") => return None,
            [b'8', ..] => 1,
            [b'1', b'6', ..] => 2,
            [b'3', b'2', ..] => 4,
            // Channels of 9, 10 or 11 bits fill one word.
            _ => return Some(4),
        };
        Some(channels.len() as u32 * channel_bytes)
    }
}

/// The layers of every view of this dimension, if that is fixed.
fn layers_of(dimension: Dimension) -> Option<u32> {
    match dimension {
        Dimension::D2Array | Dimension::CubeArray => None,
        Dimension::Cube => Some(6),
        _ => Some(1),
    }
}

impl Texture {
    pub(crate) fn new(contents: Contents, source: Option<Rc<Key<Texture>>>) -> Self {
        Self(Rc::new(TextureData { id: unique_id(), contents, source }))
    }

    pub(crate) fn id(&self) -> u64 {
        self.0.id
    }

    pub(crate) fn texels(&self) -> Option<&Texels> {
        if let Contents::Texels(texels) = &self.0.contents { Some(texels) } else { None }
    }

    pub(crate) fn is_sampler(&self) -> bool {
        matches!(self.0.contents, Contents::Sampler)
    }

    /// For a use that takes no sampler and no external texture.
    pub(crate) fn require_texels(&self) -> Result<&Texels> {
        let Some(texels) = self.texels() else { bail!(Type, "a texture is wanted, and this is {}", self.name()) };
        texels.allocation.check().and(Ok(texels))
    }

    /// The extents of the view's first mip level. An external texture has none.
    pub fn shape(&self) -> Option<Shape> {
        self.texels().map(Texels::shape)
    }

    pub(crate) fn name(&self) -> String {
        match &self.0.contents {
            Contents::Sampler => "a sampler".into(),
            Contents::External => "an external texture".into(),
            Contents::Texels(texels) => texels.allocation.name(),
        }
    }

    /// Checks that a parameter of this type can take it.
    pub(crate) fn check_type(&self, ty: TextureType) -> Result {
        match (&self.0.contents, ty) {
            (Contents::Sampler, TextureType::Sampler { .. }) | (Contents::External, TextureType::External) => Ok(()),
            (Contents::Texels(texels), _) if !ty.is_sampler() && ty != TextureType::External => {
                texels.allocation.check().and(texels.check_type(ty))
            }
            _ => bail!(Type, "a {ty} is wanted, and this is {}", self.name()),
        }
    }

    /// Whether a sampler may blend its texels.
    pub(crate) fn is_filterable(&self, target: &Target) -> bool {
        self.texels().is_none_or(|texels| texels.is_filterable(target))
    }

    /// The same canvas, at the size that one command gives it.
    pub(crate) fn resized(&self, shape: Shape) -> Result<Self> {
        let texels = Texels { size: shape.size, ..self.require_texels()?.clone() };
        Ok(Self::new(Contents::Texels(texels), self.0.source.clone()))
    }
}
