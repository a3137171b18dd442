//! Finds why each part is apart from those that it must follow, once all else is settled. No decision rests on it.
//!
//! Of several obstacles it gives the one that is hardest to remove, so that nobody is sent to remove a lesser one in vain.

use super::{context::Context, fuse, serial::fits_one_workgroup};
use crate::{
    kernel::Reach,
    plan::form::{
        footprint::suits_register,
        part::Part,
        remarks::{Excess, Party, Pass, Reason, Untiled, Why},
        stage::{Stage, Work},
    },
    resource::Life,
    task::{Access, Operand, Transfer},
};

const MOST_REASONS: usize = 4;

/// `predecessors` has those of each part. Only the ones at the end of the longest chains hold it up, and get a reason.
pub fn note_dependent(context: &Context, parts: &mut [Part], predecessors: &[Vec<u32>]) {
    let mut depths = Vec::<u32>::with_capacity(parts.len());
    for (position, earlier) in predecessors.iter().enumerate() {
        let deepest = earlier.iter().map(|earlier| depths[*earlier as usize]).max();
        let holding_up =
            earlier.iter().map(|earlier| *earlier as usize).filter(|earlier| Some(depths[*earlier]) == deepest);
        let later = as_planned(&parts[position]);
        let pairs =
            holding_up.rev().take(MOST_REASONS).map(|earlier| Pair::new(context, as_planned(&parts[earlier]), later));
        let mut reasons: Vec<Reason> = pairs.map(|pair| pair.reason()).collect();
        // Such a pair is only apart because of another.
        if reasons.iter().any(|reason| reason.why != Why::Taken) {
            reasons.retain(|reason| reason.why != Why::Taken);
        }
        parts[position].reasons = reasons;
        depths.push(deepest.map_or(0, |depth| depth + 1));
    }
}

pub fn of_independent(context: &Context, why: Why, earlier: &Part, later: &Part) -> Reason {
    Pair::new(context, as_planned(earlier), as_planned(later)).blaming(why, None)
}

/// The temp that the stage sets to zero, if that is all that it does.
pub fn zeroed_temp(context: &Context, stage: &Stage) -> Option<u32> {
    let (Operand::Words([0, 0, 0, 0]), target) = stage.task.transfers(Transfer::Fill)? else { return None };
    (context.allocations[target.allocation].life == Life::Temp).then_some(target.allocation)
}

pub fn as_planned(part: &Part) -> &Part {
    part.replaced.as_deref().unwrap_or(part)
}

/// One access of one stage.
#[derive(Clone, Copy)]
struct Side<'a> {
    stage: &'a Stage,
    access: Option<&'a Access>,
}

impl<'a> Side<'a> {
    fn of(stage: &'a Stage) -> Self {
        Self { stage, access: None }
    }

    fn is_partial_result(self) -> bool {
        self.access
            .is_some_and(|access| self.stage.reductions.iter().any(|reduction| reduction.partials == access.view))
    }

    fn reach(self) -> Option<Reach> {
        self.access.map(|access| access.reach)
    }
}

/// Two accesses whose order matters, from the hardest kind to join to the easiest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Kind {
    Texture,
    Reduction,
    Flag,
    Scattered,
    Neighbours,
    Shifted,
    Range,
    WithinItems,
}

#[derive(Clone, Copy)]
struct Meeting<'a> {
    kind: Kind,
    earlier: Side<'a>,
    later: Side<'a>,
}

impl<'a> Meeting<'a> {
    /// `ours` and `theirs` sum up accesses of the two parts. None if no stage has one of them.
    fn of(earlier: &'a Part, ours: &Access, later: &'a Part, theirs: &Access) -> Option<Self> {
        let side = |stage: &'a Stage, sum: &Access, other: &Access| {
            let is_meant =
                |access: &&Access| access.view == sum.view && access.reach == sum.reach && access.conflicts(other);
            Some(Side { stage, access: Some(stage.accesses.iter().find(is_meant)?) })
        };
        let later = later.stages().find_map(|stage| side(stage, theirs, ours))?;
        let theirs = later.access?;
        let earlier = earlier.stages().filter_map(|stage| side(stage, ours, theirs)).last()?;
        let ours = earlier.access?;
        let is_single = |side: Side| side.stage.task.range.count() == 1;
        let kind = match (ours.reach, theirs.reach) {
            _ if later.stage.task.is_to_texture(theirs) => Kind::Texture,
            _ if earlier.stage.work != Work::Items || later.stage.work != Work::Items => Kind::Reduction,
            _ if earlier.is_partial_result() || later.is_partial_result() => Kind::Reduction,
            _ if ours.meets_within_items(theirs) || is_single(earlier) && is_single(later) => Kind::WithinItems,
            _ if ours.operand.is_none() || theirs.operand.is_none() => Kind::Flag,
            (Reach::Any, _) | (_, Reach::Any) => Kind::Scattered,
            (Reach::Near(_), Reach::Planes) | (Reach::Planes, Reach::Near(_)) => Kind::Shifted,
            _ if ours.view.offset != theirs.view.offset || ours.view.ty != theirs.view.ty => Kind::Shifted,
            (Reach::Near(_), _) | (_, Reach::Near(_)) => Kind::Neighbours,
            _ if earlier.stage.task.range.count() == later.stage.task.range.count() => Kind::Shifted,
            _ => Kind::Range,
        };
        Some(Self { kind, earlier, later })
    }

    /// The side whose items reach the farthest.
    fn culprit(self) -> Side<'a> {
        match (self.earlier.reach(), self.later.reach()) {
            (_, Some(Reach::Any)) => self.later,
            (Some(Reach::Any), _) | (Some(Reach::Near(_)), Some(Reach::Own)) => self.earlier,
            _ => self.later,
        }
    }
}

