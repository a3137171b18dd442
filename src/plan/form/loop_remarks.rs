//! How each loop of a kernel was run, for `explain`. No decision rests on it.

use super::{
    loops::{Blocks, LoopSchedule},
    stage::{Stage, Work},
};
use crate::{
    analysis::{is_short, obstacle::Obstacle, outer_loops, reuse::Blocking},
    ir::Statement,
    syntax::Span,
};

#[derive(Clone, PartialEq)]
pub struct LoopRemark {
    /// The step of the script.
    pub origin: u32,
    pub span: Span,
    pub treatment: Treatment,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Treatment {
    Split {
        ways: u32,
    },
    /// The items of a workgroup, and of a thread.
    Product {
        workgroup: [u32; 2],
        thread: [u32; 2],
    },
    Strip {
        items: u32,
    },
    /// The rest run in each item's own thread.
    Short,
    NotWorthwhile,
    OwnWorkgroups,
    OverlappingArguments,
    Stopped(Obstacle),
}

pub fn loop_remarks(stage: &Stage) -> Vec<LoopRemark> {
    if stage.work != Work::Items || stage.task.analysis.loop_passes == 0 {
        return Vec::new();
    }
    let kernel = &stage.task.instance.loops().kernel;
    let remark = |statement: &Statement| LoopRemark {
        origin: stage.origin,
        span: statement.span,
        treatment: treatment(stage, statement),
    };
    outer_loops(&kernel[kernel.entry()].body).into_iter().map(remark).collect()
}

fn treatment(stage: &Stage, statement: &Statement) -> Treatment {
    let loops = stage.task.instance.loops();
    let is_blocked =
        |blocks: &Blocks| loops.nests[loops.blockable[blocks.blockable].nest].levels[0].span == statement.span;
    match (stage.loops, &loops.division) {
        (LoopSchedule::Blocked(blocks), _) if is_blocked(&blocks) => match loops.blockable[blocks.blockable].blocking {
            Blocking::Product => {
                let [workgroup, thread] = [blocks.size(), blocks.items].map(|[width, height, _]| [width, height]);
                Treatment::Product { workgroup, thread }
            }
            Blocking::Strip(_) => Treatment::Strip { items: blocks.items_per_thread() },
        },
        _ if is_short(&loops.kernel, statement) => Treatment::Short,
        (LoopSchedule::Split(split), _) => Treatment::Split { ways: split.ways },
        _ if stage.task.workgroup.is_some() => Treatment::OwnWorkgroups,
        _ if stage.task.has_overlapping_operands() => Treatment::OverlappingArguments,
        (_, Err(obstacle)) => Treatment::Stopped(*obstacle),
        (_, Ok(_)) => Treatment::NotWorthwhile,
    }
}
