//! Which submissions failed, and which of those the caller has heard of.

use crate::{Error, Result, error::error};

/// An error holds on to whatever was thrown, so older failures keep only their code.
const KEPT_WHOLE: usize = 32;

/// Consecutive submissions that failed alike.
struct Failure {
    first: u64,
    last: u64,
    error: Error,
    is_reported: bool,
}

impl Failure {
    fn absorb(&mut self, next: &Failure) -> bool {
        let is_alike = self.last + 1 == next.first && self.error == next.error && self.is_reported == next.is_reported;
        if is_alike {
            self.last = next.last;
        }
        is_alike
    }
}

#[derive(Default)]
pub struct FailureLog(Vec<Failure>);

impl FailureLog {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// How the submission went. Its failure is then no news.
    pub fn report(&mut self, ticket: u64) -> Result {
        let position = self.0.partition_point(|failure| failure.last < ticket);
        let Some(failure) = self.0.get_mut(position).filter(|failure| failure.first <= ticket) else { return Ok(()) };
        failure.is_reported = true;
        Err(failure.error.clone())
    }

    /// The first failure up to this submission that nobody has been told of. None is news afterward.
    pub fn report_news(&mut self, ticket: u64) -> Result {
        let mut first = Ok(());
        for failure in self.0.iter_mut().filter(|failure| failure.first <= ticket && !failure.is_reported) {
            failure.is_reported = true;
            first = first.and(Err(failure.error.clone()));
        }
        first
    }

    pub fn add(&mut self, ticket: u64, error: Error) {
        let failure = Failure { first: ticket, last: ticket, error, is_reported: false };
        let position = self.0.partition_point(|known| known.last < ticket);
        if let Some(next) = self.0.get(position) {
            // Host memory is written back after the rest of its batch, so its failures may come late.
            if next.first > ticket {
                self.0.insert(position, failure);
            }
        } else if !self.0.last_mut().is_some_and(|known| known.absorb(&failure)) {
            self.0.push(failure);
            self.forget_one();
        }
    }

    fn forget_one(&mut self) {
        let end = self.0.len().saturating_sub(KEPT_WHOLE);
        let [.., before, old] = &mut self.0[..end] else { return };
        // This one is still to be told, as the cause of those after it.
        if before.is_reported && !old.is_reported {
            return;
        }
        let brief =
            error!(old.error.code(), "this work failed, and {KEPT_WHOLE} later failures have displaced the cause");
        old.error = if before.error == brief { before.error.clone() } else { brief };
        if before.absorb(old) {
            self.0.remove(end - 1);
        }
    }
}
