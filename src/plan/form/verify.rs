//! The rules that every pass must keep. Tests and debug builds check them after each pass, and panic at a breach.
//!
//! They are worked out from the stages' own accesses, and do not trust the resource usage that parts keep.

use super::{
    allocations::Allocations,
    dump::dump,
    mapping::{Style, ThreadMapping},
    part::{Part, Tiling},
    phase::{Phase, Register},
    producer::Producer,
    reduction::Strategy,
    rows::{HeldView, InRows},
    stage::{Notes, PlannedTask, Stage, Work},
    tile::{Margins, Sweep, Tile},
    usage::ResourceUsage,
};
use crate::{
    Limits,
    kernel::Reach,
    layout::View,
    resource::Life,
    task::Access,
    tuning::DeviceModel,
    util::{Map, sort_unique},
};

const IS_ON: bool = cfg!(debug_assertions);
/// An access is compared with this many before it in the same allocation, which keeps large graphs quick to check.
const WINDOW: usize = 64;

/// The first rule that is broken.
type Breach = Result<(), &'static str>;

fn require(holds: bool, rule: &'static str) -> Breach {
    if holds { Ok(()) } else { Err(rule) }
}

fn report(pass: &str, breach: Breach, parts: &[&Part]) {
    if let Err(rule) = breach {
        panic!("after the pass '{pass}', it no longer holds that {rule}\n{}", dump(parts));
    }
}

/// Checks one segment, against what it was before the passes.
pub struct Verifier<'a> {
    limits: Limits,
    model: &'a DeviceModel,
    /// The allocations that it writes and that outlive it.
    results: Vec<u32>,
    /// The steps of the script that have stages.
    origins: Vec<u32>,
}

fn results(tasks: &[PlannedTask], allocations: &Allocations) -> Vec<u32> {
    let accesses = tasks.iter().flat_map(|planned| planned.task.accesses());
    let written = accesses.filter(|access| access.writes && access.view.len() > 0).map(|access| access.view.allocation);
    let mut results = written.filter(|allocation| !allocations[*allocation].is_local).collect();
    sort_unique(&mut results);
    results
}

fn origins<'a>(parts: impl Iterator<Item = &'a Part>) -> Vec<u32> {
    let mut origins = parts.flat_map(Part::stages).map(|stage| stage.origin).collect();
    sort_unique(&mut origins);
    origins
}

impl<'a> Verifier<'a> {
    pub fn new(tasks: &[PlannedTask], allocations: &Allocations, limits: Limits, model: &'a DeviceModel) -> Self {
        let results = if IS_ON { results(tasks, allocations) } else { Vec::new() };
        Self { limits, model, results, origins: Vec::new() }
    }

    pub fn check_tasks(&self, pass: &str, tasks: &[PlannedTask], allocations: &Allocations) {
        if IS_ON {
            let keeps_results = results(tasks, allocations) == self.results;
            report(pass, require(keeps_results, "the same lasting buffers are written"), &[]);
            report(pass, temps_start_written(tasks, allocations), &[]);
        }
    }

    /// Takes the parts, of one stage each, as the order that conflicting stages must keep.
    pub fn number_stages(&mut self, parts: &mut [Part]) {
        if IS_ON {
            for (part, order) in parts.iter_mut().zip(0..) {
                part.phases_mut()[0].annotate(&mut |_| Notes { order: Some(order), schedule: None });
            }
            self.origins = origins(parts.iter());
        }
    }

    pub fn check_parts(&self, pass: &str, parts: &[Part]) {
        if IS_ON {
            let parts: Vec<&Part> = parts.iter().collect();
            report(pass, self.check_order(&parts), &parts);
            parts.iter().for_each(|part| report(pass, self.check_part(part), &[part]));
        }
    }

    pub fn check_dispatches(&self, dispatches: &[Vec<Part>]) {
        if IS_ON {
            let all: Vec<&Part> = dispatches.iter().flatten().collect();
            report("merge", self.check_order(&all), &all);
            all.iter().for_each(|part| report("merge", check_textures(part), &[part]));
            for parts in dispatches {
                report("merge", check_dispatch(parts), &parts.iter().collect::<Vec<_>>());
            }
        }
    }

