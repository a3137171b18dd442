//! The tiles on which the first sweeps of a run could legally run together.

use super::{context::Context, sweeps};
use crate::{
    Shape, Type,
    kernel::{Edge, Reach, Tap},
    layout::View,
    plan::{
        form::{
            footprint::MAX_PRIVATE_BYTES,
            part::Part,
            phase::Phase,
            tile::{Margins, Stream, Tile},
            usage::ResourceUsage,
        },
        model::tiles::{self as model, CellWork},
    },
    task::Access,
    tuning::{TileShape, Tiles},
    util::intern,
};

/// For sweeps over one range.
pub struct Shapes<'a> {
    pub context: &'a Context<'a>,
    pub tiles: &'a Tiles,
    pub range: Shape,
}

/// The first `depth` sweeps of a run, as one tile.
pub struct Prefix {
    pub depth: usize,
    /// The tiles that keep to the device's limits.
    pub fitting: Vec<Tile>,
    /// Some sweep reads what another writes, so a tile has something to save.
    pub exchanges: bool,
    /// See `Cut::flips`.
    pub flips: bool,
    pub work: CellWork,
}

/// How far the sweeps of a tile reach into the views that it holds.
struct Reaches {
    by_sweep: Vec<Margins>,
    radius: [u32; 3],
    /// The same along z, of the taps that leave the item's line along z.
    shown_radius: u32,
    edge: Edge,
    sees_outside: bool,
}

impl Shapes<'_> {
    /// Ever deeper ones, for as long as they are legal.
    pub fn prefixes(&self, parts: &[Part]) -> impl Iterator<Item = Prefix> {
        let mut usage = ResourceUsage::default();
        (1..=parts.len().min(self.tiles.depth)).map_while(move |depth| {
            usage.append(parts[depth - 1].usage());
            let phases: Vec<&Phase> = parts[..depth].iter().map(Part::first_phase).collect();
            self.prefix(&phases, &usage, &parts[depth..])
        })
    }

    /// `later` is the rest of the run.
    fn prefix(&self, phases: &[&Phase], usage: &ResourceUsage, later: &[Part]) -> Option<Prefix> {
        let held = sweeps::held_views(usage);
        let bypasses_register = |access: &Access| {
            held.iter().any(|view| view.overlaps(&access.view) && (access.reach == Reach::Any || **view != access.view))
        };
        // A view that is loaded is stored elsewhere, which takes one more binding.
        let loaded: Vec<&View> =
            held.iter().copied().filter(|view| sweeps::needs_contents(phases.iter().copied(), view)).collect();
        if usage.accesses.iter().any(bypasses_register) || self.context.excess(usage, loaded.len()).is_some() {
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
            tiles.extend(self.streams(&reaches, usage.cost));
        }
        let area_bytes = [false, true].map(|alternates_areas| area_bytes(phases, &held, alternates_areas));
        let with_areas = |tile: Tile| [true, false].map(|alternates_areas| Tile { alternates_areas, ..tile });
        let fits = |tile: &Tile| self.fits(tile, usage, &held, area_bytes[usize::from(tile.alternates_areas)]);
        let is_needed_later = |view: &&View| match later {
            [] => !self.context.allocations[view.allocation].is_local,
            _ => sweeps::needs_contents(later.iter().map(Part::first_phase), view),
        };
        Some(Prefix {
            depth: phases.len(),
            fitting: tiles.into_iter().flat_map(with_areas).filter(fits).collect(),
            exchanges: area_bytes[0] > 0,
            flips: loaded.iter().any(is_needed_later),
            work: self.cell_work(phases, usage, &held, &loaded, &taps, area_bytes),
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
        let sees_outside = all().any(|tap| !tap.stays_inside);
        let is_served = is_unambiguous || edge == Edge::Wrapped && !has_sweep_in_place;
        is_served.then_some(Reaches { by_sweep, radius, shown_radius, edge, sees_outside })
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
            sees_outside: reaches.sees_outside,
            alternates_areas: true,
            stream: None,
        }
    }

    fn boxes(&self, reaches: &Reaches) -> Vec<Tile> {
        let axis = self.range.size.iter().rposition(|extent| *extent > 1).unwrap_or(0);
        self.tiles.shapes[axis].iter().map(|shape| self.tile(shape, axis, reaches)).collect()
    }

    /// `cost` is that of all sweeps.
    fn streams(&self, reaches: &Reaches, cost: u32) -> Vec<Tile> {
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
        let is_short = |shape: &&TileShape| cost <= self.tiles.stream_cost / shape.items_per_thread;
        let tiles = self.tiles.stream_shapes.iter().filter(is_short).map(|shape| self.tile(shape, 1, reaches));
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
        loaded: &[&View],
        taps: &[Vec<Tap>],
        area_bytes: [u32; 2],
    ) -> CellWork {
        let register_bytes = |view: &&View| view.ty.register_size();
        let loaded_bytes: u32 = loaded.iter().map(register_bytes).sum();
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
            area_bytes,
            has_constant_offsets: taps.iter().flatten().all(Tap::is_constant),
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
