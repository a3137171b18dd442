//! WGSL's texture and sampler types, and the calls that take them.
//!
//! A texture is never a value of the IR. It is a parameter, and each [`TextureCall`] names the ones that it uses.

use std::fmt;

use super::value_type::ValueType;
use crate::{Scalar, Type};

const STORAGE_FORMATS: &str = "r8unorm r8snorm r8uint r8sint r16unorm r16snorm r16uint r16sint r16float r32uint r32sint \
    r32float rg8unorm rg8snorm rg8uint rg8sint rg16unorm rg16snorm rg16uint rg16sint rg16float rg32uint rg32sint \
    rg32float rgba8unorm rgba8snorm rgba8uint rgba8sint rgba16unorm rgba16snorm rgba16uint rgba16sint rgba16float \
    rgba32uint rgba32sint rgba32float bgra8unorm rgb10a2unorm rgb10a2uint rg11b10ufloat";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dimension {
    D1,
    D2,
    D2Array,
    D3,
    Cube,
    CubeArray,
}

impl Dimension {
    const ALL: [Self; 6] = [Self::D1, Self::D2, Self::D2Array, Self::D3, Self::Cube, Self::CubeArray];

    /// As WebGPU spells it. WGSL has `_` for `-`.
    pub fn name(self) -> &'static str {
        ["1d", "2d", "2d-array", "3d", "cube", "cube-array"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|dimension| dimension.name() == name.replace('_', "-"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StorageAccess {
    Read,
    Write,
    ReadWrite,
}

impl StorageAccess {
    /// As WGSL spells it.
    fn name(self) -> &'static str {
        ["read", "write", "read_write"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextureType {
    Sampler { compares: bool },
    External,
    Sampled { dimension: Dimension, scalar: Scalar, is_multisampled: bool },
    Depth { dimension: Dimension, is_multisampled: bool },
    Storage { dimension: Dimension, format: &'static str, access: StorageAccess },
}

/// The scalar that a shader gets from texels of this format.
pub fn scalar_of_format(format: &str) -> Scalar {
    if format.ends_with("uint") || format == "stencil8" {
        Scalar::U32
    } else if format.ends_with("sint") {
        Scalar::I32
    } else {
        Scalar::F32
    }
}

impl TextureType {
    /// The type with this name and these template arguments, if WGSL has it.
    pub fn parse(name: &str, template: &[&str]) -> Option<Self> {
        match (name, template) {
            ("sampler", []) => return Some(Self::Sampler { compares: false }),
            ("sampler_comparison", []) => return Some(Self::Sampler { compares: true }),
            ("texture_external", []) => return Some(Self::External),
            _ => {}
        }
        let class = name.strip_prefix("texture_")?;
        if let (Some(dimension), [format, access]) = (class.strip_prefix("storage_"), template) {
            let accesses = [StorageAccess::Read, StorageAccess::Write, StorageAccess::ReadWrite];
            return Some(Self::Storage {
                dimension: Dimension::named(dimension)?,
                format: STORAGE_FORMATS.split(' ').find(|known| known == format)?,
                access: accesses.into_iter().find(|known| known.name() == *access)?,
            });
        }
        let layout = class.strip_prefix("depth_").unwrap_or(class);
        let is_multisampled = layout == "multisampled_2d";
        let dimension = if is_multisampled { Dimension::D2 } else { Dimension::named(layout)? };
        match (class.starts_with("depth_"), template) {
            (true, []) => Some(Self::Depth { dimension, is_multisampled }),
            (false, [scalar @ ("f32" | "i32" | "u32")]) => {
                Some(Self::Sampled { dimension, scalar: Scalar::named(scalar)?, is_multisampled })
            }
            _ => None,
        }
    }

    pub fn is_sampler(self) -> bool {
        matches!(self, Self::Sampler { .. })
    }

    /// WebGPU counts a binding of such a type as a write, whatever the shader does with it.
    pub fn is_writable(self) -> bool {
        matches!(self, Self::Storage { access: StorageAccess::Write | StorageAccess::ReadWrite, .. })
    }

    pub fn is_multisampled(self) -> bool {
        matches!(self, Self::Sampled { is_multisampled: true, .. } | Self::Depth { is_multisampled: true, .. })
    }

    pub fn dimension(self) -> Dimension {
        match self {
            Self::Sampled { dimension, .. } | Self::Depth { dimension, .. } | Self::Storage { dimension, .. } => {
                dimension
            }
            Self::Sampler { .. } | Self::External => Dimension::D2,
        }
    }

    pub fn scalar(self) -> Scalar {
        match self {
            Self::Sampled { scalar, .. } => scalar,
            Self::Storage { format, .. } => scalar_of_format(format),
            _ => Scalar::F32,
        }
    }
}

impl fmt::Display for TextureType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let dimension = self.dimension().name().replace('-', "_");
        let samples = if self.is_multisampled() { "multisampled_" } else { "" };
        match self {
            Self::Sampler { compares } => f.write_str(if *compares { "sampler_comparison" } else { "sampler" }),
            Self::External => f.write_str("texture_external"),
            Self::Sampled { scalar, .. } => write!(f, "texture_{samples}{dimension}<{}>", scalar.name()),
            Self::Depth { .. } => write!(f, "texture_depth_{samples}{dimension}"),
            Self::Storage { format, access, .. } => {
                write!(f, "texture_storage_{dimension}<{format}, {}>", access.name())
            }
        }
    }
}

/// A call of one of WGSL's texture functions. Its operands are the arguments besides the texture and the sampler.
#[derive(PartialEq)]
pub struct TextureCall {
    pub function: String,
    /// The parameter that is the texture, and its type.
    pub texture: usize,
    pub ty: TextureType,
    /// The parameter that is the sampler, which follows the texture.
    pub sampler: Option<usize>,
    /// How many operands come before the texture.
    pub position: usize,
}

impl TextureCall {
    pub fn measures(&self) -> bool {
        self.function == "textureDimensions" || self.function.starts_with("textureNum")
    }

    pub fn stores(&self) -> bool {
        self.function == "textureStore"
    }

    /// Only a texture that the kernel writes can change while it runs: WebGPU lets no other binding overlap one.
    pub fn has_effects(&self) -> bool {
        self.ty.is_writable() && !self.measures()
    }

    pub(super) fn result(&self) -> ValueType {
        let is_depth = matches!(self.ty, TextureType::Depth { .. });
        let extents = match self.ty.dimension() {
            Dimension::D1 => 1,
            Dimension::D3 => 3,
            _ => 2,
        };
        ValueType::Concrete(match &self.function["texture".len()..] {
            "Store" => return ValueType::Nothing,
            "Dimensions" => Type::of_width(Scalar::U32, extents),
            "NumLayers" | "NumLevels" | "NumSamples" => Type::U32,
            "Load" | "SampleLevel" | "SampleCompareLevel" if is_depth => Scalar::F32.into(),
            "Load" | "SampleLevel" | "SampleGrad" | "SampleBaseClampToEdge" | "Gather" | "GatherCompare" => {
                Type::Vector(self.ty.scalar(), 4)
            }
            _ => return ValueType::Unknown,
        })
    }
}
