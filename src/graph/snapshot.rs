//! Taking snapshots of graphs, and changing them for updates.

use std::rc::Rc;

use super::{
    model::{Command, Entry, Graph, MAX_NESTING, Node, Operation, Published, Snapshot, grown},
    scopes::Scopes,
};
use crate::{Buffer, Call, Error, Result, error::ensure, resource::Life, util::Map};

impl Entry {
    fn size(&self) -> Result<u32> {
        self.bodies.iter().try_fold(1, |size, body| grown(size, body.size))
    }
}

impl Published {
    pub fn current(&self) -> Result<Rc<Snapshot>> {
        self.snapshot.borrow().clone().ok_or_else(|| crate::error::error!(Disposed, "the executable was disposed"))
    }
}

/// Shares the snapshot of a graph that is used several times.
#[derive(Default)]
pub struct Snapshotter {
    taken: Map<u64, Rc<Snapshot>>,
    depth: u32,
    /// Those whose snapshots it has taken in.
    pub executables: Vec<Rc<Published>>,
}

impl Snapshotter {
    pub fn graph(&mut self, graph: &Graph) -> Result<Rc<Snapshot>> {
        if let Some(snapshot) = self.taken.get(&graph.0.id) {
            return Ok(snapshot.clone());
        }
        ensure!(self.depth <= MAX_NESTING, Limit, "subgraphs may nest {MAX_NESTING} deep");
        self.depth += 1;
        let mut entries = Vec::with_capacity(graph.len() as usize);
        for index in 0..graph.len() {
            entries.push(self.node(graph, index)?);
        }
        self.depth -= 1;
        let size = entries.iter().try_fold(0, |size, entry| grown(size, entry.size()?))?;
        let snapshot =
            Rc::new(Snapshot { entries, size, temps: graph.0.temps.borrow()[..].into(), set: Map::default() });
        self.taken.insert(graph.0.id, snapshot.clone());
        Ok(snapshot)
    }

    pub fn node(&mut self, graph: &Graph, index: u32) -> Result<Entry> {
        let stored = &graph.0.nodes.borrow()[index as usize];
        let mut entry = self.command(&stored.command)?;
        entry.node = Some(graph.node(index));
        entry.after.clone_from(&stored.after);
        Ok(entry)
    }

    pub fn command(&mut self, command: &Command) -> Result<Entry> {
        let bodies = match &*command.operation {
            Operation::Executable(executable) => {
                self.executables.push(executable.clone());
                vec![executable.current()?]
            }
            Operation::Call { .. } => Vec::new(),
            _ => command.children().iter().map(|child| self.graph(child)).collect::<Result<_>>()?,
        };
        let entry =
            Entry { node: None, paired: None, command: command.clone(), after: Vec::new(), enabled: true, bodies };
        entry.size()?;
        Ok(entry)
    }
}

/// One level on the way into a snapshot.
#[derive(Clone, Copy)]
struct Descent {
    entry: usize,
    body: usize,
}

/// One use of a node, with its command once changed.
struct Change {
    path: Vec<Descent>,
    command: Command,
}

impl Snapshot {
    /// These nodes with the commands of `other`, which must differ in nothing but arguments, sizes and counts.
    pub fn adopt(&self, other: &Snapshot) -> Result<Snapshot> {
        let ours = self.entries.len();
        let theirs = other.entries.len();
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
            let mut bodies = Vec::new();
            for (ours, theirs) in ours.bodies.iter().zip(&theirs.bodies) {
                let within = |error: Error| error.within(format_args!("in node {index}, {}", name()));
                bodies.push(Rc::new(ours.adopt(theirs).map_err(within)?));
            }
            entries.push(Entry {
                node: ours.node.clone(),
                paired: theirs.node.clone(),
                command: theirs.command.clone(),
                after: ours.after.clone(),
                enabled: ours.enabled && theirs.enabled,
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

    /// Lists the change for each use of `node`.
    fn changes<'a>(
        &'a self,
        node: &Node,
        call: &Call,
        scopes: &mut Scopes<'a>,
        path: &mut Vec<Descent>,
        found: &mut Vec<Change>,
    ) -> Result {
        scopes.0.push(&self.set);
        let is_node = |entry: &&Entry| [&entry.node, &entry.paired].iter().any(|known| known.as_ref() == Some(node));
        if let Some(entry) = self.entries.get(node.index as usize).filter(is_node) {
            found.push(Change { path: path.clone(), command: entry.command.with(call, scopes)? });
        }
        for (index, entry) in self.entries.iter().enumerate() {
            for (position, body) in entry.bodies.iter().enumerate() {
                path.push(Descent { entry: index, body: position });
                body.changes(node, call, scopes, path, found)?;
                path.pop();
            }
        }
        scopes.0.pop();
        Ok(())
    }

    /// The call may bring temps of the entry's graph that the snapshot lacks, which must start at zero like the rest.
    fn entry_to_change(&mut self, index: usize, call: &Call) -> &mut Entry {
        let entry = &mut self.entries[index];
        let buffers = call.arguments.iter().filter_map(|(_, argument)| argument.buffer());
        let with_counts =
            buffers.flat_map(|buffer| [Some(buffer), buffer.end.as_ref().map(|end| &end.count)]).flatten();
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
        this.changes(node, call, &mut Scopes::default(), &mut Vec::new(), &mut found)?;
        ensure!(!found.is_empty(), Foreign, "{} is not a node of this executable", node.name());
        for Change { path, command } in found {
            let holder = path.iter().fold(&mut *this, |snapshot, descent| {
                &mut Rc::make_mut(snapshot).entry_to_change(descent.entry, call).bodies[descent.body]
            });
            let entry = Rc::make_mut(holder).entry_to_change(node.index as usize, call);
            entry.command = command;
            entry.enabled = enabled.unwrap_or(entry.enabled);
        }
        Ok(())
    }
}
