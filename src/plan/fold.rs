//! The last step of a reduction, and the one-item kernels after it, move into the dispatch that uses their results.
//!
//! Every item of that dispatch runs them first, on a private mirror of the few words that they change, and one item
//! stores the mirror. Where the old contents matter, the dispatch before copies them aside, out of that store's way.

use super::{
    Optimize, Pass, Planner, cost, fuse,
    needs::Needs,
    part::{Mirror, Part, Planned, Stage, predecessors},
    temps::Memories,
};
use crate::{
    Result, Type,
    layout::View,
    task::{Access, Operand, Task, Transfer},
};

const MIRROR_WORDS: u32 = 16;

fn hull(a: &View, b: &View) -> View {
    let (a_span, b_span) = (a.span(), b.rounded(Type::U32).span());
    let start = a_span.start.min(b_span.start);
    View::dense(a.allocation, Type::U32, start, ((a_span.end.max(b_span.end) - start) / 4).into())
}

/// The mirrors that a prologue needs beside this body, each with whether its old contents matter.
fn mirrors(prologue: &[&Stage], body: &Needs, memories: &Memories) -> Option<Vec<(View, bool)>> {
    let ours = || prologue.iter().flat_map(|stage| &stage.accesses);
    let is_plain = |stage: &&Stage| stage.accesses.iter().all(|access| !access.view.ty.has_atomics());
    if !prologue.iter().all(is_plain) || ours().any(|access| body.written().any(|written| written.conflicts(access))) {
        return None;
    }
    let mut mirrors = Vec::<(View, bool)>::new();
    for written in ours().filter(|access| access.writes && access.view.len() > 0) {
        if mirrors.iter().any(|mirror| mirror.0.contains(&written.view)) {
            continue;
        }
        let (mut view, all) = (written.view.rounded(Type::U32), || ours().chain(&body.accesses));
        while let Some(access) = all().find(|access| access.view.overlaps(&view) && !view.contains(&access.view)) {
            view = hull(&view, &access.view);
        }
        let within = |access: &&Access| access.view.overlaps(&view);
        if view.len() > MIRROR_WORDS {
            // What nobody here reads, such as a log, is stored by one item and needs no mirror.
            let reads = |stage: &&Stage| {
                stage.accesses.iter().filter(within).any(|a| {
                    a.loads
                        || a.operand.is_some_and(|k| stage.task.instance.uses[k].reads && stage.reductions.is_empty())
                })
            };
            (!prologue.iter().any(reads) && !body.accesses.iter().any(|access| within(&access))).then_some(())?;
            continue;
        }
        (!body.written().any(|access| within(&access))).then_some(())?;
        let first = prologue.iter().find(|stage| stage.accesses.iter().any(|access| within(&access)))?;
        let renewed = first
            .accesses
            .iter()
            .filter(within)
            .all(|access| memories.replaces(access) && !access.loads && access.view.contains(&view));
        mirrors.push((view, !renewed));
    }
    Some(mirrors)
}

