//! The data of commands, graphs and snapshots. Each may hold the others, so they are declared together.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use super::edges::Edges;
use crate::{
    Buffer, Call, Result, Setting,
    error::ensure,
    ops::{Callee, Expansion, TextureCopy},
    resource::{HostKey, Key, Owner},
    util::Map,
};

const MAX_NODES: u32 = 1_000_000;
pub(super) const MAX_NESTING: u32 = 64;

/// A count of nodes with more added, if that is within the limit.
pub(super) fn grown(size: u32, more: u32) -> Result<u32> {
    ensure!(more <= MAX_NODES - size, Limit, "a graph may have {MAX_NODES} nodes, counting each use of a subgraph");
    Ok(size + more)
}

/// Work that can be submitted or added to a graph. Graphs, executables and lists of commands convert to one.
#[derive(Clone)]
pub struct Command {
    pub(crate) operation: Rc<Operation>,
    pub(crate) label: Option<Rc<str>>,
    pub(crate) owner: Owner,
}

pub(crate) enum Operation {
    /// The expansion is for the resources that its params start with.
    Call {
        callee: Callee,
        call: Call,
        expansion: Expansion,
    },
    Empty,
    Graph(Graph),
    Executable(Rc<Published>),
    Control {
        control: Control,
        call: Call,
        bodies: Vec<Graph>,
    },
    Host(HostTask),
    /// The arguments of its call are what it uses: `reads` of them, and then what it writes.
    Encode {
        function: Rc<HostKey>,
        call: Call,
        reads: usize,
    },
}

#[derive(Clone, Copy)]
pub(crate) enum Control {
    Repeat(u32),
    When,
    Loop(u32),
    Choose,
}

impl Control {
    /// The name of its flag or selector among the call's arguments.
    pub const FLAG: &str = "flag";
    /// That of the buffer that gets a loop's count, and of the param that gives a repeat its own.
    pub const COUNT: &str = "count";
    #[cfg(feature = "bindings")]
    pub const PARAMETERS: &[&str] = &[Self::FLAG, Self::COUNT];
}

/// What the host does between two dispatches. Only the device layer can do it.
#[derive(Clone)]
pub(crate) enum HostAction {
    /// Calls a function with the contents of buffers.
    Call(Rc<HostKey>),
    /// Calls a function with a command encoder.
    Encode(Rc<HostKey>),
    Copy(Box<TextureCopy>),
}

#[derive(Clone)]
pub(crate) struct HostTask {
    pub action: HostAction,
    /// Those that it writes come last.
    pub buffers: Vec<Buffer>,
    pub reads: usize,
    /// Its command's, once it is flattened.
    pub label: Option<Rc<str>>,
}

impl HostTask {
    pub fn function(&self) -> Option<&Rc<HostKey>> {
        if let HostAction::Call(function) | HostAction::Encode(function) = &self.action { Some(function) } else { None }
    }
}

/// Commands and the edges between them. Cloning gives another handle to the same graph; see [`Graph::duplicate`].
#[derive(Clone)]
pub struct Graph(pub(crate) Rc<GraphData>);

#[derive(Default)]
pub(crate) struct GraphData {
    pub id: u64,
    pub owner: Owner,
    /// Made from a list of commands, so nothing can be added.
    pub is_list: bool,
    pub(super) nodes: RefCell<Vec<Stored>>,
    pub(super) temps: RefCell<Vec<Buffer>>,
    /// For the first nodes.
    pub(super) edges: RefCell<Edges>,
    /// The `child_revision` at which those were worked out.
    pub(super) edges_revision: Cell<u64>,
    pub(super) has_backward_edge: Cell<bool>,
    /// The levels of graphs known to stand above and below this one.
    pub(super) above: Cell<u32>,
    pub(super) below: Cell<u32>,
    /// The nodes, counting each subgraph as it was when it was added.
    pub(super) size: Cell<u32>,
}

#[derive(Clone)]
pub(super) struct Stored {
    pub(super) command: Command,
    pub(super) after: Vec<u32>,
}

impl PartialEq for Graph {
    fn eq(&self, other: &Self) -> bool {
        self.0.id == other.0.id
    }
}

/// A command's place in a graph.
#[derive(Clone, PartialEq)]
pub struct Node {
    pub(crate) graph: Graph,
    pub(crate) index: u32,
}

/// A graph as it stood at one moment, subgraphs included.
#[derive(Clone, Default)]
pub struct Snapshot {
    pub entries: Vec<Entry>,
    /// The nodes, counting each use of a subgraph.
    pub size: u32,
    pub temps: Rc<[Buffer]>,
    /// The params that were set, by id. They rule the subgraphs too.
    pub set: Map<u64, Setting>,
}

#[derive(Clone)]
pub struct Entry {
    /// An eager command is in no graph.
    pub node: Option<Node>,
    /// Its counterpart in the graph of the last update, which names it too.
    pub paired: Option<Node>,
    pub command: Command,
    /// The stated edges, ascending.
    pub after: Vec<u32>,
    pub enabled: bool,
    pub bodies: Vec<Rc<Snapshot>>,
}

/// An executable, as the graphs that hold it see it.
pub struct Published {
    /// Gone once the executable is disposed.
    pub snapshot: RefCell<Option<Rc<Snapshot>>>,
    /// The device layer's side of it.
    pub replay: Key<Published>,
}
