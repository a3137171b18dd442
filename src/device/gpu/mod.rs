//! The device itself: what it is, whether it is still there, and when it has finished.

mod handle;
mod polling;

pub use handle::{Gpu, OwnBuffers};
