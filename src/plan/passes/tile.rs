//! Stencil tiling: several sweeps run in one part, each workgroup on a tile of its own.
//!
//! Tiles overlap by their halos, so an item may run more than once, and near the rim on stale values. Every cell stands
//! for a real item and runs the user's kernel.

use super::{context::Context, sweeps};
use crate::{
    Result, Shape, Type,
    kernel::{Edge, Reach, Tap},
    layout::View,
    plan::{
        form::{
            decisions::{Choice, Subject, TileChoice},
            footprint::MAX_PRIVATE_BYTES,
            order::runs,
            part::Part,
            phase::Phase,
            remarks::{Pass, Why},
            stage::Stage,
            tile::{Margins, Stream, Tile},
            usage::ResourceUsage,
        },
        model::tiles::{self as model, CellWork},
    },
    task::Access,
    tuning::{DeviceModel, TileShape, Tiles},
    util::{Map, intern},
};

pub fn run(context: &mut Context, mut parts: Vec<Part>) -> Result<Vec<Part>> {
    let model = context.model;
    parts.iter_mut().for_each(|part| refine_reason(part, model));
    let Some(tiles) = model.tiles.as_ref().filter(|_| has_stencil(&parts)) else { return Ok(parts) };
    let may_join = |run: &[Part], part: &Part| {
        let shapes_agree = || range_of(run).zip(fixed_range(part)).is_none_or(|(a, b)| a.size == b.size);
        run[0].first_phase().count() == part.first_phase().count()
            && shapes_agree()
            && can_tile(&run[0], model)
            && can_tile(part, model)
    };
    let mut tiled = Vec::new();
    for run in runs(parts, model, &may_join) {
        match range_of(&run) {
            Some(range) => Tiler { context, tiles, range }.tile_run(run, &mut tiled),
            None => tiled.extend(run),
        }
    }
    Ok(tiled)
}

/// Fusion has only seen that a part reads neighbours. This says why no tile could help.
fn refine_reason(part: &mut Part, model: &DeviceModel) {
    let Some(mut reason) = part.reason.filter(|reason| reason.why == Why::Neighbours) else { return };
    if model.tiles.is_none() {
        reason.why = Why::NeighboursOnSoftware;
    } else if !can_tile(part, model) {
        reason.why = Why::NeighboursUntileable;
    }
    part.reason = Some(reason);
}

/// Whether some allocation is both written and read at neighbours.
fn has_stencil(parts: &[Part]) -> bool {
    let accesses = || parts.iter().flat_map(|part| &part.usage().accesses);
    let stencil_inputs: Map<u32, ()> =
        accesses().filter(|access| access.reads_neighbours()).map(|access| (access.view.allocation, ())).collect();
    accesses().any(|access| access.writes && stencil_inputs.contains_key(&access.view.allocation))
}

/// Whether the part may run more than once for an item, and on stale values.
fn can_tile(part: &Part, model: &DeviceModel) -> bool {
    let Some(phase) = part.only_phase() else { return false };
    let suits = |stage: &Stage| {
        let stores_to_register = |access: &Access| phase.can_hold(stage, access, model);
        let has_tiles_shape = stage.task.range.size == phase.range().size;
        stage.reductions.is_empty()
            && stage.accesses.iter().filter(|access| access.writes).all(stores_to_register)
            && (has_tiles_shape || !stage.accesses.iter().any(Access::reads_neighbours))
    };
    phase.maps_freely() && !phase.usage().duration.is_unbounded() && phase.stages().iter().all(suits)
}

/// The part's range, unless any with as many items would do.
fn fixed_range(part: &Part) -> Option<Shape> {
    let phase = part.first_phase();
    (phase.range().rank > 1 || phase.usage().accesses.iter().any(Access::reads_neighbours)).then_some(phase.range())
}

fn range_of(run: &[Part]) -> Option<Shape> {
    run.iter().find_map(fixed_range)
}

