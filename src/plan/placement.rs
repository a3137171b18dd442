//! Gives temps and partial results their storage. Those whose lives do not overlap share it.

use super::{part::Part, temps::Memories};
use crate::{layout::View, resource::Life, util::Map};

/// Where an allocation's bytes are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BufferId {
    /// In the buffer that the bindings give for this number.
    Given(u32),
    /// In the plan's scratch buffer of this number.
    Scratch(u32),
}

#[derive(Default)]
pub struct Placement {
    /// Of each scratch buffer.
    pub sizes: Vec<u32>,
    /// How many copies of its bins each reduction left in its partial results.
    pub copies: Map<u32, u32>,
    /// Temps take storage that others are done with.
    shares_temps: bool,
    /// Some temp has no storage of its own.
    pub saved: bool,
    /// The scratch buffer and offset of each allocation that is alive.
    placed: Map<u32, (u32, u32)>,
    /// Free places, by whether they are packed and by size class.
    free: Map<u32, Vec<(u32, u32)>>,
    packed: Option<u32>,
    /// For each dispatch still to come, last first, the allocations that it is the last to use.
    ends: Vec<Vec<u32>>,
}

fn class(memories: &Memories, allocation: u32) -> u32 {
    let memory = &memories[allocation];
    (memory.bytes.max(16) - 1).ilog2() * 2 + u32::from(memory.packed)
}

impl Placement {
    pub fn new(shares_temps: bool) -> Self {
        Self { shares_temps, ..Self::default() }
    }

    /// Announces a segment's dispatches. `release` must follow each.
    pub fn schedule(&mut self, dispatches: &[Vec<Part>], memories: &Memories) {
        let mut seen = Map::<u32, u32>::default();
        let mut last_uses = |parts: &Vec<Part>| {
            let allocations = parts.iter().flat_map(|part| &part.needs.accesses).map(|access| access.view.allocation);
            allocations
                .filter(|allocation| memories[*allocation].local && seen.insert(*allocation, 0).is_none())
                .collect()
        };
        self.ends = dispatches.iter().rev().map(&mut last_uses).collect();
    }

    pub fn release(&mut self, memories: &Memories) {
        for allocation in self.ends.pop().unwrap_or_default() {
            match self.placed.remove(&allocation) {
                Some(place) => self.free.entry(class(memories, allocation)).or_default().push(place),
                None => self.saved |= memories[allocation].life == Life::Temp,
            }
        }
    }

    /// The view's buffer, and the view within that.
    pub fn locate(&mut self, view: &View, memories: &Memories) -> (BufferId, View) {
        let (allocation, memory) = (view.allocation, &memories[view.allocation]);
        if memory.life == Life::Lasting {
            return (BufferId::Given(allocation), view.clone());
        }
        let (buffer, offset) = self.placed.get(&allocation).copied().unwrap_or_else(|| {
            let may_share = memory.local && (self.shares_temps || memory.life != Life::Temp);
            let reused = self.free.get_mut(&class(memories, allocation)).filter(|_| may_share).and_then(Vec::pop);
            self.saved |= reused.is_some() && memory.life == Life::Temp;
            let (buffer, offset) = reused.unwrap_or_else(|| {
                let next = self.sizes.len() as u32;
                let buffer = if memory.packed { *self.packed.get_or_insert(next) } else { next };
                self.sizes.resize(self.sizes.len().max(buffer as usize + 1), 0);
                (buffer, self.sizes[buffer as usize])
            });
            let bytes = if memory.packed { memory.bytes.next_power_of_two() } else { memory.bytes };
            let size = &mut self.sizes[buffer as usize];
            *size = offset.saturating_add(bytes.max(1).checked_next_multiple_of(16).unwrap_or(u32::MAX)).max(*size);
            self.placed.insert(allocation, (buffer, offset));
            (buffer, offset)
        });
        (BufferId::Scratch(buffer), View { offset: offset + view.offset, ..view.clone() })
    }
}
