//! Splits a task that reduces into its items, which leave partial results, and a last step for each target.
//!
//! Partial results are combined in a fixed order, so a plan gives the same bits on every run. Atomics are used only
//! where order cannot matter, or where the bins are too many for anything else.

use super::{
    Planner, cost,
    duration::Duration,
    footprint::MAX_PRIVATE_BYTES,
    part::{Part, Planned, Stage, Work},
};
use crate::{
    Operator, Result, Scalar, Type,
    algebra::Algebra,
    error::ensure,
    kernel::{Reach, Role, Use},
    layout::{Field, View},
    task::{Access, Operand, Task, Transfer},
};

/// Bins up to this size stay in each item's own variables.
const PRIVATE_BYTES: u32 = 256;
const PRIVATE_BINS: u32 = 32;
/// The workgroup memory through which a group combines its items' results, at most.
const WINDOW_BYTES: u32 = 4096;
/// The partial results of one reduction take about this much, at most.
const PARTIAL_BYTES: u32 = 16 << 20;
/// Up to this many partial results of a bin are combined by one item; more, where bins are many.
const FEW_COPIES: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Strategy {
    /// Each item has this many bins of its own, and each group leaves one copy.
    Private(u32),
    /// The same, but each item's bins are a column of workgroup memory, where an index may vary at no cost.
    Columns { bins: u32, threads: u32 },
    /// Each group has this many atomic bins in workgroup memory, and leaves one copy.
    Shared(u32),
    /// Each item has a copy of its own among the partial results.
    PerItem,
    /// There is one copy, of atomics that start at zero.
    Atomic,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Reducer {
    pub operand: usize,
    pub operator: Option<Operator>,
    pub strategy: Strategy,
    /// The type of partial results. `min`, `max` and `and` work on unsigned keys for which zero is the identity.
    pub partial: Type,
    pub target: Type,
    pub accumulates: bool,
    /// How many partial results fit the workgroup memory that it may use.
    pub window: u32,
}

impl Reducer {
    /// For a built-in operator.
    pub fn algebra(&self) -> Option<Algebra<'_>> {
        self.operator.map(|operator| Algebra(operator, &self.target))
    }

    /// The name after `subgroup` or `atomic` of the function that joins partial results.
    pub fn builtin(&self) -> Option<&'static str> {
        self.algebra()?.builtin()
    }

    /// Whether one of WGSL's atomic functions does it.
    pub fn is_native(&self) -> bool {
        matches!(self.partial, Type::Scalar(Scalar::U32 | Scalar::I32))
            && self.operator.is_some_and(|op| op != Operator::Mul)
    }

    pub fn window_bytes(&self) -> u32 {
        (self.window * self.partial.register_size()).next_multiple_of(16)
    }

    pub fn workgroup_bytes(&self) -> u32 {
        let bins = match self.strategy {
            Strategy::Shared(bins) => bins * 4,
            Strategy::Columns { bins, threads } => bins * threads * self.partial.register_size(),
            _ => 0,
        };
        self.window_bytes() + bins.next_multiple_of(16)
    }
}

#[derive(Clone)]
pub struct Reduction {
    pub reducer: Reducer,
    pub partials: View,
    /// The most groups whose results `partials` can hold.
    pub groups: u32,
}

fn partial_type(operator: Option<Operator>, usage: &Use, target: &Type) -> Type {
    let field = |name, ty| Field { name, ty, align: None, size: None };
    match operator {
        Some(operator) => Algebra(operator, target).partial(),
        _ if usage.identity.is_some() => usage.ty.widened(),
        _ => Type::structure("Partial", vec![field("value", usage.ty.widened()), field("present", Type::U32)]),
    }
}

