//! What `explain` says, as data.

use crate::{Location, Node};

/// Why one node's work is not in the dispatch of another's.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reason {
    /// One word, which docs/compiler.md explains.
    pub kind: &'static str,
    /// The later of the two. The zeroing of a temp is no node.
    pub node: Option<Node>,
    /// The earlier one. It is the same node if that takes several steps, or stands in a loop.
    pub after: Option<Node>,
    /// The label of the buffer or temp at which they meet.
    pub buffer: Option<String>,
    /// The code that is in the way, if some is.
    pub fault: Option<Fault>,
    /// All of that in a sentence.
    pub message: String,
    /// A change that removes the obstacle, where there is one and no other is known.
    pub advice: Option<String>,
}

/// A piece of a kernel's source.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fault {
    /// Whose kernel it is.
    pub node: Node,
    /// Where it starts.
    pub location: Location,
    /// Its first line.
    pub code: String,
}

/// How one loop of a kernel was run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LoopNote {
    /// Whose kernel it is.
    pub node: Node,
    /// Where the loop starts.
    pub location: Location,
    /// `"split"`, `"block"` or `"as-written"`.
    pub treatment: &'static str,
    /// The code that keeps it from being shared, if some does.
    pub fault: Option<Fault>,
    /// All of that in a sentence.
    pub message: String,
}

/// A `repeat` or a `loop`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Repeat {
    /// The node that holds the body.
    pub node: Node,
    /// Its passes. For a `loop`, the most that it makes, and for a param its present value.
    pub count: u32,
}

/// All the dispatches that do the work of the same nodes, as those of each pass of a loop do.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OutlineEntry {
    /// Their positions in the plan.
    pub dispatches: Vec<usize>,
    /// How many dispatches a run makes of them with the params as they are, if no `loop` ends early.
    pub count: u64,
    /// The nodes whose work they do.
    pub nodes: Vec<Node>,
    /// The temps that they set to zero, in words.
    pub zeroes: Vec<String>,
    /// The passes that shaped any of them.
    pub passes: Vec<&'static str>,
    /// The innermost loop that one of the nodes stands in.
    pub repeat: Option<Repeat>,
    /// Those of any of them, once each.
    pub reasons: Vec<Reason>,
    /// The same for the loops of their kernels.
    pub loops: Vec<LoopNote>,
}
