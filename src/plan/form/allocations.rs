//! What the planner knows of each allocation: first those of the script, then those that passes add.

use std::ops::{Index, IndexMut};

use crate::{
    Type,
    layout::View,
    resource::Life,
    task::{Access, Script, Storage},
    tuning::DeviceModel,
};

#[derive(Clone)]
pub struct AllocationFacts {
    pub bytes: u32,
    pub life: Life,
    /// No segment needs what another left in it.
    pub is_local: bool,
    /// It shares one buffer, and so one binding, with the other packed allocations.
    pub is_packed: bool,
    /// Padding in it may hold the data of another view.
    pub shares_padding: bool,
    /// See `Storage::unit`.
    pub unit: u32,
    /// It takes no storage binding, and one dispatch cannot both write a part of it and use that otherwise.
    pub is_texture: bool,
    /// If it could live in a register alone, how often the segment uses it; else zero.
    pub register_uses: u32,
    /// In this segment it lives in a register alone, and has no storage.
    pub is_in_register: bool,
}

impl AllocationFacts {
    fn new(Storage { bytes, life, shares_padding, unit, is_texture }: Storage) -> Self {
        let is_local = life != Life::Lasting;
        Self {
            bytes,
            life,
            is_local,
            is_packed: false,
            shares_padding,
            unit,
            is_texture,
            register_uses: 0,
            is_in_register: false,
        }
    }
}

pub struct Allocations(Vec<AllocationFacts>);

impl Index<u32> for Allocations {
    type Output = AllocationFacts;
    fn index(&self, allocation: u32) -> &AllocationFacts {
        &self.0[allocation as usize]
    }
}

impl IndexMut<u32> for Allocations {
    fn index_mut(&mut self, allocation: u32) -> &mut AllocationFacts {
        &mut self.0[allocation as usize]
    }
}

impl Allocations {
    pub fn new(script: &Script) -> Self {
        Self(script.storage.iter().copied().map(AllocationFacts::new).collect())
    }

    /// Memory for the plan's own use.
    pub fn add_scratch(&mut self, ty: &Type, length: u32) -> View {
        let bytes = length.saturating_mul(ty.stride());
        self.0.push(AllocationFacts::new(Storage::padded(bytes, Life::Scratch)));
        View::dense(self.0.len() as u32 - 1, ty.clone(), 0, length.into())
    }

    /// The same, packed if it is small. No barrier may depend on it, since its buffer is then bound as writable.
    pub fn add_packable_scratch(&mut self, ty: &Type, length: u32, model: &DeviceModel) -> View {
        let view = self.add_scratch(ty, length);
        let facts = &mut self[view.allocation];
        facts.is_packed = facts.bytes <= model.reductions.packed_bytes;
        view
    }

    /// Whether the view's allocation has memory up to the next multiple of `step` after the view.
    pub fn has_room_to_round(&self, view: &View, step: u32) -> bool {
        let AllocationFacts { bytes, unit, .. } = self[view.allocation];
        view.span().end.checked_next_multiple_of(step).is_some_and(|end| end <= bytes.next_multiple_of(unit))
    }

    pub fn is_whole(&self, view: &View) -> bool {
        view.is_dense() && view.offset == 0 && view.span().end >= self[view.allocation].bytes
    }

    /// Whether stores to the view leave bytes within it that matter.
    pub fn spares_padding(&self, view: &View) -> bool {
        self[view.allocation].shares_padding && view.ty.has_padding()
    }

    /// Whether nothing that was in the access's bytes can be seen after it, through any view.
    pub fn replaces(&self, access: &Access) -> bool {
        access.overwrites && !self.spares_padding(&access.view)
    }

    /// Whether these accesses of one task replace all of the allocation without looking at it.
    pub fn renews(&self, accesses: &[Access], allocation: u32) -> bool {
        let ours = || accesses.iter().filter(|access| access.view.allocation == allocation);
        ours().all(|access| !access.loads) && ours().any(|access| self.replaces(access) && self.is_whole(&access.view))
    }
}
