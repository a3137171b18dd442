//! Reductions and scans of each segment of a buffer.

use super::{
    Argument, Launch, Library,
    assembly::{safe_from, safe_unless_in_place},
    launch::Input,
    primitives::{in_groups, span_count},
    shapes::check_lengths,
    sources::Combination,
    transfer::{self, Target},
};
use crate::{Buffer, Operator, Result, Type, error::ensure, task::Task};

struct Segments {
    combination: Combination,
    source: Buffer,
    /// With none, each row is a segment.
    offsets: Option<Buffer>,
}

fn checked_offsets(launches: &mut Vec<Launch>, offsets: &Buffer, to: &Buffer) -> Result<Buffer> {
    ensure!(Type::U32.accepts(offsets.ty()), Type, "the offsets must be u32, not {}", offsets.ty());
    ensure!(!offsets.is_empty(), Range, "n segments have n + 1 offsets, and there are none");
    safe_from(launches, &offsets.retyped(Type::U32), &[to])
}

pub fn reduce(
    launches: &mut Vec<Launch>,
    operator: Operator,
    from: &Buffer,
    to: &Argument,
    offsets: &Buffer,
) -> Result {
    let Target { buffer: to, accumulates } = Target::of(to)?;
    let combination = transfer::checked_combination(operator, from, to)?;
    let is_counted = offsets.end.is_some() || to.end.is_some();
    ensure!(
        is_counted || offsets.len().checked_sub(1) == Some(to.len()),
        Range,
        "n segments have n + 1 offsets, but 'to' has the shape {} and the offsets have {}",
        to.shape(),
        offsets.shape()
    );
    let offsets = Some(checked_offsets(launches, offsets, to)?);
    let segments = Segments { combination, source: safe_from(launches, from, &[to])?, offsets };
    segments.launch(launches, "reduce_segments", ("ACCUMULATES", accumulates), to)?.fills_last = !is_counted;
    Ok(())
}

pub fn scan(
    launches: &mut Vec<Launch>,
    operator: Operator,
    is_exclusive: bool,
    [from, to, offsets]: [&Buffer; 3],
) -> Result {
    let combination = transfer::checked_combination(operator, from, to)?;
    check_lengths(from, to, "the input and the output")?;
    let offsets = Some(checked_offsets(launches, offsets, to)?);
    let segments = Segments { combination, source: safe_unless_in_place(launches, from, to)?, offsets };
    segments.launch(launches, "scan_segments", ("EXCLUSIVE", is_exclusive), to).map(drop)
}

/// The two have one shape, and are the same or apart.
pub fn scan_rows(
    launches: &mut Vec<Launch>,
    combination: Combination,
    is_exclusive: bool,
    from: &Buffer,
    to: &Buffer,
) -> Result {
    let segments = Segments { combination, source: from.clone(), offsets: None };
    segments.launch(launches, "scan_segments", ("EXCLUSIVE", is_exclusive), to)?.fills_last = true;
    Ok(())
}

impl Segments {
    /// Sums the tails of the spans, and then launches `entry` with one of its options set.
    fn launch<'a>(
        self,
        launches: &'a mut Vec<Launch>,
        entry: &'static str,
        (option, is_set): (&str, bool),
        to: &Buffer,
    ) -> Result<&'a mut Task> {
        let Segments { combination, source, offsets } = self;
        let partial = combination.algebra().partial();
        // A tile, the group's sums and its marks fit the 16 KiB that every device has.
        let each = 56 / partial.stride() - 1;
        let groups = span_count(source.len() + 1, each);
        let constants = [("EACH", each), ("HAS_OFFSETS", offsets.is_some().into()), (option, is_set.into())];
        let library = Library::Segments(combination);
        let offsets = offsets.map_or_else(|| source.scratch(Type::U32, 0), Ok)?;
        let totals = source.scratch(partial, groups)?;
        let inputs = [&source, &offsets, &totals, to].map(Input::of);
        if groups > 1 {
            in_groups(launches, library.kernel("sum_tails"), &Type::U32, &constants[..2], &inputs[..3], groups)?;
        }
        in_groups(launches, library.kernel(entry), &Type::U32, &constants, &inputs, groups)
    }
}
