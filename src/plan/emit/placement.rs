//! Gives temps and the plan's own allocations their storage. Those whose lives do not overlap share it.

use crate::{
    layout::View,
    plan::form::{
        allocations::{AllocationFacts, Allocations},
        part::Part,
    },
    resource::Life,
    util::Map,
};

/// A buffer that a dispatch binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BufferId {
    /// The one that the caller gives for the allocation with this number.
    Given(u32),
    /// The plan's scratch buffer with this number.
    Scratch(u32),
}

#[derive(Clone, Copy)]
struct Location {
    scratch: u32,
    offset: u32,
}

/// Storage is used again only for an allocation of the same class.
#[derive(PartialEq, Eq, Hash)]
struct Class {
    size_log2: u32,
    is_packed: bool,
}

impl Class {
    fn of(facts: &AllocationFacts) -> Self {
        Self { size_log2: (facts.bytes.max(16) - 1).ilog2(), is_packed: facts.is_packed }
    }
}

#[derive(Default)]
pub(super) struct Placement {
    /// Of each scratch buffer.
    pub sizes: Vec<u32>,
    /// Some temp has no storage of its own.
    pub saves_temps: bool,
    /// Temps take storage that others are done with.
    shares_temps: bool,
    /// Of the allocations that are alive.
    locations: Map<u32, Location>,
    free: Map<Class, Vec<Location>>,
    /// The scratch buffer of the packed allocations.
    packed: Option<u32>,
}

/// For each of a segment's dispatches, the allocations whose lives end with it.
pub(super) fn last_uses(dispatches: &[Vec<Part>], allocations: &Allocations) -> Vec<Vec<u32>> {
    let mut is_used_later = Map::<u32, ()>::default();
    let mut last_uses = vec![Vec::new(); dispatches.len()];
    for (parts, ending) in dispatches.iter().zip(&mut last_uses).rev() {
        for allocation in parts.iter().flat_map(|part| &part.usage().accesses).map(|access| access.view.allocation) {
            if allocations[allocation].is_local && is_used_later.insert(allocation, ()).is_none() {
                ending.push(allocation);
            }
        }
    }
    last_uses
}

impl Placement {
    pub fn new(shares_temps: bool) -> Self {
        Self { shares_temps, ..Self::default() }
    }

    /// The view's buffer, and the view within that. An allocation gets its storage when it is first asked for.
    pub fn locate(&mut self, view: &View, allocations: &Allocations) -> (BufferId, View) {
        let facts = &allocations[view.allocation];
        if facts.life == Life::Lasting {
            return (BufferId::Given(view.allocation), view.clone());
        }
        let known = self.locations.get(&view.allocation).copied();
        let location = known.unwrap_or_else(|| self.allocate(view.allocation, facts));
        (BufferId::Scratch(location.scratch), View { offset: location.offset + view.offset, ..view.clone() })
    }

    pub fn release(&mut self, allocation: u32, allocations: &Allocations) {
        let facts = &allocations[allocation];
        match self.locations.remove(&allocation) {
            Some(location) => self.free.entry(Class::of(facts)).or_default().push(location),
            None => self.saves_temps |= facts.life == Life::Temp,
        }
    }

    fn allocate(&mut self, allocation: u32, facts: &AllocationFacts) -> Location {
        let location = self.reuse(facts).unwrap_or_else(|| self.fresh_location(facts));
        // Others of its class may take a packed allocation's place, and cannot make that longer.
        let bytes = if facts.is_packed { facts.bytes.next_power_of_two() } else { facts.bytes };
        let padded = bytes.max(1).checked_next_multiple_of(16).unwrap_or(u32::MAX);
        let size = &mut self.sizes[location.scratch as usize];
        *size = location.offset.saturating_add(padded).max(*size);
        self.locations.insert(allocation, location);
        location
    }

    fn reuse(&mut self, facts: &AllocationFacts) -> Option<Location> {
        let is_temp = facts.life == Life::Temp;
        if !facts.is_local || is_temp && !self.shares_temps {
            return None;
        }
        let location = self.free.get_mut(&Class::of(facts))?.pop()?;
        self.saves_temps |= is_temp;
        Some(location)
    }

    fn fresh_location(&mut self, facts: &AllocationFacts) -> Location {
        let new = self.sizes.len() as u32;
        let scratch = if facts.is_packed { *self.packed.get_or_insert(new) } else { new };
        if scratch == new {
            self.sizes.push(0);
        }
        Location { scratch, offset: self.sizes[scratch as usize] }
    }
}
