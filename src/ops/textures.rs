//! Textures as a kernel's arguments, and copies between them and buffers.

use super::{
    Argument, Launch,
    assembly::copy,
    launch::{Input, TextureInput},
};
use crate::{
    Buffer, Result, Scalar, Shape, Texture,
    error::{bail, ensure},
    kernel::{Instance, TextureType},
    layout::View,
    resource::{Target, Usage},
    task::TextureBinding,
};

/// In a copy, the rows of texels lie a multiple of this apart.
const ROW_BYTES: u32 = 256;

/// A copy that WebGPU makes itself.
#[derive(Clone)]
pub struct TextureCopy {
    pub texture: Texture,
    /// The elements that stand for the texture's mip level and layers.
    pub subresources: Buffer,
    /// The texels, in the texture's shape, with their rows as WebGPU wants them.
    pub rows: Buffer,
    /// If so it follows the command's launches, and else it comes before them.
    pub is_to_texture: bool,
}

/// `is_used` says whether the kernel may have a call on the parameter.
pub fn input(argument: &Argument, ty: TextureType, is_used: bool) -> Result<Input> {
    let Argument::Texture(texture) = argument else { bail!(Argument, "a {ty} is wanted") };
    texture.check_type(ty)?;
    if !is_used {
        return Ok(Input::None);
    }
    let subresources = texture.texels().map(|texels| texels.as_buffer(&texels.select(ty))).transpose()?;
    let binding = TextureBinding { ty, filters: false };
    Ok(Input::Texture(TextureInput { texture: texture.clone(), binding, subresources }))
}

fn texture_of(input: &Input) -> Option<&TextureInput> {
    if let Input::Texture(texture) = input { Some(texture) } else { None }
}

/// Nobody can ask a sampler whether it blends. So it may, unless it meets a texture that does not allow that.
pub fn allow_filtering(instance: &Instance, inputs: &mut [Input], target: &Target) {
    for (sampler, usage) in instance.uses.iter().enumerate().filter(|(_, usage)| !usage.sampled.is_empty()) {
        let mut sampled = usage.sampled.iter().filter_map(|position| texture_of(&inputs[*position]));
        if sampled.all(|input| input.texture.is_filterable(target)) {
            for position in usage.sampled.iter().chain([&sampler]) {
                if let Input::Texture(input) = &mut inputs[*position] {
                    input.binding.filters = true;
                }
            }
        }
    }
}

/// WebGPU lets nothing else of a dispatch reach the mip level and layers that one binding may write.
pub fn check_overlaps(instance: &Instance, inputs: &[Input]) -> Result {
    let textures = || inputs.iter().enumerate().filter_map(|(position, input)| Some((position, texture_of(input)?)));
    for (position, written) in textures().filter(|(_, input)| input.binding.ty.is_writable()) {
        let overlaps = |(other, input): &(usize, &TextureInput)| {
            *other != position && written.subresources.iter().zip(&input.subresources).any(|(a, b)| a.overlaps(b))
        };
        if let Some((other, _)) = textures().find(overlaps) {
            bail!(
                Argument,
                "'{}' writes texels of {} that '{}' has too; give each its own mip level or layer with gpu.texture()",
                instance.parameters[position].name,
                written.texture.name(),
                instance.parameters[other].name
            );
        }
    }
    Ok(())
}

/// Scratch of the buffer's type for texels in this shape.
pub fn padded_rows(like: &Buffer, shape: Shape) -> Result<Buffer> {
    let mut padded = shape;
    padded.size[0] = shape.size[0].next_multiple_of(ROW_BYTES / like.stride());
    let room = like.scratch(like.ty().clone(), padded.count())?;
    Ok(room.with_view(View { shape, ..View::dense(0, like.ty().clone(), 0, padded) }))
}

/// The buffer itself as rows of texels, if WebGPU can copy those as they lie.
fn as_rows(buffer: &Buffer, shape: Shape, usage: Usage) -> Option<Buffer> {
    let view = if buffer.view.is_dense() {
        View::dense(0, buffer.ty().clone(), buffer.byte_offset(), shape)
    } else {
        buffer.view.clone()
    };
    let is_aligned = view.offset.is_multiple_of(buffer.stride().max(Scalar::U32.size()))
        && (view.pitch[0] * buffer.stride()).is_multiple_of(ROW_BYTES);
    let suits = is_aligned && view.shape.size == shape.size && !buffer.ty().has_padding();
    (suits && buffer.allocation.allows(usage)).then(|| buffer.with_view(view))
}

impl TextureCopy {
    pub fn new(launches: &mut Vec<Launch>, buffer: &Buffer, texture: &Texture, is_to_texture: bool) -> Result<Self> {
        let texels = texture.require_texels()?;
        let name = texture.name();
        let format = &texels.format;
        let shape = texels.shape();
        buffer.check_fixed()?;
        let Some(bytes) = texels.texel_bytes().filter(|_| !texels.is_multisampled) else {
            bail!(Type, "WebGPU cannot copy the texels of {name}, of the format {format}; load them in a kernel");
        };
        ensure!(
            bytes == buffer.stride(),
            Type,
            "a texel of {format} has {bytes} bytes, and an element of {} has {}",
            buffer.ty(),
            buffer.stride()
        );
        let has_shape =
            if buffer.shape().rank == 1 { buffer.len() == shape.count() } else { buffer.shape().size == shape.size };
        ensure!(has_shape, Range, "{name} is {shape}, and the buffer's shape is {}", buffer.shape());

        let (texture_usage, buffer_usage) = match is_to_texture {
            true => (Usage::CopyTarget, Usage::CopySource),
            false => (Usage::CopySource, Usage::CopyTarget),
        };
        texels.allocation.check_usage(texture_usage)?;
        let rows = match as_rows(buffer, shape, buffer_usage) {
            Some(rows) => rows,
            None => {
                let rows = padded_rows(buffer, shape)?;
                if is_to_texture { copy(launches, buffer, &rows) } else { copy(launches, &rows, buffer) }?;
                rows
            }
        };
        Self::of_rows(rows, texture, is_to_texture)
    }

    pub fn of_rows(rows: Buffer, texture: &Texture, is_to_texture: bool) -> Result<Self> {
        let texels = texture.require_texels()?;
        let subresources = texels.as_buffer(&texels.first_level())?;
        Ok(Self { texture: texture.clone(), subresources, rows, is_to_texture })
    }
}
