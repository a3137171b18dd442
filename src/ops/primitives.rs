//! Scans, compaction, sorting, histograms and the places of extremes.

use super::{
    Argument, Interval, Launch, Library,
    assembly::{assemble, check_same_type, set_aside},
    builtin::{Builtin, Constants},
    launch::{Input, Items},
    transfer,
};
use crate::{
    Buffer, Operator, Result, Scalar, Type,
    algebra::Algebra,
    error::{bail, ensure},
    task::Task,
    tuning::{self, Primitives},
};

/// As in prefix.wgsl.
const GROUP: u32 = 256;
/// These sizes are the same in every preset, as a command is made before its mode is known.
const TUNED: Primitives = tuning::GPU.primitives;
/// As in sort.wgsl.
const BAND: u32 = 32;
/// The values of one digit of a key, and the digits that a key has.
const RADIX: u32 = 256;
const DIGITS: u32 = 4;
/// With more, an estimate in `f32` could miss by more than one bin.
const MAX_BINS: u32 = 1 << 20;

/// Launches a kernel whose first three parameters are built-ins.
fn in_groups<'a>(
    launches: &'a mut Vec<Launch>,
    builtin: Builtin,
    ty: &Type,
    constants: Constants,
    inputs: &[Input],
    groups: u32,
) -> Result<&'a mut Task> {
    let inputs = [&[Input::None, Input::None, Input::None], inputs].concat();
    let task = assemble(launches, builtin.instance(ty, constants)?, inputs, (groups * GROUP).into())?;
    task.workgroup = Some([GROUP, 1, 1]);
    Ok(task)
}

fn elements(buffer: &Buffer) -> Input {
    Input::Buffer(buffer.clone())
}

/// The workgroups for so many items: at most `most`, and none with nothing to do.
fn groups_for(length: u32, items_per_thread: u32, most: u32) -> u32 {
    let tiles = length.div_ceil(GROUP * items_per_thread).max(1);
    tiles.div_ceil(tiles.div_ceil(most))
}

fn small_scalar(buffer: &Buffer, role: &str) -> Result<Scalar> {
    match *buffer.ty() {
        Type::Scalar(scalar) if scalar.size() <= 4 => Ok(scalar),
        _ => bail!(Type, "{role} must be scalars of up to 32 bits, not {}", buffer.ty()),
    }
}

fn check_lengths(a: &Buffer, b: &Buffer, roles: &str) -> Result {
    let counted = a.end.is_some() || b.end.is_some();
    ensure!(counted || a.len() == b.len(), Range, "{roles} must be as long, not {} and {}", a.len(), b.len());
    Ok(())
}

/// `from`, or a copy of it if any of `targets` would change it before it has been read.
fn safe_from(launches: &mut Vec<Launch>, from: &Buffer, targets: &[&Buffer]) -> Result<Buffer> {
    if targets.iter().any(|target| target.overlaps(from)) { set_aside(launches, from) } else { Ok(from.clone()) }
}

/// What the second kernel of scan.wgsl needs from the first.
struct Spans {
    /// One for each workgroup.
    totals: Input,
    workgroups: u32,
    items_per_thread: u32,
}

/// Splits `source` into a span for each workgroup, and sums those.
fn sum_spans(launches: &mut Vec<Launch>, library: &Library, source: &Buffer, partial: Type) -> Result<Spans> {
    // A tile and the group's sums fill the 16 KiB that every device has.
    let each = 64 / partial.stride() - 1;
    let groups = if source.len() <= TUNED.tiles_in_one_workgroup * GROUP * each {
        1
    } else {
        groups_for(source.len(), each, TUNED.scan_workgroups)
    };
    let totals = elements(&source.scratch(partial, groups)?);
    if groups > 1 {
        let inputs = [elements(source), totals.clone()];
        in_groups(launches, library.kernel("sum_spans"), &Type::U32, &[("EACH", each)], &inputs, groups)?;
    }
    Ok(Spans { totals, workgroups: groups, items_per_thread: each })
}

pub fn scan(launches: &mut Vec<Launch>, operator: Operator, exclusive: bool, from: &Buffer, to: &Buffer) -> Result {
    transfer::check_reducible(operator, from.ty())?;
    transfer::check_holds(from.ty(), to.ty(), true)?;
    check_lengths(from, to, "the input and the output")?;
    let in_place = from.view.canonical() == to.view.canonical();
    let from = safe_from(launches, from, if in_place { &[] } else { std::slice::from_ref(&to) })?;
    let library = Library::Scan { operator, input: from.ty().clone(), output: to.ty().clone() };
    let spans = sum_spans(launches, &library, &from, Algebra::new(operator, to.ty()).partial())?;
    let constants = [("EACH", spans.items_per_thread), ("EXCLUSIVE", exclusive.into())];
    let inputs = [elements(&from), spans.totals, elements(to)];
    let task = in_groups(launches, library.kernel("scan"), &Type::U32, &constants, &inputs, spans.workgroups)?;
    task.fills_last = from.end.is_none() && to.end.is_none();
    Ok(())
}

