//! The only user of wgpu: all that it takes to run plans on a GPU.
//!
//! Each folder owns its state, and uses only those above it:
//!
//! - [`interop`]: the calls that go past wgpu, to WebGPU or JavaScript.
//! - [`errors`]: whether objects and work are valid, and where failures lead.
//! - [`gpu`]: the device, its loss, and waiting for it.
//! - [`memory`]: GPU buffers, the buffer pool, and arrays on the host that stand for buffers.
//! - [`compile`]: scripts to plans and pipelines, and the bind groups for those.
//! - [`submit`]: plans bound to buffers, and their way through the queue to the GPU.
//! - [`tune`]: timing the planner's candidates, and remembering the fastest.
//! - [`api`]: the public types, which check a call and hand it to those parts.
//!
//! No `RefCell` is borrowed across an `await`, or across a call into the user's code.

mod api;
mod compile;
mod errors;
mod gpu;
pub(crate) mod interop;
mod memory;
mod signal;
mod submit;
mod tune;

pub use api::{Dispatch, Element, Event, Executable, Plan, Profile, Runtime, Timing, encode, host_task, show};
pub use interop::PowerPreference;
#[cfg(feature = "bindings")]
pub(crate) use {
    api::forget_eager_commands,
    compile::TextureSource,
    interop::HostObject,
    memory::HostArray,
    signal::LocalFuture,
    submit::{HostCallee, Literal, Spelling},
};
