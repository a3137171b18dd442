//! GPU memory, and the arrays on the host that stand for it.
//!
//! A [`GpuBuffer`] is one `GPUBuffer`, and a [`Backing`] ties one to an allocation. [`Memory`] makes both, counts what
//! users hold, and draws short-lived memory from the one buffer pool.

mod allocator;
mod app_buffer;
mod backing;
mod charge;
mod gpu_buffer;
mod host_bytes;
mod host_mapping;
mod pool;
mod upload;

pub use allocator::Memory;
pub use app_buffer::{allocation_for, check_copyable};
pub use backing::Backing;
pub use charge::Charge;
pub use gpu_buffer::GpuBuffer;
pub use host_bytes::to_vec;
pub use host_mapping::{HostArray, HostMemory};
#[cfg(feature = "bindings")]
pub use pool::is_pooled_for_good;
pub use pool::{Purpose, fits_table};
pub use upload::Bytes;
