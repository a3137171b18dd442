//! Decisions: the places where a plan could be otherwise, and give the same results at another speed.
//!
//! A pass hands [`Decisions::decide`] the model's preference and the legal candidates. A caller that explores gets the
//! list of all decisions, and may request other candidates. For any other caller, no candidate is worked out. A request
//! only ever picks among the legal candidates, so no request can change a result.

use std::cell::RefCell;

use super::{loops::LoopSchedule, reduction::Strategy, rows::RowSplit, tile::Tile};
use crate::{
    kernel::Schedule,
    task::{Script, Step},
    util::Map,
};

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

impl Choice {
    /// As stored tuning names it.
    pub fn kind(&self) -> &'static str {
        match self {
            Choice::Chunks(_) => "chunks",
            Choice::Loops(_) => "loops",
            Choice::Strategy(_) => "reduction",
            Choice::ReducingWorkgroups(_) => "reducing-workgroups",
            Choice::Tile(_) => "tile",
            Choice::Rows(_) => "rows",
            Choice::Rename(_) => "rename",
            Choice::Recompute(_) => "recompute",
            Choice::WorkgroupSize(_) => "workgroup-size",
            Choice::WorkgroupsIfUnsure(_) => "unsure-workgroups",
            Choice::AdjacentItems(_) => "adjacent-items",
            Choice::WorkgroupShape(_) => "workgroup-shape",
            Choice::FastestAxis(_) => "fastest-axis",
            Choice::Rounds(_) => "rounds",
            Choice::Schedule(_) => "schedule",
        }
    }
}

/// The decisions of one kind about all steps that are alike. One request serves them all.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Topic {
    /// The first of those steps.
    pub step: u32,
    pub operand: Option<usize>,
    pub kind: String,
}

#[derive(Clone, PartialEq)]
pub struct Decision {
    pub topic: Topic,
    /// Like ones stand side by side. At least one was not chosen.
    pub candidates: Vec<Choice>,
    pub chosen: Choice,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Request {
    pub topic: Topic,
    /// A position among a decision's candidates. If it has fewer, the model decides.
    pub candidate: usize,
}

/// For each step, the first that runs the same kernel on about as many items.
pub fn first_alike(script: &Script) -> Vec<u32> {
    let mut firsts = Map::default();
    let first = |(step, number): (&Step, u32)| match step {
        Step::Task(task) => {
            let magnitude = task.range.count().max(1).ilog(4);
            *firsts.entry((std::ptr::from_ref(&*task.instance), magnitude)).or_insert(number)
        }
        _ => number,
    };
    script.steps.iter().zip(0..).map(first).collect()
}

pub struct Decisions<'a> {
    requests: &'a [Request],
    /// Empty if no decision needs a topic.
    first_alike: Vec<u32>,
    /// Set if the caller explores. It has the first decision on each topic.
    made: Option<RefCell<Vec<Decision>>>,
}

impl<'a> Decisions<'a> {
    pub fn new(script: &Script, requests: &'a [Request], explores: bool) -> Self {
        let first_alike = if explores || !requests.is_empty() { first_alike(script) } else { Vec::new() };
        Self { requests, first_alike, made: explores.then(RefCell::default) }
    }

    /// The legal candidate that was requested, or else `preferred`, which must be legal too.
    pub fn decide<T: Copy + PartialEq>(
        &self,
        subject: Subject,
        as_choice: fn(T) -> Choice,
        preferred: T,
        legal: &dyn Fn() -> Vec<T>,
    ) -> T {
        let Some(step) = self.first_alike.get(subject.origin as usize) else { return preferred };
        let topic = Topic { step: *step, operand: subject.operand, kind: as_choice(preferred).kind().into() };
        let request = self.requests.iter().find(|request| request.topic == topic);
        let list = self.made.as_ref().filter(|made| made.borrow().iter().all(|known| known.topic != topic));
        if request.is_none() && list.is_none() {
            return preferred;
        }
        let candidates = legal();
        let chosen = request.and_then(|request| candidates.get(request.candidate)).copied().unwrap_or(preferred);
        if let Some(list) = list.filter(|_| candidates.iter().any(|candidate| *candidate != chosen)) {
            let candidates = candidates.into_iter().map(as_choice).collect();
            list.borrow_mut().push(Decision { topic, candidates, chosen: as_choice(chosen) });
        }
        chosen
    }

    /// In the order in which they were made.
    pub fn into_list(self) -> Vec<Decision> {
        self.made.unwrap_or_default().into_inner()
    }
}