    fn check_order(&self, parts: &[&Part]) -> Breach {
        require(origins(parts.iter().copied()) == self.origins, "every step of the script has its stages")?;
        keeps_hazards(parts.iter().flat_map(|part| part.stages()))
    }

    fn check_part(&self, part: &Part) -> Breach {
        self.check_usage(part)?;
        let has_gate = |stage: &Stage| stage.task.gate == part.gate || stage.task.ends_iteration;
        require(part.stages().all(has_gate), "a part's stages have its gate")?;
        let is_grouped = part.phases().iter().any(Phase::has_own_workgroups);
        require(!is_grouped || part.phases().len() == 1, "a stage with workgroups of its own runs alone")?;
        require(part.workgroup_size <= self.limits.group_size, "a workgroup fits the device")?;
        for phase in part.phases() {
            check_phase(phase)?;
            phase.mapping.iter().try_for_each(|mapping| check_mapping(part, phase, mapping))?;
        }
        check_prologue(part)?;
        part.producers().iter().try_for_each(|producer| check_producer(part, producer))?;
        part.in_rows().map_or(Ok(()), |in_rows| check_rows(part, in_rows))?;
        part.tiling().map_or(Ok(()), |tiling| check_tile(part, tiling))
    }

    fn check_usage(&self, part: &Part) -> Breach {
        for phase in part.phases() {
            let derived = ResourceUsage::of_stages(phase.stages(), phase.workgroup(), self.model);
            require(*phase.usage() == derived, "a phase's usage is that of its stages")?;
        }
        let usage = part.usage();
        require(*usage == part.usage_if_extended(&[], &[], self.model), "a part's usage is that of its phases")?;
        if part.stages().count() > 1 {
            require(usage.footprint.fits(&self.limits), "joined stages fit one shader")?;
            require(usage.duration.fits_one_dispatch(1, self.model), "joined stages end in time")?;
        }
        Ok(())
    }
}

fn temps_start_written(tasks: &[PlannedTask], allocations: &Allocations) -> Breach {
    let mut written = Map::<u32, ()>::default();
    for accesses in tasks.iter().map(|planned| planned.task.accesses()) {
        for Access { view, .. } in accesses.iter().filter(|access| access.loads && access.view.len() > 0) {
            let facts = &allocations[view.allocation];
            let starts_here = facts.is_local && facts.life == Life::Temp;
            require(!starts_here || written.contains_key(&view.allocation), "a temp is written before it is read")?;
        }
        written.extend(accesses.iter().filter(|access| access.writes).map(|access| (access.view.allocation, ())));
    }
    Ok(())
}

/// Calls `check` on each pair of conflicting accesses of different items of `owners`, the earlier first.
fn each_conflict<'a, T: Copy>(
    owners: impl Iterator<Item = (T, Vec<&'a Access>)>,
    mut check: impl FnMut((T, &Access), (T, &Access)) -> Breach,
) -> Breach {
    let mut earlier = Map::<u32, Vec<(T, &Access)>>::default();
    for (owner, accesses) in owners {
        for access in &accesses {
            let recent = earlier.entry(access.view.allocation).or_default().iter().rev().take(WINDOW);
            recent.filter(|(_, other)| other.conflicts(access)).try_for_each(|other| check(*other, (owner, access)))?;
        }
        for access in accesses {
            earlier.entry(access.view.allocation).or_default().push((owner, access));
        }
    }
    Ok(())
}

fn keeps_hazards<'a>(stages: impl Iterator<Item = &'a Stage>) -> Breach {
    let numbered = stages.filter_map(|stage| Some((stage.notes.order?, stage.accesses.iter().collect())));
    each_conflict(numbered, |(earlier, _), (later, _)| {
        require(earlier < later, "stages that conflict keep their order")
    })
}

