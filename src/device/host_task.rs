//! Host tasks: a function on the CPU, in its place among the GPU's work.
//!
//! Later work waits for a task, so a task that waits for later work would hang. While the task's own code is on the
//! stack, that is refused. After an `await` it looks like any other caller, and [`super::stalls`] can only warn.

use std::{cell::Cell, future::poll_fn, rc::Rc};

use js_sys::Uint8Array;
use wasm_bindgen::JsValue;

use super::{
    Runtime,
    host::{Host, HostStep},
    journal::Effect,
    run::Bound,
    signal::{Signal, Task},
};
use crate::{
    Buffer, Command, Result,
    error::{ensure, error},
    graph::HostTask,
    layout::View,
    util::unique_id,
};

/// Calls `function` with the bytes of `reads` and then of `writes`, as the host lays them out. It gives the new bytes
/// of `writes`. Later work waits for it, so it cannot wait for later work.
pub fn host_task<F: Future<Output = Result<Vec<Uint8Array>>> + 'static>(
    reads: &[Buffer],
    writes: &[Buffer],
    function: impl Fn(Vec<Uint8Array>) -> F + 'static,
) -> Result<Command> {
    let function = Box::new(move |arrays| Box::pin(function(arrays)) as Task<_>);
    Host { function: Some(function), id: unique_id(), object: JsValue::UNDEFINED, is_weak: false }.task(reads, writes)
}

impl Host {
    pub(crate) fn task(self, reads: &[Buffer], writes: &[Buffer]) -> Result<Command> {
        Command::host(HostTask {
            function: Rc::new(self),
            buffers: [reads, writes].concat(),
            reads: reads.len(),
            label: None,
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Starting,
    Resumed,
    Suspended,
}

/// A task that has been called, and has not ended.
pub struct Running {
    pub task: HostTask,
    pub ticket: u64,
    stage: Cell<Stage>,
}

impl Running {
    pub fn is_starting(&self) -> bool {
        self.stage.get() == Stage::Starting
    }

    /// Whether this call comes from the task, and would wait for it.
    pub fn would_wait_for_itself(&self, ticket: Option<u64>) -> bool {
        self.stage.get() == Stage::Resumed && ticket.is_none_or(|ticket| ticket >= self.ticket)
    }
}

impl Runtime {
    pub(super) fn check_outside_host_task(&self, is_inside: &dyn Fn(&Running) -> bool) -> Result {
        let running = self.engine().host_task.borrow().clone();
        ensure!(
            !running.is_some_and(|running| is_inside(&running)),
            Argument,
            "a host task cannot read, write or wait, as later work waits for it; list the buffer in its reads or writes"
        );
        Ok(())
    }

    /// Runs the plan's host step at `position`, while the queue is blocked.
    pub(super) fn run_host_task(&self, bound: Rc<Bound>, position: usize, ticket: u64) -> Task<()> {
        let runtime = self.clone();
        Box::pin(async move {
            let outcome = Signal::default();
            outcome.set(runtime.call_host(&bound, bound.host_step(position), ticket).await);
            runtime.engine().host_task.take();
            runtime.engine().stalls.stop_timers();
            runtime.open_batch(&[]);
            runtime.note(Effect::Step(bound, position, 1), Some(outcome), ticket);
        })
    }

    async fn call_host(&self, bound: &Bound, step: HostStep<'_>, ticket: u64) -> Result {
        let (engine, mut buffers, mut pending) = (self.engine(), Vec::new(), Vec::new());
        for ((home, view), named) in step.homes.iter().zip(step.views) {
            let allocation = bound.buffer(*home);
            let backing = allocation.backing().ok_or_else(|| error!(Disposed, "{} was disposed", allocation.name()))?;
            let buffer = self.backed_by(backing, allocation.bytes)?.with_view(View { allocation: 0, ..view.clone() });
            buffer
                .allocation
                .shares_padding
                .set(bound.compiled.script.storage[named.allocation as usize].shares_padding);
            let (items, result) = self.read_items(&buffer, super::transfer::to_host())?;
            items.into_iter().for_each(|item| self.execute(item, ticket));
            buffers.push(buffer);
            pending.push(result);
        }
        self.submit_batch();
        // A read ends only after the work before it.
        let (idle, mut arrays) = (pending.is_empty().then(|| self.gpu_idle()), Vec::new());
        for result in pending {
            arrays.push(result.wait().await?);
        }
        if let Some(idle) = idle {
            idle.wait().await?;
            // That work's host memory may still be on its way back.
            engine
                .progress
                .until(&|| engine.journal.settled.get() + 1 >= ticket || engine.check_alive().is_err())
                .await;
        }
        engine.check_alive()?;
        step.reads
            .iter()
            .try_for_each(|view| bound.bindings.allocations[view.allocation as usize].check_marks(view))?;

        let Some(function) = &Host::of(&step.task.function).function else { return Ok(()) };
        let running = Running { task: step.task.clone(), ticket, stage: Stage::Starting.into() };
        let running = engine.host_task.borrow_mut().insert(Rc::new(running)).clone();
        self.watch_held_waits();
        let mut called = function(arrays);
        let resume = |context: &mut std::task::Context| {
            running.stage.set(Stage::Resumed);
            let progress = called.as_mut().poll(context);
            running.stage.set(Stage::Suspended);
            progress
        };
        let (results, written) = (poll_fn(resume).await?, &buffers[step.reads.len()..]);
        ensure!(
            results.len() == written.len(),
            HostTask,
            "a host task gave {} arrays for {} buffers",
            results.len(),
            written.len()
        );
        let mut items = Vec::new();
        for (buffer, bytes) in written.iter().zip(&results) {
            items.append(&mut self.write_items(buffer, bytes)?);
        }
        items.into_iter().for_each(|item| self.execute(item, ticket));
        Ok(())
    }
}
