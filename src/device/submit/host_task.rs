//! Host tasks: a function on the CPU, in its place among the GPU's work.
//!
//! Later work waits for a task, so a task that waits for later work would hang. While the task's own code is on the
//! stack, that is refused. After an `await` it looks like any other caller, and [`Stalls`] can only warn.

use std::{cell::Cell, future::poll_fn, rc::Rc};

use js_sys::Uint8Array;

use super::{
    batcher::Batcher,
    binder::Binder,
    bound_plan::{BoundPlan, HostStep},
    host_callee::{HostCallee, HostFunction, TaskFunction},
    item::Item,
    journal::{Effect, Journal},
    readback::to_host,
    stalls::Stalls,
    transfer::{read_items, write_items},
};
use crate::{
    Buffer, Result,
    device::{
        errors::Validity,
        gpu::Gpu,
        memory::{Backing, Memory},
        signal::Signal,
    },
    error::{ensure, error},
    layout::View,
};

/// Whether a task's own code is on the stack.
#[derive(Clone, Copy, PartialEq)]
enum Inside {
    No,
    /// Its function is being called.
    Call,
    /// The future that it gave is being polled.
    Future {
        ticket: u64,
    },
}

pub struct HostTasks {
    binder: Rc<Binder>,
    batcher: Rc<Batcher>,
    journal: Rc<Journal>,
    stalls: Rc<Stalls>,
    inside: Cell<Inside>,
}

fn refuse_if(is_inside: bool) -> Result {
    ensure!(
        !is_inside,
        Argument,
        "a host task cannot read, write or wait, as later work waits for it; list the buffer in its reads or writes"
    );
    Ok(())
}

/// The step's buffers, under names that nobody can dispose while the task runs.
fn buffers_of(bound: &BoundPlan, step: &HostStep) -> Result<Vec<Buffer>> {
    let mut buffers = Vec::new();
    for ((home, view), named) in step.homes.iter().zip(step.views) {
        let allocation = bound.allocation(*home);
        let backing =
            Backing::find(allocation).ok_or_else(|| error!(Disposed, "{} was disposed", allocation.name()))?;
        let buffer = Memory::alias(allocation, &backing, View { allocation: 0, ..view.clone() });
        let planned = bound.compiled().script().storage[named.allocation as usize];
        buffer.allocation.shares_padding.set(planned.shares_padding);
        buffers.push(buffer);
    }
    Ok(buffers)
}

impl HostTasks {
    pub fn new(gpu: Rc<Gpu>, binder: Rc<Binder>, batcher: Rc<Batcher>, journal: Rc<Journal>) -> Self {
        Self { binder, batcher, journal, stalls: Rc::new(Stalls::new(gpu)), inside: Cell::new(Inside::No) }
    }

    pub fn check_may_write(&self) -> Result {
        refuse_if(self.inside.get() == Inside::Call)
    }

    /// For one submission, or for all so far.
    pub fn check_may_wait(&self, awaited: Option<u64>) -> Result {
        refuse_if(match self.inside.get() {
            Inside::No => false,
            Inside::Call => true,
            Inside::Future { ticket } => awaited.is_none_or(|awaited| awaited >= ticket),
        })
    }

    /// For a caller who begins to wait for this submission while the queue is blocked.
    pub fn note_held_wait(&self, ticket: u64) {
        self.stalls.note_wait(ticket, self.journal.submitted());
    }

    /// Runs the plan's host step at `position`. The queue must be blocked meanwhile.
    pub async fn run(&self, bound: Rc<BoundPlan>, position: usize, ticket: u64) {
        let outcome = self.read_call_and_write(&bound, &bound.host_step(position), ticket).await;
        self.stalls.stop_watching();
        self.batcher.open_for(&[]);
        self.batcher.note(Effect::Instruction { bound, position, times: 1 }, Some(Validity::known(outcome)), ticket);
    }

    /// They go ahead of all that is in the queue.
    fn encode_transfers(&self, items: Vec<Item>, ticket: u64) {
        for item in items {
            let paused = item.encode(&self.batcher, ticket);
            debug_assert!(paused.is_none(), "a transfer has no host step");
        }
    }

    /// It ends only after all earlier work has.
    async fn read(&self, buffers: &[Buffer], ticket: u64) -> Result<Vec<Uint8Array>> {
        let mut results = Vec::new();
        for buffer in buffers {
            let result = Signal::default();
            self.encode_transfers(read_items(&self.binder, buffer, to_host(), result.clone())?, ticket);
            results.push(result);
        }
        self.batcher.submit();
        if buffers.is_empty() {
            self.batcher.gpu().idle().wait().await?;
            // That work's host memory may still be on its way back.
            self.journal.until_settled(ticket - 1).await;
        }
        let mut arrays = Vec::new();
        for result in results {
            arrays.push(result.wait().await?);
        }
        self.batcher.gpu().check_alive()?;
        Ok(arrays)
    }

    async fn call(&self, function: &TaskFunction, arrays: Vec<Uint8Array>, ticket: u64) -> Result<Vec<Uint8Array>> {
        self.inside.set(Inside::Call);
        let mut called = function(arrays);
        let resume = |context: &mut std::task::Context| {
            self.inside.set(Inside::Future { ticket });
            let progress = called.as_mut().poll(context);
            self.inside.set(Inside::No);
            progress
        };
        poll_fn(resume).await
    }

    async fn read_call_and_write(&self, bound: &BoundPlan, step: &HostStep<'_>, ticket: u64) -> Result {
        let buffers = buffers_of(bound, step)?;
        let arrays = self.read(&buffers, ticket).await?;
        for view in step.reads {
            bound.bindings().allocations[view.allocation as usize].marks.check(view)?;
        }
        let callee = step.task.function().map(|function| HostCallee::of(function));
        let Some(HostFunction::Task(function)) = callee.as_ref().map(|callee| callee.function()) else { return Ok(()) };
        self.stalls.watch(step.task.clone(), ticket);
        let results = self.call(function, arrays, ticket).await?;
        let written = &buffers[step.reads.len()..];
        ensure!(
            results.len() == written.len(),
            HostTask,
            "a host task gave {} arrays for {} buffers",
            results.len(),
            written.len()
        );
        let mut items = Vec::new();
        for (buffer, bytes) in written.iter().zip(&results) {
            items.append(&mut write_items(&self.binder, buffer, bytes)?);
        }
        self.encode_transfers(items, ticket);
        Ok(())
    }
}