fn check_mapping(part: &Part, phase: &Phase, mapping: &ThreadMapping) -> Breach {
    let per_thread = mapping.items_per_thread;
    let covers = |share: [u32; 3], range: [u32; 3]| {
        (0..3).all(|axis| u64::from(share[axis]) * u64::from(mapping.grid[axis]) >= range[axis].into())
    };
    let line = [phase.count(), 1, 1];
    let is_covered = match (&mapping.style, part.tiling()) {
        (Style::Line, None) => covers([part.workgroup_size * per_thread.adjacent * per_thread.rounds, 1, 1], line),
        (Style::Boxes { size: [width, height, depth], .. }, None) => {
            width * height * depth == part.workgroup_size
                && covers([*width, height * per_thread.rounds, *depth], mapping.range.size)
        }
        (Style::Rows { items, .. }, None) => {
            part.in_rows().is_some_and(|in_rows| in_rows.split.share_of(phase.count()) == *items)
                && part.workgroup_size * per_thread.rounds >= *items
                && covers([*items, 1, 1], line)
        }
        (Style::Split(split), None) => covers([split.items_per_workgroup(), 1, 1], line),
        (Style::Blocked(blocks), None) => covers(blocks.size(), mapping.range.size),
        (Style::Together, None) => covers([1; 3], line),
        (Style::Tile(_), Some(Tiling { tile, .. })) => covers(tile.interior(), tile.range),
        _ => false,
    };
    require(is_covered && mapping.range.count() == phase.count(), "a mapping's shares cover the items")?;
    require(mapping.is_strided || mapping.workgroups >= mapping.shares(), "every share has a workgroup")?;
    require(!part.is_serial() || mapping.workgroups == 1, "a serial part has one workgroup")?;
    for reduction in phase.stages().iter().flat_map(Stage::started_reductions) {
        require(mapping.workgroups <= reduction.workgroups, "the partial results hold every workgroup's")?;
        if let Strategy::Columns { threads, .. } = reduction.reducer.strategy {
            require(part.workgroup_size <= threads, "every thread has a column of bins")?;
        }
    }
    Ok(())
}

fn check_phase(phase: &Phase) -> Breach {
    let mut kernels = phase.stages().iter().filter(|stage| stage.work == Work::Items);
    require(kernels.all(|stage| stage.task.range.count() == phase.count()), "a phase's stages have the same items")?;
    check_shared_loops(phase)?;
    if phase.count() > 1 {
        let stages = phase.stages().iter().map(|stage| ((), stage.accesses.iter().collect()));
        each_conflict(stages, |(_, a), (_, b)| {
            require(a.meets_within_items(b), "a phase's stages meet only at each item's own elements")
        })?;
    }
    phase.registers.iter().try_for_each(|register| check_register(register, &phase.stages().iter().collect::<Vec<_>>()))
}

fn check_shared_loops(phase: &Phase) -> Breach {
    let (first, later) = phase.stages().split_first().expect("a phase has a stage");
    require(later.iter().all(|stage| stage.loops.is_whole()), "only a phase's first stage shares loops")?;
    if first.loops.is_whole() {
        return Ok(());
    }
    let is_held = |access: &Access| {
        access.reach == Reach::Own && phase.registers.iter().any(|register| register.view == access.view)
    };
    require(
        !first.accesses.iter().any(is_held) && !first.task.has_overlapping_operands(),
        "shared loops see plain memory",
    )?;
    let mut written = later.iter().flat_map(|stage| &stage.accesses).filter(|access| access.writes);
    let is_loaded = |written: &Access| first.accesses.iter().any(|access| !access.writes && access.conflicts(written));
    require(!written.any(is_loaded), "what shared loops load stays as it is")
}

