//! The commands of the library: reductions of parts, scans, compaction, sorting, histograms, products and transforms.

use super::model::Command;
use crate::{Argument, Buffer, FftOptions, MatmulOptions, Operator, Result, SortOptions, error::ensure, ops::Callee};

/// Combines the elements along one axis, of which 0 is x. `to` has the other axes in order, and may be wider or
/// [`accumulate`](crate::accumulate).
pub fn reduce_axis(operator: Operator, from: &Buffer, to: impl Into<Argument>, axis: u32) -> Result<Command> {
    Command::builtin(Callee::Reduce { operator, axis: Some(axis) }, vec![from.into(), to.into()])
}

/// Combines the elements of each segment. Segment `k` runs from `offsets[k]` up to `offsets[k + 1]`.
pub fn reduce_segments(
    operator: Operator,
    from: &Buffer,
    to: impl Into<Argument>,
    offsets: &Buffer,
) -> Result<Command> {
    Command::builtin(Callee::Reduce { operator, axis: None }, vec![from.into(), to.into(), offsets.into()])
}

/// Stores at each place the combination of the elements up to it, or with `exclusive` of those before it.
pub fn scan(operator: Operator, from: &Buffer, to: &Buffer, exclusive: bool) -> Result<Command> {
    Command::builtin(Callee::Scan { operator, axis: None, is_exclusive: exclusive }, vec![from.into(), to.into()])
}

/// A [`scan`] of each line along one axis, of which 0 is x.
pub fn scan_axis(operator: Operator, from: &Buffer, to: &Buffer, exclusive: bool, axis: u32) -> Result<Command> {
    Command::builtin(Callee::Scan { operator, axis: Some(axis), is_exclusive: exclusive }, vec![from.into(), to.into()])
}

/// A [`scan`] of each segment. Segment `k` runs from `offsets[k]` up to `offsets[k + 1]`.
pub fn scan_segments(
    operator: Operator,
    from: &Buffer,
    to: &Buffer,
    exclusive: bool,
    offsets: &Buffer,
) -> Result<Command> {
    let callee = Callee::Scan { operator, axis: None, is_exclusive: exclusive };
    Command::builtin(callee, vec![from.into(), to.into(), offsets.into()])
}

/// Copies the elements whose flag is not zero to the start of `to`, in order, and stores their number in `count`.
pub fn compact(from: &Buffer, flags: &Buffer, to: &Buffer, count: &Buffer) -> Result<Command> {
    compact_many(&[from], flags, &[to], count)
}

/// A [`compact`] of several arrays by one set of flags.
pub fn compact_many(from: &[&Buffer], flags: &Buffer, to: &[&Buffer], count: &Buffer) -> Result<Command> {
    ensure!(
        from.len() == to.len() && !from.is_empty(),
        Argument,
        "compact: it needs as many outputs as inputs, at least one, and not {} and {}",
        to.len(),
        from.len()
    );
    let further = from.iter().zip(to).skip(1).flat_map(|(from, to)| [*from, *to]);
    let buffers = [from[0], flags, to[0], count].into_iter().chain(further);
    Command::builtin(Callee::Compact(from.len() as u32), buffers.map(Into::into).collect())
}

/// Sorts keys of any scalar in place, ascending and stably, and moves the values with them.
pub fn sort(keys: &Buffer, values: Option<&Buffer>) -> Result<Command> {
    sort_with(keys, values, SortOptions::default())
}

/// A [`sort`] in either order, or of keys that differ only in their low bits.
pub fn sort_with(keys: &Buffer, values: Option<&Buffer>, options: SortOptions) -> Result<Command> {
    Command::builtin(Callee::Sort(options), [keys].into_iter().chain(values).map(Into::into).collect())
}

/// Multiplies matrices. One of m rows and n columns has the shape `[n, m]`, and a depth is a batch. `to` may be wider
/// or [`accumulate`](crate::accumulate).
pub fn matmul(a: &Buffer, b: &Buffer, to: impl Into<Argument>, options: MatmulOptions) -> Result<Command> {
    Command::builtin(Callee::Matmul(options), vec![a.into(), b.into(), to.into()])
}

/// The discrete Fourier transform of `vec2f` elements, of any length. `to` may be `from`.
pub fn fft(from: &Buffer, to: &Buffer, options: FftOptions) -> Result<Command> {
    Command::builtin(Callee::Fft(options), vec![from.into(), to.into()])
}

/// Counts the elements in bins that are spread evenly from `min` to `max`. Others, and NaN, are skipped.
pub fn histogram(
    from: &Buffer,
    bins: impl Into<Argument>,
    min: impl Into<Argument>,
    max: impl Into<Argument>,
) -> Result<Command> {
    Command::builtin(Callee::Histogram, vec![from.into(), bins.into(), min.into(), max.into()])
}

/// Stores the index of the first smallest element, or of the first NaN. With no elements it is `u32::MAX`.
pub fn argmin(from: &Buffer, index: &Buffer) -> Result<Command> {
    Command::builtin(Callee::ArgReduce(Operator::Min), vec![from.into(), index.into()])
}

/// Stores the index of the first largest element, or of the first NaN. With no elements it is `u32::MAX`.
pub fn argmax(from: &Buffer, index: &Buffer) -> Result<Command> {
    Command::builtin(Callee::ArgReduce(Operator::Max), vec![from.into(), index.into()])
}
