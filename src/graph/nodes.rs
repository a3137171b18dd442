//! Adding nodes and edges to a graph, and asking for them.

use std::{cell::Ref, rc::Rc};

use super::{
    command::empty,
    edges::Edges,
    flatten::add_to_edges,
    model::{Command, Entry, Graph, GraphData, MAX_NESTING, Node, Operation, Stored, grown},
    revision::{child_revision, note_change, note_child_changed},
    scopes::Scopes,
    snapshot::Snapshotter,
};
use crate::{
    Buffer, Result, Shape, Type,
    error::ensure,
    resource::{Life, Owner},
    util::{Map, sort_unique, unique_id},
};

impl Graph {
    pub(crate) fn new(owner: Owner) -> Self {
        Self(Rc::new(GraphData { id: unique_id(), owner, ..GraphData::default() }))
    }

    pub(crate) fn list(commands: Vec<Command>) -> Result<Self> {
        let mut owner = Owner::default();
        commands.iter().try_for_each(|command| owner.join(&command.owner))?;
        let graph = Self(Rc::new(GraphData { id: unique_id(), owner, is_list: true, ..GraphData::default() }));
        commands.into_iter().try_for_each(|command| graph.add(command).map(drop))?;
        Ok(graph)
    }

    /// The number of nodes.
    pub fn len(&self) -> u32 {
        self.0.nodes.borrow().len() as u32
    }

