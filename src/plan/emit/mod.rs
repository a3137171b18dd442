//! From parts to a plan. Each dispatch is split in two: a *program*, which has only structure and is compiled, and a
//! *table* of sizes, offsets and values, which the shader reads from a uniform buffer. Nothing is decided here.

mod arguments;
pub mod builder;
mod dispatch;
mod part;
pub mod placement;
mod places;
pub mod plan;
pub mod program;
mod sequence;
pub mod table;
