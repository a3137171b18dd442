//! All that codegen knows of a dispatch. Equal programs share a pipeline.
//!
//! Sizes, offsets and values are not here but in the *table*, a uniform array of four-word rows:
//!
//! - one row with the byte at which the gate's flag lies, and the value that it is compared with;
//! - for each part, its first group, its groups, its body and its first row;
//! - for each part, two rows for each place (offset, length, pitches; shape, start of a counted slice), then a block
//!   for each call of its prologue and for each phase.
//!
//! A phase's block is a row with its range and count, a row with its groups along each axis and in all, then a block
//! of values for each call, whose last word is spare.

use super::Reducer;
pub use super::part::Work;
use crate::{
    Type,
    kernel::{Edge, Instance, Near, Schedule},
    util::Shared,
};

/// Every device allows 64 KiB of uniforms. The rest is for what the planner's estimate leaves out.
pub const MAX_ROWS: u32 = 4000;
pub const PHASE_HEADER_ROWS: u32 = 2;

#[derive(PartialEq, Eq, Hash)]
pub struct Program {
    pub threads: u32,
    pub rows: u32,
    /// With one part, the rows of its table are constants.
    pub parts: u32,
    pub bodies: Vec<Body>,
    pub gate: Option<Guard>,
    pub bindings: u32,
    pub uniform: Option<UniformBinding>,
    pub grid: Grid,
}

/// The one binding, besides the table, that is a uniform buffer. It is scratch, and the dispatch only reads it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct UniformBinding {
    /// Its position among the bindings of the dispatch.
    pub binding: u32,
    /// The size to bind, a multiple of 16.
    pub bytes: u32,
}

/// A gate. What is a constant of the code saves a skipped dispatch its look at the table.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Guard {
    pub binding: u32,
    /// The flag is that buffer's first word.
    pub is_first: bool,
    /// With none, the table has it, so that the bodies of a `choose` share their code.
    pub value: Option<u32>,
    pub differs: bool,
}

/// How the dispatch's groups stand for those of its parts.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Grid {
    /// As the boxes of its one phase.
    Shaped,
    /// In a line, for one part.
    Line,
    /// In rows, of which the last may have some to spare.
    Folded,
}

#[derive(Default, PartialEq, Eq, Hash)]
pub struct Body {
    pub places: Vec<Place>,
    pub stages: Vec<StageCode>,
    /// Each mirror's words, where it is loaded from, and where it is stored.
    pub mirrors: Vec<(u32, Option<usize>, usize)>,
    /// Of forms.
    pub prologue: Sequence,
    pub prologue_rows: u32,
    pub phases: Vec<Loop>,
    /// Of phases.
    pub order: Sequence,
    pub tile: Option<(Tile, Vec<Held>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Memory {
    /// Only the place's geometry is used.
    None,
    Binding(u32),
    Mirror(usize),
    /// Workgroup memory of this many bytes.
    Local(usize, u32),
    /// A value at a fixed place of the table, so that a barrier may depend on it.
    Table,
    /// A value from this row of the current call's block.
    Values(u32),
}

/// A view, less the numbers that are in the table.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Place {
    pub memory: Memory,
    pub ty: Type,
    /// Every element starts at a multiple of this.
    pub align: u32,
    pub dense: bool,
    /// Its offset is zero, so a load need not wait for the table.
    pub at_start: bool,
    /// The padding of its elements may hold the data of another view.
    pub spares_padding: bool,
    /// Set where the shape is a constant of the code.
    pub shape: Option<[u32; 3]>,
    /// The place that holds where a counted slice ends.
    pub end: Option<usize>,
}

/// Where an argument lives.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Slot {
    None,
    /// From this word of the call's block.
    Value(u32),
    /// A value that is the one element of a place.
    Loaded(usize),
    /// `leader` lets only the dispatch's first item store. With `stays_inside`, loads need no check.
    Memory {
        place: usize,
        leader: bool,
        stays_inside: bool,
    },
    /// The item's own element of `own`, which `by_coordinates` or else the item's number finds.
    Own {
        own: usize,
        by_coordinates: bool,
        place: Option<usize>,
        leader: bool,
    },
    /// With `near`, the tile's other cells too, from that area of workgroup memory.
    Register {
        number: usize,
        near: Option<(Near, usize)>,
        place: Option<usize>,
    },
    /// Every element of the place is the value at this word.
    Constant {
        place: usize,
        word: u32,
    },
    Reduce {
        reducer: Reducer,
        partials: usize,
        target: usize,
    },
}