    /// Whether there are no nodes.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub(crate) fn node(&self, index: u32) -> Node {
        Node { graph: self.clone(), index }
    }

    /// Makes a node that follows the earlier nodes with which it shares memory.
    pub fn add(&self, command: impl Into<Command>) -> Result<Node> {
        self.add_after(command, &[])
    }

    /// Makes a node that also follows `after`.
    pub fn add_after(&self, command: impl Into<Command>, after: &[Node]) -> Result<Node> {
        self.insert(command.into(), after)
    }

    fn insert(&self, command: Command, after: &[Node]) -> Result<Node> {
        self.0.owner.clone().join(&command.owner)?;
        let mut after = after.iter().map(|node| self.index_of(node)).collect::<Result<Vec<u32>>>()?;
        sort_unique(&mut after);
        let mut below = self.0.below.get();
        let mut size = grown(self.0.size.get(), 1)?;
        match &*command.operation {
            Operation::Call { expansion, .. } => {
                expansion.launches.iter().flat_map(|launch| &launch.allocations).try_for_each(|a| a.check())?
            }
            Operation::Executable(executable) => {
                below = below.max(1);
                size = grown(size, executable.current()?.size)?;
            }
            _ => {}
        }
        for child in command.children() {
            let may_hold_us = self.0.above.get() > 0 && child.holds(self, &mut Map::default());
            ensure!(child != self && !may_hold_us, Cycle, "a graph cannot contain itself, which would be a cycle");
            below = below.max(child.0.below.get() + 1);
            size = grown(size, child.0.size.get())?;
        }
        ensure!(self.0.above.get() + below <= MAX_NESTING, Limit, "subgraphs may nest {MAX_NESTING} deep");
        self.0.below.set(below);
        self.0.size.set(size);
        for child in command.children() {
            child.0.above.set(child.0.above.get().max(self.0.above.get() + 1));
        }
        self.0.nodes.borrow_mut().push(Stored { command, after });
        if self.0.above.get() > 0 {
            note_child_changed();
        } else if !self.0.is_list {
            note_change();
        }
        Ok(self.node(self.len() - 1))
    }

    fn holds(&self, other: &Graph, seen: &mut Map<u64, u32>) -> bool {
        let is_new = seen.insert(self.0.id, 0).is_none();
        let holds =
            |stored: &Stored| stored.command.children().iter().any(|child| child == other || child.holds(other, seen));
        is_new && self.0.nodes.borrow().iter().any(holds)
    }

    fn index_of(&self, node: &Node) -> Result<u32> {
        ensure!(node.graph == *self, Foreign, "{} is a node of another graph", node.name());
        Ok(node.index)
    }

    /// Makes `to` follow `from`, unless that would close a cycle.
    pub fn add_edge(&self, from: &Node, to: &Node) -> Result {
        let earlier = self.index_of(from)?;
        let later = self.index_of(to)?;
        if earlier >= later || self.0.has_backward_edge.get() {
            ensure!(
                !self.edges().leads(later, earlier),
                Cycle,
                "an edge from {} to {} would close a cycle",
                from.name(),
                to.name()
            );
            self.0.has_backward_edge.set(true);
        }
        let after = &mut self.0.nodes.borrow_mut()[later as usize].after;
        note_change();
        after.push(earlier);
        sort_unique(after);
        let mut edges = self.0.edges.borrow_mut();
        if (later as usize) < edges.predecessors.len() {
            edges.link(earlier, later);
        }
        Ok(())
    }

    fn edges(&self) -> Ref<'_, Edges> {
        let mut cached = self.0.edges.borrow_mut();
        if self.0.below.get() > 0 && self.0.edges_revision.replace(child_revision()) != child_revision() {
            *cached = Edges::default();
        }
        let mut snapshotter = Snapshotter::default();
        for index in cached.predecessors.len() as u32..self.len() {
            // `finalize` refuses a node that has no snapshot; until then it has its stated edges.
            let entry = snapshotter.node(self, index).unwrap_or_else(|_| Entry {
                node: None,
                paired: None,
                command: empty(),
                after: self.0.nodes.borrow()[index as usize].after.clone(),
                enabled: true,
                bodies: Vec::new(),
            });
            add_to_edges(&mut cached, &entry, Scopes::default());
        }
        drop(cached);
        self.0.edges.borrow()
    }

    fn select(&self, keep: &dyn Fn(u32) -> bool) -> Vec<Node> {
        (0..self.len()).filter(|index| keep(*index)).map(|index| self.node(index)).collect()
    }

    /// In the order added.
    pub fn nodes(&self) -> Vec<Node> {
        self.select(&|_| true)
    }

    /// The nodes with no predecessor.
    pub fn roots(&self) -> Vec<Node> {
        let edges = self.edges();
        self.select(&|index| edges.predecessors[index as usize].is_empty())
    }

    /// The nodes with no successor.
    pub fn leaves(&self) -> Vec<Node> {
        let edges = self.edges();
        self.select(&|index| edges.successors(index).is_empty())
    }

    /// A buffer that is zero at the start of each run and has no contents outside one. It may share storage or vanish.
    pub fn temp(&self, ty: impl Into<Type>, shape: impl Into<Shape>) -> Result<Buffer> {
        self.labelled_temp(ty.into(), shape.into(), None)
    }

    /// A temp that errors, reports and `explain` call by its label.
    pub fn labelled_temp(&self, ty: Type, shape: Shape, label: Option<&str>) -> Result<Buffer> {
        let temp = Buffer::allocate(&self.0.owner, ty, shape, Life::Temp, label.map(Into::into))?;
        self.0.temps.borrow_mut().push(temp.clone());
        Ok(temp)
    }

    /// A new graph with the same commands and stated edges. The two share buffers, params and subgraphs.
    #[must_use]
    pub fn duplicate(&self) -> Graph {
        let copy = Graph::new(self.0.owner.clone());
        copy.0.nodes.replace(self.0.nodes.borrow().clone());
        copy.0.temps.replace(self.0.temps.borrow().clone());
        copy.0.has_backward_edge.set(self.0.has_backward_edge.get());
        copy.0.below.set(self.0.below.get());
        copy.0.size.set(self.0.size.get());
        copy
    }
}

impl Node {
    pub(crate) fn command(&self) -> Command {
        self.graph.0.nodes.borrow()[self.index as usize].command.clone()
    }

    pub(crate) fn name(&self) -> String {
        self.command().name()
    }

    /// What the command is: `"kernel"`, `"fill"`, `"copy"`, `"empty"`, `"subgraph"` and so on.
    pub fn kind(&self) -> &'static str {
        self.command().kind()
    }

    /// The command's label.
    pub fn label(&self) -> Option<String> {
        self.command().label.map(|label| (*label).into())
    }

    /// The nodes with an edge to this one, stated or automatic.
    pub fn predecessors(&self) -> Vec<Node> {
        self.graph.edges().predecessors[self.index as usize].iter().map(|index| self.graph.node(*index)).collect()
    }

    /// The nodes with an edge from this one.
    pub fn successors(&self) -> Vec<Node> {
        self.graph.edges().successors(self.index).iter().map(|index| self.graph.node(*index)).collect()
    }
}

impl std::fmt::Debug for Node {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "node {}, {}", self.index, self.name())
    }
}
