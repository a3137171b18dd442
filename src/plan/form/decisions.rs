//! Decisions: the places where a plan could be otherwise, and give the same results at another speed.
//!
//! A pass hands [`Decisions::decide`] the model's preference and the legal candidates. A caller that explores gets the
//! list of all decisions with the plan, and may request other candidates. For any other caller, no candidate is worked
//! out. One decision can change the candidates of later ones, so requests are best added in the order of the list.

use std::cell::RefCell;

use super::{loops::LoopSchedule, reduction::Strategy, rows::RowSplit, tile::Tile};
use crate::kernel::Schedule;

/// What a decision is about. All copies of an unrolled loop have the same subjects.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Subject {
    /// The step of the script that the stage, or the first stage of the phase or part, comes from.
    pub origin: u32,
    /// For a reduction, its target. For a loop that is spread, its number.
    pub operand: Option<usize>,
}

impl Subject {
    pub fn step(origin: u32) -> Self {
        Self { origin, operand: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Choice {
    /// Into how many a loop is cut, for as many workgroups or more.
    Chunks(u32),
    Loops(LoopSchedule),
    Strategy(Strategy),
    /// The most workgroups that leave partial results.
    ReducingWorkgroups(u32),
    /// The tile that starts at this part, if any.
    Tile(Option<TileChoice>),
    /// How the run that starts at this part is split by rows, if it is.
    Rows(Option<RowSplit>),
    /// Whether what this task replaces lives in a spare buffer.
    Rename(bool),
    /// Whether this part runs again for each load of its results.
    Recompute(bool),
    WorkgroupSize(u32),
    /// The most workgroups for items that a count or a flag on the GPU may call off, or none for one to each share.
    WorkgroupsIfUnsure(Option<u32>),
    /// See `ItemsPerThread`.
    AdjacentItems(u32),
    /// The box of items that a workgroup takes, or none for a line.
    WorkgroupShape(Option<[u32; 3]>),
    /// The axis along which threads side by side differ, within such a box.
    FastestAxis(usize),
    /// See `ItemsPerThread`.
    Rounds(u32),
    Schedule(Schedule),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TileChoice {
    /// The phases that it runs.
    pub depth: usize,
    pub tile: Tile,
}

#[derive(Clone, PartialEq)]
pub struct Decision {
    pub subject: Subject,
    /// At least two, and all of one variant.
    pub candidates: Vec<Choice>,
    pub chosen: Choice,
}

/// It holds wherever a decision has this subject, and this choice among its candidates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Request {
    pub subject: Subject,
    pub choice: Choice,
}

pub struct Decisions<'a> {
    /// With none, the caller does not explore.
    requests: Option<&'a [Request]>,
    made: RefCell<Vec<Decision>>,
}

impl<'a> Decisions<'a> {
    pub fn new(requests: Option<&'a [Request]>) -> Self {
        Self { requests, made: RefCell::default() }
    }

    /// The legal candidate that was requested, or else `preferred`, which must be legal too.
    pub fn decide<T: Copy + PartialEq>(
        &self,
        subject: Subject,
        as_choice: fn(T) -> Choice,
        preferred: T,
        legal: &dyn Fn() -> Vec<T>,
    ) -> T {
        let Some(requests) = self.requests else { return preferred };
        let mut candidates = vec![preferred];
        candidates.extend(legal().into_iter().filter(|candidate| *candidate != preferred));
        let is_requested = |candidate: &T| requests.contains(&Request { subject, choice: as_choice(*candidate) });
        let chosen = candidates.iter().copied().find(is_requested).unwrap_or(preferred);
        if candidates.len() > 1 {
            let candidates = candidates.into_iter().map(as_choice).collect();
            self.made.borrow_mut().push(Decision { subject, candidates, chosen: as_choice(chosen) });
        }
        chosen
    }

    /// In the order in which they were made. The first candidate of each is the model's preference.
    pub fn into_list(self) -> Vec<Decision> {
        self.made.into_inner()
    }
}