impl Planner<'_> {
    fn may_fold(&self, scalar: &Part, consumer: &Part) -> bool {
        let is_wide = consumer.only().is_some_and(|phase| phase.is_free() && phase.count() > 1);
        let is_scalar = scalar.only().is_some_and(|phase| phase.is_single()) && !scalar.needs.duration.is_unbounded();
        is_wide
            && is_scalar
            && scalar.gate == consumer.gate
            && (self.optimize == Optimize::Always || cost::suits_folding(scalar, consumer, self.target))
    }

    /// The stages with which `host` would copy these views aside before the next dispatch, if it can.
    fn snapshots(&mut self, host: &Part, views: &[&View]) -> Result<Option<Vec<Part>>> {
        let is_scalar = host.only().is_some_and(|phase| phase.is_single());
        let (mut needs, mut copies) = (host.needs.clone(), Vec::new());
        for view in views {
            let in_body =
                host.phases.iter().any(|phase| phase.needs.written().any(|access| access.view.overlaps(view)));
            let in_prologue = host.needs.written().any(|access| access.view.overlaps(view));
            if !is_scalar && (in_body || (in_prologue && !host.mirrors.iter().any(|mirror| mirror.view.contains(view))))
            {
                return Ok(None);
            }
            let aside = self.memories.add(&Type::U32, view.len(), true);
            let whole = |view: &View| View::dense(view.allocation, Type::U32.array(view.len()), view.offset, 1.into());
            let task = Task {
                gate: host.gate.clone(),
                ..Transfer::Copy.task(Operand::View(whole(view), None), &whole(&aside))?
            };
            copies.push(Part::plain(Planned::new(task, host.last_origin())));
            needs.absorb(&copies[copies.len() - 1].needs);
        }
        Ok(self.excess(&needs, 0).is_none().then_some(copies))
    }

    /// Folds the parts at `scalars` into the one at `consumer`, if all of that is possible.
    fn try_fold(&mut self, parts: &mut [Option<Part>], scalars: &[usize], consumer: usize) -> Result<bool> {
        let Some(body) = &parts[consumer] else { return Ok(false) };
        let folded: Vec<&Part> = scalars.iter().flat_map(|position| &parts[*position]).collect();
        let prologue: Vec<&Stage> = folded.iter().flat_map(|part| part.stages()).collect();
        let Some(mirrors) = mirrors(&prologue, &body.needs, &self.memories)
            .filter(|_| folded.iter().all(|part| self.may_fold(part, body)))
        else {
            return Ok(false);
        };
        let mut needs = Needs::default();
        folded.iter().chain([&body]).for_each(|part| needs.absorb(&part.needs));
        let striding_threads = cost::GROUP * cost::striding_groups(body.phases[0].count(), false, self.optimize);
        needs.items_per_thread = needs.items_per_thread.max(body.phases[0].count().div_ceil(striding_threads));
        needs.footprint.private_bytes += mirrors.iter().map(|(view, _)| 4 * view.len()).sum::<u32>();
        let inherited: Vec<&View> = mirrors.iter().filter(|mirror| mirror.1).map(|mirror| &mirror.0).collect();
        if self
            .excess(
                &needs,
                usize::from(
                    !inherited.is_empty() && !needs.accesses.iter().any(|a| self.memories[a.view.allocation].packed),
                ),
            )
            .is_some()
        {
            return Ok(false);
        }
        let mut asides = Vec::new();
        if !inherited.is_empty() {
            let before = (0..consumer).rev().find(|position| parts[*position].is_some() && !scalars.contains(position));
            let gate = body.gate.clone();
            let Some(host) = before
                .and_then(|position| parts[position].as_mut())
                .filter(|host| host.gate.is_none() || host.gate == gate)
            else {
                return Ok(false);
            };
            let Some(copies) = self.snapshots(host, &inherited)? else { return Ok(false) };
            for mut copy in copies {
                asides.extend(copy.needs.written().map(|access| access.view.rounded(Type::U32)));
                if host.only().is_some_and(|phase| phase.is_single()) {
                    fuse::absorb(host, copy);
                } else {
                    host.needs.absorb(&copy.needs);
                    host.prologue.append(&mut copy.phases[0].stages);
                }
            }
            host.keeps_place = true;
        }
        let stages: Vec<Part> = scalars.iter().filter_map(|position| parts[*position].take()).collect();
        let Some(body) = &mut parts[consumer] else { return Ok(false) };
        let mut asides = asides.into_iter();
        for (view, inherits) in mirrors {
            let snapshot = inherits.then(|| asides.next()).flatten();
            needs.add(&Access::update(&view), 1);
            snapshot.iter().for_each(|aside| needs.add(&Access::read(aside), 1));
            needs.views += 1;
            body.mirrors.push(Mirror { view, snapshot });
        }
        body.reason = stages[0].reason.or(body.reason);
        for mut part in stages {
            body.passes = body.passes.with(part.passes);
            body.prologue.append(&mut part.phases[0].stages);
        }
        body.needs = needs;
        body.passes.add_if(true, Pass::Fold);
        Ok(true)
    }

    pub(super) fn fold(&mut self, parts: Vec<Part>) -> Result<Vec<Part>> {
        if !parts.iter().any(|part| part.phases[0].is_single()) {
            return Ok(parts);
        }
        let (predecessors, mut followed) = (predecessors(&parts), vec![false; parts.len()]);
        let mut parts: Vec<Option<Part>> = parts.into_iter().map(Some).collect();
        for (consumer, earlier) in predecessors.iter().enumerate() {
            // A part can move down to the first that follows it, and no farther.
            let movable = |position: &usize| {
                let parts = parts[*position].as_ref().zip(parts[consumer].as_ref());
                !std::mem::replace(&mut followed[*position], true)
                    && parts.is_some_and(|(a, b)| !a.keeps_place && self.may_fold(a, b))
            };
            let mut scalars: Vec<usize> = earlier.iter().map(|position| *position as usize).filter(movable).collect();
            scalars.drain(..scalars.len().saturating_sub(8));
            while !scalars.is_empty() && !self.try_fold(&mut parts, &scalars, consumer)? {
                scalars.remove(0);
            }
        }
        Ok(parts.into_iter().flatten().collect())
    }
}
