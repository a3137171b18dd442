//! Resource usage: what some stages ask of one dispatch.
//!
//! It is a function of the stages alone. Joining two usages gives the same as deriving one from all their stages, so a
//! phase or a part keeps its own up to date as it grows. Passes only read it, and the verifier derives it afresh.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::{
    duration::Duration,
    footprint::Footprint,
    stage::{Stage, Work},
};
use crate::{
    kernel::{Reach, Role},
    layout::View,
    task::{Access, Operand},
    tuning::DeviceModel,
};

/// For a phase's header, its place in a sequence, and its part's entry in the directory.
pub(super) const PHASE_ROWS: u32 = 4;

#[derive(Clone, Default, PartialEq)]
pub struct ResourceUsage {
    /// One for each view and reach, summing up the stages in order.
    pub accesses: Vec<Access>,
    /// How many of the stages' accesses each of those sums up.
    uses: Vec<u32>,
    pub kinds: Vec<StageKind>,
    /// Of the kinds together.
    pub views: u32,
    pub footprint: Footprint,
    /// Of the table.
    pub value_rows: u32,
    pub phases: u32,
    pub reductions: u32,
    /// Roughly the operations of one item.
    pub cost: u32,
    pub duration: Duration,
    /// The most items that one thread is bound to take, before a thread mapping gives it more.
    pub items_per_thread: u32,
    /// Some stage is `Work::FinishTogether`.
    pub finishes_together: bool,
}

/// Stages of one kind differ only in their values, so they share their code, their views and their variables.
#[derive(Clone, Copy, PartialEq)]
pub struct StageKind {
    hash: u64,
    /// A hash that leaves out where the views start. Stages of different parts share their code if this is equal.
    pub code: u64,
    views: u32,
    footprint: Footprint,
}

impl StageKind {
    fn of(stage: &Stage, model: &DeviceModel) -> Self {
        let task = &stage.task;
        let mut code = FxHasher::default();
        (&task.instance, stage.work, stage.loops).hash(&mut code);
        stage.accesses.iter().for_each(|access| access.view.allocation.hash(&mut code));
        task.textures().for_each(|texture| texture.hash(&mut code));

        let mut exact = code.clone();
        stage.accesses.iter().for_each(|access| access.view.hash(&mut exact));
        for operand in &task.operands {
            if let Operand::Constant(view, _) = operand {
                view.hash(&mut exact);
            }
        }

        let has_view = |operand: &&Operand| !matches!(operand, Operand::None | Operand::Value(_));
        let views = (task.operands.iter().filter(has_view).count() + stage.reductions.len()) as u32;
        Self { hash: exact.finish(), code: code.finish(), views, footprint: Footprint::of(stage, model) }
    }
}

/// The most rows that the stage's values take, with the spare word that ends them.
fn value_rows(stage: &Stage) -> u32 {
    let instance = &stage.task.instance;
    let words = |(position, operand): (usize, &Operand)| {
        let words = instance.uses[position].ty.stride().div_ceil(4);
        match (instance.parameters[position].role, operand) {
            // One that is read in place starts a row.
            (Role::Uniform, _) => words + 3,
            (Role::Value, _) | (_, Operand::Constant(..)) => words,
            _ => 0,
        }
    };
    (stage.task.operands.iter().enumerate().map(words).sum::<u32>() + 1).div_ceil(4)
}

/// A reduction has only so many workgroups. That matters only where the device limits a thread's loops.
fn items_per_thread(stage: &Stage, workgroup_size: u32, model: &DeviceModel) -> u32 {
    match stage.started_reductions().iter().map(|reduction| reduction.workgroups).min() {
        Some(most) if model.limits_loops => stage.task.range.count().div_ceil(most.saturating_mul(workgroup_size)),
        _ => 1,
    }
}

