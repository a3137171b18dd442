//! A large fill or copy that stands alone moves blocks of 16 bytes, whatever its type and offset.

use super::context::Context;
use crate::{
    Result, Scalar, Type,
    layout::View,
    ops::Library,
    plan::form::{
        part::Part,
        remarks::Pass,
        stage::{PlannedTask, Stage},
    },
    task::{Operand, Task, Transfer},
    tuning::DeviceModel,
};

const BLOCK_BYTES: u32 = 16;

pub fn run(context: &mut Context, mut parts: Vec<Part>) -> Result<Vec<Part>> {
    for part in &mut parts {
        let Some(stage) = lone_stage(context, part) else { continue };
        let Some(task) = in_blocks(&stage.task, context.model)? else { continue };
        let mut blocked =
            Part::of_task(PlannedTask { passes: part.passes, ..PlannedTask::new(task, stage.origin) }, context.model);
        blocked.passes.add(Pass::Vectorize);
        let replaced = std::mem::replace(part, blocked);
        part.replaced = Some(Box::new(replaced));
    }
    Ok(parts)
}

/// The part's one stage, if that may store all the bytes of its views.
fn lone_stage<'a>(context: &Context, part: &'a Part) -> Option<&'a Stage> {
    let [stage] = part.only_phase()?.stages() else { return None };
    let spares_padding = stage.accesses.iter().any(|access| context.allocations.spares_padding(&access.view));
    let has_whole_blocks =
        stage.accesses.iter().all(|access| context.allocations.has_room_to_round(&access.view, BLOCK_BYTES));
    (part.stages().count() == 1 && stage.reductions.is_empty() && !spares_padding && has_whole_blocks).then_some(stage)
}

/// The same work by a kernel of transfer.wgsl that moves blocks, if there is one for it.
fn in_blocks(task: &Task, model: &DeviceModel) -> Result<Option<Task>> {
    let Some((source, target)) = task.transfer.and_then(|kind| task.transfers(kind)) else { return Ok(None) };
    let span = target.span();
    if !target.is_dense() || span.end - span.start < model.vectors.block_transfer_bytes {
        return Ok(None);
    }
    let blocks = |view: &View| view.rounded(Type::Vector(Scalar::U32, 4));
    let launch = |entry, constant, mut operands: Vec<Operand>| {
        // The bytes of the first and of the last block that lie outside the target.
        let margins = Operand::Words([span.start % BLOCK_BYTES, span.end.wrapping_neg() % BLOCK_BYTES, 0, 0]);
        operands.extend([margins, Operand::View(blocks(target), None)]);
        let blocked = Library::Transfer.kernel(entry).task(operands, blocks(target).len(), &[constant])?;
        Ok(Some(Task { gate: task.gate.clone(), ..blocked }))
    };
    let stride = target.ty.stride();
    let repeats_in_each_block = BLOCK_BYTES.is_multiple_of(stride) && span.start.is_multiple_of(stride);
    match (task.transfer, source) {
        (Some(Transfer::Fill), Operand::Value(_) | Operand::Words(_)) if repeats_in_each_block => {
            launch("fill_blocks", ("STRIDE", stride), vec![Operand::None, source.clone()])
        }
        (Some(Transfer::Copy), Operand::View(source, None)) if source.is_dense() && source.len() == target.len() => {
            let lag = Operand::Words([u32::from(source.offset % BLOCK_BYTES < span.start % BLOCK_BYTES), 0, 0, 0]);
            let shift = source.offset.wrapping_sub(span.start) % BLOCK_BYTES;
            launch("copy_blocks", ("SHIFT", shift), vec![Operand::None, Operand::View(blocks(source), None), lag])
        }
        _ => Ok(None),
    }
}
