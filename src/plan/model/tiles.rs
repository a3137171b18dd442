//! How long sweeps take with a tile and without, in microseconds.

use crate::{
    Shape,
    kernel::{Edge, Reach, Tap},
    plan::form::{phase::Phase, tile::Tile, usage::ResourceUsage},
    task::Access,
    tuning::{Tiles, Timings},
};

/// What a tile of some consecutive phases would do for each cell.
pub struct CellWork {
    /// Of all phases, on one core.
    pub time: f32,
    pub phases: u32,
    /// The bytes that are loaded from buffers, and that are likely to be stored.
    pub traffic: u32,
    pub register_bytes: u32,
    /// Of workgroup memory, with one set of areas and with two.
    pub area_bytes: [u32; 2],
    /// Every neighbour lies at a constant offset.
    pub has_constant_offsets: bool,
}

impl CellWork {
    fn bytes_of_areas(&self, tile: &Tile) -> u32 {
        tile.area_cells() * self.area_bytes[usize::from(tile.alternates_areas)]
    }
}

/// One phase in a dispatch of its own.
pub fn untiled_time(usage: &ResourceUsage, range: Shape, timings: &Timings) -> f32 {
    let wraps = |access: &Access| matches!(access.reach, Reach::Near(near) if near.edge == Edge::Wrapped);
    let factor = if usage.accesses.iter().any(wraps) { timings.wrapping_factor } else { 1.0 };
    let cost = (usage.cost as f32 + timings.item_start_cost) * factor;
    let compute = range.count() as f32 * cost * timings.operation / timings.cores;

    let bytes =
        |access: &Access| access.view.span().len() as f32 * (f32::from(access.loads) + f32::from(access.writes));
    let memory = usage.accesses.iter().map(bytes).sum::<f32>() / timings.bytes_per_microsecond;
    timings.dispatch.max(timings.dispatch_gap + compute.max(memory))
}

/// One phase for one cell of a tile, on one core. `taps` are its loads from the views that the tile holds.
pub fn sweep_time(phase: &Phase, taps: &[Tap], timings: &Timings) -> f32 {
    let cost = phase.usage().cost;
    let are_constant = !taps.is_empty() && taps.iter().all(Tap::is_constant);
    let most_lookups = if are_constant { u32::MAX } else { timings.cheap_lookups };
    let lookups: u32 = phase.stages().iter().map(|stage| stage.task.analysis.lookups.min(most_lookups)).sum();
    let index_cost = cost.min(timings.lookup_cost.saturating_mul(lookups));
    let words = phase.usage().written().map(|access| access.view.ty.stride().div_ceil(4)).max().unwrap_or(1);
    let load_cost = match (are_constant, taps.is_empty()) {
        (true, _) => index_cost.min(lookups.saturating_mul(words * timings.constant_tap_cost)),
        (false, true) => index_cost,
        (false, false) => index_cost + timings.varying_offset_cost,
    };
    load_cost as f32 * timings.index_operation + (cost - index_cost) as f32 * timings.operation
}

pub fn tiled_time(tile: &Tile, work: &CellWork, timings: &Timings) -> f32 {
    let items = tile.range.iter().product::<u32>() as f32;
    let memory = items * work.traffic as f32 / timings.bytes_per_microsecond;
    let waves = (tile.grid().iter().product::<u32>() as f32 / timings.cores).ceil();
    let cell = timings.cell_start + work.traffic as f32 * timings.cell_byte + work.time;
    let compute = waves * tile.front_cells() as f32 * tile.steps() as f32 * cell * pace(tile, work, waves, timings);
    timings.dispatch_gap + compute.max(memory) + work.phases as f32 * timings.barrier
}

/// How a core's time for each cell compares with the usual, when it has `waves` such tiles to run.
fn pace(tile: &Tile, work: &CellWork, waves: f32, timings: &Timings) -> f32 {
    let threads = tile.workgroup_size();
    let is_small = threads <= timings.small_tile_threads
        && work.bytes_of_areas(tile) <= timings.small_tile_bytes
        && tile.items_per_thread >= timings.small_tile_strip
        && work.has_constant_offsets;
    let stream_pace = if tile.sees_outside { 1.0 } else { timings.untested_stream_pace };
    match tile.stream {
        Some(_) => (timings.busy_threads / (waves * threads as f32)).max(1.0) * stream_pace,
        None if is_small && waves >= timings.small_tile_waves => timings.small_tile_pace,
        None => 1.0,
    }
}

/// A copy of the tile's views to their ping-pong buffers.
pub fn copy_time(range: Shape, work: &CellWork, timings: &Timings) -> f32 {
    timings.dispatch + range.count() as f32 * work.traffic as f32 / timings.bytes_per_microsecond
}

/// The best of the tiles that fit the device.
pub fn best_tile(mut fitting: Vec<Tile>, work: &CellWork, tiles: &Tiles, timings: &Timings) -> Option<Tile> {
    fitting.retain(|tile| {
        tile.items_per_thread * work.register_bytes <= tiles.register_bytes
            && work.bytes_of_areas(tile) <= tiles.area_bytes
            && (work.has_constant_offsets || tile.items_per_thread <= tiles.items_with_varying_offsets)
    });
    if tiles.picks_by_width {
        fitting.dedup_by_key(|tile| Tile { alternates_areas: true, ..*tile });
        let width = fitting.first()?.range[0] as usize;
        return Some(fitting[width % fitting.len()]);
    }
    fitting.into_iter().min_by(|a, b| tiled_time(a, work, timings).total_cmp(&tiled_time(b, work, timings)))
}
