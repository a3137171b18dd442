//! What passes note for `explain`: which of them changed a part, and why they did no more. No decision rests on it.

/// The passes by their public names.
#[derive(Clone, Copy)]
pub enum Pass {
    Fuse,
    Constant,
    DeadStore,
    Fold,
    Merge,
    Tile,
    Serial,
    Swap,
    Temp,
    Vectorize,
    Rows,
    Rename,
    Recompute,
    Split,
    Spread,
    Block,
}

const PASS_NAMES: [&str; 16] = [
    "fuse",
    "constant",
    "dead-store",
    "fold",
    "merge",
    "tile",
    "serial",
    "swap",
    "temp",
    "vectorize",
    "rows",
    "rename",
    "recompute",
    "split",
    "spread",
    "block",
];

/// A set of those.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Passes(u32);

impl Passes {
    pub fn add(&mut self, pass: Pass) {
        self.0 |= 1 << pass as u32;
    }

    pub fn add_all(&mut self, other: Passes) {
        self.0 |= other.0;
    }

    pub fn has(self, pass: Pass) -> bool {
        self.0 >> pass as u32 & 1 != 0
    }

    /// Those whose names are chosen.
    pub fn named(is_chosen: &dyn Fn(&str) -> bool) -> Self {
        Self(PASS_NAMES.iter().enumerate().map(|(pass, name)| u32::from(is_chosen(name)) << pass).sum())
    }

    pub fn names(self) -> Vec<&'static str> {
        (0..PASS_NAMES.len()).filter(|pass| self.0 >> pass & 1 != 0).map(|pass| PASS_NAMES[pass]).collect()
    }
}

/// What keeps two parts from being joined. `explain.rs` has each in words.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Why {
    Range,
    Groups,
    SharedLoops,
    Control,
    Reduction,
    Scattered,
    Shifted,
    Neighbours,
    NeighboursOnSoftware,
    NeighboursUntileable,
    Bindings,
    Size,
    Duration,
}

#[derive(Clone, Copy)]
pub struct Reason {
    pub why: Why,
    /// Where the two meet.
    pub allocation: Option<u32>,
    /// The step of the script that it could not join.
    pub after: u32,
}