fn check_register(register: &Register, stages: &[&Stage]) -> Breach {
    let is_ours = |access: &&Access| access.view == register.view && access.reach != Reach::Any;
    let accesses = || stages.iter().flat_map(|stage| &stage.accesses);
    let is_written = accesses().filter(is_ours).any(|access| access.writes);
    let mut others = accesses().filter(|access| !is_ours(access) && access.view.overlaps(&register.view));
    require(others.all(|other| !other.writes && !is_written), "nothing else reaches a register's elements")?;
    let Some(first) = stages.iter().find(|stage| stage.accesses.iter().any(|access| is_ours(&access))) else {
        return Err("every register is used");
    };
    let loads = first.accesses.iter().filter(is_ours).any(|access| access.loads);
    let is_overwritten = accesses().filter(is_ours).any(|access| access.overwrites);
    require(register.load.is_some() || !loads && is_overwritten, "a register is loaded if its old contents can be seen")
}

/// Every item runs the prologue, so what the body reads of its results must come from the item's own mirror.
fn check_prologue(part: &Part) -> Breach {
    let in_body = || part.body().flat_map(Phase::stages).flat_map(|stage| &stage.accesses);
    let is_mirrored = |view: &View| part.mirrors().iter().any(|mirror| mirror.view.contains(view));
    for access in part.prologue().iter().flat_map(|stage| &stage.accesses) {
        let mut clashes = in_body().filter(|other| other.conflicts(access));
        let is_safe = clashes.all(|other| !other.writes && is_mirrored(&other.view) && is_mirrored(&access.view));
        require(is_safe, "a prologue and its body meet only in a mirror")?;
    }
    Ok(())
}

fn check_tile(part: &Part, Tiling { tile, registers }: &Tiling) -> Breach {
    let stages: Vec<&Stage> = part.phases().iter().flat_map(Phase::stages).collect();
    let written = || stages.iter().flat_map(|stage| &stage.accesses).filter(|access| access.writes);
    let is_written = |view: &View| written().any(|access| access.view.overlaps(view));
    let mut reaches = Vec::new();
    for phase in part.phases() {
        let mut taps = Vec::new();
        for stage in phase.stages() {
            for access in stage.accesses.iter().filter(|access| is_written(&access.view) && access.reach != Reach::Own)
            {
                let is_nearby = access.reads_neighbours() && !access.writes;
                require(is_nearby, "a tile stores only own elements, and reads those only nearby")?;
                taps.extend_from_slice(&stage.task.taps(access));
            }
        }
        let shown_radius = tile.stream.map_or(tile.radius[2], |stream| stream.shown_radius);
        let is_shown = taps.iter().all(|tap| !tap.leaves_line(2) || tap.radius(2) <= shown_radius);
        require(is_shown, "a tile shows each plane in which a sweep reads another thread's cell")?;
        require(tile.sees_outside || taps.iter().all(|tap| tap.stays_inside), "a tap finds zero outside")?;
        reaches.push(Margins::of(&taps));
    }
    let spoiled = reaches.iter().copied().fold(Margins::default(), Margins::plus);
    require(spoiled == tile.halo, "a tile's halo is what its sweeps spoil")?;
    check_stream(part, tile, &reaches)?;
    require(stages.iter().all(|stage| stage.task.analysis.bounded), "a tile's loops are bounded")?;
    registers.iter().try_for_each(|register| check_register(register, &stages))
}

/// `reaches` are those of the sweeps.
fn check_stream(part: &Part, tile: &Tile, reaches: &[Margins]) -> Breach {
    let Some(stream) = tile.stream else { return Ok(()) };
    let mut earlier_plane = stream.window - 1;
    let mut still_needed = 0;
    for (phase, reach) in part.phases().iter().zip(reaches) {
        let Some(Style::Tile(Sweep { exchanges, plane, .. })) = phase.mapping.as_ref().map(|mapping| &mapping.style)
        else {
            return Ok(());
        };
        require(exchanges.iter().all(|exchange| !exchange.is_in_place), "no sweep of a stream works in place")?;
        require(plane + reach.after[2].max(still_needed) <= earlier_plane, "a sweep lags behind the one before")?;
        require(*plane >= reach.before[2], "a stream's window has all that a sweep reads")?;
        earlier_plane = *plane;
        still_needed = reach.before[2];
    }
    require(earlier_plane + stream.lag == stream.window - 1, "a stream stores the plane of its last sweep")
}

