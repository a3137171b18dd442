//! A stable radix sort of words, and the ways in which other keys and values come down to that.

use super::{
    Launch, Library, TUNED,
    assembly::{assemble, copy, set_aside, with_own_end},
    builtin::Constants,
    launch::{Input, Items},
    primitives::{groups_for, in_groups},
    shapes::ending_with,
    transfer,
};
use crate::{
    Buffer, Operator, Result, Scalar, Type,
    error::{bail, ensure},
};

/// As in sort.wgsl.
const BAND: u32 = 32;
const DIGIT_BITS: u32 = 8;
/// The values of one digit of a key.
const RADIX: u32 = 1 << DIGIT_BITS;

/// The order for [`sort_with`](crate::sort_with), and what is known of the keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SortOptions {
    /// The largest key comes first. Equal keys still keep their order.
    pub descending: bool,
    /// A promise that integer keys differ only in so many low bits.
    pub bits: Option<u32>,
}

#[derive(Clone, Copy)]
struct Order {
    key: Scalar,
    is_descending: bool,
    /// The low bits of a key that decide it.
    bits: u32,
}

pub fn sort(launches: &mut Vec<Launch>, options: SortOptions, keys: &Buffer, values: Option<&Buffer>) -> Result {
    let Type::Scalar(key) = *keys.ty() else { bail!(Type, "keys must be scalars, not {}", keys.ty()) };
    let width = 8 * key.size();
    let bits = options.bits.unwrap_or(width);
    ensure!(bits <= width, Range, "bits must be at most {width} for keys of {}, not {bits}", keys.ty());
    ensure!(options.bits.is_none() || !key.is_float(), Type, "bits is for integer keys, and not for {}", keys.ty());
    let mut keys = keys.clone();
    if let Some(values) = values {
        ensure!(!keys.overlaps(values), Argument, "the keys and the values overlap");
        keys = ending_with(&keys, values, "the keys and the values")?;
    }
    let targets: Vec<_> = [&keys].into_iter().chain(values).collect();
    let keys = with_own_end(launches, &keys, &targets)?;
    // With no bits there is nothing to do, but the command must still use its buffers.
    let order = Order { key, is_descending: options.descending, bits: bits.max(1) };
    match key.size() {
        8 => sort_wide(launches, order, &keys, values),
        4 => sort_with_values(launches, order, &keys, values),
        _ => sort_narrow(launches, order, &keys, values),
    }
}

/// Launches one of the kernels that move each element once. `ty` is that of its type parameter.
fn for_each(
    launches: &mut Vec<Launch>,
    entry: &'static str,
    ty: &Type,
    constants: Constants,
    inputs: &[Input],
    keys: &Buffer,
) -> Result {
    let instance = Library::Sort { operator: Operator::Max, key: Type::U32 }.kernel(entry).instance(ty, constants)?;
    assemble(launches, instance, [&[Input::None], inputs].concat(), Items::of(keys)).map(drop)
}

/// A word for each key.
fn words_for(keys: &Buffer) -> Result<Buffer> {
    Ok(Buffer { end: keys.end.clone(), ..keys.scratch(Type::U32, keys.len())? })
}

fn sort_narrow(launches: &mut Vec<Launch>, order: Order, keys: &Buffer, values: Option<&Buffer>) -> Result {
    let key = order.key;
    let keys = keys.retyped(if key.size() == 1 { Scalar::U8 } else { Scalar::U16 }.into());
    let sign = if key.is_signed() || key.is_float() { 1 << (8 * key.size() - 1) } else { 0 };
    let constants = [("SIGN", sign), ("IS_FLOAT", key.is_float().into()), ("DESCENDING", order.is_descending.into())];
    let words = words_for(&keys)?;
    for_each(launches, "widen", keys.ty(), &constants, &[Input::of(&keys), Input::of(&words)], &keys)?;
    sort_with_values(launches, Order { key: Scalar::U32, is_descending: false, ..order }, &words, values)?;
    for_each(launches, "narrow", keys.ty(), &[], &[Input::of(&words), Input::of(&keys)], &keys)
}

