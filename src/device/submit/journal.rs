//! Learns, in order, how submitted work went, and passes failures on.
//!
//! The browser reports an error some time after the call, when later work has been submitted. So each batch leaves a
//! list of its effects. While nothing has ever failed they are just dropped; afterward they carry marks along the data.

use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
    rc::Rc,
};

use super::{bound_plan::BoundPlan, readback::Readback};
use crate::{
    Buffer, Code, Result,
    device::{
        errors::{FailureLog, Validity},
        gpu::Gpu,
        memory::Memory,
        signal::{LocalFuture, Waiters, spawn},
    },
    resource::Life,
};

/// Marks spread through a repeated instruction this many times, at most.
const REPEATS_FOLLOWED: u32 = 64;

pub enum Effect {
    /// The work of a plan's instruction, so many times.
    Instruction {
        bound: Rc<BoundPlan>,
        position: usize,
        times: u32,
    },
    /// A run is over, and its temps with it.
    RunEnd(Rc<BoundPlan>),
    /// Every dispatch of the plan has been submitted.
    WholeRun(Rc<BoundPlan>),
    Write(Buffer),
    /// It matters only if it fails.
    Create(Buffer),
    Read(Readback),
}

impl Effect {
    /// Whether the browser is sure to accept all that it puts in the command buffer.
    pub fn is_valid(&self) -> bool {
        match self {
            Effect::Instruction { bound, .. } | Effect::RunEnd(bound) | Effect::WholeRun(bound) => bound.is_valid(),
            Effect::Read(readback) => readback.is_valid_for_good(),
            Effect::Write(_) | Effect::Create(_) => true,
        }
    }

    fn is_in_command_buffer(&self) -> bool {
        !matches!(self, Effect::Write(_) | Effect::Create(_))
    }

    /// Sets and clears failure marks, and gives the outcome in the light of them.
    fn follow(self, outcome: Result, ticket: u64) -> Result {
        match self {
            Effect::Instruction { bound, position, times } => {
                let mut first = Ok(());
                // Each time may carry a mark further, so none is skipped after a failure.
                for _ in 0..times.min(REPEATS_FOLLOWED) {
                    first = first.and(bound.spread_marks(position, &outcome, ticket));
                }
                first
            }
            Effect::RunEnd(bound) => {
                let temps = bound.bindings().allocations.iter().filter(|allocation| allocation.life != Life::Lasting);
                temps.for_each(|temp| temp.marks.clear_all());
                Ok(())
            }
            Effect::Create(_) if outcome.is_ok() => outcome,
            Effect::Write(buffer) | Effect::Create(buffer) => {
                buffer.allocation.marks.note_overwrite(&buffer.view, &outcome);
                outcome
            }
            Effect::Read(_) | Effect::WholeRun(_) => outcome,
        }
    }
}

pub struct Entry {
    pub effect: Effect,
    /// Of this entry alone, beside that of its batch.
    pub validity: Option<Validity>,
    pub ticket: u64,
}

pub struct SubmittedBatch {
    pub entries: Vec<Entry>,
    pub risks: Vec<Validity>,
    /// What the error scope around the submit catches, if there was one.
    pub caught: Option<LocalFuture<Result>>,
    /// The last submission that ends in it or before it.
    pub ticket: u64,
}

pub struct Journal {
    gpu: Rc<Gpu>,
    memory: Rc<Memory>,
    unsettled: RefCell<VecDeque<SubmittedBatch>>,
    is_settling: Cell<bool>,
    /// Every submission up to this one has reached the GPU.
    submitted: Cell<u64>,
    /// Every submission up to this one has its outcome.
    settled: Cell<u64>,
    /// Those who wait for either.
    waiters: Waiters,
    failures: RefCell<FailureLog>,
}

impl Journal {
    pub fn new(gpu: Rc<Gpu>, memory: Rc<Memory>) -> Self {
        Self {
            gpu,
            memory,
            unsettled: RefCell::default(),
            is_settling: Cell::new(false),
            submitted: Cell::new(0),
            settled: Cell::new(0),
            waiters: Waiters::default(),
            failures: RefCell::default(),
        }
    }

    pub fn submitted(&self) -> u64 {
        self.submitted.get()
    }

    /// It ends early if the device is lost.
    pub async fn until_submitted(&self, ticket: u64) {
        self.waiters.until(&|| self.submitted.get() >= ticket || self.gpu.is_lost()).await;
    }

    /// It ends early if the device is lost.
    pub async fn until_settled(&self, ticket: u64) {
        self.waiters.until(&|| self.settled.get() >= ticket || self.gpu.is_lost()).await;
    }

    pub fn note_loss(&self) {
        self.waiters.wake();
    }

    /// How a settled submission went. Its failure is then no news.
    pub fn report(&self, ticket: u64) -> Result {
        self.failures.borrow_mut().report(ticket)
    }

    /// The first failure up to a settled submission that nobody has been told of.
    pub fn report_news(&self, ticket: u64) -> Result {
        self.failures.borrow_mut().report_news(ticket)
    }

    pub fn add(self: &Rc<Self>, batch: SubmittedBatch) {
        self.submitted.set(batch.ticket);
        self.waiters.wake();
        self.unsettled.borrow_mut().push_back(batch);
        if !self.is_settling.replace(true) {
            spawn(Box::pin(self.clone().settle_all()));
        }
    }

    async fn settle_all(self: Rc<Self>) {
        let next = || self.unsettled.borrow_mut().pop_front();
        while let Some(batch) = next() {
            self.settle(batch).await;
        }
        self.is_settling.set(false);
    }

    async fn settle(&self, batch: SubmittedBatch) {
        let mut batch_outcome = Ok(());
        for risk in batch.risks {
            batch_outcome = batch_outcome.and(risk.wait().await);
        }
        if let Some(caught) = batch.caught {
            batch_outcome = batch_outcome.and(caught.await);
        }
        let mut has_waited_for_gpu = false;
        for Entry { effect, validity, ticket } in batch.entries {
            let mut outcome = match validity {
                Some(validity) => validity.wait().await,
                None => Ok(()),
            };
            if effect.is_in_command_buffer() {
                outcome = batch_outcome.clone().and(outcome);
            }
            // Firefox reports the errors of a lost device at once, and the loss only when its work has ended.
            if !has_waited_for_gpu && outcome.as_ref().is_err_and(|error| error.code() == Code::Gpu) {
                has_waited_for_gpu = true;
                let _ = self.gpu.idle().wait().await;
            }
            let outcome = match effect {
                Effect::Read(readback) => readback.finish(&self.gpu, &self.memory, outcome).await,
                Effect::WholeRun(bound) => outcome.inspect(|()| bound.compiled().note_passed()),
                _ if outcome.is_ok() && self.failures.borrow().is_empty() => outcome,
                effect => effect.follow(outcome, ticket),
            };
            if let Err(error) = outcome {
                self.failures.borrow_mut().add(ticket, error);
            }
        }
        self.settled.set(batch.ticket);
        self.waiters.wake();
    }
}
