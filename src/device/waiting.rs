//! Waiting for submitted work.

use super::{
    AssertSend, Runtime,
    signal::{Signal, Task},
};
use crate::{
    Node, Result,
    error::{ensure, error},
};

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
            Some(_) => Err(error!(Recording, "a recorded command does not run, so its event is never done")),
            None => self.runtime.wait_for(Some(self.ticket)),
        };
        async { waiting?.await }
    }
}

impl Runtime {
    /// Resolves when the GPU has done all that it has been given.
    pub(super) fn gpu_idle(&self) -> Signal {
        let idle = Signal::default();
        let setter = AssertSend(idle.clone());
        self.engine().queue.on_submitted_work_done(move || setter.get().set(Ok(())));
        self.poll_until(&idle);
        idle
    }

    /// Resolves when one submission is over, or all so far.
    pub(super) fn settled(&self, ticket: Option<u64>) -> Task<Result> {
        let (runtime, last) = (self.clone(), ticket.unwrap_or(self.engine().order.issued.get()));
        self.submit_batch();
        Box::pin(async move {
            let engine = runtime.engine();
            let is_lost = || engine.lost.borrow().is_some();
            engine.progress.until(&|| engine.flushed.get() >= last || is_lost()).await;
            let idle = runtime.gpu_idle();
            engine.progress.until(&|| engine.journal.settled.get() >= last || is_lost()).await;
            idle.wait().await?;
            engine.check_alive()?;
            let mut failures = engine.journal.failures.borrow_mut();
            match ticket {
                Some(ticket) => failures.verdict(ticket),
                None => failures.news(last),
            }
        })
    }

    /// The same for a caller, who may be in no position to wait.
    pub(crate) fn wait_for(&self, ticket: Option<u64>) -> Result<Task<Result>> {
        self.check_may_wait(ticket)?;
        self.note_wait(ticket.unwrap_or(self.engine().order.issued.get()));
        Ok(self.settled(ticket))
    }

    pub(crate) fn is_recording(&self) -> bool {
        self.engine().recording.borrow().is_some()
    }

    pub(super) fn check_may_write(&self) -> Result {
        ensure!(
            !self.is_recording(),
            Recording,
            "nothing can be read, written or waited for while a graph is recording"
        );
        self.check_outside_host_task(&|running| running.is_starting())
    }

    /// For one submission, or for all so far.
    pub(crate) fn check_may_wait(&self, ticket: Option<u64>) -> Result {
        self.check_may_write()?;
        self.check_outside_host_task(&|running| running.would_wait_for_itself(ticket))
    }

    /// Waits for everything submitted so far. It fails if work did whose event has not reported that.
    pub fn finish(&self) -> impl Future<Output = Result> + use<> {
        let waiting = self.check().and_then(|()| self.wait_for(None));
        async { waiting?.await }
    }
}
