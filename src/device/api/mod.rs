//! The public types that need a device. They check a call, and hand it to the part that does the work.

mod app_objects;
mod buffer;
mod engine;
mod event;
mod executable;
mod host;
mod image;
mod inspect;
mod mapping;
mod profile;
mod runtime;
mod source;
mod submission;
mod texture;
mod tuning;

pub use buffer::Element;
#[cfg(feature = "bindings")]
pub use engine::forget_eager_commands;
pub use event::Event;
pub use executable::Executable;
pub use host::{encode, host_task, show};
pub use inspect::{Dispatch, Plan};
pub use profile::{Profile, Timing};
pub use runtime::Runtime;
