//! What the passes did, and why they did no more, in words.

use super::Plan;
use crate::util::{commas, put};

#[derive(Clone, Copy)]
pub enum Pass {
    Fuse,
    Constant,
    DeadStore,
    Fold,
    Merge,
    Tile,
    Serial,
    Swap,
    Temp,
    Vectorize,
}

const PASS_NAMES: [&str; 10] =
    ["fuse", "constant", "dead-store", "fold", "merge", "tile", "serial", "swap", "temp", "vectorize"];
/// How many different nodes a line names.
const NAMED: usize = 6;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Passes(u32);

impl Passes {
    pub fn add_if(&mut self, fired: bool, pass: Pass) {
        self.0 |= u32::from(fired) << pass as u32;
    }

    pub fn with(self, other: Passes) -> Passes {
        Passes(self.0 | other.0)
    }

    pub fn names(self) -> Vec<&'static str> {
        (0..PASS_NAMES.len()).filter(|pass| self.0 >> pass & 1 != 0).map(|pass| PASS_NAMES[pass]).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Why {
    Range,
    Groups,
    Control,
    Reduction,
    Scattered,
    Shifted,
    Neighbours,
    NeighboursOnSoftware,
    NeighboursUntileable,
    Bindings,
    Size,
    Duration,
}

#[derive(Clone, Copy)]
pub struct Reason {
    pub why: Why,
    /// The memory at which the two meet.
    pub allocation: Option<u32>,
    /// The step of the script that it could not join.
    pub after: u32,
}

impl Why {
    fn text(self) -> &'static str {
        match self {
            Why::Range => "their ranges differ; give both the same range to fuse them",
            Why::Groups => {
                "one uses barriers, local memory, group built-ins or a count made on the GPU, so it runs alone"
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

impl Plan {
    /// `step` names the node of a script's step and gives its place in the schedule. `memory` names an allocation.
    pub fn explain(
        &self,
        nodes: usize,
        step: &dyn Fn(u32) -> (u32, String),
        memory: &dyn Fn(u32) -> Option<String>,
    ) -> String {
        let plural = |count: usize, one: &str, many: &str| format!("{count} {}", if count == 1 { one } else { many });
        let list = |passes: Passes| {
            let names = passes.names();
            if names.is_empty() {
                String::new()
            } else {
                format!(" ({})", commas(names.len(), &mut |k| names[k].into()))
            }
        };
        let mut text = format!(
            "{} in {}{}\n",
            plural(nodes, "node", "nodes"),
            plural(self.dispatches.len(), "dispatch", "dispatches"),
            list(self.passes)
        );
        if self.rationed {
            text.push_str(
                "Few nodes were joined: this graph is so irregular that joining more would take long to compile.\n",
            );
        }
        let mut lines = Vec::<(usize, usize, String)>::new();
        for (position, dispatch) in self.dispatches.iter().enumerate() {
            let (mut names, mut last) = (Vec::<(String, usize)>::new(), None);
            for (_, name) in
                dispatch.origins.iter().map(|origin| step(*origin)).filter(|node| last.replace(node.0) != Some(node.0))
            {
                match names.iter_mut().take(NAMED).find(|entry| entry.0 == name) {
                    Some(entry) => entry.1 += 1,
                    None => names.push((name, 1)),
                }
            }
            let mut name = |k: usize| {
                if names[k].1 == 1 { names[k].0.clone() } else { format!("{} × {}", names[k].1, names[k].0) }
            };
            let mut line = commas(names.len().min(NAMED), &mut name);
            if names.len() > NAMED {
                put!(line, " and {} more", names.len() - NAMED);
            }
            line.push_str(&list(dispatch.passes));
            if let Some(reason) = dispatch.reason {
                let at = reason.allocation.and_then(memory).map(|name| format!(" at {name}")).unwrap_or_default();
                put!(line, "\n    apart from {}{at}: {}", step(reason.after).1, reason.why.text());
            }
            match lines.last_mut().filter(|previous| previous.2 == line) {
                Some(previous) => previous.1 = position + 1,
                None => lines.push((position + 1, position + 1, line)),
            }
        }
        for (first, last, line) in lines {
            put!(text, "{first}{}: {line}\n", if first == last { String::new() } else { format!("-{last}") });
        }
        text
    }
}
