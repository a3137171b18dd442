//! Every call that goes past wgpu, to WebGPU or to JavaScript. Each file gives its reason.

mod adapter;
mod canvas;
mod destroy_hook;
pub mod js;
mod raw_device;
mod stand_in;
mod texture;
mod timers;
mod upload_chunk;

pub use adapter::{Granted, PowerPreference, adopt_device, request_device};
pub use canvas::{CanvasSetup, webgpu_context};
pub use destroy_hook::{Destruction, Identity, Watcher};
pub use js::HostObject;
pub use raw_device::{AssertSend, RawDevice};
pub use stand_in::StandIn;
pub use texture::{RGBA, create_view, image_size, number_of, read_view};
pub use timers::{Timer, now, sleep};
pub use upload_chunk::UploadChunk;
