//! Reductions and scans along one axis. A *line* is the elements that differ only along it.

use super::{
    Argument, Launch, Library, TUNED,
    assembly::{assemble, safe_from, safe_unless_in_place},
    launch::Input,
    primitives, segments,
    shapes::{check_fits, check_same_shape, checked_axis, longest_loop},
    sources::Combination,
    transfer::{self, Target},
};
use crate::{Buffer, Operator, Result, Shape, Type};

/// The shape that has an element for each line.
fn lines_of(buffer: &Buffer, axis: usize) -> Shape {
    let Shape { size, rank } = buffer.shape();
    let others = [usize::from(axis == 0), if axis == 2 { 1 } else { 2 }];
    Shape { size: [size[others[0]], size[others[1]], 1], rank: rank.max(2) - 1 }
}

pub fn reduce(launches: &mut Vec<Launch>, operator: Operator, axis: u32, from: &Buffer, to: &Argument) -> Result {
    let axis = checked_axis(from, axis)?;
    let target = Target::of(to)?;
    let lines = lines_of(from, axis);
    check_fits(target.buffer, lines, &format!("the result for {} along axis {axis}", from.shape()))?;
    if lines.count() == 1 {
        return transfer::reduce(launches, operator, from, to);
    }
    let along = Along { combination: transfer::checked_combination(operator, from, target.buffer)?, axis };
    let from = safe_from(launches, from, &[target.buffer])?;
    along.reduce(launches, &from, target)
}

pub fn scan(
    launches: &mut Vec<Launch>,
    operator: Operator,
    is_exclusive: bool,
    axis: u32,
    from: &Buffer,
    to: &Buffer,
) -> Result {
    let axis = checked_axis(from, axis)?;
    check_same_shape(from, to)?;
    if lines_of(from, axis).count() == 1 {
        return primitives::scan(launches, operator, is_exclusive, from, to);
    }
    let combination = transfer::checked_combination(operator, from, to)?;
    let from = safe_unless_in_place(launches, from, to)?;
    if axis == 0 {
        return segments::scan_rows(launches, combination, is_exclusive, &from, to);
    }
    Along { combination, axis }.scan(launches, is_exclusive, &from, to)
}

struct Along {
    combination: Combination,
    axis: usize,
}

impl Along {
    fn library(&self) -> Library {
        Library::Axes { combination: self.combination.clone(), axis: self.axis }
    }

    fn with_types(&self, input: Type, output: Type) -> Self {
        Self { combination: Combination { input, output, ..self.combination }, axis: self.axis }
    }

    /// Short enough that the chunks of all lines fill a GPU.
    fn chunk_length(&self, from: &Buffer) -> u32 {
        let length = from.shape().size[self.axis];
        let has_enough_lines = lines_of(from, self.axis).count() >= TUNED.lines_without_chunks;
        let wanted = if has_enough_lines { length } else { (from.len() / TUNED.chunks).max(TUNED.shortest_chunk) };
        wanted.min(length).clamp(1, longest_loop(from) / 4).next_multiple_of(TUNED.scan_ahead)
    }

    fn chunks(&self, from: &Buffer) -> Shape {
        from.shape().with_extent(self.axis, from.shape().size[self.axis].div_ceil(self.chunk_length(from)))
    }

    fn sum_chunks(&self, launches: &mut Vec<Launch>, from: &Buffer) -> Result<Buffer> {
        let totals = from.scratch_of_shape(self.combination.total(), self.chunks(from))?;
        let library = self.with_types(from.ty().clone(), totals.ty().clone()).library();
        let length = Input::value(&self.chunk_length(from).into(), &Type::U32)?;
        let inputs = vec![Input::None, length, Input::of(from), Input::of(&totals)];
        assemble(launches, library.kernel("sum_chunks").instance(&Type::U32, &[])?, inputs, totals.shape().into())?;
        Ok(totals)
    }

    fn reduce(&self, launches: &mut Vec<Launch>, from: &Buffer, to: Target) -> Result {
        // The loop passes share out only the operators that WGSL has.
        let is_shared_out = self.combination.algebra().builtin().is_some();
        let longest = if is_shared_out { longest_loop(from) } else { self.chunk_length(from) };
        if from.shape().size[self.axis] > longest {
            let totals = self.sum_chunks(launches, from)?;
            return self.with_types(totals.ty().clone(), to.buffer.ty().clone()).reduce(launches, &totals, to);
        }
        let entry = if to.accumulates { "accumulate_lines" } else { "reduce_lines" };
        let inputs = vec![Input::None, Input::None, Input::of(from), Input::of(to.buffer)];
        let range = Shape { rank: 2, ..lines_of(from, self.axis) };
        assemble(launches, self.library().kernel(entry).instance(&Type::U32, &[])?, inputs, range.into()).map(drop)
    }

    fn scan(&self, launches: &mut Vec<Launch>, is_exclusive: bool, from: &Buffer, to: &Buffer) -> Result {
        let chunks = self.chunks(from);
        let total = self.combination.total();
        let mut carries = from.scratch(total.clone(), 0)?;
        if chunks.size[self.axis] > 1 {
            carries = self.sum_chunks(launches, from)?;
            self.with_types(total.clone(), total).scan(launches, false, &carries, &carries)?;
        }
        let constants = [("EXCLUSIVE", is_exclusive.into()), ("AHEAD", TUNED.scan_ahead)];
        let length = Input::value(&self.chunk_length(from).into(), &Type::U32)?;
        let inputs = vec![Input::None, length, Input::of(from), Input::of(&carries), Input::of(to)];
        let instance = self.library().kernel("scan_chunks").instance(&Type::U32, &constants)?;
        assemble(launches, instance, inputs, chunks.into())?.fills_last = true;
        Ok(())
    }
}
