//! A plan in the user's terms: what the passes did, and why they did no more.
//!
//! A plan knows only numbers, and is shared. All that takes names, sources or values is worked out here, on demand.

mod advice;
mod data;
mod loops;
mod names;
mod outline;
mod reasons;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
mod text;

pub use data::{Fault, LoopNote, OutlineEntry, Reason, Repeat};
pub use outline::Explanation;
