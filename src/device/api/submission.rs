//! Submitting commands, to the queue or to a graph that is recording.

use super::{event::Event, runtime::Runtime};
use crate::{Command, Graph, Result, error::ensure};

impl Runtime {
    /// Runs the command after all that was submitted before, or adds it to the graph that is recording.
    pub fn submit(&self, command: impl Into<Command>) -> Result<Event> {
        self.submit_after(command, &[])
    }

    /// The same. While recording, the command's node also follows those of `after`.
    pub fn submit_after(&self, command: impl Into<Command>, after: &[Event]) -> Result<Event> {
        self.submit_command(command.into(), after)
    }

    fn submit_command(&self, command: Command, after: &[Event]) -> Result<Event> {
        self.check()?;
        after.iter().try_for_each(|event| self.owner().join(&event.runtime.owner()))?;
        let nodes: Vec<_> = after.iter().filter_map(|event| event.node.clone()).collect();
        if let Some(graph) = self.engine().recording.borrow().clone() {
            return Ok(Event { runtime: self.clone(), ticket: 0, node: Some(graph.add_after(command, &nodes)?) });
        }
        ensure!(
            nodes.is_empty(),
            Recording,
            "a recorded event never runs, so only recorded commands can come after it"
        );
        let ticket = self.engine().eager.submit(self.owner(), command)?;
        Ok(Event { runtime: self.clone(), ticket, node: None })
    }

    /// The graph of all that `submits` submits. None of it runs.
    pub fn record(&self, submits: impl FnOnce() -> Result) -> Result<Graph> {
        let graph = self.graph();
        graph.begin_recording()?;
        let outcome = submits();
        outcome.and(graph.end_recording()).map(|()| graph)
    }
}

/// The caller has checked that the runtime can be used, and is not recording.
#[cfg(feature = "bindings")]
impl Runtime {
    pub(crate) fn submit_spelled(&self, command: Command, spelling: crate::device::submit::Spelling) -> Result<u64> {
        self.engine().eager.submit_spelled(self.owner(), command, spelling)
    }

    pub(crate) fn submit_again(&self, numbers: &[u64], literals: &[crate::Value]) -> Option<u64> {
        self.engine().eager.submit_again(numbers, literals)
    }
}

impl Graph {
    /// Until `end_recording`, the runtime's `submit` adds nodes to this graph and runs nothing.
    pub fn begin_recording(&self) -> Result {
        let runtime = Runtime::of(&self.0.owner)?;
        let mut recording = runtime.engine().recording.borrow_mut();
        ensure!(recording.is_none(), Recording, "a graph is recording already; call endRecording() on it first");
        *recording = Some(self.clone());
        Ok(())
    }

    /// Makes `submit` run commands again.
    pub fn end_recording(&self) -> Result {
        let runtime = Runtime::find(&self.0.owner);
        let ended = runtime.and_then(|runtime| runtime.engine().recording.borrow_mut().take_if(|graph| graph == self));
        ensure!(ended.is_some(), Recording, "this graph is not recording; call beginRecording() first");
        Ok(())
    }
}
