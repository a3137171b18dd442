//! Finds which earlier work each new piece of work must follow.

use crate::{layout::View, task::Access};

/// Bytes of one allocation, from `start` to the next span's, and the accesses to them that still matter.
#[derive(Clone, Default)]
struct Span {
    start: u32,
    writers: Vec<u32>,
    readers: Vec<u32>,
}

#[derive(Default)]
pub struct Hazards {
    allocations: Vec<Vec<Span>>,
    /// Each access so far, with the work that made it.
    history: Vec<(u32, View)>,
}

impl Hazards {
    /// Records the accesses of `work`, and gives the earlier work that conflicts with them, in ascending order.
    pub fn visit(&mut self, work: u32, accesses: &[Access]) -> Vec<u32> {
        let mut earlier = Vec::new();
        for access in accesses.iter().filter(|access| access.view.len() > 0) {
            let (view, entry) = (&access.view, self.history.len() as u32);
            self.history.push((work, view.clone()));
            let allocation = view.allocation as usize;
            if self.allocations.len() <= allocation {
                self.allocations.resize(allocation + 1, vec![Span::default()]);
            }
            let (spans, history) = (&mut self.allocations[allocation], &self.history);
            let (first, end) = (split(spans, view.span().start), split(spans, view.span().end));
            for span in &mut spans[first..end] {
                let readers = if access.writes { &span.readers[..] } else { &[] };
                for (other, other_view) in span.writers.iter().chain(readers).map(|entry| &history[*entry as usize]) {
                    if *other != work && earlier.last() != Some(other) && other_view.overlaps(view) {
                        earlier.push(*other);
                    }
                }
                if access.writes {
                    let outlives = |entry: &u32| !view.contains(&history[*entry as usize].1);
                    span.writers.retain(outlives);
                    span.readers.retain(outlives);
                }
                if access.writes { &mut span.writers } else { &mut span.readers }.push(entry);
            }
            if access.writes && view.is_dense() {
                spans.drain(first + 1..end);
                spans[first].readers.clear();
                spans[first].writers = vec![entry];
            }
        }
        crate::util::sort_unique(&mut earlier);
        earlier
    }
}

/// The position of the span that starts at `at`, which is made if there is none.
fn split(spans: &mut Vec<Span>, at: u32) -> usize {
    let after = spans.partition_point(|span| span.start <= at);
    if spans[after - 1].start == at {
        return after - 1;
    }
    spans.insert(after, Span { start: at, ..spans[after - 1].clone() });
    after
}