fn sort_wide(launches: &mut Vec<Launch>, order: Order, keys: &Buffer, values: Option<&Buffer>) -> Result {
    let keys = keys.retyped(Type::Vector(Scalar::U32, 2));
    let indices = numbered(launches, &keys)?;
    let words = words_for(&keys)?;
    for word in 0..order.bits.div_ceil(32) {
        let number = Input::value(&word.into(), &Type::U32)?;
        let inputs = [Input::of(&indices), number, Input::of(&keys), Input::of(&words)];
        for_each(launches, "gather_word", &Type::U32, &[], &inputs, &keys)?;
        let key = if word == 1 && order.key.is_signed() { Scalar::I32 } else { Scalar::U32 };
        sort_words(launches, Order { key, bits: (order.bits - 32 * word).min(32), ..order }, &words, Some(&indices))?;
    }
    [&keys].into_iter().chain(values).try_for_each(|moved| permute(launches, &indices, moved))
}

/// For keys of one word. Values that are not stay put while their indices are sorted, and then move once.
fn sort_with_values(launches: &mut Vec<Launch>, order: Order, keys: &Buffer, values: Option<&Buffer>) -> Result {
    let Some(values) = values.filter(|values| values.stride() != 4 || values.byte_offset() % 4 != 0) else {
        return sort_words(launches, order, keys, values);
    };
    let indices = numbered(launches, keys)?;
    sort_words(launches, order, keys, Some(&indices))?;
    permute(launches, &indices, values)
}

fn numbered(launches: &mut Vec<Launch>, keys: &Buffer) -> Result<Buffer> {
    let indices = words_for(keys)?;
    for_each(launches, "number", &Type::U32, &[], &[Input::of(&indices)], keys)?;
    Ok(indices)
}

fn permute(launches: &mut Vec<Launch>, indices: &Buffer, elements: &Buffer) -> Result {
    let elements = Buffer { end: None, ..elements.retyped(elements.ty().bits()) };
    let inputs = [indices, &set_aside(launches, &elements)?, &elements].map(Input::of);
    for_each(launches, "gather", elements.ty(), &[], &inputs, indices)
}

struct Side {
    keys: Buffer,
    values: Buffer,
}

/// The bits of a key whose every digit sorts last. Among floats that is NaN, in either order.
fn last_key(Order { key, is_descending, .. }: Order) -> u32 {
    let largest = if key == Scalar::U32 { u32::MAX } else { i32::MAX as u32 };
    if is_descending && !key.is_float() { !largest } else { largest }
}

fn sort_words(launches: &mut Vec<Launch>, order: Order, keys: &Buffer, values: Option<&Buffer>) -> Result {
    // A larger tile stores longer runs, but takes more than the 16 KiB that every device has.
    let has_room =
        keys.allocation.owner.0.as_ref().is_some_and(|home| home.target.limits.local_memory_bytes >= 24 << 10);
    let each =
        if has_room && keys.len() >= TUNED.many_keys { TUNED.keys_per_thread_if_many } else { TUNED.keys_per_thread };
    let constants = [("EACH", each), ("HAS_VALUES", values.is_some().into()), ("LAST_KEY", last_key(order))];
    let digits = order.bits.div_ceil(DIGIT_BITS);
    let groups = groups_for(keys.len(), each, TUNED.sort_workgroups);
    let counts = keys.scratch(Type::U32, RADIX * groups)?;
    let band_words = RADIX * groups.div_ceil(BAND);
    let bands = keys.scratch(Type::U32, digits * band_words)?;
    transfer::fill(launches, &bands, &0.into())?;

    // Each digit moves the data to the other buffer of a ping-pong pair.
    let words = match values {
        Some(values) => Buffer { end: None, ..values.retyped(Type::U32) },
        None => keys.scratch(Type::U32, 0)?,
    };
    let mut to = Side { keys: words_for(keys)?, values: words_for(&words)? };
    let mut from = Side { keys: keys.retyped(Type::U32), values: words };
    let operator = if order.is_descending { Operator::Min } else { Operator::Max };
    let library = Library::Sort { operator, key: order.key.into() };
    for digit in 0..digits {
        let number = Input::value(&digit.into(), &Type::U32)?;
        let bands = bands.slice(digit * band_words, (digit + 1) * band_words)?;
        let mut inputs = vec![number, Input::of(&from.keys), Input::of(&counts), Input::of(&bands)];
        in_groups(launches, library.kernel("count_digits"), &Type::U32, &[("EACH", each)], &inputs, groups)?;
        inputs.extend([&to.keys, &from.values, &to.values].map(Input::of));
        in_groups(launches, library.kernel("scatter"), &Type::U32, &constants, &inputs, groups)?;
        std::mem::swap(&mut from, &mut to);
    }
    if digits % 2 == 1 {
        copy(launches, &from.keys, &to.keys)?;
        if values.is_some() {
            copy(launches, &ending_with(&from.values, keys, "the keys and the values")?, &to.values)?;
        }
    }
    Ok(())
}
