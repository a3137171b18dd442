//! The browser's answer on an object or a piece of work: unknown at first, then valid or invalid for good.

use crate::{
    Result,
    device::signal::{LocalFuture, Signal},
};

/// Clones share the answer. The default is unknown until `resolve`.
#[derive(Clone, Default, PartialEq)]
pub struct Validity {
    answer: Signal,
    /// Sound programs meet this failure, as with a user's shader or a large buffer.
    is_risky: bool,
}

impl Validity {
    pub fn of(answer: LocalFuture<Result>) -> Self {
        Self { answer: Signal::of(answer), is_risky: false }
    }

    pub fn known(answer: Result) -> Self {
        let validity = Self::default();
        validity.resolve(answer);
        validity
    }

    pub fn risky_if(self, is_risky: bool) -> Self {
        Self { is_risky, ..self }
    }

    /// Only the first answer counts.
    pub fn resolve(&self, answer: Result) {
        self.answer.set(answer);
    }

    pub fn is_valid(&self) -> bool {
        self.answer.has_succeeded()
    }

    pub fn is_invalid(&self) -> bool {
        self.answer.has_failed()
    }

    /// One invalid object spoils a whole submit, so work that needs this one must not share a batch with other work.
    pub fn needs_own_batch(&self) -> bool {
        self.is_invalid() || (self.is_risky && !self.is_valid())
    }

    pub fn wait(&self) -> impl Future<Output = Result> + use<> {
        self.answer.clone().wait()
    }

    /// Gives the first failure, with no wait for those after it.
    pub async fn all(list: &[Validity]) -> Result {
        for validity in list {
            validity.wait().await?;
        }
        Ok(())
    }
}
