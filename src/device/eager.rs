//! Submitting commands: one plan for each, unoptimized and remembered.

use std::rc::Rc;

use super::{
    Event, Executable, Runtime,
    queue::Item,
    run::{Bound, Run},
};
use crate::{
    Buffer, Command, Optimize, Result,
    error::ensure,
    graph::{Camera, Flattener, Operation},
    ops::{Callee, Launch},
    plan,
    resource::{Allocation, Life},
};

/// Eager work shares a few scratch buffers of up to this size, and makes larger ones each time.
const KEPT_SCRATCH_BYTES: u32 = 16 << 20;
pub const KEPT_SCRATCH_BUFFERS: usize = 6;

/// A loop of eager commands often repeats a few launches with new values, so a batch remembers this many.
const RECENT_LAUNCHES: usize = 8;
/// The plans of longer scripts are large, so only a few of those are kept.
const SHORT_SCRIPT_STEPS: usize = 64;

enum Prepared {
    /// With its table.
    Eager(Rc<Bound>, Vec<u32>),
    Replay(Executable, Rc<Bound>),
}

fn check_no_temp(command: &Command, allocations: &[Rc<Allocation>]) -> Result {
    let lasts = allocations.iter().all(|allocation| allocation.life != Life::Temp);
    ensure!(lasts, Argument, "{} uses a temp, which has no contents outside a run of a graph", command.name());
    Ok(())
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
        let cache = &self.engine().caches.eager[usize::from(script.steps.len() > SHORT_SCRIPT_STEPS)];
        let script = Rc::new(script);
        let known = cache.borrow_mut().get(&script).filter(|compiled| !compiled.has_failed());
        let compiled = match known {
            Some(compiled) => compiled,
            None => {
                let plan = plan::plan(&script, &self.0.target, Optimize::Off)?;
                let found = self.look_up(&plan);
                let compiled = self.compile(script.clone(), plan, found);
                cache.borrow_mut().insert(script, compiled)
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

    pub(super) fn eager_run(bound: Rc<Bound>, words: Vec<u32>) -> Item {
        Item::Run(Run::new(bound.clone(), bound.skipped(&words), 0, words))
    }

    /// The same launch from earlier in this batch, whatever its values were.
    fn recent(&self, launch: &Launch) -> Option<Rc<Bound>> {
        let is_same = |(known, _): &&(Launch, Rc<Bound>)| {
            known.task == launch.task && known.allocations.iter().zip(&launch.allocations).all(|(a, b)| a.id == b.id)
        };
        self.engine().batch.borrow().recent.iter().find(is_same).map(|entry| entry.1.clone())
    }

    fn prepare_launch(&self, command: &Command, launch: &Launch) -> Result<Prepared> {
        let bound = match self.recent(launch) {
            Some(bound) => bound,
            None => {
                let (bound, mut batch) = (self.prepare_eager(command)?, self.engine().batch.borrow_mut());
                batch.recent.truncate(RECENT_LAUNCHES - 1);
                batch.recent.insert(0, (launch.clone(), bound.clone()));
                drop(batch);
                self.flush_soon();
                bound
            }
        };
        Ok(Prepared::Eager(bound.clone(), bound.words_with(&launch.values)))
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
            Operation::Call { launches, callee, .. } if launches.len() == 1 && !matches!(callee, Callee::Show(_)) => {
                check_no_temp(command, &launches[0].allocations)?;
                prepared.push(self.prepare_launch(command, &launches[0])?);
            }
            operation => {
                let bound = self.prepare_eager(command)?;
                if matches!(operation, Operation::Call { .. } | Operation::Host(_)) {
                    check_no_temp(command, &bound.bindings.allocations)?;
                }
                prepared.push(Prepared::Eager(bound.clone(), bound.words()));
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
        let bounds: Vec<Rc<Bound>> =
            prepared.iter().map(|(Prepared::Eager(bound, _) | Prepared::Replay(_, bound))| bound.clone()).collect();
        let run = |prepared: Prepared| match prepared {
            Prepared::Eager(bound, words) => Self::eager_run(bound, words),
            Prepared::Replay(executable, _) => Item::Run(executable.run()),
        };
        let ticket = self.start(&bounds, &mut |items| items.extend(prepared.drain(..).map(run)))?;
        Ok(Event { runtime: self.clone(), ticket, node: None })
    }
}
