//! How each loop of a kernel was run, in words.

use super::{data::LoopNote, names::Names};
use crate::{
    analysis::obstacle::{Cause, Obstacle},
    plan::form::loop_remarks::{LoopRemark, Treatment},
    syntax::Source,
};

/// None for a loop of a built-in command.
pub fn loop_note(names: Names, &LoopRemark { origin, span, treatment }: &LoopRemark) -> Option<LoopNote> {
    let task = names.users_task(origin)?;
    let source = &task.instance.kernel.source;
    let node = names.node(origin);
    Some(LoopNote {
        node: node.clone(),
        location: source.locate(span),
        treatment: match treatment {
            Treatment::Split { .. } => "split",
            Treatment::Product { .. } | Treatment::Strip { .. } => "block",
            _ => "as-written",
        },
        fault: match treatment {
            Treatment::Stopped(obstacle) => Some(names.fault(origin, task, obstacle.span)),
            _ => None,
        },
        message: format!("the loop at {} in {} {}", source.cite(span), node.name(), text(treatment, source)),
    })
}

fn text(treatment: Treatment, source: &Source) -> String {
    let why_whole = match treatment {
        Treatment::Split { ways } => return format!("is split: {ways} threads share each item's passes"),
        Treatment::Product { workgroup: [columns, rows], thread: [width, height] } => {
            return format!("is blocked: {columns} × {rows} items share their loads, {width} × {height} to a thread");
        }
        Treatment::Strip { items } => return format!("is blocked: {items} items of a thread share their loads"),
        Treatment::Short => "it is short".into(),
        Treatment::NotWorthwhile => "sharing it would not be faster at this size, on this adapter".into(),
        Treatment::OwnWorkgroups => "the kernel has workgroups of its own".into(),
        Treatment::OverlappingArguments => "the kernel writes a buffer that overlaps another argument".into(),
        Treatment::Stopped(Obstacle { cause, span }) => format!("{} {}", source.cite(span), cause_text(cause)),
    };
    format!("runs as written: {why_whole}")
}

fn cause_text(cause: Cause) -> &'static str {
    match cause {
        Cause::Uncounted => "has a loop that is not a `for` of the kernel counting by one to a fixed end",
        Cause::LeavesEarly => "leaves a loop early",
        Cause::RunningValue => "uses what an earlier pass has worked out",
        Cause::SharedElement => "may touch an element that another pass stores",
        Cause::Opaque => "has an atomic, a `combine`, a texture, a pointer or a variable from module scope",
        Cause::WrittenValue => "depends on a load from a buffer that the kernel also writes",
    }
}
