//! What is known of each allocation, and the fills that make temps start at zero.

use std::ops::{Index, IndexMut};

use super::{Planner, part::Planned, segments::Segment};
use crate::{
    Result, Type,
    layout::View,
    resource::Life,
    task::{Access, Script, Storage, Transfer},
    util::Map,
};

/// Scratch up to this size shares one buffer, and so one binding.
const PACKED_BYTES: u32 = 16 << 10;

#[derive(Clone)]
pub struct Memory {
    pub bytes: u32,
    pub life: Life,
    /// No segment needs what another left in it.
    pub local: bool,
    pub packed: bool,
    /// Padding in it may hold the data of another view.
    pub shares_padding: bool,
    /// If it could live in a register alone, how often the segment uses it; else zero.
    pub private_uses: u32,
    /// In this segment it lives in a register alone.
    pub vanished: bool,
}

pub struct Memories(Vec<Memory>);

impl Index<u32> for Memories {
    type Output = Memory;
    fn index(&self, allocation: u32) -> &Memory {
        &self.0[allocation as usize]
    }
}

impl IndexMut<u32> for Memories {
    fn index_mut(&mut self, allocation: u32) -> &mut Memory {
        &mut self.0[allocation as usize]
    }
}

impl Memory {
    fn new(bytes: u32, life: Life) -> Self {
        Self {
            bytes,
            life,
            local: life != Life::Lasting,
            packed: false,
            shares_padding: false,
            private_uses: 0,
            vanished: false,
        }
    }
}

impl Memories {
    pub fn new(script: &Script) -> Self {
        let memory = |storage: &Storage| Memory {
            shares_padding: storage.shares_padding,
            ..Memory::new(storage.bytes, storage.life)
        };
        Self(script.storage.iter().map(memory).collect())
    }

    /// Memory for the planner's own use. Only what no barrier depends on may be packed.
    pub fn add(&mut self, ty: &Type, length: u32, may_pack: bool) -> View {
        let bytes = length.saturating_mul(ty.stride());
        self.0.push(Memory { packed: may_pack && bytes <= PACKED_BYTES, ..Memory::new(bytes, Life::Scratch) });
        View::dense(self.0.len() as u32 - 1, ty.clone(), 0, length.into())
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
        let mut ours = accesses.iter().filter(|access| access.view.allocation == allocation);
        ours.clone().all(|access| !access.loads)
            && ours.any(|access| self.replaces(access) && self.is_whole(&access.view))
    }
}

#[derive(Clone, Default)]
struct Usage {
    /// The segment, task, origin and view of the first use.
    first: Option<(usize, usize, u32, View)>,
    last_segment: usize,
    /// Some segment's first use needs the old contents.
    inherits: bool,
    in_loop: bool,
}

impl Planner<'_> {
    pub(super) fn prepare_temps(&mut self, segments: &mut Vec<Segment>, script: &Script) -> Result {
        if script.storage.iter().all(|storage| storage.life == Life::Lasting) {
            return Ok(());
        }
        let (mut usages, mut depth) = (vec![Usage::default(); script.storage.len()], 0);
        for (number, segment) in segments.iter().enumerate() {
            let mut visit = |position: usize, origin: u32, accesses: &[Access], is_sure: bool| {
                for access in accesses {
                    let usage = &mut usages[access.view.allocation as usize];
                    if usage.first.is_none() || usage.last_segment != number {
                        usage.inherits |= !is_sure || !self.memories.renews(accesses, access.view.allocation);
                    }
                    usage.first.get_or_insert_with(|| (number, position, origin, access.view.clone()));
                    usage.last_segment = number;
                    usage.in_loop |= depth > 0 || matches!(segment, Segment::Host(_));
                }
            };
            match segment {
                Segment::Tasks(tasks) => tasks
                    .iter()
                    .enumerate()
                    .for_each(|(k, t)| visit(k, t.origin, &t.task.accesses(), t.task.gate.is_none())),
                Segment::Host(origin) => visit(0, *origin, &script.steps[*origin as usize].accesses(), false),
                Segment::Begin(_) => depth += 1,
                Segment::End => depth -= 1,
            }
        }
        let (mut at_start, mut waiting) = (Vec::new(), Map::<(usize, usize), Vec<Planned>>::default());
        for (usage, allocation) in usages.into_iter().zip(0..) {
            let memory = &mut self.memories[allocation];
            let Some((segment, position, origin, view)) = usage.first.filter(|_| usage.inherits && memory.local) else {
                continue;
            };
            memory.local = segment == usage.last_segment && !(usage.in_loop && memory.life == Life::Temp);
            if memory.life == Life::Temp && memory.bytes > 0 {
                let fill = Planned::new(Transfer::zero(&view, script.storage[allocation as usize])?, origin);
                if memory.local { waiting.entry((segment, position)).or_default() } else { &mut at_start }.push(fill);
            }
        }
        for (number, segment) in segments.iter_mut().enumerate() {
            if let Segment::Tasks(tasks) = segment {
                for (position, task) in std::mem::take(tasks).into_iter().enumerate() {
                    tasks.extend(waiting.remove(&(number, position)).into_iter().flatten());
                    tasks.push(task);
                }
            }
        }
        if !at_start.is_empty() {
            segments.insert(0, Segment::Tasks(at_start));
        }
        Ok(())
    }
}
