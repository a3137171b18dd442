//! Fills, copies and reductions of whole buffers.

use super::{
    Argument, Builtin, Given, Launch, Library,
    launch::{Input, Items, assemble},
};
use crate::{
    Buffer, Operator, Result, Scalar, Type,
    error::ensure,
    layout::{MAX_VARIABLE_BYTES, View},
    task::Transfer,
};

/// Larger elements move as words, so that the code does not grow with them.
const LARGEST_TYPED_COPY: u32 = 64;

fn transfer(launches: &mut Vec<Launch>, kind: Transfer, source: Input, target: Buffer, items: Items) -> Result {
    let instance = kind.instance(target.ty())?;
    assemble(launches, instance, vec![Input::None, source, Input::Buffer(target)], items)?.transfer = Some(kind);
    Ok(())
}

/// The same bytes as unsigned integers, or as arrays of them where there are gaps.
fn as_integers(buffer: &Buffer, offset: u32) -> Buffer {
    let unit =
        Type::from([Scalar::U8, Scalar::U16, Scalar::U32][(offset | buffer.stride() | 4).trailing_zeros() as usize]);
    match buffer.view.is_dense() && buffer.end.is_none() {
        true => buffer.with_view(View::rounded(&buffer.view, unit)),
        false => buffer.retyped(unit.array(buffer.stride() / unit.size())),
    }
}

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

/// A copy that nothing else can touch.
pub fn set_aside(launches: &mut Vec<Launch>, from: &Buffer) -> Result<Buffer> {
    let aside = Buffer { end: from.end.clone(), ..from.scratch(from.ty().clone(), from.len())? };
    copy(launches, from, &aside)?;
    Ok(aside)
}

pub fn check_same_type(from: &Buffer, to: &Buffer) -> Result {
    if from.ty() != to.ty() {
        let (from, to) = from.ty().told_apart(to.ty());
        crate::error::bail!(Type, "cannot copy {from} to {to}; convert in a kernel, or use view()");
    }
    Ok(())
}

pub fn copy(launches: &mut Vec<Launch>, from: &Buffer, to: &Buffer) -> Result {
    check_same_type(from, to)?;
    let counted = from.end.is_some() || to.end.is_some();
    ensure!(
        counted || from.len() == to.len(),
        Range,
        "cannot copy {} elements to {}; slice the longer",
        from.len(),
        to.len()
    );
    if from.overlaps(to) {
        let between = set_aside(launches, from)?;
        return copy(launches, &between, to);
    }
    // Words would take the padding along.
    let may_be_typed = from.stride() <= if from.ty().has_padding() { MAX_VARIABLE_BYTES } else { LARGEST_TYPED_COPY };
    let as_words = !may_be_typed && !counted && from.view.is_dense() && to.view.is_dense();
    if as_words && from.allocation.shares_padding.get() {
        to.share_padding();
    }
    let offsets = from.byte_offset() | to.byte_offset();
    let [from, to] =
        [from, to].map(|end| if as_words { as_integers(end, offsets) } else { end.retyped(end.ty().transferred()) });
    // Stores past the target's end are dropped, so only the source must limit the range.
    let items = Items { shape: from.len().min(to.len()).into(), end: from.end.clone().or(to.end.clone()) };
    transfer(launches, Transfer::Copy, Input::Buffer(from), to, items)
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
