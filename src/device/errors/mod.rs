//! Whether objects and work are valid, and where failures lead.
//!
//! WebGPU reports an error some time after the call, through an error scope. So every object, and every batch of work,
//! has a [`Validity`] that is at first unknown. Work that turns out invalid goes into the [`FailureLog`], for its event,
//! and leaves marks on what it should have written, which [`spread_marks`] carries along the data.

mod failure_log;
mod propagation;
mod scopes;
mod validity;

pub use failure_log::FailureLog;
pub use propagation::spread_marks;
pub use scopes::ErrorScopes;
pub use validity::{Lapse, Validity};
