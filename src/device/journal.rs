//! Learns, in order, how submitted work went, and passes failures on.
//!
//! The browser reports an error some time after the call, when later work has been submitted. So each batch leaves a
//! list of its effects. While nothing has ever failed they are just dropped; afterward they carry marks along the data.

use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
    rc::Rc,
};

use super::{
    Runtime,
    failures::Failures,
    run::Bound,
    signal::{Signal, Task, spawn},
    transfer::Read,
};
use crate::{Buffer, Code, Result, resource::Life};

/// Marks spread through a repeated segment for this many passes, at most.
const PASSES_FOLLOWED: u32 = 64;

pub enum Effect {
    /// The work of a plan's step, so many times.
    Step(Rc<Bound>, usize, u32),
    /// A run is over, and its temps with it.
    End(Rc<Bound>),
    /// Every dispatch of the plan has been submitted.
    Prove(Rc<Bound>),
    Write(Buffer),
    /// It matters only if it fails.
    Create(Buffer),
    Read(Read),
}

impl Effect {
    /// Whether the browser has accepted all that it puts in the command buffer before.
    pub fn is_proven(&self) -> bool {
        match self {
            Effect::Step(bound, ..) | Effect::End(bound) | Effect::Prove(bound) => bound.is_proven(),
            Effect::Read(read) => read.is_proven(),
            Effect::Write(_) | Effect::Create(_) => true,
        }
    }
}

pub struct Entry {
    pub effect: Effect,
    /// Fails if this entry alone did.
    pub outcome: Option<Signal>,
    pub ticket: u64,
}

pub struct Submitted {
    pub entries: Vec<Entry>,
    pub doubts: Vec<Signal>,
    pub verdict: Option<Task<Result>>,
    pub ticket: u64,
}

#[derive(Default)]
pub struct Journal {
    waiting: RefCell<VecDeque<Submitted>>,
    is_settling: Cell<bool>,
    /// Every submission up to this one has its verdict.
    pub settled: Cell<u64>,
    pub failures: RefCell<Failures>,
}

impl Runtime {
    pub(super) fn note(&self, effect: Effect, outcome: Option<Signal>, ticket: u64) {
        let mut batch = self.engine().batch.borrow_mut();
        if let (
            Some(Entry { effect: Effect::Step(known, last, times), ticket: theirs, .. }),
            Effect::Step(bound, step, _),
        ) = (batch.entries.last_mut(), &effect)
            && Rc::ptr_eq(known, bound)
            && (*last, *theirs) == (*step, ticket)
            && outcome.is_none()
        {
            *times += 1;
        } else {
            batch.entries.push(Entry { effect, outcome, ticket });
        }
    }

    pub(super) fn settle_later(&self, submitted: Submitted) {
        let journal = &self.engine().journal;
        journal.waiting.borrow_mut().push_back(submitted);
        if !journal.is_settling.replace(true) {
            spawn(Box::pin(self.clone().settle()));
        }
    }

    async fn settle(self) {
        let (engine, journal) = (self.engine(), &self.engine().journal);
        let next = || journal.waiting.borrow_mut().pop_front();
        while let Some(Submitted { entries, doubts, verdict, ticket }) = next() {
            let (mut shared, mut has_waited) = (Ok(()), false);
            for doubt in doubts {
                shared = shared.and(doubt.wait().await);
            }
            if let Some(verdict) = verdict {
                shared = shared.and(verdict.await);
            }
            for entry in entries {
                let outcome = match entry.outcome {
                    Some(outcome) => outcome.wait().await,
                    None => Ok(()),
                };
                // What does not go through the command buffer does not fail with it.
                let outcome = if matches!(entry.effect, Effect::Write(_) | Effect::Create(_)) {
                    outcome
                } else {
                    shared.clone().and(outcome)
                };
                // Firefox reports the errors of a lost device at once, and the loss only when its work has ended.
                if outcome.as_ref().is_err_and(|error| error.code() == Code::Gpu)
                    && !std::mem::replace(&mut has_waited, true)
                {
                    let _ = self.gpu_idle().wait().await;
                }
                let is_clean = outcome.is_ok() && journal.failures.borrow().is_empty();
                let outcome = match entry.effect {
                    Effect::Read(read) => self.finish_read(read, outcome).await,
                    Effect::Prove(bound) if outcome.is_ok() => {
                        bound.compiled.is_proven.set(true);
                        Ok(())
                    }
                    _ if is_clean => Ok(()),
                    effect => follow(effect, outcome, entry.ticket),
                };
                if let Err(error) = outcome {
                    journal.failures.borrow_mut().add(entry.ticket, error);
                }
            }
            journal.settled.set(ticket);
            engine.progress.wake();
        }
        journal.is_settling.set(false);
    }
}

fn follow(effect: Effect, outcome: Result, ticket: u64) -> Result {
    match effect {
        Effect::Step(bound, step, times) => {
            let origins = bound.compiled.plan.instructions[step].origins();
            let mut first = Ok(());
            // Each pass may carry a mark further, so none is skipped after a failure.
            for _ in 0..times.min(PASSES_FOLLOWED) {
                first = first.and(bound.spread_marks(origins, &outcome, ticket));
            }
            first
        }
        Effect::End(bound) => {
            bound
                .bindings
                .allocations
                .iter()
                .filter(|allocation| allocation.life != Life::Lasting)
                .for_each(|temp| drop(temp.marks.take()));
            Ok(())
        }
        Effect::Create(_) if outcome.is_ok() => outcome,
        Effect::Write(buffer) | Effect::Create(buffer) => {
            buffer.allocation.note_overwrite(&buffer.view, &outcome);
            outcome
        }
        Effect::Read(_) | Effect::Prove(_) => outcome,
    }
}