pub fn compact(launches: &mut Vec<Launch>, from: &Buffer, flags: &Buffer, to: &Buffer, count: &Buffer) -> Result {
    let library = Library::Compact { flag: small_scalar(flags, "the flags")?.into() };
    count.check_word("the count")?;
    check_lengths(from, flags, "the input and the flags")?;
    check_same_type(from, to)?;
    let most = from.len().min(flags.len());
    ensure!(to.len() >= most, Range, "the output must have room for all {most} elements, not {}", to.len());
    ensure!(!count.overlaps(to), Argument, "the count cannot lie within the output");
    let flags = match (&from.end, &flags.end) {
        (None, None) => flags.clone(),
        (Some(_), Some(_)) if !from.ends_with(flags) => {
            bail!(Range, "the input and the flags must start alike and end at the same count")
        }
        (ours, theirs) => {
            Buffer { end: ours.clone().or(theirs.clone()), ..flags.with_view(flags.view.slice(0, most)?) }
        }
    };
    let from = safe_from(launches, from, &[to, count])?;
    let flags = safe_from(launches, &flags, &[to, count])?;
    let Spans { totals, workgroups, items_per_thread: each } = sum_spans(launches, &library, &flags, Type::U32)?;
    let bits = from.ty().bits();
    let [from, to] = [&from, to].map(|end| Input::Buffer(Buffer { end: None, ..end.retyped(bits.clone()) }));
    let inputs = [elements(&flags), totals, from, to, elements(&count.retyped(Type::U32))];
    let ahead = (1..=each)
        .rfind(|ahead| each.is_multiple_of(*ahead) && bits.register_size() <= TUNED.compact_ahead_bytes / ahead)
        .unwrap_or(1);
    let constants = [("EACH", each), ("AHEAD", ahead)];
    let task = in_groups(launches, library.kernel("compact"), &bits, &constants, &inputs, workgroups)?;
    task.fills_last = true;
    Ok(())
}

pub fn sort(launches: &mut Vec<Launch>, keys: &Buffer, values: Option<&Buffer>) -> Result {
    let key = keys.ty().clone();
    ensure!(
        matches!(key, Type::Scalar(Scalar::U32 | Scalar::I32 | Scalar::F32)),
        Type,
        "keys must be u32, i32 or f32, not {key}"
    );
    let mut keys = keys.retyped(Type::U32);
    if let Some(values) = values {
        check_lengths(&keys, values, "the keys and the values")?;
        ensure!(!keys.overlaps(values), Argument, "the keys and the values overlap");
        ensure!(
            values.end.is_none() || keys.end.is_none() || keys.ends_with(values),
            Range,
            "the keys and the values must start alike and end at the same count"
        );
        if keys.end.is_some() || values.end.is_some() {
            keys = Buffer {
                end: keys.end.clone().or(values.end.clone()),
                ..keys.with_view(keys.view.slice(0, keys.len().min(values.len()))?)
            };
        }
    }
    match values {
        Some(values) if values.stride() != 4 || values.byte_offset() % 4 != 0 => {
            sort_through_indices(launches, key, &keys, values)
        }
        _ => {
            let words = values.map(|values| Buffer { end: None, ..values.retyped(Type::U32) });
            sort_words(launches, key, &keys, words)
        }
    }
}

/// For values that are not one word each: it sorts their indices, and then moves each value once.
fn sort_through_indices(launches: &mut Vec<Launch>, key: Type, keys: &Buffer, values: &Buffer) -> Result {
    let bits = values.ty().bits();
    let indices = keys.scratch(Type::U32, keys.len())?;
    let library = Library::Sort { key: key.clone() };
    let kernel = |entry| library.kernel(entry).instance(&bits, &[]);
    assemble(launches, kernel("number")?, vec![Input::None, elements(&indices)], keys.len().into())?;
    sort_words(launches, key, keys, Some(indices.clone()))?;
    let values = Buffer { end: None, ..values.retyped(bits.clone()) };
    let inputs = vec![Input::None, elements(&indices), elements(&set_aside(launches, &values)?), elements(&values)];
    assemble(launches, kernel("gather")?, inputs, Items::of(keys)).map(drop)
}

struct SortSide {
    keys: Input,
    values: Input,
}

