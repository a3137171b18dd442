//! Host tasks: a function on the CPU, in its place among the GPU's work.

use std::rc::Rc;

use js_sys::Uint8Array;

use super::{
    Runtime,
    journal::Effect,
    run::Bound,
    signal::{Signal, Task},
};
use crate::{
    Buffer, Command, Result,
    error::{ensure, error},
    graph::HostTask,
    layout::View,
    plan, task,
};

type Arrays = Vec<Uint8Array>;

struct Function(Box<dyn Fn(Arrays) -> Task<Result<Arrays>>>);

/// Calls `function` with the bytes of `reads` and then of `writes`, as the host lays them out. It gives the new bytes
/// of `writes`. Later work waits for it, so it must not wait for later work.
pub fn host_task<F: Future<Output = Result<Vec<Uint8Array>>> + 'static>(
    reads: &[Buffer],
    writes: &[Buffer],
    function: impl Fn(Vec<Uint8Array>) -> F + 'static,
) -> Result<Command> {
    let function = Rc::new(Function(Box::new(move |arrays| Box::pin(function(arrays)))));
    Command::host(HostTask { function, buffers: [reads, writes].concat(), reads: reads.len() })
}

impl Runtime {
    /// Runs the plan's host step at `position`, while the queue is blocked.
    pub(super) fn host_step(&self, bound: Rc<Bound>, position: usize, ticket: u64) -> Task<()> {
        let runtime = self.clone();
        Box::pin(async move {
            let outcome = Signal::default();
            outcome.set(runtime.call_host(&bound, position, ticket).await);
            runtime.open_batch(&[]);
            runtime.note(Effect::Step(bound, position, 1), Some(outcome), ticket);
        })
    }

    async fn call_host(&self, bound: &Bound, position: usize, ticket: u64) -> Result {
        let plan::Step::Host(origin, homes) = &bound.compiled.plan.steps[position] else { return Ok(()) };
        let task::Step::Host { number, views, reads } = &bound.compiled.script.steps[*origin as usize] else {
            return Ok(());
        };
        let (engine, mut buffers, mut pending) = (self.engine(), Vec::new(), Vec::new());
        for (home, view) in homes {
            let allocation = bound.buffer(*home);
            let backing = allocation.backing().ok_or_else(|| error!(Disposed, "{} was disposed", allocation.name()))?;
            let buffer = self.backed_by(backing, allocation.bytes)?.with_view(View { allocation: 0, ..view.clone() });
            let (items, result) = self.read_items(&buffer)?;
            items.into_iter().for_each(|item| self.execute(item, ticket));
            buffers.push(buffer);
            pending.push(result);
        }
        self.submit_batch();
        let (idle, mut arrays) = (self.gpu_idle(), Vec::new());
        for result in pending {
            arrays.push(result.wait().await?);
        }
        idle.wait().await?;
        engine.check_alive()?;
        views[..*reads]
            .iter()
            .try_for_each(|view| bound.bindings.allocations[view.allocation as usize].check_marks(view))?;

        let Some(function) = bound.bindings.hosts[*number].function.downcast_ref::<Function>() else { return Ok(()) };
        engine.in_host_task.set(true);
        let called = function.0(arrays);
        engine.in_host_task.set(false);
        let (results, written) = (called.await?, &buffers[*reads..]);
        ensure!(
            results.len() == written.len(),
            HostTask,
            "a host task gave {} arrays for {} buffers",
            results.len(),
            written.len()
        );
        let items = written
            .iter()
            .zip(&results)
            .map(|(buffer, bytes)| self.write_items(buffer, bytes))
            .collect::<Result<Vec<_>>>()?;
        items.into_iter().flatten().for_each(|item| self.execute(item, ticket));
        Ok(())
    }
}
