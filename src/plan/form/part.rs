//! A part: phases that run in the same workgroups, with barriers between them.
//!
//! A barrier reaches only one workgroup. So a part with several phases is *serial*, and has one workgroup, or
//! *tiled*, and each workgroup works on a tile of its own, or runs *in rows*, and each has rows of its own.
//!
//! Whatever its resource usage depends on is private, and changes only through the methods that keep that up to date.
//! Each way of joining parts has a method that tells what the usage would be, so that a pass can check the limits first.

use super::{
    phase::{Phase, Register},
    producer::{Producer, usage_as_producer},
    remarks::{Passes, Reason},
    rows::InRows,
    stage::{Notes, PlannedTask, Stage},
    tile::Tile,
    usage::ResourceUsage,
};
use crate::{
    layout::View,
    task::{Access, Gate, Task},
    tuning::DeviceModel,
};

/// A few words that a prologue changes. Each thread works on a copy, and the first stores it.
#[derive(Clone)]
pub struct Mirror {
    pub view: View,
    /// Where the old contents are, safe from that store.
    pub snapshot: Option<View>,
}

pub struct Tiling {
    pub tile: Tile,
    /// They live across the phases.
    pub registers: Vec<Register>,
}

pub struct Part {
    /// One-item stages that every thread runs first.
    prologue: Vec<Stage>,
    mirrors: Vec<Mirror>,
    /// Those of its first phase.
    producers: Vec<Producer>,
    phases: Vec<Phase>,
    tiling: Option<Tiling>,
    in_rows: Option<InRows>,
    /// None while it is that of the one phase.
    usage: Option<ResourceUsage>,
    pub gate: Option<Gate>,
    /// Final after the pass `mapping`.
    pub workgroup_size: u32,
    pub passes: Passes,
    /// Why it is not with the parts before it. Set by the pass `merge`.
    pub reasons: Vec<Reason>,
    /// For those: the fill or copy as it was, if this moves it in blocks.
    pub replaced: Option<Box<Part>>,
}

impl Part {
    pub fn new(phase: Phase, model: &DeviceModel) -> Self {
        Self {
            prologue: Vec::new(),
            mirrors: Vec::new(),
            producers: Vec::new(),
            gate: phase.stages()[0].task.gate.clone(),
            phases: vec![phase],
            tiling: None,
            in_rows: None,
            usage: None,
            workgroup_size: model.workgroups.size,
            passes: Passes::default(),
            reasons: Vec::new(),
            replaced: None,
        }
    }

    /// For a task with no reduction.
    pub fn of_task(PlannedTask { task, origin, passes, loops }: PlannedTask, model: &DeviceModel) -> Self {
        let Task { range, workgroup, .. } = task;
        let stage = Stage { loops, ..Stage::of_items(task, origin) };
        Self { passes, ..Self::new(Phase::new(stage, range, workgroup, model), model) }
    }

    pub fn prologue(&self) -> &[Stage] {
        &self.prologue
    }

    pub fn mirrors(&self) -> &[Mirror] {
        &self.mirrors
    }

    pub fn producers(&self) -> &[Producer] {
        &self.producers
    }

    pub fn phases(&self) -> &[Phase] {
        &self.phases
    }

    pub fn phases_mut(&mut self) -> &mut [Phase] {
        &mut self.phases
    }

    pub fn first_phase(&self) -> &Phase {
        &self.phases[0]
    }

    /// Its one phase, if it has no more.
    pub fn only_phase(&self) -> Option<&Phase> {
        self.phases.first().filter(|_| self.phases.len() == 1)
    }

    pub fn tiling(&self) -> Option<&Tiling> {
        self.tiling.as_ref()
    }

    pub fn in_rows(&self) -> Option<&InRows> {
        self.in_rows.as_ref()
    }

    pub fn is_serial(&self) -> bool {
        self.phases.len() > 1 && self.tiling.is_none() && self.in_rows.is_none()
    }

