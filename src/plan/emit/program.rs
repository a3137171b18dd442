//! All that codegen knows of a dispatch. It has no sizes, offsets or values, unless they make the code faster: those
//! are in the table. Equal programs share a pipeline.

use std::rc::Rc;

pub use crate::plan::form::{
    loops::{Blocks, LoopSchedule, Panel, Split},
    mapping::{ItemsPerThread, Style},
    reduction::{Reducer, Strategy},
    rows::{Cut, RowSplit},
    stage::Work,
    tile::{Exchange, Stream, Sweep, Tile},
};
use crate::{
    Type,
    kernel::{Instance, Schedule, Tap},
    task::{CountedGroups, TextureBinding},
    util::Shared,
};

#[derive(PartialEq, Eq, Hash)]
pub struct Program {
    pub workgroup_size: u32,
    /// Of its table.
    pub rows: u32,
    /// With one part, the rows of its records are constants.
    pub parts: u32,
    /// The code of the parts. Like parts share theirs.
    pub bodies: Vec<Body>,
    pub gate: Option<GateCode>,
    /// For each buffer that it binds beside the table, the bytes of the widest elements that it may declare.
    pub units: Vec<u32>,
    /// Its textures and samplers, which have a bind group of their own.
    pub textures: Vec<TextureBinding>,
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

/// What is a constant of the code here saves a skipped dispatch its look at the table.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct GateCode {
    pub binding: u32,
    /// The flag is that buffer's first word.
    pub is_at_start: bool,
    /// With none, the table has it, so that the many bodies of a `choose` share their code.
    pub value: Option<u32>,
    pub differs: bool,
}

/// How the dispatch's workgroups stand for those of its parts.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Grid {
    /// As the shares of its one part.
    Shaped,
    /// In a line, for one part.
    Line,
    /// In rows, of which the last may have some to spare.
    Rows,
}

/// The code of a part.
#[derive(Default, PartialEq, Eq, Hash)]
pub struct Body {
    pub places: Vec<Place>,
    pub place_rows: u32,
    /// Each different one once, and so with `phases`.
    pub stages: Vec<StageCode>,
    pub phases: Vec<PhaseCode>,
    pub mirrors: Vec<MirrorCode>,
    /// Of stages.
    pub prologue: Sequence,
    pub producers: Vec<ProducerCode>,
    /// Of the prologue and the producers.
    pub prologue_rows: u32,
    /// Of phases.
    pub order: Sequence,
    pub tile: Option<TileCode>,
    pub rows: Option<RowsCode>,
}

#[derive(PartialEq, Eq, Hash)]
pub struct ProducerCode {
    /// Of stages.
    pub calls: Sequence,
    /// Where its phase header is, from the end of the places.
    pub row: u32,
}

#[derive(PartialEq, Eq, Hash)]
pub struct RowsCode {
    pub split: RowSplit,
    /// Before the first phase, and after the last.
    pub loads: Vec<AreaTransfer>,
    pub stores: Vec<AreaTransfer>,
    pub exchanges_in_buffers: bool,
}

/// The two places of a view that is held in workgroup memory.
#[derive(PartialEq, Eq, Hash)]
pub struct AreaTransfer {
    pub area: usize,
    pub buffer: usize,
}

#[derive(PartialEq, Eq, Hash)]
pub struct MirrorCode {
    pub words: u32,
    /// The places that it is loaded from and stored to.
    pub load: Option<usize>,
    pub store: usize,
}

#[derive(PartialEq, Eq, Hash)]
pub struct TileCode {
    pub tile: Tile,
    pub registers: Vec<RegisterCode>,
}

/// The array of words that a place lies in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    /// Only the place's shape and length are used.
    None,
    Binding(u32),
    Mirror(usize),
    /// The workgroup memory of a `@local` parameter.
    Local {
        parameter: usize,
        bytes: u32,
    },
    /// The workgroup memory that has the workgroup's own rows of a view.
    Area {
        number: usize,
        bytes: u32,
    },
    /// The table, at the place's own offset, so that a barrier may depend on it.
    Table,
    /// The table, from this row of the current call.
    Call {
        row: u32,
    },
}

/// A view, less the numbers that are in the table.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Place {
    pub space: Space,
    /// Where its record starts, from the part's first row.
    pub row: u32,
    pub ty: Type,
    /// Every element starts at a multiple of this.
    pub align: u32,
    pub is_dense: bool,
    /// Its offset is zero, so a load need not wait for the table.
    pub is_at_start: bool,
    /// The padding of its elements may hold the data of another view.
    pub spares_padding: bool,
    /// Set where the shape is a constant of the code.
    pub shape: Option<[u32; 3]>,
    /// The place that holds where a counted slice ends.
    pub end: Option<usize>,
}

