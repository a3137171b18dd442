//! Finalizing a graph, and changing the result.

use super::runtime::Runtime;
use crate::{Call, Command, Graph, Node, Optimize, Param, Result, Value, device::submit::Replay, graph::Operation};

/// A graph that is ready to replay. Submit it, or add it to another graph.
#[derive(Clone)]
pub struct Executable {
    runtime: Runtime,
    replay: Replay,
}

impl Graph {
    /// Takes a snapshot of the graph as it is now, subgraphs included, and compiles it.
    pub fn finalize(&self, optimize: Optimize) -> impl Future<Output = Result<Executable>> + use<> {
        let planned = Runtime::of(&self.0.owner).and_then(|runtime| {
            let compiling = Replay::finalize(runtime.engine().binder.clone(), self, optimize)?;
            Ok((runtime, compiling))
        });
        async move {
            let (runtime, compiling) = planned?;
            Ok(Executable { runtime, replay: compiling.await? })
        }
    }
}

impl Executable {
    pub(crate) fn replay(&self) -> &Replay {
        &self.replay
    }

    /// The runtime that it belongs to.
    pub fn runtime(&self) -> &Runtime {
        &self.runtime
    }

    /// Takes the arguments, ranges, group and local sizes of a graph with the same nodes and stated edges.
    pub fn update(&self, graph: &Graph) -> Result {
        self.replay.update(graph)
    }

    /// Replaces what `changes` names in every use of the node, and may turn the node off or on.
    pub fn update_node(&self, node: &Node, changes: &Call, enabled: Option<bool>) -> Result {
        self.replay.update_node(node, changes, enabled)
    }

    /// Gives a param a new value for the runs submitted from now on. Nothing is compiled.
    pub fn set(&self, param: &Param, value: impl Into<Value>) -> Result {
        self.replay.set(param, value.into())
    }

    /// Frees its memory once the runs already submitted are over. Later use is refused.
    pub fn dispose(&self) {
        self.replay.dispose();
    }
}

impl From<&Executable> for Command {
    fn from(executable: &Executable) -> Self {
        Command::new(Operation::Executable(executable.replay.published().clone()), executable.runtime.owner())
    }
}