    pub fn stages(&self) -> impl Iterator<Item = &Stage> {
        self.prologue.iter().chain(self.body().flat_map(Phase::stages))
    }

    /// All that follows the prologue: the producers, and then the phases.
    pub fn body(&self) -> impl DoubleEndedIterator<Item = &Phase> {
        self.producers.iter().map(|producer| &producer.phase).chain(&self.phases)
    }

    pub fn first_origin(&self) -> u32 {
        self.first_phase().stages()[0].origin
    }

    pub fn last_origin(&self) -> u32 {
        self.phases.last().and_then(|phase| phase.stages().last()).map_or(0, |stage| stage.origin)
    }

    /// And the producers, whose items have no threads of their own either.
    pub fn annotate_prologue(&mut self, annotate: &mut dyn FnMut(&Stage) -> Notes) {
        self.prologue.iter_mut().for_each(|stage| stage.notes = annotate(stage));
        self.producers.iter_mut().for_each(|producer| producer.phase.annotate(annotate));
    }

    pub fn usage(&self) -> &ResourceUsage {
        self.usage.as_ref().unwrap_or(self.first_phase().usage())
    }

    /// The usage after `fuse`.
    pub fn usage_if_fused(&self, later: &Part) -> ResourceUsage {
        let mut usage = self.usage().clone();
        usage.fuse(later.usage());
        usage
    }

    /// Runs the stages of `later` after its own, in the same items. Each has one phase and no prologue.
    pub fn fuse(&mut self, mut later: Part) {
        self.passes.add_all(later.passes);
        self.phases[0].fuse(later.phases.remove(0));
    }

    /// The usage after `append_serially`.
    pub fn usage_if_serial(&self, later: &Part, model: &DeviceModel) -> ResourceUsage {
        serial_usage(self.usage().clone(), self.first_phase(), later.first_phase(), model)
    }

    /// Runs the one phase of `later` after its own, in one workgroup.
    pub fn append_serially(&mut self, mut later: Part, model: &DeviceModel) {
        let so_far = self.usage.take().unwrap_or_else(|| self.first_phase().usage().clone());
        self.usage = Some(serial_usage(so_far, self.first_phase(), later.first_phase(), model));
        self.passes.add_all(later.passes);
        self.phases.append(&mut later.phases);
    }

    /// Runs the phases of `later` after its own, on this tile.
    pub fn tile(&mut self, later: impl Iterator<Item = Part>, tile: Tile, model: &DeviceModel) {
        self.take_phases(later);
        self.tiling = Some(Tiling { tile, registers: Vec::new() });
        self.update_usage(model);
    }

    /// Runs the phases of `later` after its own, each workgroup on its own rows.
    pub fn run_in_rows(&mut self, later: impl Iterator<Item = Part>, in_rows: InRows, model: &DeviceModel) {
        self.take_phases(later);
        self.in_rows = Some(in_rows);
        self.update_usage(model);
    }

    fn take_phases(&mut self, later: impl Iterator<Item = Part>) {
        for mut part in later {
            self.passes.add_all(part.passes);
            self.phases.append(&mut part.phases);
        }
    }

    /// The usage after `recompute`, less the results of producers, which need no storage.
    pub fn usage_if_recomputing(&self, producer: &Phase) -> ResourceUsage {
        let mut usage = usage_as_producer(producer, self.first_phase());
        usage.append(self.usage());
        let producers = || self.producers.iter().map(|other| &other.phase).chain([producer]);
        usage.without_views(&|view| {
            producers().flat_map(|phase| phase.usage().written()).any(|access| access.view == *view)
        })
    }

    /// Makes the one phase of `earlier` a producer of its own.
    pub fn recompute(&mut self, mut earlier: Part, model: &DeviceModel) {
        self.passes.add_all(earlier.passes);
        self.producers.push(Producer::new(earlier.phases.remove(0)));
        self.update_usage(model);
    }

