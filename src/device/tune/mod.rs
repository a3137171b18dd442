//! Tuning: timing the planner's candidates on this device, and remembering the fastest.
//!
//! The tuner asks `plan::Search` for recipes, and has a rehearsal time their plans on copies of the user's buffers. The
//! store keeps each graph's best recipe, and turns those into JSON and back.

mod rehearsal;
mod store;
mod tuner;

pub use rehearsal::Rehearsal;
pub use store::Recipes;
pub use tuner::tune;
