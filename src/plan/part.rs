//! The form that passes work on.

use super::{Passes, Reason, needs::Needs, program::Tile, reduction::Reduction};
use crate::{
    Shape,
    graph::Hazards,
    layout::View,
    task::{Access, Gate, Task},
};

/// A task, and the step of the script that it comes from.
#[derive(Clone)]
pub struct Planned {
    pub task: Task,
    pub origin: u32,
    pub passes: Passes,
}

impl Planned {
    pub fn new(task: Task, origin: u32) -> Self {
        Self { task, origin, passes: Passes::default() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Work {
    /// The kernel.
    Items,
    /// The last step of the stage's one reduction, with an item for each bin.
    FinishEach,
    /// The same, with a whole group for each bin.
    FinishTogether,
}

pub struct Stage {
    pub task: Task,
    pub origin: u32,
    /// Its place among the segment's stages before any were regrouped, unless a pass has added it.
    pub order: Option<u32>,
    pub work: Work,
    pub accesses: Vec<Access>,
    pub reductions: Vec<Reduction>,
}

/// Each item's own element of a view, held in a variable.
#[derive(Clone)]
pub struct Register {
    pub view: View,
    pub load: Option<View>,
    pub store: Option<View>,
}

pub struct Phase {
    pub stages: Vec<Stage>,
    /// For `Work::FinishTogether`, the bins.
    pub range: Shape,
    /// Set if the stage must have groups of this size.
    pub group: Option<[u32; 3]>,
    pub needs: Needs,
    pub registers: Vec<Register>,
}

/// A few words that a prologue changes. Each item works on a copy, and the first stores it.
#[derive(Clone)]
pub struct Mirror {
    pub view: View,
    /// Where the old contents are, safe from that store.
    pub snapshot: Option<View>,
}

pub struct Part {
    /// One-item stages that every item runs first.
    pub prologue: Vec<Stage>,
    pub mirrors: Vec<Mirror>,
    /// Several run in one group, or in each tile.
    pub phases: Vec<Phase>,
    /// With the registers that live across the phases.
    pub tile: Option<(Tile, Vec<Register>)>,
    pub needs: Needs,
    pub gate: Option<Gate>,
    /// It copies words aside for the part after it.
    pub keeps_place: bool,
    pub passes: Passes,
    pub reason: Option<Reason>,
}

impl Stage {
    pub fn plain(planned: Planned) -> Self {
        let Planned { task, origin, .. } = planned;
        Self { accesses: task.item_accesses(), task, origin, order: None, work: Work::Items, reductions: Vec::new() }
    }

    pub fn reduces(&self) -> bool {
        self.work == Work::Items && !self.reductions.is_empty()
    }
}

impl Phase {
    pub fn count(&self) -> u32 {
        self.range.count()
    }

    /// One item does it all, though a group may help it to finish reductions.
    pub fn is_single(&self) -> bool {
        self.count() == 1 && self.is_free() && self.needs.reductions == 0
    }

    /// It has no groups of its own, and all of its items run.
    pub fn is_open(&self) -> bool {
        let first = &self.stages[0];
        self.group.is_none() && (first.work != Work::Items || first.task.end.is_none())
    }

    /// Its items may be dealt to threads in any way, too.
    pub fn is_free(&self) -> bool {
        self.is_open() && !self.finishes_bins_together()
    }

    /// Each item is then a whole group.
    pub fn finishes_bins_together(&self) -> bool {
        self.needs.together && self.count() > 1
    }
}

impl Part {
    pub fn new(stage: Stage, range: Shape, group: Option<[u32; 3]>) -> Self {
        let (needs, gate) = (Needs::of(&stage), stage.task.gate.clone());
        let phase = Phase { stages: vec![stage], range, group, needs: needs.clone(), registers: Vec::new() };
        Self {
            prologue: Vec::new(),
            mirrors: Vec::new(),
            phases: vec![phase],
            tile: None,
            needs,
            gate,
            keeps_place: false,
            passes: Passes::default(),
            reason: None,
        }
    }

    pub fn plain(planned: Planned) -> Self {
        let (range, group) = (planned.task.range, planned.task.group);
        Self::new(Stage::plain(planned), range, group)
    }

    /// Its one phase, if it is neither serial nor tiled.
    pub fn only(&self) -> Option<&Phase> {
        self.phases.first().filter(|_| self.phases.len() == 1 && self.tile.is_none())
    }

    pub fn is_serial(&self) -> bool {
        self.phases.len() > 1 && self.tile.is_none()
    }

    pub fn stages(&self) -> impl Iterator<Item = &Stage> {
        self.prologue.iter().chain(self.phases.iter().flat_map(|phase| &phase.stages))
    }

    pub fn last_origin(&self) -> u32 {
        self.phases.last().and_then(|phase| phase.stages.last()).map_or(0, |stage| stage.origin)
    }

    /// Takes the other's phases after its own.
    pub fn append(&mut self, mut other: Part) {
        self.needs.absorb(&other.needs);
        self.passes = self.passes.with(other.passes);
        self.phases.append(&mut other.phases);
    }
}

/// For each part, the earlier parts that it must follow, ascending.
pub fn predecessors(parts: &[Part]) -> Vec<Vec<u32>> {
    let mut hazards = Hazards::default();
    parts.iter().zip(0..).map(|(part, position)| hazards.visit(position, &part.needs.accesses)).collect()
}

/// Gathers parts into runs, in an order that keeps every hazard. A part may join the run of its latest predecessor,
/// if that is one of the run's last few: a wide fan is better merged than run in turn.
pub fn runs(parts: Vec<Part>, joins: &dyn Fn(&[Part], &Part) -> bool) -> Vec<Vec<Part>> {
    const RECENT: usize = 4;
    let (predecessors, mut runs) = (predecessors(&parts), Vec::<Vec<Part>>::new());
    let mut places = Vec::<(usize, usize)>::with_capacity(parts.len());
    for (part, earlier) in parts.into_iter().zip(predecessors) {
        let latest = earlier.iter().map(|earlier| places[*earlier as usize]).max();
        let fits = |(run, position): &(usize, usize)| {
            runs[*run].len() - position <= RECENT && runs[*run][0].gate == part.gate && joins(&runs[*run], &part)
        };
        let run = latest.filter(fits).map_or(runs.len(), |place| place.0);
        if run == runs.len() {
            runs.push(Vec::new());
        }
        places.push((run, runs[run].len()));
        runs[run].push(part);
    }
    runs
}
