//! Kernels as the rest of the runtime sees them.
//!
//! A [`Definition`] is a source with one entry point. An [`Instance`] fixes its type parameters and constants, and has
//! its IR. An [`Analysis`] fixes the launch's range and the buffers' shapes too, and says which elements each item may
//! reach. Each is made once for its content, so two are equal just when they are the same object.

mod definition;
mod description;
mod instance;
mod loops;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
mod unit;

pub use definition::Definition;
pub use description::{ParameterInfo, ParameterKind};
pub use instance::{Checked, Instance, Rows};
pub use loops::{Blockable, Loops};
pub use unit::Unit;

pub use crate::{
    analysis::{Analysis, Edge, Reach, Tap, Touch, Use},
    ir::{Dimension, Operator, Parameter, Role, StorageAccess, TextureType},
    transform::{LoopLoads, Schedule},
};
