//! Submitting commands: one plan for each.

use std::rc::Rc;

use super::{
    Event, Executable, Runtime,
    queue::Item,
    run::{Bound, Run},
};
use crate::{
    Command, Node, Optimize, Result,
    error::ensure,
    graph::{Camera, Flattener, Operation},
    ops::{Callee, Given, Interval, Launch, check_intervals},
    resource::{Allocation, Life},
};

/// A loop of eager commands often repeats a few launches with new values, so a batch remembers this many.
const RECENT_LAUNCHES: usize = 8;

/// A command's launch, if it is no more than that.
fn only_launch(command: &Command) -> Option<&Launch> {
    match &*command.operation {
        Operation::Call { launches, callee, .. } if launches.len() == 1 && !matches!(callee, Callee::Show(_)) => {
            launches.first()
        }
        _ => None,
    }
}

pub(super) struct Prepared {
    command: Command,
    pub bound: Rc<Bound>,
}

impl Prepared {
    /// What the plan's value numbers stand for. A lone launch may have an earlier one's `bound`.
    pub fn values(&self) -> &[Given] {
        only_launch(&self.command).map_or(&self.bound.bindings.values, |launch| &launch.values)
    }

    fn run(&self) -> Result<Item> {
        match &*self.command.operation {
            Operation::Executable(published) => Executable(published.clone()).run().map(Item::Run),
            _ => Ok(Runtime::eager_run(self.bound.clone(), self.bound.words_with(self.values()))),
        }
    }
}

fn check_no_temp(command: &Command, allocations: &[Rc<Allocation>]) -> Result {
    let lasts = allocations.iter().all(|allocation| allocation.life != Life::Temp);
    ensure!(lasts, Argument, "{} uses a temp, which has no contents outside a run of a graph", command.name());
    Ok(())
}

impl Runtime {
    pub(super) fn prepare_eager(&self, command: &Command) -> Result<Rc<Bound>> {
        let mut camera = Camera::default();
        let entry = camera.command(command)?;
        let executables: Vec<Executable> = camera.executables.into_iter().map(Executable).collect();
        // An update that cannot be applied is refused and undone here, as when its executable is submitted alone.
        executables.iter().try_for_each(|executable| executable.prepare().map(drop))?;
        let mut flattener = Flattener::default();
        flattener.entry(&entry)?;
        let (script, bindings) = flattener.finish()?;
        check_intervals(&bindings.intervals, Interval::check)?;
        // Passes may bring a compile for each size. With `argmin` they only fuse its last two steps.
        let fuses = matches!(*command.operation, Operation::Call { callee: Callee::Best(_), .. });
        let compiled = self.compile(self.plan(script, if fuses { Optimize::On } else { Optimize::Off }, true)?);
        let scratch = compiled
            .plan
            .scratch
            .iter()
            .enumerate()
            .map(|(number, bytes)| self.eager_scratch(number, *bytes))
            .collect::<Result<_>>()?;
        let bound = self.bind(compiled, bindings, scratch, None, None)?;
        executables.iter().try_for_each(|executable| executable.fall_back_on_failure(&bound))?;
        Ok(bound)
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

    fn prepare_launch(&self, command: &Command, launch: &Launch) -> Result<Rc<Bound>> {
        if let Some(bound) = self.recent(launch).filter(|bound| !bound.is_outdated()) {
            return Ok(bound);
        }
        let (bound, mut batch) = (self.prepare_eager(command)?, self.engine().batch.borrow_mut());
        batch.recent.truncate(RECENT_LAUNCHES - 1);
        batch.recent.insert(0, (launch.clone(), bound.clone()));
        drop(batch);
        self.flush_soon();
        Ok(bound)
    }

    fn prepare(&self, command: Command, prepared: &mut Vec<Prepared>) -> Result {
        let is_executable = |node: &Node| matches!(*node.command().operation, Operation::Executable(_));
        let bound = match (&*command.operation, only_launch(&command)) {
            (Operation::Executable(published), _) => Executable(published.clone()).prepare_to_run()?,
            // Each executable of a list keeps its own plan. Otherwise the list is one run, so that it may use temps.
            (Operation::Graph(list), _) if list.0.is_list && list.nodes().iter().any(is_executable) => {
                return list.nodes().iter().try_for_each(|node| self.prepare(node.command(), prepared));
            }
            (_, Some(launch)) => {
                check_no_temp(&command, &launch.allocations)?;
                self.prepare_launch(&command, launch)?
            }
            (operation, None) => {
                let bound = self.prepare_eager(&command)?;
                if matches!(operation, Operation::Call { .. } | Operation::Host(_)) {
                    check_no_temp(&command, &bound.bindings.allocations)?;
                }
                bound
            }
        };
        prepared.push(Prepared { command, bound });
        Ok(())
    }

    /// Gives the submission's number, and what it runs.
    pub(super) fn run_now(&self, command: Command) -> Result<(u64, Vec<Prepared>)> {
        self.owner().join(&command.owner)?;
        let mut prepared = Vec::with_capacity(1);
        self.prepare(command, &mut prepared)?;
        let bounds: Vec<Rc<Bound>> = prepared.iter().map(|each| each.bound.clone()).collect();
        let written = self.reclaim_all(&bounds)?;
        // An executable's run takes its changes with it, so none is made until all can be.
        for each in &prepared {
            if let Operation::Executable(published) = &*each.command.operation {
                published.current()?;
            }
        }
        Ok((self.enqueue(prepared.iter().map(Prepared::run).collect::<Result<_>>()?, written), prepared))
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
        Ok(Event { runtime: self.clone(), ticket: self.run_now(command)?.0, node: None })
    }
}
