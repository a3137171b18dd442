//! Thread mapping: which thread runs which items of a phase.
//!
//! The items are cut into equal shares, which form a grid. A workgroup takes one share in a *turn*. It has only one
//! turn, unless the mapping is strided.

use super::{
    loops::{Blocks, Split},
    tile::Sweep,
};
use crate::Shape;

#[derive(Clone)]
pub struct ThreadMapping {
    pub style: Style,
    pub items_per_thread: ItemsPerThread,
    /// The phase's items, in the shape that gives them their coordinates.
    pub range: Shape,
    /// The shares along each axis.
    pub grid: [u32; 3],
    pub workgroups: u32,
    /// The workgroups loop over the shares, so there may be fewer of them.
    pub is_strided: bool,
}

impl ThreadMapping {
    pub fn shares(&self) -> u32 {
        self.grid.iter().product()
    }
}

/// The items that a thread takes in one turn: `adjacent` ones in each of its `rounds`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ItemsPerThread {
    /// A register has an element, or *lane*, for each of these.
    pub adjacent: u32,
    /// Each round is a whole workgroup's items further on. Boxes follow each other along y.
    pub rounds: u32,
}

impl ItemsPerThread {
    pub const ONE: Self = Self { adjacent: 1, rounds: 1 };

    /// Whether a thread loads the vectors of all its rounds before it runs the first.
    pub fn loads_ahead(self) -> bool {
        self.adjacent > 1 && self.rounds > 1
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Style {
    /// A share is a run of item numbers.
    Line,
    /// A share is a box of items.
    Boxes {
        size: [u32; 3],
        /// Every thread has an item, so none needs to check.
        fills_range: bool,
        /// All boxes lie along x.
        is_one_row: bool,
        /// Threads side by side differ along this axis.
        fastest_axis: usize,
    },
    /// A share is a run of item numbers, each with several threads.
    Split(Split),
    /// A share is a box of items, of which each thread has a block.
    Blocked(Blocks),
    /// A share is one item, and every thread of the workgroup helps with it.
    Together,
    /// A share is a few rows, which have so many of the items of this range.
    Rows { items: u32, range: [u32; 3] },
    /// A share is a tile.
    Tile(Sweep),
}
