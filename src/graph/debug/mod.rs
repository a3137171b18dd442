//! Debug mode, as a change to a script: each of the user's kernels gives way to a checked one, and temps last.
//!
//! The checks write to one *log*, which a run clears at its start and the host reads at its end. A *place* is one site
//! of one launch. Nothing after this knows of checks, so they run wherever a script does.

mod bundle;
mod float_text;
mod log;
mod report;
mod script;
mod shadow;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;

pub(crate) use log::{Log, Reporter};
pub use report::{Report, ReportKind};
pub(crate) use script::add_checks;