struct Pair<'a> {
    context: &'a Context<'a>,
    earlier: &'a Part,
    later: &'a Part,
    meetings: Vec<Meeting<'a>>,
    hardest: Option<Meeting<'a>>,
}

impl<'a> Pair<'a> {
    fn new(context: &'a Context<'a>, earlier: &'a Part, later: &'a Part) -> Self {
        let mut meetings = Vec::new();
        for theirs in &later.usage().accesses {
            let conflicting = earlier.usage().accesses.iter().filter(|ours| ours.conflicts(theirs));
            meetings.extend(conflicting.filter_map(|ours| Meeting::of(earlier, ours, later, theirs)));
        }
        // Among equals, a result that the later one needs says more than an input that it replaces.
        let rank =
            |meeting: &Meeting| (meeting.kind as u32, !meeting.earlier.access.is_some_and(|access| access.writes));
        let hardest = meetings.iter().copied().min_by_key(rank);
        Self { context, earlier, later, meetings, hardest }
    }

    fn party(&self, Side { stage, access }: Side) -> Party {
        Party {
            origin: stage.origin,
            operand: access.and_then(|access| access.operand),
            is_transfer: stage.task.transfer.is_some(),
            zeroes: zeroed_temp(self.context, stage),
        }
    }

    /// With no culprit, it is the one that reaches the farthest.
    fn blaming(&self, why: Why, culprit: Option<Side>) -> Reason {
        let first = |part: &'a Part| Side::of(&part.first_phase().stages()[0]);
        let meeting = self.hardest.unwrap_or(Meeting {
            kind: Kind::WithinItems,
            earlier: first(self.earlier),
            later: first(self.later),
        });
        Reason {
            why,
            earlier: self.party(meeting.earlier),
            later: self.party(meeting.later),
            culprit: self.party(culprit.unwrap_or(meeting.culprit())),
            allocation: meeting.later.access.map(|access| access.view.allocation),
            is_only: self.has_one_obstacle(why, meeting),
        }
    }

    /// Whether the two would fuse, were it not for `why`.
    fn has_one_obstacle(&self, why: Why, hardest: Meeting) -> bool {
        let (Some(a), Some(b)) = (self.earlier.only_phase(), self.later.only_phase()) else { return false };
        let is_same_fault = |other: &Meeting| match hardest.kind {
            Kind::Scattered => other.culprit().stage.task.instance == hardest.culprit().stage.task.instance,
            kind => other.kind == kind,
        };
        let has_no_other_hazard = match why {
            Why::Scattered | Why::Shifted | Why::Range | Why::Neighbours(_) => {
                self.meetings.iter().all(|other| other.kind == Kind::WithinItems || is_same_fault(other))
            }
            _ => hardest.kind == Kind::WithinItems,
        };
        has_no_other_hazard
            && (why == Why::Range || a.count() == b.count())
            && (why != Why::Groups || a.can_fuse() || b.can_fuse())
            && fuse::suit_shared_loops(a, b)
    }

    fn stages(&self) -> impl Iterator<Item = &'a Stage> + use<'a> {
        self.later.stages().chain(self.earlier.stages())
    }

