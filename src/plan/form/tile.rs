//! The geometry of a tile: the box of *cells* on which one workgroup runs several sweeps of a stencil.
//!
//! Each sweep spoils a rim as wide as its reach. The *halo* is the sum of those, and only the cells within it are stored.
//!
//! A workgroup holds all cells at once, unless the tile is a *stream*. Then it holds a *window* of a few planes, which
//! moves along z by one plane at each *step*. In a step each sweep runs on one plane, and *lags* far enough behind the
//! sweep before it that it finds all its neighbours ready, and overwrites nothing that is still needed.

use crate::kernel::{Edge, Tap};

/// A number of cells on each side of each axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Margins {
    pub before: [u32; 3],
    pub after: [u32; 3],
}

impl Margins {
    /// How far the taps reach.
    pub fn of<'a>(taps: impl IntoIterator<Item = &'a Tap>) -> Self {
        let mut margins = Self::default();
        for tap in taps {
            for axis in 0..3 {
                margins.before[axis] = margins.before[axis].max(tap.least[axis].min(0).unsigned_abs());
                margins.after[axis] = margins.after[axis].max(tap.most[axis].max(0).unsigned_abs());
            }
        }
        margins
    }

    pub fn plus(self, other: Self) -> Self {
        let sum = |a: [u32; 3], b: [u32; 3]| [0, 1, 2].map(|axis| a[axis].saturating_add(b[axis]));
        Self { before: sum(self.before, other.before), after: sum(self.after, other.after) }
    }

    /// On both sides together.
    pub fn total(&self, axis: usize) -> u32 {
        self.before[axis].saturating_add(self.after[axis])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tile {
    pub range: [u32; 3],
    pub threads: [u32; 3],
    /// Each thread has a strip of `items_per_thread` cells along this axis. In a stream it has one in each plane.
    pub axis: usize,
    pub items_per_thread: u32,
    pub halo: Margins,
    /// The farthest that one phase reaches.
    pub radius: [u32; 3],
    pub edge: Edge,
    /// Some tap may lie outside the range, so the cells there must hold zero. Else they may hold anything.
    pub sees_outside: bool,
    /// Sweeps take two sets of areas in turn. That takes twice the workgroup memory, and half the barriers.
    pub alternates_areas: bool,
    pub stream: Option<Stream>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stream {
    /// The planes that a workgroup stores.
    pub length: u32,
    /// The planes in the window. The last is the one that a step loads.
    pub window: u32,
    /// How many planes behind that one a step stores.
    pub lag: u32,
    /// The planes on each side of its own that a sweep finds in workgroup memory.
    pub shown_radius: u32,
}

/// What a workgroup does around one sweep.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Sweep {
    /// The threads first show these registers to each other.
    pub exchanges: Vec<Exchange>,
    /// The registers that it overwrites unseen.
    pub renewed: Vec<usize>,
    /// The plane of a stream's window that it runs on, or else zero.
    pub plane: u32,
}

/// A register that a tile's threads store in an area of workgroup memory, where their neighbours read it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Exchange {
    pub register: usize,
    pub area: usize,
    /// The sweep stores to the register too, so only the area is sure to have what the neighbours were before.
    pub is_in_place: bool,
}

impl Tile {
    pub fn workgroup_size(&self) -> u32 {
        self.threads.iter().product()
    }

    /// The cells that one sweep runs on at a time, along each axis.
    pub fn front(&self) -> [u32; 3] {
        let mut size = self.threads;
        size[self.axis] *= self.items_per_thread;
        size
    }

    /// The cells along each axis.
    pub fn size(&self) -> [u32; 3] {
        let [width, height, depth] = self.front();
        [width, height, self.stream.map_or(depth, |stream| stream.length.saturating_add(self.halo.total(2)))]
    }

    /// How often each sweep runs.
    pub fn steps(&self) -> u32 {
        self.stream.map_or(1, |stream| self.halo.before[2] + stream.length + stream.lag)
    }

    /// The elements of each register.
    pub fn lanes(&self) -> u32 {
        self.items_per_thread * self.stream.map_or(1, |stream| stream.window)
    }

    /// The items for which a thread runs each sweep.
    pub fn runs_per_thread(&self) -> u32 {
        self.items_per_thread.saturating_mul(self.steps())
    }

    /// The cells along each axis that are stored.
    pub fn interior(&self) -> [u32; 3] {
        [0, 1, 2].map(|axis| self.size()[axis].saturating_sub(self.halo.total(axis)))
    }

    /// The tiles along each axis that cover the range.
    pub fn grid(&self) -> [u32; 3] {
        [0, 1, 2].map(|axis| self.range[axis].div_ceil(self.interior()[axis]))
    }

    /// The cells of an area before the first of the front and after its last, which the outermost reach for.
    pub fn padding(&self) -> u32 {
        let [width, height, _] = self.front();
        let planes = self.stream.map_or(self.radius[2], |stream| stream.shown_radius);
        self.radius[0] + width * (self.radius[1] + height * planes)
    }

    pub fn front_cells(&self) -> u32 {
        self.front().iter().product()
    }

    pub fn area_cells(&self) -> u32 {
        self.front_cells() + 2 * self.padding()
    }
}
