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

/// What keeps two parts from being joined. `explain/reasons.rs` has each in words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Why {
    Control,
    /// The later one's flag, or the count that ends a slice, is the earlier one's to write.
    Flag,
    Reduction,
    Groups,
    /// Its range ends at a count on the GPU.
    Counted,
    /// An item may touch any element.
    Scattered,
    /// Items touch their own elements, of views that differ.
    Shifted,
    Range,
    /// Items read their neighbours' elements, which only a tile could serve.
    Neighbours(Untiled),
    SharedLoops,
    Limit(Excess),
    /// A tile's input is copied aside.
    PingPong,
    /// One of them has been joined with others, in a way that leaves no room.
    Taken,
    /// Neither needs the other, but one has enough work or workgroups of another shape.
    Unshared,
    UnsharedOnSoftware,
    /// Tuning has left out the pass that would join them.
    Tuned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Untiled {
    Software,
    Reduction,
    StoresElsewhere,
    /// It has atomics or block copies, or elements that are too large for a register.
    Unheld,
    Unbounded,
    Range,
    /// The earlier one is the last sweep of a tile.
    Full,
    Slower,
}

/// A limit of one dispatch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Excess {
    /// It cannot write texels that it has another use for.
    Texture,
    Bindings,
    Size,
    Duration,
}

/// A stage, as the script knows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Party {
    pub origin: u32,
    /// Through which it meets the other.
    pub operand: Option<usize>,
    /// It is a fill or a copy, perhaps one that the step does not have.
    pub is_transfer: bool,
    /// It only sets this temp to zero, and is no node's work.
    pub zeroes: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reason {
    pub why: Why,
    pub earlier: Party,
    pub later: Party,
    /// One of those two, or a stage that runs with one.
    pub culprit: Party,
    /// Where the two meet.
    pub allocation: Option<u32>,
    /// Nothing else is known to be in the way.
    pub is_only: bool,
}