fn check_producer(part: &Part, producer: &Producer) -> Breach {
    check_phase(&producer.phase)?;
    let others = || part.body().filter(|phase| !std::ptr::eq(*phase, &producer.phase)).flat_map(Phase::stages);
    for access in producer.phase.stages().iter().flat_map(|stage| &stage.accesses) {
        let is_held = producer.register_for(&access.view).is_some();
        require(is_held || !access.writes, "a producer stores only to registers")?;
        let mut clashes = others().flat_map(|stage| &stage.accesses).filter(|other| other.conflicts(access));
        let only_loads_results = clashes.all(|other| !other.writes && other.view == access.view);
        require(only_loads_results, "a part only loads its producers' results, and keeps their inputs")?;
    }
    let is_in_register = |register: &Register| producer.register_for(&register.view).is_some();
    require(!part.first_phase().registers.iter().any(is_in_register), "no register is loaded from a producer")
}

fn check_rows(part: &Part, in_rows: &InRows) -> Breach {
    let rows = in_rows.split.rows;
    let divides = |phase: &Phase| phase.count().is_multiple_of(rows);
    require(part.phases().iter().all(divides), "each row has as many items as the others")?;
    let mut accesses = Vec::new();
    for (position, phase) in part.phases().iter().enumerate() {
        for stage in phase.stages() {
            accesses.extend(
                stage.accesses.iter().map(|access| (position, in_rows.split.cut.rows_of(stage, access), access)),
            );
        }
    }
    let owners = accesses.iter().map(|(position, kept, access)| ((*position, *kept), vec![*access]));
    each_conflict(owners, |((earlier, a_rows), a), ((later, b_rows), b)| {
        let meet_in_rows = a.view == b.view && a_rows.is_multiple_of(rows) && b_rows.is_multiple_of(rows);
        let has_barrier = in_rows.exchanges_in_buffers || in_rows.find(&a.view).is_some();
        require(earlier == later || meet_in_rows && has_barrier, "phases meet only within each row")
    })?;

    let life = |held: &HeldView| {
        let uses = || accesses.iter().filter(|(.., access)| access.view == held.view).map(|(position, ..)| *position);
        let first = if held.loads { 0 } else { uses().min().unwrap_or(0) };
        first..=if held.stores { usize::MAX } else { uses().max().unwrap_or(0) }
    };
    for (number, held) in in_rows.held.iter().enumerate() {
        let mut overlapping = accesses.iter().filter(|(.., access)| access.view.overlaps(&held.view));
        let is_held = overlapping.all(|(_, kept, access)| access.view == held.view && kept.is_multiple_of(rows));
        require(is_held, "an area has all that is touched of its view")?;
        let mut sharing = in_rows.held[..number].iter().filter(|other| other.area == held.area);
        require(sharing.all(|other| life(other).end() < life(held).start()), "an area holds one view at a time")?;
    }
    Ok(())
}

fn check_textures(part: &Part) -> Breach {
    let of_textures = part
        .stages()
        .map(|stage| ((), stage.accesses.iter().filter(|access| stage.task.is_to_texture(access)).collect()));
    each_conflict(of_textures, |_, _| Err("no other stage of a part uses the texels that one writes"))
}

fn check_dispatch(parts: &[Part]) -> Breach {
    require(parts.iter().all(|part| part.gate == parts[0].gate), "a dispatch's parts have one gate")?;
    let has_same_size = |part: &Part| part.workgroup_size == parts[0].workgroup_size;
    require(parts.iter().all(has_same_size), "a dispatch's parts have one workgroup size")?;
    let touched = parts.iter().map(|part| ((), part.stages().flat_map(|stage| &stage.accesses).collect()));
    each_conflict(touched, |_, _| Err("a dispatch's parts are independent"))?;
    let mut held = parts.iter().flat_map(Part::tiling).flat_map(|tiling| &tiling.registers);
    require(
        held.all(|register| register.store.is_none() || register.load != register.store),
        "a tile stores elsewhere than it loads",
    )
}
