//! What can be known of a kernel without running it. Each analysis is a side table: it never changes the IR.
//!
//! Passes and transforms rest on these answers, so each may know too little, but must never claim what is not so.
//!
//! - `usage`: what the kernel does with each parameter, and what it asks of a device.
//! - `rows`: whether each item keeps to its own row of a buffer.
//! - `uniformity`: what each value varies with.
//! - `index_form`: indices as sums of coordinates, loop counters and values that all items share.
//! - `loops` and `accumulators`: how a loop ends, and which of the variables that it carries only accumulate.
//! - `bounds` and `reach`: for one launch, the range of each index, the elements that an item touches, and its cost.
//! - `coverage`: whether the items store all of a buffer between them.
//! - `taps`: where each load of a stencil lies from the item's own element.

// No pass splits a loop yet, so only its tests use this one.
#[cfg(all(test, not(target_arch = "wasm32")))]
mod accumulators;
mod affine;
mod bounds;
mod coverage;
mod digits;
mod index_form;
mod loops;
mod reach;
mod rows;
mod taps;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
mod uniformity;
mod usage;

pub use loops::{fixed_passes, has_jump, size, stride};
#[cfg(all(test, not(target_arch = "wasm32")))]
pub use reach::Near;
pub use reach::{Analysis, Edge, Reach, Touch, analyze};
pub use rows::{rows_or_blocks, values_in_indices};
pub use taps::{Tap, taps};
pub use uniformity::Uniformity;
pub use usage::{Usage, Use};
