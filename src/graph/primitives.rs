//! The commands for scans, compaction, sorting, histograms and the places of extremes.

use super::model::Command;
use crate::{Argument, Buffer, Operator, Result, ops::Callee};

/// Stores at each place the combination of the elements up to it, or with `exclusive` of those before it.
pub fn scan(operator: Operator, from: &Buffer, to: &Buffer, exclusive: bool) -> Result<Command> {
    Command::builtin(Callee::Scan { operator, is_exclusive: exclusive }, vec![from.into(), to.into()])
}

/// Copies the elements whose flag is not zero to the start of `to`, in order, and stores their number in `count`.
pub fn compact(from: &Buffer, flags: &Buffer, to: &Buffer, count: &Buffer) -> Result<Command> {
    Command::builtin(Callee::Compact, vec![from.into(), flags.into(), to.into(), count.into()])
}

/// Sorts `u32`, `i32` or `f32` keys in place, ascending and stably, and moves the values with them.
pub fn sort(keys: &Buffer, values: Option<&Buffer>) -> Result<Command> {
    Command::builtin(Callee::Sort, [keys].into_iter().chain(values).map(Into::into).collect())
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
