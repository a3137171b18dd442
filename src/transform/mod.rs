//! IR to IR, one transform a file. Each keeps what the kernel computes, which the tests check with an interpreter.
//!
//! The planner chooses a [`Schedule`], and `optimize: false` chooses none. Only block copies are always expanded.
//! Debug mode has its own, in `checks/`.

mod block_copy;
pub mod checks;
mod clamp;
mod hoist_checks;
mod hold_loads;
mod inline;
mod load_ahead;
mod other_passes;
mod outline;
mod passes;
mod predicate;
mod promote;
mod record;
mod rename;
mod schedule;
mod separate_loads;
mod split;
mod spread;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
mod unroll;

pub use block_copy::expand_copies;
pub use outline::{Outline, outline};
pub use predicate::can_predicate;
pub use record::{partial_type, record_type};
pub use schedule::{LoopLoads, Schedule, checked, expose_loops};
pub use separate_loads::separate_loads;
pub use split::split_loops;
pub use spread::{accumulate_chunks, join_chunks};
