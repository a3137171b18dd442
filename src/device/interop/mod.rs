//! Every call that goes past wgpu, to WebGPU or to JavaScript. Each file gives its reason.

mod adapter;
mod canvas;
pub mod js;
mod raw_device;
mod texture;
mod timers;
mod upload_chunk;

pub use adapter::{PowerPreference, request_device};
pub use canvas::{CanvasPainter, webgpu_context};
pub use raw_device::{AssertSend, RawDevice};
pub use texture::{Texture, image_size};
pub use timers::{Timer, now, sleep};
pub use upload_chunk::UploadChunk;
