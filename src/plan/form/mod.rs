//! The form that passes work on.
//!
//! A *stage* is one kernel's work, or the last step of a reduction. A *phase* runs its stages one after another for
//! each item. A *part* runs its phases with barriers between them, and a *dispatch* runs its parts side by side. At
//! first each part has one phase, and each phase one stage. Passes regroup them, and never edit a kernel.

pub mod allocations;
pub mod decisions;
mod dump;
pub mod duration;
pub mod footprint;
pub mod loop_remarks;
pub mod loops;
pub mod mapping;
pub mod order;
pub mod part;
pub mod phase;
pub mod producer;
pub mod reduction;
pub mod remarks;
pub mod rows;
pub mod stage;
pub mod tile;
pub mod usage;
pub mod verify;
