//! Buffers as pictures.

use super::{Argument, Launch, Library, assembly::assemble, launch::Input};
use crate::{Buffer, Result, Scalar, Shape, Type, error::ensure, layout::View};

/// Rows are padded to a multiple of this, as copies to and from textures need them 256 bytes apart.
pub const ROW_PIXELS: u32 = 64;

/// Room for a picture with padded rows, at the start of a buffer.
pub fn padded(size: Shape, allocate: &dyn Fn(u32) -> Result<Buffer>) -> Result<Buffer> {
    let shape = Shape::from([size.size[0].next_multiple_of(ROW_PIXELS), size.size[1]]);
    Ok(allocate(shape.count())?.with_view(View::dense(0, Type::U32, 0, shape).region([0, 0].into(), size)?))
}

pub fn check_shape(buffer: &Buffer) -> Result {
    buffer.check_fixed()?;
    ensure!(
        buffer.shape().rank == 2 && !buffer.is_empty(),
        Range,
        "a picture has a shape [width, height], not {}",
        buffer.shape()
    );
    Ok(())
}

/// Turns the buffer into a canvas's pixels, which are the last operand of the last launch.
pub fn to_pixels(
    launches: &mut Vec<Launch>,
    from: &Buffer,
    black: Option<&Argument>,
    white: Option<&Argument>,
) -> Result {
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
    inputs.push(Input::Buffer(padded(from.shape(), &|length| from.scratch(Type::U32, length))?));
    let blue_first = from.allocation.owner.0.as_ref().is_some_and(|home| home.target.blue_first);
    let builtin = Library::Picture.kernel(if is_number { "from_numbers" } else { "from_rgba" });
    let instance = builtin.instance(ty, &[("BLUE_FIRST", blue_first.into())])?;
    assemble(launches, instance, inputs, from.shape().into()).map(drop)
}
