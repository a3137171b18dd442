//! What some stages ask of one dispatch, and whether the device and the compiler can give it.

use std::hash::{Hash, Hasher};

use super::{
    Planner, cost,
    duration::Duration,
    explain::Why,
    footprint::Footprint,
    part::{Stage, Work},
    program::MAX_ROWS,
};
use crate::{
    kernel::Role,
    task::{Access, Operand},
    util::intern,
};

/// More would crowd the registers.
const MAX_REDUCTIONS: u32 = 8;
/// For a phase's header, its place in a sequence, and its part's entry in the directory.
const PHASE_ROWS: u32 = 4;
/// A view's geometry may be listed as an argument, as the items' own elements, and as a twin.
const VIEW_ROWS: u32 = 6;

#[derive(Clone, Default)]
pub struct Needs {
    /// One for each view and reach, summing up the stages in order.
    pub accesses: Vec<Access>,
    /// How many of the stages' accesses each of those sums up.
    pub uses: Vec<u32>,
    /// A hash for each different stage, and another that leaves out where its views start.
    pub forms: Vec<(u64, u64)>,
    /// Of the table, for values.
    pub rows: u32,
    pub views: u32,
    pub phases: u32,
    pub footprint: Footprint,
    pub reductions: u32,
    /// Roughly the operations of one item.
    pub cost: u32,
    pub duration: Duration,
    /// The most items that one thread takes in turn.
    pub items_per_thread: u32,
    /// Some stage is `Work::FinishTogether`.
    pub together: bool,
}

impl Needs {
    pub fn of(stage: &Stage) -> Self {
        let (task, runs) = (&stage.task, stage.work == Work::Items);
        let (mut exact, mut loose) = (rustc_hash::FxHasher::default(), rustc_hash::FxHasher::default());
        (&task.instance, stage.work).hash(&mut loose);
        let mut needs = Needs { phases: 1, cost: 1, together: stage.work == Work::FinishTogether, ..Needs::default() };
        for access in &stage.accesses {
            access.view.hash(&mut exact);
            access.view.allocation.hash(&mut loose);
            needs.add(access, 1);
        }
        let mut words = 1;
        for ((operand, usage), parameter) in
            task.operands.iter().zip(&task.instance.uses).zip(&*task.instance.parameters)
        {
            if let Operand::Constant(view, _) = operand {
                view.hash(&mut exact);
            }
            let is_value =
                matches!(parameter.role, Role::Value | Role::Uniform) || matches!(operand, Operand::Constant(..));
            // One that is read in place starts a row.
            let gap = if parameter.role == Role::Uniform { 3 } else { 0 };
            words += if is_value { gap + usage.ty.stride().div_ceil(4) } else { 0 };
            needs.views += u32::from(!matches!(operand, Operand::None | Operand::Value(_)));
        }
        needs.forms.push((exact.finish() ^ loose.finish(), loose.finish()));
        needs.rows = words.div_ceil(4);
        needs.views += stage.reductions.len() as u32;
        needs.footprint = Footprint::of(stage);
        needs.duration = Duration::of(stage);
        needs.items_per_thread = 1;
        if runs {
            needs.reductions = stage.reductions.len() as u32;
            needs.cost = task.analysis.cost;
        }
        needs
    }

    pub fn add(&mut self, later: &Access, uses: u32) {
        match self.accesses.iter().position(|access| access.view == later.view && access.reach == later.reach) {
            Some(position) => {
                let access = &mut self.accesses[position];
                // The arguments of one stage are in no order, so a load counts unless an earlier stage overwrote.
                access.loads |= later.loads && (!access.overwrites || later.operand.is_some());
                access.writes |= later.writes;
                access.overwrites |= later.overwrites;
                self.uses[position] += uses;
            }
            None => {
                self.accesses.push(Access { operand: None, ..later.clone() });
                self.uses.push(uses);
            }
        }
    }

    /// Adds what comes after.
    pub fn absorb(&mut self, later: &Needs) {
        later.accesses.iter().zip(&later.uses).for_each(|(access, uses)| self.add(access, *uses));
        let known = self.forms.len();
        later.forms.iter().for_each(|form| _ = intern(&mut self.forms, *form));
        if self.forms.len() > known {
            self.views += later.views;
            self.footprint.add(&later.footprint);
        }
        self.rows += later.rows;
        self.phases += later.phases;
        self.reductions += later.reductions;
        self.cost = self.cost.saturating_add(later.cost);
        self.duration = self.duration.then(later.duration);
        self.items_per_thread = self.items_per_thread.max(later.items_per_thread);
        self.together |= later.together;
    }

    /// The two in one phase.
    pub fn fuse(&mut self, later: &Needs) {
        self.absorb(later);
        self.phases = 1;
    }

    pub fn table_rows(&self) -> u32 {
        self.rows + self.views * VIEW_ROWS + self.phases * PHASE_ROWS
    }

    pub fn written(&self) -> impl Iterator<Item = &Access> {
        self.accesses.iter().filter(|access| access.writes)
    }
}

impl Planner<'_> {
    /// Adds the storage bindings that `needs` takes to `bound`. `one_phase` lets a temp that it alone uses vanish.
    pub(super) fn bind(&self, needs: &Needs, one_phase: bool, bound: &mut Vec<u32>) {
        for (access, uses) in needs.accesses.iter().zip(&needs.uses) {
            let memory = &self.memories[access.view.allocation];
            if !(memory.vanished || one_phase && memory.private_uses == *uses) {
                intern(bound, if memory.packed { u32::MAX } else { access.view.allocation });
            }
        }
    }

    /// Which limit one dispatch with these needs, and `extra` more bindings, would pass.
    pub(super) fn excess(&self, needs: &Needs, extra: usize) -> Option<Why> {
        let (limits, mut bound) = (&self.target.limits, Vec::new());
        self.bind(needs, needs.phases == 1, &mut bound);
        if bound.len() + extra > limits.buffers_per_kernel as usize {
            return Some(Why::Bindings);
        }
        let too_large = needs.forms.len() > self.form_limit
            || !cost::suits_one_shader(needs, self.target, self.optimize)
            || needs.table_rows() > MAX_ROWS
            || needs.reductions > MAX_REDUCTIONS * needs.phases
            || !needs.footprint.fits(limits.local_memory_bytes);
        if too_large {
            return Some(Why::Size);
        }
        (!needs.duration.fits_one_dispatch(needs.items_per_thread)).then_some(Why::Duration)
    }
}