    /// Does nothing unless it is tiled.
    pub fn edit_tile_registers(&mut self, model: &DeviceModel, edit: &mut dyn FnMut(&mut Vec<Register>)) {
        if let Some(tiling) = &mut self.tiling {
            edit(&mut tiling.registers);
            self.update_usage(model);
        }
    }

    /// The usage after `extend_prologue`.
    pub fn usage_if_extended(&self, scalars: &[&Part], mirrors: &[Mirror], model: &DeviceModel) -> ResourceUsage {
        let prologue: Vec<&Stage> = self.prologue.iter().chain(scalars.iter().flat_map(|part| part.stages())).collect();
        self.derive_usage(&prologue, &[&self.mirrors, mirrors].concat(), model)
    }

    /// Has every thread run these parts of one item first.
    pub fn extend_prologue(&mut self, scalars: Vec<Part>, mirrors: Vec<Mirror>, model: &DeviceModel) {
        for part in scalars {
            self.passes.add_all(part.passes);
            self.prologue.extend(part.phases.into_iter().flat_map(Phase::into_stages));
        }
        self.mirrors.extend(mirrors);
        self.update_usage(model);
    }

    fn update_usage(&mut self, model: &DeviceModel) {
        self.usage = Some(self.usage_if_extended(&[], &[], model));
    }

    fn derive_usage(&self, prologue: &[&Stage], mirrors: &[Mirror], model: &DeviceModel) -> ResourceUsage {
        let mut usage = ResourceUsage::of_stages(prologue.iter().copied(), None, model);
        for Producer { phase } in &self.producers {
            usage.append(&usage_as_producer(phase, self.first_phase()));
        }
        self.phases.iter().for_each(|phase| usage.append(phase.usage()));

        let items_per_thread = match &self.tiling {
            Some(tiling) => tiling.tile.runs_per_thread(),
            None if self.is_serial() => self.phases.iter().map(|phase| share(phase, 1, model)).max().unwrap_or(1),
            None if mirrors.is_empty() => 0,
            None => share(self.first_phase(), model.most_workgroups(self.first_phase().count()), model),
        };
        usage.items_per_thread = usage.items_per_thread.max(items_per_thread);
        self.in_rows.iter().for_each(|in_rows| in_rows.add_to(&mut usage, self.phases.iter()));

        let lanes = self.tiling.as_ref().map_or(0, |tiling| tiling.tile.lanes());
        for register in self.tiling.iter().flat_map(|tiling| &tiling.registers) {
            let bytes = lanes * register.view.ty.register_size();
            usage.footprint.private_bytes = usage.footprint.private_bytes.saturating_add(bytes);
            let is_ping_pong = |view: &&View| **view != register.view;
            register.load.iter().filter(is_ping_pong).for_each(|view| usage.add_access(&Access::read(view), 1));
            register.store.iter().filter(is_ping_pong).for_each(|view| usage.add_access(&Access::update(view), 1));
        }
        for Mirror { view, snapshot } in mirrors {
            usage.add_access(&Access::update(view), 1);
            snapshot.iter().for_each(|snapshot| usage.add_access(&Access::read(snapshot), 1));
            usage.views += 1;
            usage.footprint.private_bytes = usage.footprint.private_bytes.saturating_add(4 * view.len());
        }
        usage
    }
}

/// The items of the phase that fall to each thread of so many workgroups.
fn share(phase: &Phase, workgroups: u32, model: &DeviceModel) -> u32 {
    phase.count().div_ceil(workgroups * model.workgroups.size)
}

fn serial_usage(mut so_far: ResourceUsage, first: &Phase, next: &Phase, model: &DeviceModel) -> ResourceUsage {
    so_far.append(next.usage());
    so_far.items_per_thread = so_far.items_per_thread.max(share(first, 1, model)).max(share(next, 1, model));
    so_far
}
