//! Fills and reductions of whole buffers.

use super::{
    Argument, Builtin, Given, Launch, Library,
    assembly::{as_integers, assemble, transfer},
    launch::{Input, Items},
};
use crate::{Buffer, Operator, Result, Scalar, Type, error::ensure, task::Transfer};

pub fn fill(launches: &mut Vec<Launch>, buffer: &Buffer, value: &Argument) -> Result {
    let moved = buffer.ty().transferred();
    let source = match Input::value(value, buffer.ty())? {
        Input::Buffer(source) => Input::Buffer(source.retyped(moved.clone())),
        value => value,
    };
    transfer(launches, Transfer::Fill, source, buffer.retyped(moved), Items::of(buffer))
}

pub fn memset(launches: &mut Vec<Launch>, buffer: &Buffer, byte: &Argument) -> Result {
    let Input::Value(Given { bytes, param: None }) = Input::value(byte, &Scalar::U8.into())? else {
        crate::error::bail!(Argument, "the byte must be a number; to change it between runs, fill a view of u8");
    };
    if bytes != [0] {
        buffer.share_padding();
    }
    let target = as_integers(buffer, buffer.byte_offset());
    let (value, items) = (Given { bytes: bytes.repeat(target.stride() as usize), param: None }, Items::of(&target));
    transfer(launches, Transfer::Fill, Input::Value(value), target, items)
}

/// Checks that `target` can hold what comes of combining values of `ty`.
pub fn check_holds(ty: &Type, target: &Type, may_widen: bool) -> Result {
    let widens = |((from, width), (to, to_width)): ((Scalar, u32), (Scalar, u32))| {
        width == to_width
            && from.size() < to.size()
            && from.is_float() == to.is_float()
            && (to.is_signed() || !from.is_signed())
    };
    let fits = ty.accepts(target) || (may_widen && ty.components().zip(target.components()).is_some_and(widens));
    if !fits {
        let (ty, target) = ty.told_apart(target);
        crate::error::bail!(Type, "combining {ty} needs a target of that type or a wider one, not {target}");
    }
    Ok(())
}

pub fn check_reducible(operator: Operator, ty: &Type) -> Result {
    let fits = ty.components().is_some_and(|(scalar, _)| !(scalar.is_float() && operator.is_bitwise()));
    ensure!(fits, Type, "'{}' cannot combine {ty}; a kernel with @reduce takes any operator", operator.name());
    Ok(())
}

/// The target of a reduction that combines values of `ty`.
pub fn target(argument: &Argument, ty: &Type, operator: Option<Operator>, bins: bool) -> Result<Input> {
    let (Argument::Buffer(buffer) | Argument::Accumulate(buffer)) = argument else {
        crate::error::bail!(Argument, "a reduction's target must be a buffer");
    };
    buffer.check_fixed()?;
    ensure!(bins || buffer.len() == 1, Range, "a reduction's target has one element, not {}", buffer.len());
    check_holds(ty, buffer.ty(), operator.is_some())?;
    Ok(Input::Target(
        buffer.retyped(if ty.accepts(buffer.ty()) && operator.is_none() { ty.clone() } else { buffer.ty().clone() }),
        matches!(argument, Argument::Accumulate(_)),
    ))
}

pub fn reduce(launches: &mut Vec<Launch>, operator: Operator, from: &Buffer, to: &Argument) -> Result {
    let ty = from.ty();
    check_reducible(operator, ty)?;
    let inputs = vec![Input::None, Input::Buffer(from.clone()), target(to, ty, Some(operator), false)?];
    assemble(launches, Builtin(Library::Reduce(operator), "reduce").instance(ty, &[])?, inputs, Items::of(from))
        .map(drop)
}
