//! Runs a kernel on what is known before it starts: constants, the range and the buffers' shapes.
//!
//! This gives the index of every access in terms of the item's coordinates, which stores are sure to happen, and a
//! rough cost. Helpers are followed at each call, and both sides of each branch are taken. All else is unknown.

mod expressions;
mod items;
mod paths;
mod statements;

pub use statements::{Findings, Known, Parameters, Visit, run, run_and_keep, run_in_blocks};
