//! A syntax tree to the IR, for one entry point and one choice of types and constants.
//!
//! Only what the entry point reaches is lowered, each declaration at its first use. A helper is lowered once for each
//! set of types and of places in memory that it is called with, so no pointer into a buffer is left in the IR.

mod alone;
mod assignment;
mod block_copy;
mod call;
mod entry;
mod expression;
mod function;
mod global;
mod literal;
mod lowering;
mod place;
mod probe;
mod signature;
mod statement;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
mod texture;
mod types;
mod whole;

pub use alone::{helpers, stated_type};
pub use entry::{Lowered, lower};
pub use lowering::Choices;
pub use signature::Signature;
pub use types::{declared_types, overrides};
