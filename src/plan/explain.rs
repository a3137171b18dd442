//! A plan in words: what the passes did, and why they did no more.

use super::{
    emit::plan::{Dispatch, Plan},
    form::{
        loop_remarks::{LoopRemark, Treatment},
        remarks::{Passes, Why},
    },
};
use crate::{analysis::obstacle::Cause, util::put};

/// How many different nodes a line names.
const NAMED: usize = 6;

/// Gives the node of a script's step: its place in the schedule, and its name.
type NodeOf<'a> = &'a dyn Fn(u32) -> (u32, String);
/// Gives an allocation's name, if it is the user's.
type NameOf<'a> = &'a dyn Fn(u32) -> Option<String>;

impl Plan {
    pub fn explain(&self, nodes: usize, node_of: NodeOf, name_of: NameOf) -> String {
        let nodes = counted(nodes, "node", "nodes");
        let dispatches = counted(self.dispatches.len(), "dispatch", "dispatches");
        let mut text = format!("{nodes} in {dispatches}{}\n", in_brackets(self.passes));
        if self.is_tuned {
            text += "The plan was tuned on this device, which may have left out passes that would apply.\n";
        }
        if self.is_rationed {
            text += "Few nodes were joined: this graph is so irregular that joining more would take long to compile.\n";
        }
        let lines: Vec<String> = self.dispatches.iter().map(|dispatch| describe(dispatch, node_of, name_of)).collect();
        let mut first = 1;
        for alike in lines.chunk_by(|a, b| a == b) {
            put!(text, "{first}");
            if alike.len() > 1 {
                put!(text, "-{}", first + alike.len() - 1);
            }
            put!(text, ": {}\n", alike[0]);
            first += alike.len();
        }
        text
    }
}

fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

fn in_brackets(passes: Passes) -> String {
    let names = passes.names();
    if names.is_empty() { String::new() } else { format!(" ({})", names.join(", ")) }
}

fn describe(dispatch: &Dispatch, node_of: NodeOf, name_of: NameOf) -> String {
    let mut line = list_nodes(&dispatch.origins, node_of) + &in_brackets(dispatch.passes);
    for LoopRemark { origin, line: number, treatment } in &dispatch.loops {
        let (_, name) = node_of(*origin);
        put!(line, "\n    the loop at line {number} of {name} {}", treatment.text());
    }
    if let Some(reason) = dispatch.reason {
        let (_, earlier) = node_of(reason.after);
        let at = reason.allocation.and_then(name_of).map(|name| format!(" at {name}")).unwrap_or_default();
        put!(line, "\n    apart from {earlier}{at}: {}", reason.why.text());
    }
    line
}

/// The first few names, each with how many nodes have it.
fn list_nodes(origins: &[u32], node_of: NodeOf) -> String {
    let mut nodes: Vec<(u32, String)> = origins.iter().map(|origin| node_of(*origin)).collect();
    nodes.dedup_by_key(|(place, _)| *place);
    let mut counts = Vec::<(String, usize)>::new();
    let mut unnamed = 0;
    for (_, name) in nodes {
        match counts.iter().position(|(known, _)| *known == name) {
            Some(position) => counts[position].1 += 1,
            None if counts.len() < NAMED => counts.push((name, 1)),
            None => unnamed += 1,
        }
    }
    let with_count = |(name, count): (String, usize)| if count == 1 { name } else { format!("{count} × {name}") };
    let mut text = counts.into_iter().map(with_count).collect::<Vec<_>>().join(", ");
    if unnamed > 0 {
        put!(text, " and {unnamed} more");
    }
    text
}

impl Treatment {
    fn text(self) -> String {
        let why_whole = match self {
            Treatment::Split { ways } => return format!("is split: {ways} threads share each item's passes"),
            Treatment::Product { workgroup: [columns, rows], thread: [width, height] } => {
                return format!(
                    "is blocked: {columns} × {rows} items share their loads, {width} × {height} to a thread"
                );
            }
            Treatment::Strip { items } => return format!("is blocked: {items} items of a thread share their loads"),
            Treatment::Short => "it is short".into(),
            Treatment::NotWorthwhile => "sharing it would not be faster at this size, on this adapter".into(),
            Treatment::OwnWorkgroups => "the kernel has workgroups of its own".into(),
            Treatment::OverlappingArguments => "the kernel writes a buffer that overlaps another argument".into(),
            Treatment::Stopped(cause, line) => format!("line {line} {}", cause_text(cause)),
        };
        format!("runs as written: {why_whole}")
    }
}

fn cause_text(cause: Cause) -> &'static str {
    match cause {
        Cause::Uncounted => "has a loop that is not a `for` of the kernel counting by one to a fixed end",
        Cause::LeavesEarly => "leaves a loop early",
        Cause::RunningValue => "uses what an earlier pass has worked out",
        Cause::SharedElement => "may touch an element that another pass stores",
        Cause::Opaque => "has an atomic, a `combine`, a pointer or a variable from module scope",
        Cause::WrittenValue => "depends on a load from a buffer that the kernel also writes",
    }
}

impl Why {
    fn text(self) -> &'static str {
        match self {
            Why::Range => "their ranges differ; give both the same range to fuse them",
            Why::Groups => {
                "one uses barriers, local memory, group built-ins or a count made on the GPU, so it runs alone"
            }
            Why::SharedLoops => {
                "threads share the loops of one, so only commands after it can join it, if they have no loop or \
                 reduction and leave its inputs alone"
            }
            Why::Control => "they stand under different control flow",
            Why::Reduction => "a reduction's result is only known once all of its items have run",
            Why::Scattered => {
                "one reaches elements that other items write; to fuse, index with the bare @index, and to tile, \
                 add constants to it and take sizes from @range or shape()"
            }
            Why::Shifted => "they use overlapping views that differ in offset, shape or type; pass both the same view",
            Why::Neighbours => {
                "one reads neighbours that the other writes, and a tile cannot take more sweeps or would not be faster"
            }
            Why::NeighboursOnSoftware => {
                "one reads neighbours that the other writes, and tiles are slower on a software adapter"
            }
            Why::NeighboursUntileable => {
                "one reads neighbours that the other writes; to tile, a kernel must store only its own element, and \
                 have no reduction, no atomics and only loops with constant bounds"
            }
            Why::Bindings => "together they pass the device's limit on buffers; slices of one buffer count once",
            Why::Size => "together they pass the limit on the size of one shader",
            Why::Duration => {
                "together they could run long enough for a watchdog to end the device; a loop without constant bounds \
                 counts as long"
            }
        }
    }
}
