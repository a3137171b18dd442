//! A graph as it stood at one moment, subgraphs included.

use std::{any::Any, cell::RefCell, rc::Rc};

use super::{Command, Graph, MAX_NESTING, Node, Operation, grown};
use crate::{Buffer, Call, Result, Value, error::ensure, resource::Life, util::Map};

#[derive(Clone, Default)]
pub struct Snapshot {
    pub entries: Vec<Entry>,
    /// The nodes, counting each use of a subgraph.
    pub size: u32,
    pub temps: Rc<[Buffer]>,
    /// The params that were set, by id. They rule the subgraphs too.
    pub set: Map<u64, Value>,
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

impl Entry {
    fn size(&self) -> Result<u32> {
        self.bodies.iter().try_fold(1, |size, body| grown(size, body.size))
    }
}

/// An executable, as the graphs that hold it see it.
pub struct Published {
    /// Gone once the executable is disposed.
    pub snapshot: RefCell<Option<Rc<Snapshot>>>,
    /// The device layer's side of it.
    pub replay: Box<dyn Any>,
}

impl Published {
    pub fn current(&self) -> Result<Rc<Snapshot>> {
        self.snapshot.borrow().clone().ok_or_else(|| crate::error::error!(Disposed, "the executable was disposed"))
    }
}

/// Shares the snapshot of a graph that is used several times.
#[derive(Default)]
pub struct Camera {
    taken: Map<u64, Rc<Snapshot>>,
    depth: u32,
    /// Those whose snapshots it has taken in.
    pub executables: Vec<Rc<Published>>,
}

impl Camera {
    pub fn graph(&mut self, graph: &Graph) -> Result<Rc<Snapshot>> {
        if let Some(snapshot) = self.taken.get(&graph.0.id) {
            return Ok(snapshot.clone());
        }
        ensure!(self.depth <= MAX_NESTING, Limit, "subgraphs may nest {MAX_NESTING} deep");
        self.depth += 1;
        let entries: Vec<Entry> = (0..graph.len()).map(|index| self.node(graph, index)).collect::<Result<_>>()?;
        self.depth -= 1;
        let size = entries.iter().try_fold(0, |size, entry| grown(size, entry.size()?))?;
        let snapshot =
            Rc::new(Snapshot { entries, size, temps: graph.0.temps.borrow()[..].into(), set: Map::default() });
        self.taken.insert(graph.0.id, snapshot.clone());
        Ok(snapshot)
    }

    pub fn node(&mut self, graph: &Graph, index: u32) -> Result<Entry> {
        let stored = &graph.0.nodes.borrow()[index as usize];
        Ok(Entry { node: Some(graph.node(index)), after: stored.after.clone(), ..self.command(&stored.command)? })
    }

    pub fn command(&mut self, command: &Command) -> Result<Entry> {
        let bodies = match &*command.operation {
            Operation::Executable(executable) => {
                self.executables.push(executable.clone());
                vec![executable.current()?]
            }
            _ => command.children().iter().map(|child| self.graph(child)).collect::<Result<_>>()?,
        };
        let entry =
            Entry { node: None, paired: None, command: command.clone(), after: Vec::new(), enabled: true, bodies };
        entry.size().and(Ok(entry))
    }
}

impl Snapshot {
    /// These nodes with the commands of `other`, which must differ in nothing but arguments, sizes and counts.
    pub fn adopt(&self, other: &Snapshot) -> Result<Snapshot> {
        let (ours, theirs) = (self.entries.len(), other.entries.len());
        ensure!(ours == theirs, Update, "the executable has {ours} nodes, and the new graph has {theirs}");
        let mut entries = Vec::with_capacity(ours);
        for (index, (ours, theirs)) in self.entries.iter().zip(&other.entries).enumerate() {
            let same = match (&*ours.command.operation, &*theirs.command.operation) {
                (Operation::Call { callee: a, .. }, Operation::Call { callee: b, .. }) => a.matches(b),
                _ => ours.command.kind() == theirs.command.kind() && ours.bodies.len() == theirs.bodies.len(),
            };
            let name = || ours.command.name();
            ensure!(
                same,
                Update,
                "node {index} is {}, and in the new graph it is another: {}",
                name(),
                theirs.command.name()
            );
            ensure!(
                ours.after == theirs.after,
                Update,
                "node {index}, {}, has other stated edges in the new graph",
                name()
            );
            let bodies = ours.bodies.iter().zip(&theirs.bodies).map(|(ours, theirs)| ours.adopt(theirs).map(Rc::new));
            let bodies = bodies
                .collect::<Result<_>>()
                .map_err(|error| error.within(format_args!("in node {index}, {}", name())))?;
            let (node, enabled) = (ours.node.clone(), ours.enabled && theirs.enabled);
            entries.push(Entry {
                node,
                paired: theirs.node.clone(),
                command: theirs.command.clone(),
                after: ours.after.clone(),
                enabled,
                bodies,
            });
        }
        Ok(Snapshot { entries, size: self.size, temps: other.temps.clone(), set: other.set.clone() })
    }

