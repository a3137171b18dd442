//! Plans bound to buffers, and their way to the GPU.
//!
//! The [`Binder`] ties a compiled plan to buffers. [`Eager`] does that for one command, and a [`Replay`] keeps the result
//! for an executable. Each run, read or write is then an item in the [`Queue`], which keeps call order and waits for host
//! tasks. The [`Batcher`] encodes items into one pass and one submit, and the [`Journal`] learns how that went.
//!
//! Every submission has a *ticket*: its number in call order, counted from one.

mod batch;
mod batcher;
mod binder;
mod bound_plan;
mod eager;
mod eager_cache;
mod encoding;
mod flattened;
mod host_callee;
mod host_sync;
mod host_task;
mod item;
mod journal;
mod profiler;
mod queue;
mod readback;
mod replay;
mod run;
#[cfg(feature = "bindings")]
mod spelled;
mod stalls;
mod table;
mod transfer;

pub use batcher::Batcher;
pub use binder::Binder;
pub use bound_plan::BoundPlan;
pub use eager::Eager;
pub use flattened::Flattened;
pub use host_callee::HostCallee;
pub use host_sync::HostSync;
pub use item::Item;
pub use journal::Journal;
pub use profiler::Profiler;
pub use queue::Queue;
pub use readback::{Take, to_host};
pub use replay::Replay;
pub use run::Run;
#[cfg(feature = "bindings")]
pub use spelled::{Literal, Spelling};
