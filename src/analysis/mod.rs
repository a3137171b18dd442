//! What can be known of a kernel without running it. Each analysis is a side table: it never changes the IR.
//!
//! Passes and transforms rest on these answers, so each may know too little, but must never claim what is not so.
//!
//! - `usage`: what the kernel does with each parameter, and what it asks of a device.
//! - `rows`: whether each item keeps to its own row of a buffer.
//! - `uniformity`: what each value varies with.
//! - `index_form`: indices as sums of coordinates, loop counters and values that all items share.
//! - `effects`: what code loads, stores and does besides.
//! - `loops`, `invariance` and `accumulators`: how a loop ends, what it leaves the same, and what it carries.
//! - `independence` and `division`: whether and how several threads can share the loops of one item.
//! - `dependence`, `nest` and `reuse`: whether one loop can run for several items at once, and what they then share.
//! - `foresight`: the loads of a loop whose indices are known before their pass.
//! - `strides`: which way accesses move through memory.
//! - `bounds` and `reach`: for one launch, the range of each index, the elements that an item touches, and its cost.
//! - `coverage`: whether the items store all of a buffer between them.
//! - `taps`: where each load of a stencil lies from the item's own element.

pub mod accumulators;
mod affine;
mod bounds;
mod coverage;
pub mod dependence;
mod digits;
pub mod division;
mod effects;
mod facts;
pub mod foresight;
pub mod independence;
mod index_form;
pub mod invariance;
mod loops;
pub mod nest;
pub mod obstacle;
mod reach;
pub mod reuse;
mod rows;
pub mod strides;
mod taps;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
mod uniformity;
mod usage;

pub use effects::EffectTable;
pub use facts::Facts;
pub use loops::{early_exit, first_return, fixed_passes, has_jump, is_short, outer_loops, size, stride};
#[cfg(all(test, not(target_arch = "wasm32")))]
pub use reach::Near;
pub use reach::{Analysis, Edge, Reach, Touch, analyze, stray_access};
pub use rows::{rows_or_blocks, values_in_indices};
pub use taps::{Tap, taps};
pub use uniformity::Uniformity;
pub use usage::{Usage, Use};
