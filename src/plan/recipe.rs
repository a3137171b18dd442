//! What tuning may ask of the planner. Any recipe gives the same results, but for the rounding of floats.

use super::form::{
    decisions::Request,
    remarks::{Pass, Passes},
};
use crate::tuning::Preset;

/// The passes that a recipe can leave out. Where others apply is a decision, or they cost nothing.
pub const OPTIONAL_PASSES: [Pass; 6] = [Pass::Fuse, Pass::Serial, Pass::Tile, Pass::Rows, Pass::Fold, Pass::Merge];

/// The default leaves everything to the device's own model.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Recipe {
    pub preset: Option<Preset>,
    pub without: Passes,
    /// One for each topic, at most.
    pub requests: Vec<Request>,
}
