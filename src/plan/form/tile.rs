//! The geometry of a tile: the box of *cells* on which one workgroup runs several sweeps of a stencil.
//!
//! Each sweep spoils a rim as wide as its reach. The *halo* is the sum of those, and only the cells within it are stored.

use crate::kernel::Edge;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tile {
    pub range: [u32; 3],
    pub threads: [u32; 3],
    /// Each thread has a strip of `items_per_thread` cells along this axis.
    pub axis: usize,
    pub items_per_thread: u32,
    pub halo: [u32; 3],
    /// The farthest that one phase reaches.
    pub radius: [u32; 3],
    pub edge: Edge,
}

impl Tile {
    pub fn workgroup_size(&self) -> u32 {
        self.threads.iter().product()
    }

    /// The cells along each axis.
    pub fn size(&self) -> [u32; 3] {
        let mut size = self.threads;
        size[self.axis] *= self.items_per_thread;
        size
    }

    pub fn cells(&self) -> u32 {
        self.size().iter().product()
    }

    /// The cells along each axis that are stored.
    pub fn interior(&self) -> [u32; 3] {
        [0, 1, 2].map(|axis| self.size()[axis] - 2 * self.halo[axis])
    }

    /// The tiles along each axis that cover the range.
    pub fn grid(&self) -> [u32; 3] {
        [0, 1, 2].map(|axis| self.range[axis].div_ceil(self.interior()[axis]))
    }

    /// The cells before the first and after the last, which the outermost reach for.
    pub fn padding(&self) -> u32 {
        let [width, height, _] = self.size();
        self.radius[0] + width * (self.radius[1] + height * self.radius[2])
    }

    pub fn padded_cells(&self) -> u32 {
        self.cells() + 2 * self.padding()
    }
}
