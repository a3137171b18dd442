//! Shapes, and which bytes of an allocation a slice or region names.

mod lattice;

use std::{fmt, ops::Range};

use super::Type;
use crate::{Result, error::ensure};
use lattice::Lattice;

/// One to three extents, x fastest. Make one from a number or an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub(crate) size: [u32; 3],
    pub(crate) rank: u32,
}

impl Shape {
    /// The extents that were given.
    pub fn extents(&self) -> &[u32] {
        &self.size[..self.rank as usize]
    }

    /// The product of the extents, or `u32::MAX` if that is less.
    pub fn count(&self) -> u32 {
        self.size[0].saturating_mul(self.size[1]).saturating_mul(self.size[2])
    }

    /// Whether all items lie along x.
    pub(crate) fn is_line(&self) -> bool {
        self.size[1] == 1 && self.size[2] == 1
    }
}

impl From<u32> for Shape {
    fn from(length: u32) -> Self {
        Self { size: [length, 1, 1], rank: 1 }
    }
}

impl From<[u32; 2]> for Shape {
    fn from([width, height]: [u32; 2]) -> Self {
        Self { size: [width, height, 1], rank: 2 }
    }
}

impl From<[u32; 3]> for Shape {
    fn from(size: [u32; 3]) -> Self {
        Self { size, rank: 3 }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let list = crate::util::commas(self.rank as usize, &mut |axis| self.size[axis].to_string());
        if self.rank == 1 { f.write_str(&list) } else { write!(f, "[{list}]") }
    }
}

/// Elements within one allocation.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct View {
    /// The allocation's number within whatever holds the view.
    pub allocation: u32,
    pub ty: Type,
    /// In bytes.
    pub offset: u32,
    pub shape: Shape,
    /// The elements from one row to the next, and from one plane to the next.
    pub pitch: [u32; 2],
}

impl View {
    pub fn dense(allocation: u32, ty: Type, offset: u32, shape: Shape) -> Self {
        let [width, height, _] = shape.size;
        Self { allocation, ty, offset, shape, pitch: [width, width.saturating_mul(height)] }
    }

    pub fn len(&self) -> u32 {
        self.shape.count()
    }

    pub fn is_dense(&self) -> bool {
        let [width, height, depth] = self.shape.size;
        if self.len() == 0 {
            return true;
        }
        let rows_adjoin = height == 1 || self.pitch[0] == width;
        let planes_adjoin = depth == 1 || self.pitch[1] == width * height;
        rows_adjoin && planes_adjoin
    }

    /// The first `count` elements of a dense view.
    pub fn line(&self, count: u32) -> Self {
        Self::dense(self.allocation, self.ty.clone(), self.offset, count.into())
    }

    /// The one spelling of these elements in this order.
    pub fn canonical(&self) -> Self {
        if self.is_dense() { self.line(self.len()) } else { self.clone() }
    }

    pub fn slice(&self, start: u32, end: u32) -> Result<Self> {
        let length = self.len();
        ensure!(start <= end && end <= length, Range, "slice({start}, {end}) does not lie within {length} elements");
        ensure!(self.is_dense(), Range, "a region with gaps cannot be sliced; take a smaller region");
        Ok(Self { offset: self.offset + start * self.ty.stride(), ..self.line(end - start) })
    }

    pub fn region(&self, origin: Shape, size: Shape) -> Result<Self> {
        let shape = self.shape;
        let rank = shape.rank;
        let start = [0, 1, 2].map(|axis| if axis < rank as usize { origin.size[axis] } else { 0 });
        let fits = |axis: usize| start[axis].checked_add(size.size[axis]).is_some_and(|end| end <= shape.size[axis]);
        ensure!(
            origin.rank == rank && size.rank == rank && (0..3).all(fits),
            Range,
            "a region of size {size} at {origin} does not lie within shape {shape}"
        );
        let first = if size.count() == 0 { 0 } else { start[0] + start[1] * self.pitch[0] + start[2] * self.pitch[1] };
        Ok(Self { offset: self.offset + first * self.ty.stride(), shape: size, ..self.clone() })
    }

    /// From the first byte to just past the last.
    pub fn span(&self) -> Range<u32> {
        let [width, height, depth] = self.shape.size;
        let elements =
            if self.len() == 0 { 0 } else { (depth - 1) * self.pitch[1] + (height - 1) * self.pitch[0] + width };
        self.offset..self.offset + elements * self.ty.stride()
    }

    /// The span as whole words of `ty`.
    pub fn rounded(&self, ty: Type) -> Self {
        let span = self.span();
        let unit = ty.stride();
        let first = span.start / unit;
        let count = span.end.div_ceil(unit) - first;
        Self::dense(self.allocation, ty, first * unit, count.into())
    }

    pub fn row_count(&self) -> u32 {
        if self.is_dense() { self.len().min(1) } else { self.shape.size[1] * self.shape.size[2] }
    }

    /// One of the runs of bytes that make up the view. They ascend.
    pub fn row(&self, row: u32) -> Range<u32> {
        if self.is_dense() {
            return self.span();
        }
        let [width, height, _] = self.shape.size;
        let stride = self.ty.stride();
        let start = self.offset + (row % height * self.pitch[0] + row / height * self.pitch[1]) * stride;
        start..start + width * stride
    }

    /// Its bytes, with no regard to their type or shape.
    pub fn lattice(&self) -> Lattice {
        let [width, height, depth] = self.shape.size.map(i64::from);
        let stride = i64::from(self.ty.stride());
        let [row, plane] = self.pitch.map(|pitch| i64::from(pitch) * stride);
        Lattice::run(self.offset.into(), width * stride).repeated(height, row).repeated(depth, plane)
    }

    pub fn overlaps(&self, other: &View) -> bool {
        let ours = self.span();
        let theirs = other.span();
        if self.allocation != other.allocation || ours.start.max(theirs.start) >= ours.end.min(theirs.end) {
            return false;
        }
        (self.is_dense() && other.is_dense()) || self.lattice().overlaps(other.lattice())
    }

    /// Whether it has any of these bytes of its allocation.
    pub fn meets(&self, bytes: &Range<u32>) -> bool {
        let run = Lattice::run(bytes.start.into(), i64::from(bytes.end) - i64::from(bytes.start));
        self.len() > 0 && !bytes.is_empty() && self.lattice().overlaps(run)
    }

    /// True only if every byte of `other` is in this view. Of two different regions it may say false wrongly.
    pub fn contains(&self, other: &View) -> bool {
        let ours = self.span();
        let theirs = other.span();
        let within = self.allocation == other.allocation && ours.start <= theirs.start && theirs.end <= ours.end;
        within && (self.is_dense() || self == other)
    }
}
