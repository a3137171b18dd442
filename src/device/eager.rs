//! Submitting commands: one plan for each, unoptimized and remembered.

use std::rc::Rc;

use super::{
    Event, Executable, Runtime,
    queue::Item,
    run::{Bound, Run},
};
use crate::{
    Buffer, Command, Optimize, Result,
    error::{bail, ensure},
    graph::{Camera, Flattener, Operation},
    plan,
};

/// Eager work shares a few scratch buffers of up to this size, and makes larger ones each time.
const KEPT_SCRATCH_BYTES: u32 = 16 << 20;
pub const KEPT_SCRATCH_BUFFERS: usize = 6;

enum Prepared {
    Eager(Rc<Bound>),
    Replay(Executable, Rc<Bound>),
}

impl Runtime {
    fn eager_scratch(&self, number: usize, bytes: u32) -> Result<Buffer> {
        if number >= KEPT_SCRATCH_BUFFERS || bytes > KEPT_SCRATCH_BYTES {
            return self.scratch(bytes);
        }
        // The runtime keeps only the memory, as a buffer would keep the runtime alive in turn.
        let mut kept = self.engine().eager_scratch.borrow_mut();
        let size = bytes.max(1 << 16).next_power_of_two();
        let fitting = kept[number].clone().filter(|backing| backing.memory.buffer.size() >= size.into());
        let backing = fitting.map_or_else(|| self.scratch(size)?.allocation.backed(), Ok)?;
        self.backed_by(kept[number].insert(backing).clone(), size)
    }

    pub(super) fn prepare_eager(&self, command: &Command) -> Result<Rc<Bound>> {
        let (entry, mut flattener) = (Camera::default().command(command)?, Flattener::default());
        flattener.entry(&entry)?;
        let (script, bindings) = flattener.finish()?;
        let (script, cache) = (Rc::new(script), &self.engine().caches.eager);
        let known = cache.borrow_mut().get(&script).filter(|compiled| !compiled.has_failed());
        let compiled = match known {
            Some(compiled) => compiled,
            None => {
                let plan = plan::plan(&script, &self.0.target, Optimize::Off)?;
                let found = self.look_up(&plan);
                let compiled = self.compile(script.clone(), plan, found);
                if script.steps.len() <= 64 { cache.borrow_mut().insert(script, compiled) } else { compiled }
            }
        };
        let scratch = compiled
            .plan
            .scratch
            .iter()
            .enumerate()
            .map(|(number, bytes)| self.eager_scratch(number, *bytes))
            .collect::<Result<_>>()?;
        self.bind(compiled, bindings, scratch, None)
    }

    pub(super) fn eager_run(bound: &Rc<Bound>) -> Item {
        let words = bound.words();
        Item::Run(Run::new(bound.clone(), bound.skipped(&words), 0, words))
    }

    fn prepare(&self, command: &Command, prepared: &mut Vec<Prepared>) -> Result {
        match &*command.operation {
            Operation::Executable(published) => {
                let executable = Executable(published.clone());
                prepared.push(Prepared::Replay(executable.clone(), executable.prepare()?));
            }
            // Each executable of a list keeps its own plan. Otherwise the list is one run, so that it may use temps.
            Operation::Graph(list)
                if list.0.is_list
                    && list
                        .nodes()
                        .iter()
                        .any(|node| matches!(*node.command().operation, Operation::Executable(_))) =>
            {
                list.nodes().iter().try_for_each(|node| self.prepare(&node.command(), prepared))?;
            }
            operation => {
                let bound = self.prepare_eager(command)?;
                if matches!(operation, Operation::Call { .. } | Operation::Host(_))
                    && bound.bindings.allocations.iter().any(|a| a.life == crate::resource::Life::Temp)
                {
                    bail!(Argument, "{} uses a temp, which has no contents outside a run of a graph", command.name());
                }
                prepared.push(Prepared::Eager(bound));
            }
        }
        Ok(())
    }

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
        self.owner().join(&command.owner)?;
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
        let mut prepared = Vec::new();
        self.prepare(&command, &mut prepared)?;
        let bounds: Vec<&Rc<Bound>> =
            prepared.iter().map(|(Prepared::Eager(bound) | Prepared::Replay(_, bound))| bound).collect();
        let run = |prepared: &Prepared| match prepared {
            Prepared::Eager(bound) => Self::eager_run(bound),
            Prepared::Replay(executable, _) => Item::Run(executable.run()),
        };
        let ticket = self.start(&bounds, &mut |items| items.extend(prepared.iter().map(run)))?;
        Ok(Event { runtime: self.clone(), ticket, node: None })
    }
}