impl ResourceUsage {
    /// Of a phase with this one stage.
    pub(super) fn of_stage(stage: &Stage, workgroup: Option<[u32; 3]>, model: &DeviceModel) -> Self {
        let kind = StageKind::of(stage, model);
        let workgroup_size = workgroup.map_or(model.workgroups.size, |size| size.iter().product());
        let mut usage = Self {
            accesses: Vec::with_capacity(stage.accesses.len()),
            uses: Vec::with_capacity(stage.accesses.len()),
            kinds: vec![kind],
            views: kind.views,
            footprint: kind.footprint,
            value_rows: value_rows(stage),
            phases: 1,
            reductions: stage.started_reductions().len() as u32,
            cost: if stage.work == Work::Items { stage.task.analysis.cost } else { 1 },
            duration: Duration::of(stage, model),
            items_per_thread: items_per_thread(stage, workgroup_size, model),
            finishes_together: stage.work == Work::FinishTogether,
        };
        stage.accesses.iter().for_each(|access| usage.add_access(access, 1));
        usage
    }

    /// Of a phase with these stages.
    pub(super) fn of_stages<'a>(
        stages: impl IntoIterator<Item = &'a Stage>,
        workgroup: Option<[u32; 3]>,
        model: &DeviceModel,
    ) -> Self {
        let mut usage = Self::default();
        stages.into_iter().for_each(|stage| usage.fuse(&Self::of_stage(stage, workgroup, model)));
        usage
    }

    pub(super) fn add_access(&mut self, later: &Access, uses: u32) {
        let is_same = |access: &Access| access.view == later.view && access.reach == later.reach;
        let Some(position) = self.accesses.iter().position(is_same) else {
            self.accesses.push(Access { operand: None, ..later.clone() });
            self.uses.push(uses);
            return;
        };
        let sum = &mut self.accesses[position];
        // The arguments of one stage are in no order, so a load counts unless an earlier stage overwrote.
        sum.loads |= later.loads && (!sum.overwrites || later.operand.is_some());
        sum.writes |= later.writes;
        sum.overwrites |= later.overwrites;
        self.uses[position] += uses;
    }

    /// Adds phases that run after these.
    pub fn append(&mut self, later: &Self) {
        later.counted_accesses().for_each(|(access, uses)| self.add_access(access, uses));
        for kind in &later.kinds {
            if self.kinds.iter().all(|known| known.hash != kind.hash) {
                self.kinds.push(*kind);
                self.views += kind.views;
                self.footprint.add(&kind.footprint);
            }
        }
        self.value_rows += later.value_rows;
        self.phases += later.phases;
        self.reductions += later.reductions;
        self.cost = self.cost.saturating_add(later.cost);
        self.duration = self.duration.then(later.duration);
        self.items_per_thread = self.items_per_thread.max(later.items_per_thread);
        self.finishes_together |= later.finishes_together;
    }

    /// Adds stages that run after these in the same phase.
    pub(super) fn fuse(&mut self, later: &Self) {
        self.append(later);
        self.phases = 1;
    }

    /// The same, less the accesses to some views, for counting bindings.
    pub fn without_views(&self, is_left_out: &dyn Fn(&View) -> bool) -> Self {
        let kept = self.counted_accesses().filter(|(access, _)| !is_left_out(&access.view));
        let (accesses, uses) = kept.map(|(access, uses)| (access.clone(), uses)).unzip();
        Self { accesses, uses, ..self.clone() }
    }

    /// Each access, with how many of the stages' own it sums up.
    pub fn counted_accesses(&self) -> impl Iterator<Item = (&Access, u32)> {
        self.accesses.iter().zip(self.uses.iter().copied())
    }

    /// Whether some item stores its elements of several planes.
    pub fn writes_planes(&self) -> bool {
        self.written().any(|access| access.reach == Reach::Planes)
    }

    pub fn written(&self) -> impl Iterator<Item = &Access> {
        self.accesses.iter().filter(|access| access.writes)
    }

    /// At least the rows that `emit` will write.
    pub fn table_rows(&self) -> u32 {
        // A view's two rows may be listed as an argument, as the items' own elements, and as a ping-pong buffer.
        const VIEW_ROWS: u32 = 6;
        self.value_rows + self.views * VIEW_ROWS + self.phases * PHASE_ROWS
    }
}
