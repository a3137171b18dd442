//! Debug mode's transform: a kernel that computes the same, and writes what goes wrong to a log.
//!
//! Each check stands at a [`Site`], and calls a function of `library.wgsl`. The kernel gains that library's parameters,
//! and then one for each [`Area`]. No check changes a value or a branch of the kernel, so what was uniform stays so.

mod bounds;
mod checker;
mod finite;
mod library;
mod probes;
mod races;
mod site;

pub use checker::add_checks;
pub use probes::{has_probes, remove_probes};
pub use site::{Area, Check, Checks, Memory, Site, Subject, Touch};
