//! A phase: stages that run one after another for each item. They meet only at the item's own elements, unless there
//! is just one item.

use super::{
    footprint::{MAX_PRIVATE_BYTES, plane_register_bytes, suits_register},
    loops::LoopSchedule,
    mapping::ThreadMapping,
    stage::{Notes, Stage, Work},
    usage::ResourceUsage,
};
use crate::{Shape, kernel::Reach, layout::View, task::Access, tuning::DeviceModel};

/// Each item's own element of a view, or of each of its planes, held in a variable.
#[derive(Clone)]
pub struct Register {
    pub view: View,
    /// Where it is loaded from before the first stage, and stored to after the last.
    pub load: Option<View>,
    pub store: Option<View>,
}

pub struct Phase {
    stages: Vec<Stage>,
    range: Shape,
    workgroup: Option<[u32; 3]>,
    usage: ResourceUsage,
    /// In a tile, the part has them instead.
    pub registers: Vec<Register>,
    /// Set by the pass `mapping`.
    pub mapping: Option<ThreadMapping>,
}

impl Phase {
    pub fn new(stage: Stage, range: Shape, workgroup: Option<[u32; 3]>, model: &DeviceModel) -> Self {
        let usage = ResourceUsage::of_stage(&stage, workgroup, model);
        Self { stages: vec![stage], range, workgroup, usage, registers: Vec::new(), mapping: None }
    }

    /// Runs the stages of `later` after its own.
    pub(super) fn fuse(&mut self, mut later: Phase) {
        if later.range.rank > self.range.rank {
            self.range = later.range;
        }
        self.usage.fuse(&later.usage);
        self.stages.append(&mut later.stages);
    }

    pub fn stages(&self) -> &[Stage] {
        &self.stages
    }

    pub(super) fn into_stages(self) -> Vec<Stage> {
        self.stages
    }

    pub fn annotate(&mut self, annotate: &mut dyn FnMut(&Stage) -> Notes) {
        self.stages.iter_mut().for_each(|stage| stage.notes = annotate(stage));
    }

    /// Its items. For a stage that finishes a reduction, those are the bins.
    pub fn range(&self) -> Shape {
        self.range
    }

    pub fn count(&self) -> u32 {
        self.range.count()
    }

    /// Set if its stage must have workgroups of this shape.
    pub fn workgroup(&self) -> Option<[u32; 3]> {
        self.workgroup
    }

    pub fn usage(&self) -> &ResourceUsage {
        &self.usage
    }

    /// One item does it all, though a workgroup may help it to finish reductions.
    pub fn is_single(&self) -> bool {
        self.count() == 1 && self.maps_freely() && self.usage.reductions == 0
    }

    /// It has no workgroups of its own, and all of its items run.
    pub fn can_fuse(&self) -> bool {
        let first = &self.stages[0];
        self.workgroup.is_none() && (first.work != Work::Items || first.task.end.is_none())
    }

    /// Its items may be mapped to threads in any way, too.
    pub fn maps_freely(&self) -> bool {
        self.can_fuse() && !self.finishes_bins_together() && self.loops().is_whole()
    }

    /// How its first stage runs its loops. That settles the thread mapping, unless they run whole.
    pub fn loops(&self) -> LoopSchedule {
        self.stages[0].loops
    }

    /// Its workgroups have a shape of their own, so no other phase is in its part.
    pub fn has_own_workgroups(&self) -> bool {
        self.workgroup.is_some() || !self.loops().is_whole()
    }

    /// Each item is then a whole workgroup.
    pub fn finishes_bins_together(&self) -> bool {
        self.usage.finishes_together && self.count() > 1
    }

    /// Whether a register can stand in for an access of one of its stages.
    pub fn can_hold(&self, stage: &Stage, access: &Access, model: &DeviceModel) -> bool {
        access.reach == Reach::Own && suits_register(&access.view.ty, model) && self.has_room(stage, access)
    }

    /// The same, for a register that has the item's element of each plane.
    pub fn can_hold_planes(&self, stage: &Stage, access: &Access, model: &DeviceModel) -> bool {
        plane_register_bytes(stage, access, model).is_some() && self.has_room(stage, access)
    }

    fn has_room(&self, stage: &Stage, access: &Access) -> bool {
        let is_plain = access.operand.is_some_and(|operand| stage.task.instance.uses[operand].plain);
        // Where threads share loops, the stages that follow still run in one thread for each item.
        let runs_in_one_thread = self.can_fuse() && !self.finishes_bins_together() && stage.loops.is_whole();
        self.count() > 1 && runs_in_one_thread && is_plain && self.usage.footprint.private_bytes <= MAX_PRIVATE_BYTES
    }
}
