//! A large fill or copy that stands alone moves blocks of 16 bytes, whatever its type and offset.

use super::{
    Optimize, Pass, Planner, cost,
    part::{Part, Planned},
};
use crate::{
    Result, Scalar, Type,
    layout::View,
    ops::{Builtin, Library},
    task::{Operand, Task, Transfer},
};

const BLOCK: u32 = 16;

fn blocks(view: &View) -> View {
    view.rounded(Type::Vector(Scalar::U32, 4))
}

fn in_blocks(task: &Task, optimize: Optimize) -> Result<Option<Task>> {
    let Some((source, target)) = task.transfer.and_then(|kind| task.transfers(kind)) else { return Ok(None) };
    let (span, stride) = (target.span(), target.ty.stride());
    if !target.is_dense() || !cost::suits_blocks(span.end - span.start, optimize) {
        return Ok(None);
    }
    let edges = Operand::Words([span.start % BLOCK, span.end.wrapping_neg() % BLOCK, 0, 0]);
    let (entry, constant, mut operands) = match (task.transfer, source) {
        (Some(Transfer::Fill), Operand::Value(_) | Operand::Words(_))
            if BLOCK.is_multiple_of(stride) && span.start.is_multiple_of(stride) =>
        {
            ("fill_blocks", ("STRIDE", stride), vec![Operand::None, source.clone()])
        }
        (Some(Transfer::Copy), Operand::View(source, None)) if source.is_dense() && source.len() == target.len() => {
            let lag = Operand::Words([u32::from(source.offset % BLOCK < span.start % BLOCK), 0, 0, 0]);
            let shift = source.offset.wrapping_sub(span.start) % BLOCK;
            ("copy_blocks", ("SHIFT", shift), vec![Operand::None, Operand::View(blocks(source), None), lag])
        }
        _ => return Ok(None),
    };
    let target = blocks(target);
    operands.extend([edges, Operand::View(target.clone(), None)]);
    let blocked = Builtin(Library::Transfer, entry).task(operands, target.len(), &[constant])?;
    Ok(Some(Task { gate: task.gate.clone(), ..blocked }))
}

impl Planner<'_> {
    pub(super) fn use_blocks(&mut self, mut parts: Vec<Part>) -> Result<Vec<Part>> {
        parts.iter_mut().try_for_each(|part| self.move_blocks(part))?;
        Ok(parts)
    }

    fn move_blocks(&self, part: &mut Part) -> Result {
        if let (Some([stage]), true) = (part.only().map(|phase| &phase.stages[..]), part.prologue.is_empty())
            && stage.reductions.is_empty()
            && !stage.accesses.iter().any(|access| self.memories.spares_padding(&access.view))
            && let Some(task) = in_blocks(&stage.task, self.optimize)?
        {
            *part = Part { passes: part.passes, reason: part.reason, ..Part::plain(Planned::new(task, stage.origin)) };
            part.passes.add_if(true, Pass::Vectorize);
        }
        Ok(())
    }
}
