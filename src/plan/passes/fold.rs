//! Folding: the last step of a reduction, and the one-item kernels after it, move into the part that uses their results.
//!
//! They become its prologue, which every thread runs first. Each thread works on a private *mirror* of the few words
//! that they change, and one thread stores it. That store races with the loads of other workgroups. So where the old
//! contents matter, the part before copies them to a *snapshot*, and the mirrors are loaded from there.

use super::context::Context;
use crate::{
    Result, Type,
    layout::View,
    plan::{
        form::{
            order::predecessors,
            part::{Mirror, Part},
            phase::Phase,
            remarks::Pass,
            stage::{PlannedTask, Stage},
            usage::ResourceUsage,
        },
        model::joining::suits_folding,
    },
    task::{Access, Operand, Task, Transfer},
};

pub fn run(context: &mut Context, parts: Vec<Part>) -> Result<Vec<Part>> {
    if !parts.iter().any(is_scalar) {
        return Ok(parts);
    }
    let predecessors = predecessors(&parts);
    let is_pinned = vec![false; parts.len()];
    let mut folder = Folder { context, parts: parts.into_iter().map(Some).collect(), is_pinned };
    for (consumer, earlier) in predecessors.iter().enumerate() {
        let scalars = folder.movable_scalars(earlier, consumer);
        for first in scalars.len().saturating_sub(folder.context.model.effort.neighbours)..scalars.len() {
            if folder.try_fold(&scalars[first..], consumer)? {
                break;
            }
        }
    }
    Ok(folder.parts.into_iter().flatten().collect())
}

fn is_scalar(part: &Part) -> bool {
    part.only_phase().is_some_and(Phase::is_single)
}

fn may_fold(context: &Context, scalar: &Part, consumer: &Part) -> bool {
    is_scalar(scalar)
        && !scalar.usage().duration.is_unbounded()
        && !scalar.usage().written().any(|access| context.is_of_texture(access))
        && consumer.only_phase().is_some_and(|phase| phase.maps_freely() && phase.count() > 1)
        && scalar.gate == consumer.gate
        && suits_folding(scalar, consumer, context.model)
}

struct Folder<'a, 'c> {
    context: &'a mut Context<'c>,
    /// None for those that have been folded.
    parts: Vec<Option<Part>>,
    /// It can move no farther down: a part that we have passed follows it, or takes snapshots from it.
    is_pinned: Vec<bool>,
}

impl Folder<'_, '_> {
    fn movable_scalars(&mut self, predecessors: &[u32], consumer: usize) -> Vec<usize> {
        let mut scalars = Vec::new();
        for position in predecessors.iter().map(|position| *position as usize) {
            if let (Some(scalar), Some(consumer)) = (&self.parts[position], &self.parts[consumer])
                && !self.is_pinned[position]
                && may_fold(self.context, scalar, consumer)
            {
                scalars.push(position);
            }
            self.is_pinned[position] = true;
        }
        scalars
    }

    /// Folds the parts at `scalars` into the one at `consumer`, if all of that is possible.
    fn try_fold(&mut self, scalars: &[usize], consumer: usize) -> Result<bool> {
        let Some(changes) = self.changes_if_legal(scalars, consumer) else { return Ok(false) };
        let inherited: Vec<&View> =
            changes.iter().filter(|change| change.inherits).map(|change| &change.view).collect();
        let Some(snapshots) = self.take_snapshots(&inherited, scalars, consumer)? else { return Ok(false) };
        let mut snapshots = snapshots.into_iter();
        let mirror =
            |Change { view, inherits }| Mirror { view, snapshot: if inherits { snapshots.next() } else { None } };
        let mirrors = changes.into_iter().map(mirror).collect();

        let folded: Vec<Part> = scalars.iter().filter_map(|position| self.parts[*position].take()).collect();
        let body = self.parts[consumer].as_mut().expect("only earlier parts have been folded");
        body.extend_prologue(folded, mirrors, self.context.model);
        body.passes.add(Pass::Fold);
        Ok(true)
    }

    /// What must be mirrored, if mirrors are enough and the joined part keeps to the limits.
    fn changes_if_legal(&self, scalars: &[usize], consumer: usize) -> Option<Vec<Change>> {
        let context = &*self.context;
        let body = self.parts[consumer].as_ref()?;
        let folded: Vec<&Part> = scalars.iter().flat_map(|position| &self.parts[*position]).collect();
        let prologue: Vec<&Stage> = folded.iter().flat_map(|part| part.stages()).collect();
        let changes = changes(context, &prologue, body.usage())?;

        let mirrors: Vec<_> =
            changes.iter().map(|change| Mirror { view: change.view.clone(), snapshot: None }).collect();
        let usage = body.usage_if_extended(&folded, &mirrors, context.model);
        // Snapshots are packed, so they take one binding at most.
        let binds_packed = usage.accesses.iter().any(|access| context.allocations[access.view.allocation].is_packed);
        let needs_binding = changes.iter().any(|change| change.inherits) && !binds_packed;
        context.excess(&usage, needs_binding.into()).is_none().then_some(changes)
    }

