//! Where in a segment each allocation is used, for passes that ask what comes next.

use crate::{
    plan::form::{allocations::Allocations, part::Part},
    task::Access,
    util::Map,
};

/// What one task or part does with an allocation.
#[derive(Clone, Copy)]
pub struct Use {
    pub position: usize,
    /// It is sure to replace all of it, and does not look at it first.
    pub renews: bool,
}

#[derive(Default)]
struct History {
    /// Both ascend.
    uses: Vec<Use>,
    writes: Vec<usize>,
    is_local: bool,
}

#[derive(Default)]
pub struct Uses(Map<u32, History>);

impl Uses {
    pub fn of_parts(parts: &[Part], allocations: &Allocations) -> Self {
        let mut uses = Self::default();
        for (position, part) in parts.iter().enumerate() {
            uses.add(position, &part.usage().accesses, part.gate.is_none(), allocations);
        }
        uses
    }

    /// Positions must ascend.
    pub fn add(&mut self, position: usize, accesses: &[Access], is_sure_to_run: bool, allocations: &Allocations) {
        for access in accesses {
            let allocation = access.view.allocation;
            let history = self.0.entry(allocation).or_default();
            history.is_local = allocations[allocation].is_local;
            if history.uses.last().is_none_or(|last| last.position != position) {
                let renews = is_sure_to_run && !access.loads && allocations.renews(accesses, allocation);
                history.uses.push(Use { position, renews });
            }
            if access.writes {
                history.writes.push(position);
            }
        }
    }

    pub fn all(&self, allocation: u32) -> &[Use] {
        self.0.get(&allocation).map_or(&[], |history| &history.uses)
    }

    pub fn next_after(&self, allocation: u32, position: usize) -> Option<Use> {
        let uses = self.all(allocation);
        uses.get(uses.partition_point(|earlier| earlier.position <= position)).copied()
    }

    /// Whether nothing can see what the allocation holds after this position.
    pub fn is_dead_after(&self, allocation: u32, position: usize) -> bool {
        let is_dead_at_end = self.0.get(&allocation).is_some_and(|history| history.is_local);
        self.next_after(allocation, position).map_or(is_dead_at_end, |next| next.renews)
    }

    pub fn next_write_after(&self, allocation: u32, position: usize) -> Option<usize> {
        let writes = &self.0.get(&allocation)?.writes;
        writes.get(writes.partition_point(|earlier| *earlier <= position)).copied()
    }
}
