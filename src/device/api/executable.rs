//! Finalizing a graph, and changing the result.

use std::rc::Rc;

use super::runtime::Runtime;
use crate::{
    Call, Command, Graph, Node, Optimize, Param, Result, Setting,
    device::{
        signal::LocalFuture,
        submit::{Flattened, Replay},
    },
    graph::Operation,
    plan::Recipe,
};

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
            let graph = Flattened::of(self, &runtime.engine().binder)?;
            let recipe = runtime.engine().recipes.find(&graph.script);
            Executable::compile(runtime, graph, optimize, recipe)
        });
        async { planned?.await }
    }
}

impl Executable {
    /// The graph is planned now, and compiled when the future is awaited.
    pub(super) fn compile(
        runtime: Runtime,
        graph: Flattened,
        optimize: Optimize,
        recipe: Option<Rc<Recipe>>,
    ) -> Result<LocalFuture<Result<Self>>> {
        let compiling = Replay::finalize(runtime.engine().binder.clone(), graph, optimize, recipe)?;
        Ok(Box::pin(async { Ok(Self { runtime, replay: compiling.await? }) }))
    }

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

    /// Gives a param a new value or resource for the runs submitted from now on. For a value, nothing is compiled.
    pub fn set(&self, param: &Param, setting: impl Into<Setting>) -> Result {
        self.replay.set(param, setting.into())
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
