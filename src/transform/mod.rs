//! IR to IR, one transform a file. Each keeps what the kernel computes, which the tests check with an interpreter.
//!
//! The planner chooses a [`Schedule`], and `optimize: false` chooses none. Only block copies are always expanded.

mod block_copy;
mod clamp;
mod predicate;
mod schedule;
mod separate_loads;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
mod unroll;

pub use block_copy::expand_copies;
pub use predicate::can_predicate;
pub use schedule::Schedule;
pub use separate_loads::separate_loads;