impl Planner<'_> {
    /// `room` is the workgroup memory that this reduction may use.
    fn reducer(&self, task: &Task, operand: usize, room: u32) -> Result<Option<(Reducer, u32)>> {
        let (Operand::Target { view, accumulates }, Role::Reduce { operator }) =
            (&task.operands[operand], task.instance.parameters[operand].role)
        else {
            return Ok(None);
        };
        let (partial, bins) = (partial_type(operator, &task.instance.uses[operand], &view.ty), view.len().max(1));
        let (size, limit) = (partial.register_size(), self.target.limits.local_memory_bytes);
        ensure!(
            size <= room,
            Limit,
            "kernel '{}' leaves too little of this device's {limit} bytes of local memory to reduce in",
            task.instance.name()
        );
        let window = 1 << (room.min(WINDOW_BYTES) / size).clamp(1, cost::GROUP).ilog2();
        let mut reducer = Reducer {
            operand,
            operator,
            strategy: Strategy::Private(bins),
            partial,
            target: view.ty.clone(),
            accumulates: *accumulates,
            window,
        };
        let (bytes, threads) =
            (bins.saturating_mul(size), task.group.map_or(cost::GROUP, |group| group.iter().product()));
        let targets = task.operands.iter().filter(|operand| matches!(operand, Operand::Target { .. })).count() as u32;
        let private_room = (MAX_PRIVATE_BYTES.saturating_sub(task.instance.private_bytes) / targets).max(4);
        let is_word = matches!(reducer.partial, Type::Scalar(Scalar::U32 | Scalar::I32 | Scalar::F32));
        if reducer.is_native() && bins > 4 {
            let fits = bytes.saturating_add(reducer.workgroup_bytes() + 16) <= room;
            reducer.strategy = if fits { Strategy::Shared(bins) } else { Strategy::Atomic };
        } else if bins > 2 && bytes.saturating_mul(threads).saturating_add(reducer.workgroup_bytes() + 16) <= room {
            reducer.strategy = Strategy::Columns { bins, threads };
        } else if bins > 1 && (bytes > PRIVATE_BYTES || bins > PRIVATE_BINS) || bytes > private_room {
            reducer.strategy = if is_word && bytes > limit { Strategy::Atomic } else { Strategy::PerItem };
        }
        Ok(Some((reducer, bins)))
    }

    /// Reductions into one target take two small memories in turn, so that a repeated one can become a loop.
    fn partials(&mut self, task: &Task, reducer: &Reducer, length: u32) -> View {
        let target = task.target(reducer.operand).map(|target| target.view);
        let earlier = self.partials.entry(target).or_default();
        let fits = |view: &mut View| {
            view.ty == reducer.partial && view.len() == length && self.memories[view.allocation].packed
        };
        let view = earlier[0].take_if(fits).unwrap_or_else(|| self.memories.add(&reducer.partial, length, true));
        *earlier = [earlier[1].take(), Some(view.clone())];
        view
    }

    pub(super) fn split_reductions(&mut self, planned: Planned, parts: &mut Vec<Part>) -> Result {
        let Planned { task, origin, passes } = planned;
        let targets = task.operands.iter().filter(|operand| matches!(operand, Operand::Target { .. })).count() as u32;
        let mut reducers = Vec::new();
        let mut room = if targets > 0 {
            self.target.limits.local_memory_bytes.saturating_sub(task.local_bytes() as u32)
        } else {
            0
        };
        for operand in (0..task.operands.len()).filter(|_| targets > 0) {
            // Each later target keeps its share, or what it is likely to need if that is less.
            let later = targets.saturating_sub(reducers.len() as u32 + 1);
            if let Some(found) =
                self.reducer(&task, operand, (room - later * (room / (later + 1)).min(2 * WINDOW_BYTES)) & !15)?
            {
                room = room.saturating_sub(found.0.workgroup_bytes());
                reducers.push(found);
            }
        }
        let copy_bytes = |(reducer, bins): &(Reducer, u32)| bins.saturating_mul(reducer.partial.stride());
        let per_item = reducers.iter().filter(|entry| entry.0.strategy == Strategy::PerItem).map(copy_bytes).max();
        let group = task.group.or(per_item.map(|bytes| [(PARTIAL_BYTES / bytes).clamp(1, 64), 1, 1]));
        let size = group.map_or(cost::GROUP, |group| group.iter().product());

        let (mut stage, mut finishes) = (Stage::plain(Planned::new(task.clone(), origin)), Vec::new());
        let most = cost::reducing_groups(task.range.count(), self.target, self.optimize);
        // Only a software adapter limits a thread's loops.
        let turns = if self.target.info.software { Duration::of(&stage).items_per_thread().max(1) } else { u32::MAX };
        let least = task.range.count().div_ceil(size.saturating_mul(turns)).max(1);
        for entry @ (reducer, bins) in &reducers {
            let per_group = if reducer.strategy == Strategy::PerItem { size } else { 1 };
            let affordable = PARTIAL_BYTES / copy_bytes(entry).saturating_mul(per_group);
            let worth =
                cost::groups_for_bins(reducer.strategy, *bins, task.range.count(), group, self.target, self.optimize);
            let (groups, copies) = match (reducer.strategy, worth.min(most).max(least).min(affordable).max(1)) {
                (Strategy::Atomic, _) => (most.max(least), 1),
                (_, groups) => (groups, groups * per_group),
            };
            let partials = self.partials(&task, reducer, bins.saturating_mul(copies));
            if reducer.strategy == Strategy::Atomic {
                let clear = Task { gate: task.gate.clone(), ..Transfer::Fill.task(Operand::Words([0; 4]), &partials)? };
                parts.push(Part::plain(Planned::new(clear, origin)));
            }
            stage.accesses.push(Access::update(&partials));
            let gate = task.gate.iter().map(|gate| Access::read(&gate.flag));
            // The item that finishes a bin can go on to whatever uses that bin alone.
            let own =
                |target: Access| if target.view.len() > 1 { Access { reach: Reach::Own, ..target } } else { target };
            let accesses = task
                .target(reducer.operand)
                .map(own)
                .into_iter()
                .chain([Access::read(&partials)])
                .chain(gate)
                .collect();
            let reduction = Reduction { reducer: reducer.clone(), partials, groups };
            let work =
                if *bins > 1 && copies <= FEW_COPIES.max(bins / 16) { Work::FinishEach } else { Work::FinishTogether };
            let finish =
                Stage { task: task.clone(), origin, order: None, work, accesses, reductions: vec![reduction.clone()] };
            finishes.push(Part::new(finish, (*bins).into(), None));
            stage.reductions.push(reduction);
        }
        let groups = stage.reductions.iter().map(|reduction| reduction.groups).min();
        let mut part = Part { passes, ..Part::new(stage, task.range, group) };
        if let Some(groups) = groups.filter(|_| self.target.info.software) {
            part.needs.items_per_thread = task.range.count().div_ceil(groups.saturating_mul(size));
            part.phases[0].needs.items_per_thread = part.needs.items_per_thread;
        }
        parts.push(part);
        parts.append(&mut finishes);
        Ok(())
    }
}