    fn stage_that(&self, test: &dyn Fn(&Stage) -> bool) -> Option<Side<'a>> {
        self.stages().find(|stage| test(stage)).map(Side::of)
    }

    fn reason(&self) -> Reason {
        let Self { context, earlier, later, .. } = *self;
        let kind = self.hardest.map_or(Kind::WithinItems, |meeting| meeting.kind);
        if earlier.gate != later.gate {
            return self.blaming(Why::Control, None);
        }
        if fits_one_workgroup(context, earlier)
            && fits_one_workgroup(context, later)
            && let Some(excess) = context.excess(&earlier.usage_if_serial(later, context.model), 0)
        {
            return self.blaming(Why::Limit(excess), self.unbounded_stage());
        }
        let runs_items = |stage: &Stage| stage.work == Work::Items;
        let in_groups = self.stage_that(&|stage| runs_items(stage) && stage.task.workgroup.is_some());
        let counted = self.stage_that(&|stage| runs_items(stage) && stage.task.end.is_some());
        match kind {
            Kind::Texture => self.blaming(Why::Limit(Excess::Texture), None),
            Kind::Reduction => self.blaming(Why::Reduction, None),
            Kind::Flag => self.blaming(Why::Flag, None),
            _ if in_groups.is_some() => self.blaming(Why::Groups, in_groups),
            _ if counted.is_some() => self.blaming(Why::Counted, counted),
            Kind::Scattered => self.blaming(Why::Scattered, None),
            Kind::Neighbours => self.untiled(),
            Kind::Shifted => self.blaming(Why::Shifted, None),
            Kind::Range => self.blaming(Why::Range, None),
            Kind::WithinItems => self.unfused(),
        }
    }

    fn unbounded_stage(&self) -> Option<Side<'a>> {
        self.stage_that(&|stage| stage.work == Work::Items && !stage.task.analysis.bounded)
    }

    fn sharing_stage(&self) -> Option<Side<'a>> {
        self.stage_that(&|stage| !stage.loops.is_whole())
    }

    /// The items meet only themselves.
    fn unfused(&self) -> Reason {
        let Self { context, earlier, later, .. } = *self;
        let is_ping_pong = |part: &Part| {
            let copied = part.first_phase().stages()[0].task.transfers(Transfer::Copy);
            part.stages().count() == 1
                && copied.is_some_and(|(_, target)| context.allocations[target.allocation].life == Life::Scratch)
        };
        let is_plain = |part: &Part| part.only_phase().is_some() && part.tiling().is_none();
        let obstacle =
            if is_plain(earlier) && is_plain(later) { fuse::obstacle(context, earlier, later) } else { None };
        match obstacle {
            // It holds its bins in workgroup memory.
            Some(Why::Groups) => self.blaming(Why::Groups, self.stage_that(&|stage| !stage.reductions.is_empty())),
            Some(Why::SharedLoops) => self.blaming(Why::SharedLoops, self.sharing_stage()),
            Some(why @ Why::Limit(_)) => self.blaming(why, self.unbounded_stage()),
            Some(why) => self.blaming(why, None),
            None if is_ping_pong(later) || is_ping_pong(earlier) && later.tiling().is_some() => {
                self.blaming(Why::PingPong, None)
            }
            None if context.without.has(Pass::Fuse) => self.blaming(Why::Tuned, None),
            None => self.blaming(Why::Taken, None),
        }
    }

    /// The first of the rules of `tile` that some stage breaks.
    fn untiled(&self) -> Reason {
        let model = self.context.model;
        let store_that = |test: &dyn Fn(&Stage, &Access) -> bool| {
            self.stages().find_map(|stage| {
                let mut stores = stage.accesses.iter().filter(|access| access.writes && access.operand.is_some());
                Some(Side { stage, access: Some(stores.find(|access| test(stage, access))?) })
            })
        };
        let is_unheld = |stage: &Stage, access: &Access| {
            !suits_register(&access.view.ty, model)
                || access.operand.is_some_and(|operand| !stage.task.instance.uses[operand].plain)
        };
        let culprits = [
            (Untiled::Reduction, self.stage_that(&|stage| !stage.reductions.is_empty())),
            (Untiled::Unheld, store_that(&is_unheld)),
            (Untiled::StoresElsewhere, store_that(&|_, access| access.reach != Reach::Own)),
            (Untiled::Unbounded, self.unbounded_stage()),
        ];
        let (a, b) = (self.earlier.first_phase().range(), self.later.first_phase().range());
        let untiled = if model.tiles.is_none() {
            Untiled::Software
        } else if let Some((broken, culprit)) = culprits.into_iter().find(|(_, culprit)| culprit.is_some()) {
            return self.blaming(Why::Neighbours(broken), culprit);
        } else if let Some(sharing) = self.sharing_stage() {
            return self.blaming(Why::SharedLoops, Some(sharing));
        } else if a.count() != b.count() || a.rank > 1 && b.rank > 1 && a.size != b.size {
            Untiled::Range
        } else if self.earlier.tiling().is_some() {
            Untiled::Full
        } else {
            Untiled::Slower
        };
        self.blaming(Why::Neighbours(untiled), None)
    }
}