fn sort_words(launches: &mut Vec<Launch>, key: Type, keys: &Buffer, values: Option<Buffer>) -> Result {
    let last_key = if key == Type::U32 { u32::MAX } else { i32::MAX as u32 };
    // A larger tile stores longer runs, but takes more than the 16 KiB that every device has.
    let has_room =
        keys.allocation.owner.0.as_ref().is_some_and(|home| home.target.limits.local_memory_bytes >= 24 << 10);
    let each =
        if has_room && keys.len() >= TUNED.many_keys { TUNED.keys_per_thread_if_many } else { TUNED.keys_per_thread };
    let constants = [("EACH", each), ("HAS_VALUES", values.is_some().into()), ("LAST_KEY", last_key)];
    let values = values.map_or_else(|| keys.scratch(Type::U32, 0), Ok)?;
    let groups = groups_for(keys.len(), each, TUNED.sort_workgroups);
    let counts = elements(&keys.scratch(Type::U32, RADIX * groups)?);
    let band_words = RADIX * groups.div_ceil(BAND);
    let bands = keys.scratch(Type::U32, DIGITS * band_words)?;
    transfer::fill(launches, &bands, &0.into())?;
    let other_of =
        |buffer: &Buffer| Ok(Buffer { end: buffer.end.clone(), ..buffer.scratch(buffer.ty().clone(), buffer.len())? });
    // Each digit moves the data to the other buffer of a ping-pong pair, so that the last moves it home.
    let mut from = SortSide { keys: elements(keys), values: elements(&values) };
    let mut to = SortSide { keys: elements(&other_of(keys)?), values: elements(&other_of(&values)?) };
    let library = Library::Sort { key };
    for digit in 0..DIGITS {
        let number = Input::value(&digit.into(), &Type::U32)?;
        let bands = bands.slice(digit * band_words, (digit + 1) * band_words)?;
        let mut inputs = vec![number, from.keys.clone(), counts.clone(), elements(&bands)];
        in_groups(launches, library.kernel("count_digits"), &Type::U32, &[("EACH", each)], &inputs, groups)?;
        inputs.extend([&to.keys, &from.values, &to.values].map(Input::clone));
        in_groups(launches, library.kernel("scatter"), &Type::U32, &constants, &inputs, groups)?;
        std::mem::swap(&mut from, &mut to);
    }
    Ok(())
}

pub fn histogram(launches: &mut Vec<Launch>, from: &Buffer, bins: &Argument, [min, max]: [&Argument; 2]) -> Result {
    let is_float = small_scalar(from, "the input")?.is_float();
    let (entry, ty) = if is_float { ("of_floats", Scalar::F32) } else { ("of_integers", Scalar::I64) };
    let count = bins.buffer().map_or(0, Buffer::len);
    ensure!(count <= MAX_BINS, Limit, "a histogram may have {MAX_BINS} bins, not {count}");
    let limit =
        |name: &str, argument| Input::value(argument, &ty.into()).map_err(|error| error.within(format_args!("{name}")));
    let low = limit("min", min)?;
    let high = limit("max", max)?;
    let ends = [&low, &high].map(|end| if let Input::Value(given) = end { Some(given.clone()) } else { None });
    let interval = Interval { scalar: ty, ends };
    interval.check()?;
    let inputs =
        vec![Input::None, elements(from), low, high, transfer::target(bins, &Type::U32, Some(Operator::Add), true)?];
    let instance = Library::Histogram { input: from.ty().clone() }.kernel(entry).instance(&Type::U32, &[])?;
    assemble(launches, instance, inputs, Items::of(from))?;
    launches.last_mut().expect("it was just added").interval = Some(Box::new(interval));
    Ok(())
}

/// `operator` is `Min` or `Max`.
pub fn arg_reduce(launches: &mut Vec<Launch>, operator: Operator, from: &Buffer, index: &Buffer) -> Result {
    let constants = [("IS_FLOAT", small_scalar(from, "the input")?.is_float().into())];
    index.check_word("the index")?;
    let library = Library::ArgReduce { operator, input: from.ty().clone() };
    let best = from.scratch(Scalar::U64.into(), 1)?;
    let find = library.kernel("find_best").instance(&Type::U32, &constants)?;
    let target = Input::Target { buffer: best.clone(), accumulates: false };
    assemble(launches, find, vec![Input::None, elements(from), target], Items::of(from))?;
    let inputs = vec![elements(&best.retyped(Type::Vector(Scalar::U32, 2))), elements(&index.retyped(Type::U32))];
    assemble(launches, library.kernel("index_of_best").instance(&Type::U32, &[])?, inputs, 1.into()).map(drop)
}