/// Where an argument lives. With `leader_stores`, every thread runs the stage and only the part's first stores.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Slot {
    None,
    /// A value, from this word of the call.
    Value(u32),
    /// A value that is a constant of the code.
    Size([u32; 3]),
    /// A value that is the one element of a place.
    Loaded(usize),
    /// Any element of a place. With `stays_inside`, loads need no check.
    Memory {
        place: usize,
        leader_stores: bool,
        stays_inside: bool,
    },
    /// The item's own element of the place `own`. `shape` is a place too, for a kernel that measures the argument.
    Own {
        own: usize,
        found_by: ItemIndex,
        shape: Option<usize>,
        leader_stores: bool,
    },
    Register {
        number: usize,
        neighbours: Option<Neighbours>,
        shape: Option<usize>,
    },
    /// A register with the item's element of each plane. This axis of an index picks one. `place` has the shape.
    Planes {
        number: usize,
        planes: u32,
        axis: usize,
        place: usize,
    },
    Recomputed(Recomputed),
    /// Every element of the place is the value at this word of the call.
    Constant {
        place: usize,
        word: u32,
    },
    Reduce(ReductionCode),
    /// The texture or sampler at this position among the program's.
    Texture(usize),
}

/// Any element of a view, as a producer leaves it in a register.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Recomputed {
    pub producer: usize,
    pub register: usize,
    /// It has the shape, which may be that of the producer's range.
    pub place: usize,
    pub has_range_shape: bool,
    pub stays_inside: bool,
}

/// The other cells of a tile that a kernel reads, and the area of workgroup memory that has them.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Neighbours {
    pub taps: Rc<[Tap]>,
    pub exchange: Exchange,
}

impl Neighbours {
    pub fn tap(&self, site: Option<u32>) -> &Tap {
        self.taps.iter().find(|tap| tap.site == site).unwrap_or(&self.taps[0])
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ReductionCode {
    pub reducer: Reducer,
    /// Places.
    pub partials: usize,
    pub target: usize,
}

/// A stage, less its values.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct StageCode {
    pub instance: Shared<Instance>,
    pub work: Work,
    /// One for each parameter.
    pub slots: Vec<Slot>,
    /// What its `@index` is. A stage of the prologue has none, as its one item is not the thread's.
    pub index: Option<ItemIndex>,
    /// The place that holds where the range ends.
    pub end: Option<usize>,
    pub counted_groups: Option<CountedGroups>,
    pub workgroup: Option<[u32; 3]>,
    /// The items that each register holds.
    pub adjacent_items: u32,
    /// Only the first of the threads that share the item runs it.
    pub first_thread_only: bool,
    pub schedule: Schedule,
    pub loops: LoopSchedule,
    /// Of its call.
    pub rows: u32,
}

impl StageCode {
    pub fn reductions(&self) -> impl Iterator<Item = &ReductionCode> {
        self.slots.iter().filter_map(|slot| if let Slot::Reduce(reduction) = slot { Some(reduction) } else { None })
    }
}

/// The two ways to name an item.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ItemIndex {
    Number,
    Coordinates,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct RegisterCode {
    pub ty: Type,
    /// The elements that each item has.
    pub planes: u32,
    /// The places that it is loaded from and stored to.
    pub load: Option<usize>,
    pub store: Option<usize>,
    pub found_by: ItemIndex,
}

/// A phase, less its values.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct PhaseCode {
    pub style: Style,
    pub items_per_thread: ItemsPerThread,
    /// There may be fewer workgroups than shares.
    pub is_strided: bool,
    pub registers: Vec<RegisterCode>,
    /// Of stages.
    pub calls: Sequence,
    /// Each different stage that it calls, in order.
    pub stages: Vec<usize>,
    /// The place that holds where the range ends.
    pub end: Option<usize>,
    /// Of its header and its calls.
    pub rows: u32,
}

/// Calls of stages or of phases. The record of each follows that of the one before.
pub type Sequence = Vec<Run>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Run {
    /// These in order, so many times.
    Repeat { callees: Vec<usize>, times: u32 },
    /// So many calls. Each is of the callee that the record before names, and the first of the first.
    Choose { callees: Vec<usize>, calls: u32 },
}
