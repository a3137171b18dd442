//! Buffers as pictures.

use super::{
    Argument, Launch, Library,
    assembly::assemble,
    launch::Input,
    textures::{self, TextureCopy, padded_rows},
};
use crate::{
    Buffer, Result, Scalar, Texture, Type,
    error::ensure,
    kernel::{Dimension, StorageAccess, TextureType},
};

const CANVAS: TextureType =
    TextureType::Storage { dimension: Dimension::D2, format: "rgba8unorm", access: StorageAccess::Write };

pub fn check_shape(buffer: &Buffer) -> Result {
    let shape = buffer.shape();
    buffer.check_fixed()?;
    ensure!(shape.rank == 2 && !buffer.is_empty(), Range, "a picture has a shape [width, height], not {shape}");
    let limit = buffer.allocation.owner.0.as_ref().map_or(u32::MAX, |home| home.target.texture_side);
    ensure!(
        shape.size.iter().all(|extent| *extent <= limit),
        Limit,
        "a picture of {shape} is past this device's limit of {limit} a side"
    );
    Ok(())
}

/// Turns the buffer into the canvas's pixels. A kernel can store only RGBA, so BGRA takes a copy too.
pub fn show(
    launches: &mut Vec<Launch>,
    from: &Buffer,
    canvas: &Texture,
    [black, white]: [Option<&Argument>; 2],
) -> Result<Option<TextureCopy>> {
    check_shape(from)?;
    let ty = from.ty();
    let has_scale = black.or(white).is_some();
    let is_number = matches!(ty, Type::Scalar(scalar) if scalar.size() <= 4 && (has_scale || scalar.is_float()));
    ensure!(
        is_number || *ty == Type::U32,
        Type,
        "a canvas shows u32 as RGBA, floats, and other numbers given min and max; not {ty}"
    );
    let mut inputs = vec![Input::None, Input::Buffer(from.clone())];
    if is_number {
        inputs.push(Input::value(black.unwrap_or(&0.into()), &Scalar::F32.into())?);
        inputs.push(Input::value(white.unwrap_or(&1.into()), &Scalar::F32.into())?);
    }
    let canvas = canvas.resized(from.shape())?;
    let mut copy = None;
    let entry = if canvas.check_type(CANVAS).is_ok() {
        inputs.push(textures::input(&(&canvas).into(), CANVAS, true)?);
        if is_number { "numbers_to_texture" } else { "rgba_to_texture" }
    } else {
        let rows = padded_rows(&from.retyped(Type::U32), from.shape())?;
        inputs.push(Input::Buffer(rows.clone()));
        copy = Some(TextureCopy::of_rows(rows, &canvas, true)?);
        if is_number { "numbers_to_bgra" } else { "rgba_to_bgra" }
    };
    assemble(launches, Library::Picture.kernel(entry).instance(ty, &[])?, inputs, from.shape().into())?;
    Ok(copy)
}
