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
    lapse: Lapse,
}

/// Whether an object that was valid can stop being so, with no word to the runtime.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Lapse {
    #[default]
    Never,
    /// Only if the app gets around the runtime's `destroy` method.
    Unlikely,
    /// It may expire or be mapped, as a canvas's texture and a staging buffer do.
    Possible,
}

impl Validity {
    pub fn of(answer: LocalFuture<Result>) -> Self {
        Self { answer: Signal::of(answer), ..Self::default() }
    }

    pub fn known(answer: Result) -> Self {
        let validity = Self::default();
        validity.resolve(answer);
        validity
    }

    pub fn risky_if(self, is_risky: bool) -> Self {
        Self { is_risky, ..self }
    }

    pub fn lapsing(self, lapse: Lapse) -> Self {
        Self { lapse, ..self }
    }

    pub fn may_lapse(&self) -> bool {
        self.lapse != Lapse::Never
    }

    /// Work that needs only such objects can go without an error scope.
    pub fn is_valid_for_good(&self) -> bool {
        self.is_valid() && !self.may_lapse()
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
        self.is_invalid() || (self.is_risky && !self.is_valid()) || self.lapse == Lapse::Possible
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
