//! What debug mode tells its user.

use std::fmt;

use crate::{Location, Node};

/// What a [`Report`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReportKind {
    /// An index outside a buffer or an array.
    Bounds,
    /// One item stores what another item of the command loads or stores, with no barrier between.
    Race,
    /// A command stores NaN or infinity.
    Nan,
    /// An `assert` has failed.
    Assert,
    /// A `print` has run.
    Print,
}

impl ReportKind {
    /// The kind as JavaScript sees it.
    pub fn name(self) -> &'static str {
        match self {
            ReportKind::Bounds => "bounds",
            ReportKind::Race => "race",
            ReportKind::Nan => "nan",
            ReportKind::Assert => "assert",
            ReportKind::Print => "print",
        }
    }
}

/// One case that debug mode has met.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// What it is about.
    pub kind: ReportKind,
    /// All of it in words. For a `print`, only its text and its values.
    pub message: String,
    /// A command that was submitted by itself is the one node of a graph of its own.
    pub node: Node,
    /// In the kernel's source. A built-in command has none.
    pub location: Option<Location>,
    /// With a coordinate for each axis of the range. A reduction's result has none.
    pub item: Option<Vec<u32>>,
    /// How many cases this line of this node has had in the run. Only the first few are reported.
    pub count: u32,
    /// The parameter or the array that was indexed.
    pub name: Option<String>,
    /// As the kernel gave it, with one coordinate or several. One that has wrapped below zero is negative.
    pub index: Option<Vec<i32>>,
    /// Of what an index lies outside.
    pub shape: Option<Vec<u32>>,
    /// Whether the item loaded, and did not store.
    pub is_load: Option<bool>,
    /// The other item of a race, unless only its group is known.
    pub other_item: Option<Vec<u32>>,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}
