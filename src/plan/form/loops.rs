//! How the threads of a workgroup run a kernel's own loops.

use crate::{
    Type,
    analysis::reuse::{Blocking, Operand, Variety},
    kernel::Instance,
    util::intern,
};

/// The threads of a workgroup that shares loops. Every device allows so many.
pub const THREADS: u32 = 256;
/// Those along each side of a product's workgroup.
pub const PRODUCT_SIDE: u32 = 16;
/// A thread of a product takes so many adjacent items where it can, whose operands then move as one vector.
pub const RUN: u32 = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum LoopSchedule {
    /// Each thread runs whole items.
    #[default]
    Whole,
    Split(Split),
    Blocked(Blocks),
}

/// Several threads, its *ways*, share the passes of each item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Split {
    /// A power of two.
    pub ways: u32,
    /// Threads side by side are ways of one item, and not the same way of items side by side.
    pub ways_are_adjacent: bool,
}

impl Split {
    pub fn items_per_workgroup(self) -> u32 {
        THREADS / self.ways
    }
}

/// Each thread runs a nest for a block of items at once, and then the rest of each item in turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Blocks {
    /// Its position in `Loops::blockable`.
    pub blockable: usize,
    /// Along each axis: the threads of a workgroup, the items of a thread, and how many of those are adjacent.
    pub threads: [u32; 3],
    pub items: [u32; 3],
    pub run: [u32; 3],
    /// For a product, the passes whose operands are in workgroup memory at a time.
    pub depth: u32,
}

impl Blocks {
    pub fn product(blockable: usize, [width, height]: [u32; 2], depth: u32) -> Self {
        let items = [width, height, 1];
        let run = items.map(|items| if items.is_multiple_of(RUN) { RUN } else { 1 });
        Self { blockable, threads: [PRODUCT_SIDE, PRODUCT_SIDE, 1], items, run, depth }
    }

    pub fn strip(blockable: usize, threads: [u32; 3], axis: usize, length: u32) -> Self {
        let items = [0, 1, 2].map(|other| if other == axis { length } else { 1 });
        Self { blockable, threads, items, run: items, depth: 0 }
    }

    pub fn items_per_thread(&self) -> u32 {
        self.items.iter().product()
    }

    /// The items of a workgroup along each axis.
    pub fn size(&self) -> [u32; 3] {
        [0, 1, 2].map(|axis| self.threads[axis] * self.items[axis])
    }

    pub fn grid(&self, range: [u32; 3]) -> [u32; 3] {
        [0, 1, 2].map(|axis| range[axis].div_ceil(self.size()[axis]))
    }

    /// How a product keeps an operand in workgroup memory, if it does.
    pub fn panel(&self, operand: &Operand) -> Option<Panel> {
        let Variety::Along(axis) = operand.variety else { return None };
        let (element, width) = match operand.ty {
            Type::Scalar(scalar) if self.run[axis] == RUN => (Type::Vector(scalar, RUN), RUN),
            _ => (operand.ty.clone(), 1),
        };
        let length = self.size()[axis] / width;
        // Threads side by side then store to different rows, which must not start in the same bank.
        let padding = u32::from(operand.is_near_by_pass);
        Some(Panel { axis, element, width, length, pitch: length + padding })
    }
}

/// An operand's values in workgroup memory, with a row for each pass.
pub struct Panel {
    pub axis: usize,
    pub element: Type,
    /// The items of an element.
    pub width: u32,
    /// The elements of a row, and from one row to the next.
    pub length: u32,
    pub pitch: u32,
}

impl LoopSchedule {
    pub fn is_whole(self) -> bool {
        self == LoopSchedule::Whole
    }

    pub fn ways(self) -> u32 {
        if let LoopSchedule::Split(split) = self { split.ways } else { 1 }
    }

    pub fn items_per_thread(self) -> u32 {
        if let LoopSchedule::Blocked(blocks) = self { blocks.items_per_thread() } else { 1 }
    }

    pub fn workgroup_bytes(self, instance: &Instance) -> u32 {
        /// Those through which a product's threads agree on its passes.
        const AGREEMENT_BYTES: u32 = 32;
        let array_bytes = |ty: &Type, length| ty.array(length).register_size().next_multiple_of(16);
        match self {
            LoopSchedule::Whole => 0,
            LoopSchedule::Split(_) => {
                let loops = instance.loops();
                let mut types = Vec::new();
                for ty in loops.shared().into_iter().filter_map(|shared| loops.partial_type(shared)) {
                    intern(&mut types, ty);
                }
                types.iter().map(|ty| array_bytes(ty, THREADS)).sum()
            }
            LoopSchedule::Blocked(blocks) => {
                let blockable = &instance.loops().blockable[blocks.blockable];
                let panels = blockable.reuse.operands.iter().filter_map(|operand| blocks.panel(operand));
                let bytes: u32 = panels.map(|panel| array_bytes(&panel.element, panel.pitch * blocks.depth)).sum();
                if blockable.blocking == Blocking::Product { bytes + AGREEMENT_BYTES } else { 0 }
            }
        }
    }

    /// Those that hold the nest's result for each item of a block.
    pub fn private_bytes(self, instance: &Instance) -> u32 {
        let LoopSchedule::Blocked(blocks) = self else { return 0 };
        let loops = instance.loops();
        blocks.items_per_thread() * loops.carried_bytes(&loops.blockable[blocks.blockable])
    }
}
