//! Fills and reductions of whole buffers.

use super::{
    Argument, Given, Launch, Library,
    assembly::{as_integers, assemble, transfer},
    launch::{Input, Items},
    sources::Combination,
};
use crate::{
    Buffer, Operator, Result, Scalar, Type,
    error::{bail, ensure},
    task::Transfer,
};

pub fn fill(launches: &mut Vec<Launch>, buffer: &Buffer, value: &Argument) -> Result {
    let moved = buffer.ty().transferred();
    let source = match Input::value(value, buffer.ty())? {
        Input::Buffer(source) => Input::Buffer(source.retyped(moved.clone())),
        value => value,
    };
    transfer(launches, Transfer::Fill, source, buffer.retyped(moved), Items::of(buffer))
}

pub fn memset(launches: &mut Vec<Launch>, buffer: &Buffer, byte: &Argument) -> Result {
    let bytes = match Input::value(byte, &Scalar::U8.into())? {
        Input::Value(given) if given.is_literal() => given.bytes,
        _ => bail!(Argument, "the byte must be a number; to change it between runs, fill a view of u8"),
    };
    if *bytes != [0] {
        buffer.share_padding();
    }
    let target = as_integers(buffer, buffer.byte_offset());
    let value = Given::literal(bytes.repeat(target.stride() as usize));
    let items = Items::of(&target);
    transfer(launches, Transfer::Fill, Input::Value(value), target, items)
}

/// Whether `to` is a larger type that has every value of `from`.
fn widens(from: &Type, to: &Type) -> bool {
    let Some((from, from_width)) = from.components() else { return false };
    let Some((to, to_width)) = to.components() else { return false };
    from_width == to_width
        && from.size() < to.size()
        && from.is_float() == to.is_float()
        && (to.is_signed() || !from.is_signed())
}

/// Checks that `target` can hold what comes of combining values of `ty`.
pub fn check_holds(ty: &Type, target: &Type, may_widen: bool) -> Result {
    let fits = ty.accepts(target) || (may_widen && widens(ty, target));
    if !fits {
        let (ty, target) = ty.told_apart(target);
        bail!(Type, "combining {ty} needs a target of that type or a wider one, not {target}");
    }
    Ok(())
}

fn check_reducible(operator: Operator, ty: &Type) -> Result {
    let fits = ty.components().is_some_and(|(scalar, _)| !(scalar.is_float() && operator.is_bitwise()));
    ensure!(fits, Type, "'{}' cannot combine {ty}; a kernel with @reduce takes any operator", operator.name());
    Ok(())
}

pub fn checked_combination(operator: Operator, from: &Buffer, to: &Buffer) -> Result<Combination> {
    check_reducible(operator, from.ty())?;
    check_holds(from.ty(), to.ty(), true)?;
    Ok(Combination { operator, input: from.ty().clone(), output: to.ty().clone() })
}

/// Where a command's totals go.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub buffer: &'a Buffer,
    /// The old contents take part.
    pub accumulates: bool,
}

impl<'a> Target<'a> {
    pub fn of(argument: &'a Argument) -> Result<Self> {
        let Some(buffer) = argument.buffer() else { bail!(Argument, "a reduction's target must be a buffer") };
        Ok(Self { buffer, accumulates: matches!(argument, Argument::Accumulate(_)) })
    }
}

/// The target of a reduction that combines values of `ty`.
pub fn target(argument: &Argument, ty: &Type, operator: Option<Operator>, bins: bool) -> Result<Input> {
    let Target { buffer, accumulates } = Target::of(argument)?;
    buffer.check_fixed()?;
    ensure!(bins || buffer.len() == 1, Range, "a reduction's target has one element, not {}", buffer.len());
    check_holds(ty, buffer.ty(), operator.is_some())?;
    // The source's own operator works in the source's type, and a built-in one in the target's.
    let held = if operator.is_none() { ty } else { buffer.ty() };
    Ok(Input::Target { buffer: buffer.retyped(held.clone()), accumulates })
}

pub fn reduce(launches: &mut Vec<Launch>, operator: Operator, from: &Buffer, to: &Argument) -> Result {
    let ty = from.ty();
    check_reducible(operator, ty)?;
    let inputs = vec![Input::None, Input::Buffer(from.clone()), target(to, ty, Some(operator), false)?];
    let instance = Library::Reduce(operator).kernel("reduce").instance(ty, &[])?;
    assemble(launches, instance, inputs, Items::of(from)).map(drop)
}
