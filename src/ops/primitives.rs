//! Scans, compaction, histograms and the places of extremes.

use super::{
    Argument, Interval, Launch, Library, TUNED,
    assembly::{assemble, check_same_type, safe_from, safe_unless_in_place, with_own_end},
    builtin::{Builtin, Constants},
    launch::{Input, Items},
    shapes::{check_lengths, ending_with},
    transfer,
};
use crate::{
    Buffer, Operator, Result, Scalar, Type,
    error::{bail, ensure},
    task::Task,
};

/// As in prefix.wgsl.
const GROUP: u32 = 256;
/// These sizes are the same in every preset, as a command is made before its mode is known.
/// With more, an estimate in `f32` could miss by more than one bin.
const MAX_BINS: u32 = 1 << 20;

/// Launches a kernel whose first three parameters are built-ins.
pub fn in_groups<'a>(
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

/// The workgroups for so many items: at most `most`, and none with nothing to do.
pub fn groups_for(length: u32, items_per_thread: u32, most: u32) -> u32 {
    let tiles = length.div_ceil(GROUP * items_per_thread).max(1);
    tiles.div_ceil(tiles.div_ceil(most))
}

/// Those of a scan.
pub fn span_count(length: u32, items_per_thread: u32) -> u32 {
    if length <= TUNED.tiles_in_one_workgroup * GROUP * items_per_thread {
        return 1;
    }
    groups_for(length, items_per_thread, TUNED.scan_workgroups)
}

fn small_scalar(buffer: &Buffer, role: &str) -> Result<Scalar> {
    match *buffer.ty() {
        Type::Scalar(scalar) if scalar.size() <= 4 => Ok(scalar),
        _ => bail!(Type, "{role} must be scalars of up to 32 bits, not {}", buffer.ty()),
    }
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
    let groups = span_count(source.len(), each);
    let totals = Input::of(&source.scratch(partial, groups)?);
    if groups > 1 {
        let inputs = [Input::of(source), totals.clone()];
        in_groups(launches, library.kernel("sum_spans"), &Type::U32, &[("EACH", each)], &inputs, groups)?;
    }
    Ok(Spans { totals, workgroups: groups, items_per_thread: each })
}

pub fn scan(launches: &mut Vec<Launch>, operator: Operator, exclusive: bool, from: &Buffer, to: &Buffer) -> Result {
    let combination = transfer::checked_combination(operator, from, to)?;
    check_lengths(from, to, "the input and the output")?;
    let from = safe_unless_in_place(launches, from, to)?;
    let partial = combination.algebra().partial();
    let library = Library::Scan(combination);
    let spans = sum_spans(launches, &library, &from, partial)?;
    let constants = [("EACH", spans.items_per_thread), ("EXCLUSIVE", exclusive.into())];
    let inputs = [Input::of(&from), spans.totals, Input::of(to)];
    let task = in_groups(launches, library.kernel("scan"), &Type::U32, &constants, &inputs, spans.workgroups)?;
    task.fills_last = from.end.is_none() && to.end.is_none();
    Ok(())
}

/// `arrays` has each input with its output.
pub fn compact(launches: &mut Vec<Launch>, arrays: &[[&Buffer; 2]], flags: &Buffer, count: &Buffer) -> Result {
    let library = Library::Compact { flag: small_scalar(flags, "the flags")?.into() };
    count.check_word("the count")?;
    let mut flags = flags.clone();
    for [from, _] in arrays {
        flags = ending_with(&flags, from, "the flags and the input")?;
    }
    let most = flags.len();
    let mut targets = vec![count];
    for [from, to] in arrays {
        check_same_type(from, to)?;
        ensure!(to.len() >= most, Range, "the output must have room for all {most} elements, not {}", to.len());
        ensure!(!count.overlaps(to), Argument, "the count cannot lie within the output");
        ensure!(!targets.iter().any(|other| other.overlaps(to)), Argument, "two outputs overlap");
        targets.push(to);
    }
    let sources = arrays.iter().map(|[from, _]| safe_from(launches, from, &targets)).collect::<Result<Vec<_>>>()?;
    let mut flags = safe_from(launches, &flags, &targets)?;
    if arrays.len() > 1 {
        flags = with_own_end(launches, &flags, &targets)?;
    }
    let Spans { totals, workgroups, items_per_thread: each } = sum_spans(launches, &library, &flags, Type::U32)?;
    for (from, [_, to]) in sources.iter().zip(arrays) {
        let bits = from.ty().bits();
        let [from, to] = [from, to].map(|end| Input::Buffer(Buffer { end: None, ..end.retyped(bits.clone()) }));
        let inputs = [Input::of(&flags), totals.clone(), from, to, Input::of(&count.retyped(Type::U32))];
        let ahead = (1..=each)
            .rfind(|ahead| each.is_multiple_of(*ahead) && bits.register_size() <= TUNED.compact_ahead_bytes / ahead)
            .unwrap_or(1);
        let constants = [("EACH", each), ("AHEAD", ahead)];
        in_groups(launches, library.kernel("compact"), &bits, &constants, &inputs, workgroups)?.fills_last = true;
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
        vec![Input::None, Input::of(from), low, high, transfer::target(bins, &Type::U32, Some(Operator::Add), true)?];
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
    assemble(launches, find, vec![Input::None, Input::of(from), target], Items::of(from))?;
    let inputs = vec![Input::of(&best.retyped(Type::Vector(Scalar::U32, 2))), Input::of(&index.retyped(Type::U32))];
    assemble(launches, library.kernel("index_of_best").instance(&Type::U32, &[])?, inputs, 1.into()).map(drop)
}
