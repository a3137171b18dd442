//! Keeps runs, reads and writes in call order. Each is encoded at once, unless a host task stands before it.

use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
    rc::Rc,
};

use js_sys::Uint8Array;

use super::{
    Runtime,
    journal::Effect,
    run::Run,
    signal::{Signal, Task, spawn},
};
use crate::{
    Buffer, Node, Result,
    error::{bail, ensure},
    resource::Allocation,
};

pub enum Item {
    Run(Box<Run>),
    /// Whole words, but for the allocation's last.
    Write(Buffer, Uint8Array),
    /// With no gaps.
    Read(Buffer, Signal<Uint8Array>),
    Created(Buffer, Signal),
    Retire(Rc<Allocation>),
    /// The submission is over, and wrote this host memory.
    Finish(Vec<Buffer>),
}

#[derive(Default)]
pub struct Queue {
    waiting: RefCell<VecDeque<(Item, u64)>>,
    is_blocked: Cell<bool>,
    /// The number of the last submission.
    pub issued: Cell<u64>,
}

/// Stands for a submitted command.
#[derive(Clone)]
pub struct Event {
    pub(crate) runtime: Runtime,
    pub(crate) ticket: u64,
    pub(crate) node: Option<Node>,
}

impl Event {
    /// The node that the command became, if it was recorded.
    pub fn node(&self) -> Option<&Node> {
        self.node.as_ref()
    }

    /// Waits until the work has run, and host memory that it wrote is current.
    pub fn done(&self) -> impl Future<Output = Result> + use<> {
        let waiting = match self.node {
            Some(_) => {
                Err(crate::error::error!(Recording, "a recorded command does not run, so its event is never done"))
            }
            None => self.runtime.wait_for(Some(self.ticket)),
        };
        async { waiting?.await }
    }
}

impl Runtime {
    /// Makes one submission of the items, and gives its number.
    pub(super) fn enqueue(&self, items: Vec<Item>, written: Vec<Buffer>) -> u64 {
        let queue = &self.engine().order;
        let ticket = queue.issued.get() + 1;
        queue.issued.set(ticket);
        for buffer in &written {
            buffer.allocation.backing().inspect(|backing| backing.loans.written_until.set(ticket));
        }
        for item in items.into_iter().chain([Item::Finish(written)]) {
            match item {
                item if !queue.is_blocked.get() => self.execute(item, ticket),
                // The caller may change its array as soon as this returns.
                Item::Write(buffer, bytes) => {
                    queue.waiting.borrow_mut().push_back((Item::Write(buffer, bytes.slice(0, bytes.length())), ticket))
                }
                item => queue.waiting.borrow_mut().push_back((item, ticket)),
            }
        }
        if self.engine().lost.borrow().is_some() {
            self.abandon_queue();
        }
        ticket
    }

    pub(super) fn execute(&self, item: Item, ticket: u64) {
        match item {
            Item::Run(run) => self.advance(run, ticket),
            Item::Write(buffer, bytes) => self.encode_write(buffer, &bytes, ticket),
            Item::Read(buffer, result) => self.encode_read(buffer, result, ticket),
            Item::Created(buffer, exists) => self.note(Effect::Create(buffer), Some(exists), ticket),
            Item::Retire(allocation) => {
                let mut batch = self.engine().batch.borrow_mut();
                if batch.write_backs.iter().any(|buffer| Rc::ptr_eq(&buffer.allocation, &allocation)) {
                    drop(batch);
                    self.submit_batch();
                } else if batch.has_commands() {
                    batch.retired.extend(allocation.backing());
                }
                allocation.backing.take();
            }
            Item::Finish(written) => {
                let mut batch = self.engine().batch.borrow_mut();
                for buffer in written {
                    if !batch.write_backs.iter().any(|known| Rc::ptr_eq(&known.allocation, &buffer.allocation)) {
                        batch.write_backs.push(buffer);
                    }
                }
                batch.ticket = ticket;
                drop(batch);
                self.flush_soon();
            }
        }
    }

    /// Holds the rest of the run, and all later work, until `task` has ended.
    pub(super) fn block(&self, run: Box<Run>, ticket: u64, task: Task<()>) {
        let (queue, runtime) = (&self.engine().order, self.clone());
        queue.is_blocked.set(true);
        queue.waiting.borrow_mut().push_front((Item::Run(run), ticket));
        spawn(Box::pin(async move {
            task.await;
            let queue = &runtime.engine().order;
            queue.is_blocked.set(false);
            let next = || if queue.is_blocked.get() { None } else { queue.waiting.borrow_mut().pop_front() };
            while let Some((item, ticket)) = next() {
                runtime.execute(item, ticket);
            }
        }));
    }

    /// After the device is lost, nothing waits for a host task that may never end.
    pub(super) fn abandon_queue(&self) {
        for (item, _) in self.engine().order.waiting.take() {
            if let (Item::Read(_, result), Some(error)) = (item, self.engine().lost.borrow().clone()) {
                result.set(Err(error));
            }
        }
    }

    /// Resolves when the GPU has done all that it has been given.
    pub(super) fn gpu_idle(&self) -> Signal {
        let idle = Signal::default();
        let setter = super::AssertSend(idle.clone());
        self.engine().queue.on_submitted_work_done(move || setter.get().set(Ok(())));
        let runtime = self.clone();
        Signal::of(Box::pin(async move { runtime.polled(idle.wait()).await }))
    }

    /// Waits for one submission, or for all so far.
    pub(crate) fn wait_for(&self, ticket: Option<u64>) -> Result<Task<Result>> {
        let last = ticket.unwrap_or(self.engine().order.issued.get());
        self.check_may_wait()?;
        self.submit_batch();
        let runtime = self.clone();
        Ok(Box::pin(async move {
            let engine = runtime.engine();
            let is_lost = || engine.lost.borrow().is_some();
            engine.progress.until(&|| engine.flushed.get() >= last || is_lost()).await;
            let idle = runtime.gpu_idle();
            engine.progress.until(&|| engine.journal.settled.get() >= last || is_lost()).await;
            idle.wait().await?;
            engine.check_alive()?;
            ticket.map_or_else(|| engine.journal.news(last), |ticket| engine.journal.verdict(ticket))
        }))
    }

    pub(super) fn check_may_wait(&self) -> Result {
        let engine = self.engine();
        ensure!(
            engine.recording.borrow().is_none(),
            Recording,
            "nothing can be read, written or waited for while a graph is recording"
        );
        if engine.in_host_task.get() {
            bail!(
                Argument,
                "a host task cannot read, write or wait, as later work waits for it; list the buffer in its reads or writes"
            );
        }
        Ok(())
    }

    /// Waits for everything submitted so far. It fails if work did whose event has not reported that.
    pub fn finish(&self) -> impl Future<Output = Result> + use<> {
        let waiting = self.check().and_then(|()| self.wait_for(None));
        async { waiting?.await }
    }
}
