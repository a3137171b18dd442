//! The cost model: formulas that say what pays, from the numbers of a `DeviceModel`.
//!
//! Nothing here says what is legal. A pass works that out, and asks the model only which legal candidate it prefers.

pub mod joining;
pub mod loops;
pub mod mapping;
pub mod producers;
pub mod reductions;
pub mod rows;
pub mod runs;
pub mod tiles;