    pub fn has_backward_edge(&self) -> bool {
        let is_backward = |(entry, index): (&Entry, u32)| {
            entry.after.last().is_some_and(|last| *last >= index)
                || entry.bodies.iter().any(|body| body.has_backward_edge())
        };
        self.entries.iter().zip(0..).any(is_backward)
    }

    /// Lists each use of `node`, as the entries and bodies that lead to it, with its command once changed.
    fn changes(&self, node: &Node, call: &Call, path: &mut Vec<(usize, usize)>, found: &mut Vec<Change>) -> Result {
        let is_node = |entry: &&Entry| [&entry.node, &entry.paired].iter().any(|known| known.as_ref() == Some(node));
        if let Some(entry) = self.entries.get(node.index as usize).filter(is_node) {
            found.push((path.clone(), entry.command.with(call)?));
        }
        for (index, entry) in self.entries.iter().enumerate() {
            for (position, body) in entry.bodies.iter().enumerate() {
                path.push((index, position));
                body.changes(node, call, path, found)?;
                path.pop();
            }
        }
        Ok(())
    }

    /// The call may bring temps of the entry's graph that the snapshot lacks, which must start at zero like the rest.
    fn entry_to_change(&mut self, index: usize, call: &Call) -> &mut Entry {
        let entry = &mut self.entries[index];
        let buffers = call.arguments.iter().filter_map(|(_, argument)| argument.buffer());
        let with_counts = buffers.flat_map(|buffer| [Some(buffer), buffer.end.as_ref().map(|end| &end.0)]).flatten();
        for brought in with_counts.filter(|buffer| buffer.allocation.life == Life::Temp) {
            let is_brought = |temp: &&Buffer| temp.allocation.id == brought.allocation.id;
            let mut graphs = entry.node.iter().chain(&entry.paired).map(|node| &node.graph);
            if !self.temps.iter().any(|temp| is_brought(&temp))
                && let Some(temp) = graphs.find_map(|graph| graph.0.temps.borrow().iter().find(is_brought).cloned())
            {
                self.temps = [&self.temps[..], &[temp]].concat().into();
            }
        }
        entry
    }

    /// Changes every use of `node`, or none.
    pub fn change(this: &mut Rc<Snapshot>, node: &Node, call: &Call, enabled: Option<bool>) -> Result {
        let mut found = Vec::new();
        this.changes(node, call, &mut Vec::new(), &mut found)?;
        ensure!(!found.is_empty(), Foreign, "{} is not a node of this executable", node.name());
        for (path, command) in found {
            let holder = path.iter().fold(&mut *this, |snapshot, (index, position)| {
                &mut Rc::make_mut(snapshot).entry_to_change(*index, call).bodies[*position]
            });
            let entry = Rc::make_mut(holder).entry_to_change(node.index as usize, call);
            (entry.command, entry.enabled) = (command, enabled.unwrap_or(entry.enabled));
        }
        Ok(())
    }
}

type Change = (Vec<(usize, usize)>, Command);
