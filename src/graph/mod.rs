//! Commands to nodes and edges, and a graph to the script that the planner reads.
//!
//! Hazards always point in the order added, so that order alone decides results. Edges are only worked out when
//! someone asks for them, or when a stated edge points backward.

mod command;
pub(crate) mod debug;
mod dot;
mod edges;
mod flatten;
mod hazards;
mod host_steps;
mod model;
mod nodes;
mod primitives;
mod revision;
mod scopes;
mod sizes;
mod snapshot;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;

pub use command::{choose, copy, empty, fill, loop_while, memset, reduce, repeat, when};
pub(crate) use flatten::{Bindings, Flattener};
pub(crate) use hazards::Hazards;
pub use model::{Command, Graph, Node};
pub(crate) use model::{Entry, HostAction, HostTask, Operation, Published, Snapshot};
pub use primitives::{
    argmax, argmin, compact, compact_many, fft, histogram, matmul, reduce_axis, reduce_segments, scan, scan_axis,
    scan_segments, sort, sort_with,
};
pub(crate) use revision::{note_change, note_child_changed};
pub(crate) use sizes::as_size;
pub(crate) use snapshot::Snapshotter;
#[cfg(feature = "bindings")]
pub(crate) use {model::Control, revision::revision};
