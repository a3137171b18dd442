//! The passes, one to a file. `planner.rs` has their order.
//!
//! A pass keeps the order of any two stages whose accesses conflict, and takes no dispatch past a limit. It looks only
//! so far from each task, so that its time is linear in the tasks.

pub mod blocks;
pub mod constants;
pub mod context;
pub mod dead;
pub mod fold;
pub mod fuse;
pub mod loops;
pub mod mapping;
pub mod merge;
pub mod ping_pong;
pub mod reasons;
pub mod recompute;
pub mod reductions;
pub mod registers;
pub mod rename;
pub mod rows;
pub mod schedule;
pub mod segments;
pub mod serial;
pub mod swap;
pub mod sweeps;
pub mod temps;
pub mod tile;
mod tile_shapes;
pub mod uses;