/// Cuts one run of sweeps into tiles.
struct Tiler<'a> {
    context: &'a Context<'a>,
    tiles: &'a Tiles,
    range: Shape,
}

/// The first `depth` sweeps of a run, as one tile.
struct Prefix {
    depth: usize,
    /// The tiles that keep to the device's limits.
    fitting: Vec<Tile>,
    /// Some sweep reads what another writes, so a tile has something to save.
    exchanges: bool,
    work: CellWork,
}

/// How far the sweeps of a tile reach into the views that it holds.
struct Reaches {
    by_sweep: Vec<Margins>,
    radius: [u32; 3],
    /// The same along z, of the taps that leave the item's line along z.
    shown_radius: u32,
    edge: Edge,
}

impl Tiler<'_> {
    fn tile_run(&self, run: Vec<Part>, tiled: &mut Vec<Part>) {
        let length = run.len();
        let mut rest = run.into_iter();
        while rest.len() > 0 {
            let choice = self.decide(rest.as_slice(), rest.len() == length);
            let Some(mut host) = rest.next() else { break };
            if let Some(TileChoice { depth, tile }) = choice {
                host.tile(rest.by_ref().take(depth - 1), tile, self.context.model);
                host.passes.add(Pass::Tile);
            }
            tiled.push(host);
        }
    }

    /// The tile that starts with the first of these parts, if any.
    fn decide(&self, parts: &[Part], is_whole_run: bool) -> Option<TileChoice> {
        if parts.len() < 2 {
            return None;
        }
        let legal = || {
            let mut choices = vec![None];
            for prefix in self.prefixes(parts, is_whole_run).filter(|prefix| prefix.depth > 1 && prefix.exchanges) {
                choices.extend(prefix.fitting.iter().map(|tile| Some(TileChoice { depth: prefix.depth, tile: *tile })));
            }
            choices
        };
        let subject = Subject::step(parts[0].first_origin());
        self.context.decisions.decide(subject, Choice::Tile, self.fastest(parts, is_whole_run), &legal)
    }

    /// The depth and shape that take the least share of the time without a tile.
    fn fastest(&self, parts: &[Part], is_whole_run: bool) -> Option<TileChoice> {
        let timings = &self.context.model.timings;
        let mut best = None::<TileChoice>;
        let mut best_share = self.tiles.worthwhile_share;
        let mut best_saving = 0.0;
        let mut untiled = 0.0;
        for Prefix { depth, fitting, exchanges, work } in self.prefixes(parts, is_whole_run) {
            let Some(tile) = model::best_tile(fitting, &work, self.tiles, timings) else { break };
            untiled += model::untiled_time(parts[depth - 1].usage(), self.range, timings);
            let time = model::tiled_time(&tile, &work, timings);
            // A last sweep cannot be tiled by itself, so whatever it saves here counts.
            let adds_last_sweep = depth == parts.len() && best.is_some_and(|best| best.depth + 1 == depth);
            let is_better = time / untiled < best_share || adds_last_sweep && untiled - time > best_saving;
            if depth > 1 && exchanges && is_better {
                best = Some(TileChoice { depth, tile });
                best_share = time / untiled;
                best_saving = untiled - time;
            }
        }
        best
    }

    /// Ever deeper ones, for as long as they are legal.
    fn prefixes(&self, parts: &[Part], is_whole_run: bool) -> impl Iterator<Item = Prefix> {
        let mut usage = ResourceUsage::default();
        (1..=parts.len().min(self.tiles.depth)).map_while(move |depth| {
            usage.append(parts[depth - 1].usage());
            let phases: Vec<&Phase> = parts[..depth].iter().map(Part::first_phase).collect();
            self.prefix(&phases, &usage, is_whole_run && depth == parts.len())
        })
    }

    /// `is_alone` says that no other tile comes before or after, with which it could take turns at its buffers.
    fn prefix(&self, phases: &[&Phase], usage: &ResourceUsage, is_alone: bool) -> Option<Prefix> {
        let held = sweeps::held_views(usage);
        let bypasses_register = |access: &Access| {
            held.iter().any(|view| view.overlaps(&access.view) && (access.reach == Reach::Any || **view != access.view))
        };
        // A view that is loaded is stored elsewhere, which takes one more binding.
        let loaded = held.iter().filter(|view| sweeps::needs_contents(phases.iter().copied(), view)).count();
        if usage.accesses.iter().any(bypasses_register) || self.context.excess(usage, loaded).is_some() {
            return None;
        }
        let taps: Vec<Vec<Tap>> = phases.iter().map(|phase| sweeps::taps(phase, &held)).collect();
        let is_in_place =
            |phase: &&Phase| sweeps::exchanged_views(phase, &held).iter().any(|view| sweeps::writes(phase, view));
        let has_sweep_in_place = phases.iter().any(is_in_place);
        let reaches = self.reaches(&taps, has_sweep_in_place)?;
        let mut tiles = self.boxes(&reaches);
        // The planes behind would be overwritten already.
        if !has_sweep_in_place {
            tiles.extend(self.streams(&reaches));
        }
        let area_bytes = [false, true].map(|alternates_areas| area_bytes(phases, &held, alternates_areas));
        let with_areas = |tile: Tile| {
            let fits = |tile: &Tile| self.fits(tile, usage, &held, area_bytes[usize::from(tile.alternates_areas)]);
            [true, false].into_iter().map(|alternates_areas| Tile { alternates_areas, ..tile }).find(fits)
        };
        Some(Prefix {
            depth: phases.len(),
            fitting: tiles.into_iter().filter_map(with_areas).collect(),
            exchanges: area_bytes[0] > 0,
            work: self.cell_work(phases, usage, &held, &taps, is_alone),
        })
    }

    /// None if no one tile serves the taps of all sweeps.
    fn reaches(&self, taps: &[Vec<Tap>], has_sweep_in_place: bool) -> Option<Reaches> {
        let all = || taps.iter().flatten();
        let edge = all().try_fold(Edge::Open, |edge, tap| edge.with(tap.edge))?;
        let radius = [0, 1, 2].map(|axis| all().map(|tap| tap.radius(axis)).max().unwrap_or(0));
        let shown_radius = all().filter(|tap| tap.leaves_line(2)).map(|tap| tap.radius(2)).max().unwrap_or(0);
        // An offset of a linear index must name one row only, and only offset zero the element that an item stores.
        let is_unambiguous = (0..3).all(|axis| radius[axis] < self.range.size[axis].div_ceil(2));
        let by_sweep = taps.iter().map(Margins::of).collect();
        let is_served = is_unambiguous || edge == Edge::Wrapped && !has_sweep_in_place;
        is_served.then_some(Reaches { by_sweep, radius, shown_radius, edge })
    }

    fn tile(&self, shape: &TileShape, axis: usize, reaches: &Reaches) -> Tile {
        Tile {
            range: self.range.size,
            threads: shape.threads,
            axis,
            items_per_thread: shape.items_per_thread,
            halo: reaches.by_sweep.iter().copied().fold(Margins::default(), Margins::plus),
            radius: reaches.radius,
            edge: reaches.edge,
            alternates_areas: true,
            stream: None,
        }
    }

    fn boxes(&self, reaches: &Reaches) -> Vec<Tile> {
        let axis = self.range.size.iter().rposition(|extent| *extent > 1).unwrap_or(0);
        self.tiles.shapes[axis].iter().map(|shape| self.tile(shape, axis, reaches)).collect()
    }

    fn streams(&self, reaches: &Reaches) -> Vec<Tile> {
        let planes = self.range.size[2];
        let Reaches { by_sweep, shown_radius, .. } = reaches;
        if planes == 1 || reaches.radius[2] > self.tiles.stream_radius || by_sweep.len() > self.tiles.stream_depth {
            return Vec::new();
        }
        let lag = sweeps::lags(by_sweep, *shown_radius).last().copied().unwrap_or(0);
        let behind = by_sweep.last().map_or(0, |reach| reach.before[2]).max(*shown_radius);
        let mut lengths: Vec<u32> = self.tiles.stream_cuts.iter().map(|cuts| planes.div_ceil(*cuts)).collect();
        lengths.dedup();
        let stream =
            |length: &u32| Stream { length: *length, window: behind + 1 + lag, lag, shown_radius: *shown_radius };
        let tiles = self.tiles.stream_shapes.iter().map(|shape| self.tile(shape, 1, reaches));
        tiles.flat_map(|tile| lengths.iter().map(move |length| Tile { stream: Some(stream(length)), ..tile })).collect()
    }

    /// `area_bytes` is the workgroup memory of one cell.
    fn fits(&self, tile: &Tile, usage: &ResourceUsage, held: &[&View], area_bytes: u32) -> bool {
        let Context { limits, model, .. } = self.context;
        let input_bytes = self.tiles.registers_with_inputs as u32 * self.tiles.input_bytes;
        let lane_bytes = held.iter().map(|view| view.ty.register_size()).sum::<u32>() + input_bytes;
        let free_bytes = MAX_PRIVATE_BYTES.saturating_sub(usage.footprint.private_bytes);
        let has_narrow_reach = (0..3).all(|axis| tile.radius[axis] <= tile.size()[axis]);
        tile.workgroup_size() <= limits.group_size
            && has_narrow_reach
            && !tile.interior().contains(&0)
            && tile.lanes() <= free_bytes / lane_bytes
            // Each array is rounded up to 16 bytes, which is eight cells at most.
            && (tile.area_cells() + 8).saturating_mul(area_bytes) <= limits.local_memory_bytes
            && tile.runs_per_thread() <= usage.duration.most_items_per_thread(model)
    }

    fn cell_work(
        &self,
        phases: &[&Phase],
        usage: &ResourceUsage,
        held: &[&View],
        taps: &[Vec<Tap>],
        is_alone: bool,
    ) -> CellWork {
        let register_bytes = |view: &&View| view.ty.register_size();
        let loaded = held.iter().filter(|view| sweeps::needs_contents(phases.iter().copied(), view));
        let loaded_bytes: u32 = loaded.map(register_bytes).sum();
        let kept = held.iter().filter(|view| !self.context.allocations[view.allocation].is_local);
        let stored_bytes = kept.map(|view| view.ty.stride()).max().unwrap_or(4).max(loaded_bytes);
        let inputs = usage.accesses.iter().map(|access| &access.view).filter(|view| !held.contains(view));
        let input_bytes: u32 =
            inputs.filter(|view| view.len() >= self.range.count()).map(|view| view.ty.stride()).sum();
        let timings = &self.context.model.timings;
        CellWork {
            time: phases.iter().zip(taps).map(|(phase, taps)| model::sweep_time(phase, taps, timings)).sum(),
            phases: usage.phases,
            traffic: input_bytes + loaded_bytes + stored_bytes,
            register_bytes: held.iter().map(register_bytes).sum(),
            has_constant_offsets: taps.iter().flatten().all(Tap::is_constant),
            needs_copy: is_alone && loaded_bytes > 0,
        }
    }
}

/// The workgroup memory of one cell. At most, an area has arrays for each type that is shown in it.
fn area_bytes(phases: &[&Phase], held: &[&View], alternates_areas: bool) -> u32 {
    let mut variables = Vec::<(&Type, usize)>::new();
    for shown in sweeps::shown_views(phases.iter().copied(), held, alternates_areas).into_iter().flatten() {
        intern(&mut variables, (&shown.view.ty, shown.area));
    }
    variables.iter().map(|(ty, _)| ty.register_size()).sum()
}