    /// Has the part before the consumer copy these views aside, if it can. Gives where to.
    fn take_snapshots(&mut self, views: &[&View], scalars: &[usize], consumer: usize) -> Result<Option<Vec<View>>> {
        if views.is_empty() {
            return Ok(Some(Vec::new()));
        }
        let stays = |position: &usize| self.parts[*position].is_some() && !scalars.contains(position);
        let Some(before) = (0..consumer).rev().find(stays) else { return Ok(None) };
        let gate = self.parts[consumer].as_ref().and_then(|part| part.gate.clone());
        let Some(host) = &mut self.parts[before] else { return Ok(None) };
        let runs_whenever_consumer_does = host.gate.is_none() || host.gate == gate;
        if !runs_whenever_consumer_does || !views.iter().all(|view| can_copy_final_contents(host, view)) {
            return Ok(None);
        }

        let model = self.context.model;
        let mut snapshots = Vec::new();
        let mut copies = Vec::new();
        for view in views {
            let snapshot = self.context.allocations.add_packable_scratch(&Type::U32, view.len(), model);
            let copy = Transfer::Copy.task(Operand::View(as_one_element(view), None), &as_one_element(&snapshot))?;
            let copy = PlannedTask::new(Task { gate: host.gate.clone(), ..copy }, host.last_origin());
            copies.push(Part::of_task(copy, model));
            snapshots.push(snapshot);
        }
        let usage = host.usage_if_extended(&copies.iter().collect::<Vec<_>>(), &[], model);
        if self.context.excess(&usage, 0).is_some() {
            return Ok(None);
        }
        if is_scalar(host) {
            copies.into_iter().for_each(|copy| host.fuse(copy));
            host.passes.add(Pass::Fuse);
        } else {
            host.extend_prologue(copies, Vec::new(), model);
        }
        self.is_pinned[before] = true;
        Ok(Some(snapshots))
    }
}

/// A scalar part copies after its own stages. Any other copies in its prologue, and sees its changes only in mirrors.
fn can_copy_final_contents(host: &Part, view: &View) -> bool {
    let writes = |usage: &ResourceUsage| usage.written().any(|access| access.view.overlaps(view));
    let is_mirrored = || host.mirrors().iter().any(|mirror| mirror.view.contains(view));
    is_scalar(host)
        || !host.phases().iter().any(|phase| writes(phase.usage())) && (!writes(host.usage()) || is_mirrored())
}

fn as_one_element(words: &View) -> View {
    View::dense(words.allocation, Type::U32.array(words.len()), words.offset, 1.into())
}

/// Words that a prologue writes, and that need a mirror.
struct Change {
    view: View,
    /// Their old contents matter.
    inherits: bool,
}

/// All of those, for a prologue beside this body. With none, mirrors cannot keep the two apart.
fn changes(context: &Context, prologue: &[&Stage], body: &ResourceUsage) -> Option<Vec<Change>> {
    let ours = || prologue.iter().flat_map(|stage| &stage.accesses);
    if ours().any(|access| access.view.ty.has_atomics() || body.written().any(|written| written.conflicts(access))) {
        return None;
    }
    let mut changes = Vec::<Change>::new();
    for written in ours().filter(|access| access.writes && access.view.len() > 0) {
        if changes.iter().any(|change| change.view.contains(&written.view)) {
            continue;
        }
        let view = closure(&written.view, ours().chain(&body.accesses));
        let touches = |access: &Access| access.view.overlaps(&view);
        if view.len() > context.model.joining.mirror_words {
            // What nobody here reads, such as a log, is stored by one thread and needs no mirror.
            if prologue.iter().any(|stage| reads(stage, &view)) || body.accesses.iter().any(touches) {
                return None;
            }
        } else if body.written().any(touches) {
            return None;
        } else {
            let first = prologue.iter().find(|stage| stage.accesses.iter().any(touches))?;
            let renews =
                |access: &Access| context.allocations.replaces(access) && !access.loads && access.view.contains(&view);
            let inherits = !first.accesses.iter().filter(|access| touches(access)).all(renews);
            changes.push(Change { view, inherits });
        }
    }
    Some(changes)
}

/// The fewest words around the view that each of the accesses lies either within or outside.
fn closure<'a>(view: &View, accesses: impl Iterator<Item = &'a Access> + Clone) -> View {
    let mut words = view.rounded(Type::U32);
    while let Some(access) =
        accesses.clone().find(|access| access.view.overlaps(&words) && !words.contains(&access.view))
    {
        let other = access.view.rounded(Type::U32).span();
        let start = words.span().start.min(other.start);
        let end = words.span().end.max(other.end);
        words = View::dense(words.allocation, Type::U32, start, ((end - start) / 4).into());
    }
    words
}

/// Whether the stage loads from the view, even if only what it has stored there itself.
fn reads(stage: &Stage, view: &View) -> bool {
    let kernel_reads = |operand: usize| stage.reductions.is_empty() && stage.task.instance.uses[operand].reads;
    let is_read = |access: &Access| access.loads || access.operand.is_some_and(kernel_reads);
    stage.accesses.iter().any(|access| access.view.overlaps(view) && is_read(access))
}
