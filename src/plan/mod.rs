//! The graph compiler: from a script to a plan of dispatches.
//!
//! - `form/` is what passes work on: stages, phases and parts, with their verifier and their dump.
//! - `model/` estimates what pays, from the numbers in `crate::tuning`.
//! - `passes/` regroup stages, and choose where values live and how items map to threads.
//! - `emit/` splits each dispatch into a program, which is compiled, and a table, which is not.
//! - `explain/` tells the user what came of it, and why.
//!
//! `planner.rs` runs them. Each folder uses only those before it in this list. Tuning gives the planner a recipe,
//! and `search.rs` says which to try.

mod emit;
mod explain;
mod form;
mod model;
mod passes;
mod planner;
mod recipe;
mod search;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod snapshots;

pub use emit::{
    placement::BufferId,
    plan::{Dispatch, Instruction, Iterations, Plan},
    program,
    table::{self, TABLE_ALIGN_WORDS},
};
pub use explain::{Explanation, Fault, LoopNote, OutlineEntry, Reason, Repeat};
pub use form::{
    decisions::{Request, Topic},
    remarks::Passes,
};
pub use planner::{Optimize, plan, plan_eager, plan_with_recipe};
pub use recipe::Recipe;
pub use search::{Change, Search};
