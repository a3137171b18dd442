//! What commands refer to, as plain data: buffers, textures, params, kernels and the runtime that owns them.
//!
//! Nothing here needs a GPU. The device layer keeps its side of each object in a [`SideTable`], and the object holds
//! only the key.

mod allocation;
mod buffer;
mod kernel;
mod marks;
mod module;
mod owner;
mod param;
mod side_table;
mod target;
mod texture;

pub(crate) use allocation::{Allocation, Life, Provenance, Usage, padding_revision};
pub use buffer::Buffer;
pub(crate) use buffer::SliceEnd;
pub use kernel::Kernel;
pub(crate) use marks::{Attempt, Cause};
pub use module::{Module, SourceOptions};
pub(crate) use owner::{Home, Owner};
pub use param::{Param, Setting};
pub(crate) use side_table::{HostKey, Key, SideTable};
pub(crate) use target::Target;
pub use target::{Info, Limits};
pub(crate) use texture::{Aspect, Contents, Subresources, Texels, ViewDescriptor};
pub use texture::{Sampler, Texture};
