//! Keeps each index into one of the kernel's own arrays, vectors or matrices within it.
//!
//! WGSL lets an index out of bounds end the thread. A kernel that never has one may still meet one on a tile's rim,
//! where its inputs are stale, or on the side of a branch that predication makes it take.

use crate::{
    Result, Type,
    ir::{ExpressionId, Kernel, Operation},
};

pub fn clamp_indices(kernel: &mut Kernel) -> Result {
    kernel.change_bodies(&mut |kernel, body| kernel.rewrite_block(body, &mut clamp))
}

fn clamp(kernel: &mut Kernel, id: ExpressionId) -> Result<ExpressionId> {
    let (Operation::Index, &[base, index]) = (&kernel[id].operation, &kernel[id].operands[..]) else { return Ok(id) };
    let length = kernel[base].ty.value().and_then(Type::element).map_or(0, |(_, length)| length);
    if length == 0 || kernel[index].is_constant || !kernel[index].ty.is_integer() {
        return Ok(id);
    }
    let unsigned = kernel.convert(index, Type::U32)?;
    let last = kernel.integer(length - 1, kernel[index].span)?;
    let clamped = kernel.builtin("min", vec![unsigned, last])?;
    kernel.with_operands(id, vec![base, clamped])
}
