//! Submitting commands: one plan for each.

use std::rc::Rc;

#[cfg(feature = "bindings")]
use super::spelled::{SpelledCommand, Spelling};
use super::{
    binder::Binder, bound_plan::BoundPlan, eager_cache::EagerCache, host_sync::HostSync, item::Item, queue::Queue,
    replay::Replay, run::Run, table::filled_table,
};
use crate::{
    Command, Node, Optimize, Result,
    error::ensure,
    graph::{Operation, Snapshotter},
    ops::{Callee, Expansion, Given, Launch},
    resource::{Allocation, Life, Owner},
};

/// A command's launch, if it is no more than that.
fn only_launch(command: &Command) -> Option<&Launch> {
    match &*command.operation {
        Operation::Call { expansion: Expansion { launches, texture_copy: None }, .. } if launches.len() == 1 => {
            launches.first()
        }
        _ => None,
    }
}

fn check_no_temp(command: &Command, allocations: &[Rc<Allocation>]) -> Result {
    let lasts = allocations.iter().all(|allocation| allocation.life != Life::Temp);
    ensure!(lasts, Argument, "{} uses a temp, which has no contents outside a run of a graph", command.name());
    Ok(())
}

/// A command that is ready to run.
struct Prepared {
    command: Command,
    bound: Rc<BoundPlan>,
    replay: Option<Replay>,
}

impl Prepared {
    /// What the plan's value numbers stand for. A lone launch may have an earlier one's `bound`.
    fn values(&self) -> &[Given] {
        only_launch(&self.command).map_or(&self.bound.bindings().values, |launch| &launch.values)
    }

    fn item(&self) -> Result<Item> {
        Ok(Item::Run(match &self.replay {
            Some(replay) => replay.run()?,
            None => Run::eager(self.bound.clone(), filled_table(self.bound.plan(), self.values())),
        }))
    }
}

pub struct Eager {
    binder: Rc<Binder>,
    host_sync: Rc<HostSync>,
    queue: Rc<Queue>,
    cache: Rc<EagerCache>,
}

impl Eager {
    pub fn new(binder: Rc<Binder>, host_sync: Rc<HostSync>, queue: Rc<Queue>) -> Self {
        Self { binder, host_sync, queue, cache: Rc::new(EagerCache::new()) }
    }

    fn bind(&self, owner: &Owner, command: &Command) -> Result<Rc<BoundPlan>> {
        let mut snapshotter = Snapshotter::default();
        let entry = snapshotter.command(command)?;
        let replays: Vec<Replay> = snapshotter.executables.into_iter().map(Replay::of).collect();
        // An update that cannot be applied is refused and undone here, as when its executable is submitted alone.
        replays.iter().try_for_each(|replay| replay.prepare().map(drop))?;
        // Passes may bring a compile for each size. With `argmin` they only fuse its last two steps, and an FFT needs
        // them to keep its rows in workgroup memory.
        let fuses = matches!(*command.operation, Operation::Call { callee: Callee::ArgReduce(_) | Callee::Fft(_), .. });
        let bound = self.binder.bind_eager(owner, &entry, if fuses { Optimize::On } else { Optimize::Off })?;
        replays.iter().try_for_each(|replay| replay.fall_back_on_failure(&bound))?;
        Ok(bound)
    }

    fn bind_launch(&self, owner: &Owner, command: &Command, launch: &Launch) -> Result<Rc<BoundPlan>> {
        check_no_temp(command, &launch.allocations)?;
        // The cache knows nothing of labels, and a report names its command.
        if command.label.is_some() && self.binder.is_debugging() {
            return self.bind(owner, command);
        }
        if let Some(bound) = self.cache.find_launch(launch) {
            return Ok(bound);
        }
        let bound = self.bind(owner, command)?;
        self.cache.add_launch(launch, bound.clone());
        Ok(bound)
    }

    fn prepare(&self, owner: &Owner, command: Command, prepared: &mut Vec<Prepared>) -> Result {
        let is_executable = |node: &Node| matches!(*node.command().operation, Operation::Executable(_));
        let mut replay = None;
        let bound = match (&*command.operation, only_launch(&command)) {
            (Operation::Executable(published), _) => replay.insert(Replay::of(published.clone())).prepare_to_run()?,
            // Each executable of a list keeps its own plan. Otherwise the list is one run, so that it may use temps.
            (Operation::Graph(list), _) if list.0.is_list && list.nodes().iter().any(is_executable) => {
                return list.nodes().iter().try_for_each(|node| self.prepare(owner, node.command(), prepared));
            }
            (_, Some(launch)) => self.bind_launch(owner, &command, launch)?,
            (operation, None) => {
                let bound = self.bind(owner, &command)?;
                if matches!(operation, Operation::Call { .. } | Operation::Host(_)) {
                    check_no_temp(&command, &bound.bindings().allocations)?;
                }
                bound
            }
        };
        prepared.push(Prepared { command, bound, replay });
        Ok(())
    }

    fn prepare_all(&self, mut owner: Owner, command: Command) -> Result<Vec<Prepared>> {
        owner.join(&command.owner)?;
        let mut prepared = Vec::with_capacity(1);
        self.prepare(&owner, command, &mut prepared)?;
        Ok(prepared)
    }

    fn enqueue(&self, prepared: &[Prepared]) -> Result<u64> {
        let plans: Vec<Rc<BoundPlan>> = prepared.iter().map(|each| each.bound.clone()).collect();
        let written = self.host_sync.before_runs(&plans)?;
        // An executable's run takes its changes with it, so none is made until all can be.
        for replay in prepared.iter().filter_map(|each| each.replay.as_ref()) {
            replay.published().current()?;
        }
        let items = prepared.iter().map(Prepared::item).collect::<Result<_>>()?;
        Ok(self.queue.enqueue(items, written))
    }

    /// Gives the submission's ticket.
    pub fn submit(&self, owner: Owner, command: Command) -> Result<u64> {
        self.enqueue(&self.prepare_all(owner, command)?)
    }
}

#[cfg(feature = "bindings")]
impl Eager {
    /// Submits the command, and remembers it by its spelling.
    pub fn submit_spelled(&self, owner: Owner, command: Command, spelling: Spelling) -> Result<u64> {
        let revision = crate::graph::revision();
        let prepared = self.prepare_all(owner, command)?;
        let ticket = self.enqueue(&prepared)?;
        let hash = crate::util::hash_of(&spelling.numbers[..]);
        if let [only] = &prepared[..]
            && let Some(spelled) = SpelledCommand::new(spelling, revision, &only.bound, only.values())
        {
            self.cache.add_spelled(hash, spelled);
        }
        Ok(ticket)
    }

    /// Submits a command that is known by these numbers. If anything is amiss it runs nothing, and leaves the error to
    /// `submit_spelled`.
    pub fn submit_again(&self, numbers: &[u64], literals: &[crate::Value]) -> Option<u64> {
        let known = self.cache.find_spelled(crate::util::hash_of(numbers))?;
        let table = known.table_for(numbers, literals)?;
        let written = self.host_sync.before_runs(std::slice::from_ref(known.bound())).ok()?;
        Some(self.queue.enqueue(vec![Item::Run(Run::eager(known.bound().clone(), table))], written))
    }

    pub fn forget_commands(&self) {
        self.cache.clear();
    }
}
