//! The device model: every number that is a matter of speed, and not of what is legal.
//!
//! This is plain data. `plan/model/` has the formulas that read it. The presets change a few of the measured numbers, so
//! that no pass has to ask what kind of device or which mode it plans for.

mod measured;
mod model;
mod presets;

pub use measured::GPU;
pub use model::*;
pub use presets::Preset;
