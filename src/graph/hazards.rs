//! Finds which earlier work each new piece of work must follow.
//!
//! For each allocation it keeps the last writer and the later readers of each span of bytes, and of each region with
//! gaps. Work follows all that it conflicts with, directly or through other work.
//!
//! `n` writers and `m` readers can have `n * m` conflicts. So that time and memory stay in step with the work, each
//! access earns some credit, and one that overdraws it counts as a write of its whole allocation. That orders more than
//! it must, and lets all before it be forgotten. Work on separate parts earns more than it spends.

mod regions;
mod users;

use std::ops::Range;

use crate::{layout::View, task::Access, util::sort_unique};
use regions::Regions;
use users::Users;

/// In edges found and readers stored.
const FIRST_CREDIT: usize = 1 << 20;
const CREDIT_PER_ACCESS: usize = 64;

/// The bytes from `start` to the next span's.
#[derive(Default)]
struct Span {
    start: u32,
    users: Users,
}

/// What has been done to one allocation.
struct History {
    /// For views with no gaps. They ascend from byte 0.
    spans: Vec<Span>,
    regions: Regions,
}

impl History {
    fn new(users: Users) -> Self {
        Self { spans: vec![Span { start: 0, users }], regions: Regions::default() }
    }

    fn spans_within(&self, bytes: &Range<u32>) -> Range<usize> {
        let first = self.spans.partition_point(|span| span.start <= bytes.start) - 1;
        first..self.spans.partition_point(|span| span.start < bytes.end)
    }

    /// The position of the span that starts at `at`, which is made if there is none. `cost` counts the readers copied.
    fn split(&mut self, at: u32, cost: &mut usize) -> usize {
        let after = self.spans.partition_point(|span| span.start <= at);
        let before = &self.spans[after - 1];
        if before.start == at {
            return after - 1;
        }
        *cost += before.users.readers.len();
        self.spans.insert(after, Span { start: at, users: before.users.clone() });
        after
    }

    /// Work before this number was ordered by writes that have covered the view since.
    fn last_covered(&self, view: &View) -> u32 {
        let writer = if view.is_dense() {
            self.spans[self.spans_within(&view.span())].iter().map(|span| span.users.writer).min().flatten()
        } else {
            self.regions.users_of(view).and_then(|users| users.writer)
        };
        writer.unwrap_or(0)
    }

    fn list_conflicts(&self, view: &View, writes: bool, found: &mut Vec<u32>) {
        let since = self.last_covered(view);
        for position in self.spans_within(&view.span()) {
            let end = self.spans.get(position + 1).map_or(u32::MAX, |next| next.start);
            let span = &self.spans[position];
            if view.is_dense() || view.meets(&(span.start..end)) {
                span.users.list_conflicts(writes, since, found);
            }
        }
        for region in self.regions.overlapping(view) {
            region.users.list_conflicts(writes, since, found);
        }
    }

    /// Gives the number of entries that it stored.
    fn record(&mut self, work: u32, view: &View, writes: bool) -> usize {
        let mut cost = 0;
        if !view.is_dense() {
            self.regions.users_mut(view).record(work, writes);
            return 1;
        }
        let first = self.split(view.span().start, &mut cost);
        let mut end = self.split(view.span().end, &mut cost);
        if writes {
            self.spans.drain(first + 1..end);
            end = first + 1;
            self.regions.forget_within(view);
        }
        self.spans[first..end].iter_mut().for_each(|span| span.users.record(work, writes));
        cost + end - first
    }

    fn list_all(&self, found: &mut Vec<u32>) {
        let all = self.spans.iter().map(|span| &span.users).chain(self.regions.all().map(|region| &region.users));
        all.for_each(|users| users.list_conflicts(true, 0, found));
    }
}

pub struct Hazards {
    allocations: Vec<History>,
    credit: usize,
}

impl Default for Hazards {
    fn default() -> Self {
        Self::with_credit(FIRST_CREDIT)
    }
}

impl Hazards {
    pub fn with_credit(credit: usize) -> Self {
        Self { allocations: Vec::new(), credit }
    }

    /// Records the accesses of `work`, whose number must be the highest yet. Gives the earlier work that it must
    /// follow, in ascending order.
    pub fn visit(&mut self, work: u32, accesses: &[Access]) -> Vec<u32> {
        let mut earlier = Vec::new();
        for Access { view, writes, .. } in accesses.iter().filter(|access| access.view.len() > 0) {
            let allocation = view.allocation as usize;
            if self.allocations.len() <= allocation {
                self.allocations.resize_with(allocation + 1, || History::new(Users::default()));
            }
            let history = &mut self.allocations[allocation];
            let known = earlier.len();
            history.list_conflicts(view, *writes, &mut earlier);
            let cost = earlier.len() - known + history.record(work, view, *writes);
            let left = (self.credit + CREDIT_PER_ACCESS).checked_sub(cost);
            if left.is_none() {
                history.list_all(&mut earlier);
                *history = History::new(Users::writer(work));
            }
            self.credit = left.unwrap_or(0);
        }
        earlier.retain(|other| *other != work);
        sort_unique(&mut earlier);
        earlier.shrink_to_fit();
        earlier
    }
}