/// A stage, less its values.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct StageCode {
    pub instance: Shared<Instance>,
    pub work: Work,
    pub slots: Vec<Slot>,
    pub index: Index,
    /// The place that holds where the range ends.
    pub end: Option<usize>,
    pub workgroup: Option<[u32; 3]>,
    /// The items of each register.
    pub lanes: u32,
    /// Only the group's first item runs it.
    pub first_only: bool,
    pub schedule: Schedule,
    pub rows: u32,
}

/// What a stage's `@index` is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Index {
    Zero,
    Number,
    Coordinates,
}

/// A register: its type, and the places that it is loaded from and stored to.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Held {
    pub ty: Type,
    pub load: Option<usize>,
    pub store: Option<usize>,
    pub by_coordinates: bool,
}

/// A phase, less its values.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Loop {
    pub style: Style,
    /// There may be fewer groups than the range needs.
    pub strided: bool,
    /// The lines or boxes that a group takes in each turn. Boxes follow each other along y.
    pub steps: u32,
    pub registers: Vec<Held>,
    /// Of forms.
    pub calls: Sequence,
    /// The forms that reduce.
    pub reducing: Vec<usize>,
    /// The place that holds where the range ends.
    pub end: Option<usize>,
    pub rows: u32,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Style {
    /// Each thread takes this many items that follow each other.
    Line { lanes: u32 },
    /// Each group takes a box of items. `whole` says that the range is a multiple of it, and `in_line` that
    /// all boxes lie along x.
    Boxes { size: [u32; 3], whole: bool, in_line: bool },
    /// Every thread of a group makes the calls, for the item with the group's number.
    Together,
    /// Each thread takes its cells of the tile, after these registers are shown to the neighbours in these areas.
    Cells { shown: Vec<(usize, usize)> },
}

/// Calls, each with a block of the table that follows the one before.
pub type Sequence = Vec<Run>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Run {
    /// These, so many times.
    Repeat(Vec<usize>, u32),
    /// So many calls, each of the one among these whose position ends the block before.
    Choose(Vec<usize>, u32),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Tile {
    pub range: [u32; 3],
    pub threads: [u32; 3],
    /// Each thread has `lanes` cells along this axis.
    pub axis: usize,
    pub lanes: u32,
    pub halo: [u32; 3],
    /// The farthest that one phase reaches.
    pub radius: [u32; 3],
    pub edge: Edge,
}

impl Tile {
    /// The cells along each axis.
    pub fn size(&self) -> [u32; 3] {
        [0, 1, 2].map(|axis| self.threads[axis] * if axis == self.axis { self.lanes } else { 1 })
    }

    /// The cells along each axis that are stored.
    pub fn interior(&self) -> [u32; 3] {
        [0, 1, 2].map(|axis| self.size()[axis] - 2 * self.halo[axis])
    }

    pub fn groups(&self) -> [u32; 3] {
        [0, 1, 2].map(|axis| self.range[axis].div_ceil(self.interior()[axis]))
    }

    /// The cells before the first and after the last, which the outermost reach for.
    pub fn padding(&self) -> u32 {
        let [width, height, _] = self.size();
        self.radius[0] + width * (self.radius[1] + height * self.radius[2])
    }

    pub fn padded_cells(&self) -> u32 {
        self.size().iter().product::<u32>() + 2 * self.padding()
    }
}
