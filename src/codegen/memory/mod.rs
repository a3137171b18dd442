//! Loads, stores and atomics of any type at a byte address, in memory that is an array of words.
//!
//! How an array is declared depends on every access to it: its unit is the widest that all of them allow, and one
//! atomic makes them all atomic. So an access only notes what it demands, and calls a *routine* by name. The routines
//! are written last, when the arrays are settled.

pub mod address;
mod atomic;
pub mod codec;
mod load;
pub mod model;
mod request;
mod routines;
mod store;
