//! The cost model: every size and threshold that is a matter of speed, and not of what is legal.
//!
//! Times are in microseconds on a large discrete GPU, measured through Chromium on an H100. A smaller GPU has less
//! bandwidth for its dispatch cost, so what pays there pays on it too. A software adapter has rules of its own.
//!
//! `Optimize::Always` brings each threshold of size down, so that small tests run the code that large launches get.

use super::{
    Optimize,
    needs::Needs,
    part::{Part, Phase},
    program::Tile,
    reduction::Strategy,
    tile::Chunk,
};
use crate::{
    Shape,
    kernel::{Edge, Near, Reach},
    layout::View,
    resource::Target,
    task::{Access, Task},
};

/// The threads of a group, where the runtime chooses. Every device allows this many.
pub const GROUP: u32 = 256;
/// Enough groups to fill a GPU, and few enough partial results for one group to finish at once.
const REDUCING_GROUPS: u32 = 1024;
/// The same, where each loads for several steps ahead.
const AHEAD_GROUPS: u32 = 512;
/// The elements of a buffer that stays in the nearest cache.
pub const SMALL_TABLE: u32 = 256;
const BLOCK_TRANSFER_BYTES: u32 = 1 << 16;
/// The passes that a loop over a buffer takes at a time.
pub const UNROLLED_PASSES: u32 = 4;
/// A tile must promise at most this share of the plain time.
pub const WORTHWHILE: f32 = 0.85;

/// With `Optimize::Always`: the least that counts as large, and the groups that take turns at up to so many items.
const FORCED_SIZE: u32 = 8 * GROUP;
const FORCED_GROUPS: u32 = 3;
const FORCED_GROUPS_ITEMS: u32 = 1 << 16;

/// The least that a dispatch takes, and how much of that its own work cannot hide.
const DISPATCH: f32 = 2.9;
const DISPATCH_GAP: f32 = 2.4;
const BYTES_PER_MICROSECOND: f32 = 2.2e6;
const CORES: f32 = 132.0;
/// On one core: a unit of a kernel's cost for one item, and for a tile's cell if it is index work, which is done once.
const ITEM_OPERATION: f32 = 6e-6;
const CELL_OPERATION: f32 = 2.3e-6;
/// How much of a stencil's cost is taken to be index work, for each of its first few lookups.
const INDEX_WORK: u32 = 13;
const CHEAP_LOOKUPS: u32 = 12;
/// On one core: setting up a cell, and each byte that it loads or stores.
const CELL_START: f32 = 2e-4;
const CELL_BYTE: f32 = 2e-5;
const BARRIER: f32 = 0.02;

/// The threads along each axis, then the cells that each takes along the last, by the range's dimensions.
/// More cells to a thread were no faster, and take long to compile.
const TILES: [&[([u32; 3], u32)]; 3] = [
    &[([256, 1, 1], 3), ([1024, 1, 1], 3)],
    &[([16, 16, 1], 1), ([32, 8, 1], 4), ([48, 16, 1], 3), ([64, 8, 1], 4), ([64, 16, 1], 4), ([64, 16, 1], 5)],
    &[([8, 8, 4], 3), ([16, 16, 4], 4)],
];
/// The registers that a thread of a tile may fill, in bytes.
const TILE_REGISTER_BYTES: u32 = 160;

pub fn has_software_rules(target: &Target, optimize: Optimize) -> bool {
    target.info.software && optimize != Optimize::Always
}

fn is_large(size: u32, least: u32, optimize: Optimize) -> bool {
    size >= if optimize == Optimize::Always { FORCED_SIZE } else { least }
}

pub fn suits_blocks(bytes: u32, optimize: Optimize) -> bool {
    is_large(bytes, BLOCK_TRANSFER_BYTES, optimize)
}

/// On a CPU one group has one core, so there little but a reduction gains.
pub fn suits_one_group(phase: &Phase, target: &Target, optimize: Optimize) -> bool {
    let most = match optimize {
        Optimize::Always => 1024,
        _ if target.info.software && phase.needs.reductions == 0 => 64,
        _ => 32_768 / phase.needs.cost.max(8),
    };
    phase.count() <= most
}

/// On a CPU each group's barriers are dear, and a few groups fill the cores.
pub fn reducing_groups(items: u32, target: &Target, optimize: Optimize) -> u32 {
    if has_software_rules(target, optimize) { 16 } else { striding_groups(items, false, optimize) }
}

/// The most groups that a phase gets if each has a start or an end of its own to pay for.
pub fn striding_groups(items: u32, loads_ahead: bool, optimize: Optimize) -> u32 {
    match optimize {
        Optimize::Always if items <= FORCED_GROUPS_ITEMS => FORCED_GROUPS,
        _ if loads_ahead => AHEAD_GROUPS,
        _ => REDUCING_GROUPS,
    }
}

fn large_group(target: &Target) -> u32 {
    target.limits.group_size.min(1024)
}

/// The threads of a group that counts in shared bins. With fewer and larger groups there are fewer copies to join.
fn binning_threads(items: u32, target: &Target, optimize: Optimize) -> u32 {
    let pays = !has_software_rules(target, optimize) && is_large(items, 1 << 18, optimize);
    if pays { large_group(target) } else { GROUP }
}

/// The groups that a reduction can use well. One that leaves many bins should have many items to show for it.
pub fn groups_for_bins(
    strategy: Strategy,
    bins: u32,
    items: u32,
    group: Option<[u32; 3]>,
    target: &Target,
    optimize: Optimize,
) -> u32 {
    let size = group.map_or(GROUP, |group| group.iter().product());
    let groups = |each: u32| items.div_ceil(each.max(size));
    match strategy {
        Strategy::Private(_) => groups(bins * size),
        // Once each core has a group, more items to each pay better than more groups.
        Strategy::Columns { .. } => groups(bins * size).min(groups(2 * bins * size).max(128)),
        Strategy::Shared(_) if group.is_none() => {
            groups(bins / 4).min(REDUCING_GROUPS * GROUP / binning_threads(items, target, optimize))
        }
        Strategy::PerItem => groups(bins.saturating_mul(size) / 4),
        _ => groups(bins / 4),
    }
}

/// A software adapter runs every case of the loop that a long, irregular run would become.
pub fn suits_one_shader(needs: &Needs, target: &Target, optimize: Optimize) -> bool {
    !has_software_rules(target, optimize) || needs.forms.len() <= 2 || needs.rows <= 64
}

/// Narrow stores that are not whole words need atomics.
pub fn packs(phase: &Phase) -> bool {
    phase.registers.iter().any(|register| register.store.is_some() && register.view.ty.stride() < 4)
}

/// Each lane is one more copy of the code.
pub fn suits_lanes(phase: &Phase, lanes: u32, optimize: Optimize) -> bool {
    if optimize == Optimize::Always {
        return lanes == 4 || phase.count() >= FORCED_SIZE;
    }
    // The items can share each load from a table.
    let shares =
        phase.needs.accesses.iter().any(|access| !access.writes && (2..=SMALL_TABLE).contains(&access.view.len()));
    let (most_cost, least_items) = match lanes {
        5.. => (16, lanes << 17),
        _ if packs(phase) => (400, 1 << 12),
        _ if phase.needs.reductions > 0 => (800, 1 << 19),
        _ => (if shares { 400 } else { 48 }, 1 << 19),
    };
    phase.needs.cost <= most_cost && phase.count() >= least_items
}

/// A thread waits for the table before its first load, and with several short items it waits once for all.
pub fn steps(phase: &Phase, target: &Target, optimize: Optimize) -> u32 {
    // A thread that loads from a line of the cache that it has just stored to waits for that store.
    let shares_lines =
        |access: &Access| access.loads && !(access.view.is_dense() && access.view.offset.is_multiple_of(32));
    // Whole vectors from one buffer to another keep the memory busy as it is.
    let streams = matches!(&phase.needs.accesses[..], [a, b] if a.view.ty.stride() == 16 && b.view.ty.stride() == 16);
    let pays = !target.info.software
        && !streams
        && !phase.needs.written().any(shares_lines)
        && phase.count() >= 1 << 20
        && phase.needs.cost <= 1000;
    if pays || (optimize == Optimize::Always && phase.count() > 2 * GROUP) { 4 } else { 1 }
}

/// A light reduction waits for memory. Its threads then load for several steps at once.
pub fn steps_ahead(phase: &Phase, lanes: u32, optimize: Optimize) -> u32 {
    let only_loads = phase.registers.iter().all(|register| register.store.is_none());
    let is_light = lanes == 4 && phase.registers.len() <= 2 && phase.needs.cost <= 48;
    if phase.needs.reductions > 0 && only_loads && is_light && is_large(phase.count(), 1 << 23, optimize) {
        4
    } else {
        1
    }
}

/// Every item repeats a folded stage, and on a CPU the items of a group take turns.
pub fn suits_folding(scalar: &Part, consumer: &Part, target: &Target) -> bool {
    scalar.needs.cost <= 128 && (!target.info.software || consumer.phases[0].count() <= 4096)
}

/// Both sides of every branch then run.
pub fn suits_predication(task: &Task) -> bool {
    task.instance.can_predicate() && (task.analysis.cost <= 160 || !task.analysis.branches)
}

/// With the shape in the code, the checks on a small table's indices fold away. Few items would not repay the compile.
pub fn suits_fixed_shape(view: &View, items: u32, optimize: Optimize) -> bool {
    optimize != Optimize::Off && view.len() <= SMALL_TABLE && is_large(items, 1 << 16, optimize)
}

/// A software adapter runs every part's code for every group, so there only small parts with the same code gain.
pub fn suits_merging(part: &Part, brings_code: bool, target: &Target, optimize: Optimize) -> bool {
    let count = part.phases[0].count();
    optimize == Optimize::Always || if target.info.software { count <= GROUP && !brings_code } else { count <= 1 << 20 }
}

/// The threads in each of a part's groups.
pub fn threads(part: &Part, target: &Target, optimize: Optimize) -> u32 {
    let exceeds_group = |phase: &Phase| phase.count() > GROUP;
    let strategies = || part.stages().flat_map(|stage| &stage.reductions).map(|reduction| reduction.reducer.strategy);
    match (&part.tile, part.phases[0].group) {
        (Some((tile, _)), _) => tile.threads.iter().product(),
        (_, Some(group)) => group.iter().product(),
        _ if strategies().any(|strategy| matches!(strategy, Strategy::Columns { .. })) => GROUP,
        _ if part.phases.len() > 3 && part.phases.iter().any(exceeds_group) => large_group(target),
        _ if strategies().any(|strategy| matches!(strategy, Strategy::Shared(_))) => {
            binning_threads(part.phases[0].count(), target, optimize)
        }
        _ => GROUP,
    }
}

/// The shape of groups for a phase that reaches around in several dimensions.
pub fn block(phase: &Phase, range: Shape, threads: u32) -> Option<[u32; 3]> {
    let scattered = phase
        .needs
        .accesses
        .iter()
        .any(|access| access.view.len() > 1 && (access.reach != Reach::Own || !access.view.is_dense()));
    let [width, height, depth] = range.size.map(|extent| extent.clamp(1, 1 << 16).next_power_of_two());
    let rows = threads / width.min(32).min(threads);
    let y = height.min(rows);
    let z = depth.min(rows / y);
    (scattered && !range.is_line() && threads.is_power_of_two()).then_some([threads / y / z, y, z])
}

fn traffic(needs: &Needs) -> f32 {
    needs
        .accesses
        .iter()
        .map(|access| access.view.span().len() as f32 * (f32::from(access.loads) + f32::from(access.writes)))
        .sum()
}

/// One phase in a dispatch of its own.
pub fn plain(needs: &Needs, range: Shape) -> f32 {
    // Outside a tile, an index wraps by a division that is not by a constant.
    let wraps =
        needs.accesses.iter().any(|access| matches!(access.reach, Reach::Near(near) if near.edge == Edge::Wrapped));
    let cost = (needs.cost as f32 + 12.0) * if wraps { 3.0 } else { 1.0 };
    let compute = range.count() as f32 * cost * ITEM_OPERATION / CORES;
    DISPATCH.max(DISPATCH_GAP + compute.max(traffic(needs) / BYTES_PER_MICROSECOND))
}

/// One phase for one cell of a tile, on one core. `near` says how it reads its neighbours.
pub fn sweep(phase: &Phase, near: &[Near]) -> f32 {
    let lookups = phase.stages.iter().map(|stage| stage.task.analysis.lookups.min(CHEAP_LOOKUPS)).sum::<u32>();
    let (needs, saved) = (&phase.needs, phase.needs.cost.min(INDEX_WORK * lookups));
    // With offsets that vary, no neighbour comes from a register.
    let loads = 14 * near.iter().filter(|near| !near.exact).count() as u32;
    (saved + loads) as f32 * CELL_OPERATION + (needs.cost - saved) as f32 * ITEM_OPERATION
}

/// The fastest tile for these phases, and its time. A tile that stands `alone` pays for a copy to its twin.
pub fn best_tile(chunk: &Chunk, target: &Target, alone: bool, optimize: Optimize) -> Option<(Tile, f32)> {
    let Chunk { cost, phases, range, halo, radius, edge, .. } = chunk;
    let axis = range.size.iter().rposition(|extent| *extent > 1).unwrap_or(0);
    let memory = range.count() as f32 * chunk.traffic as f32 / BYTES_PER_MICROSECOND;
    let copy = if alone && chunk.reloads { DISPATCH + memory } else { 0.0 };
    let timed = |&(threads, lanes): &([u32; 3], u32)| {
        let tile = Tile { range: range.size, threads, axis, lanes, halo: *halo, radius: *radius, edge: *edge };
        let fits = threads.iter().product::<u32>() <= target.limits.group_size
            && (0..3).all(|axis| halo[axis] < tile.size()[axis].div_ceil(2))
            && (tile.padded_cells() + 4) * chunk.shared_bytes <= target.limits.local_memory_bytes
            && lanes * chunk.register_bytes <= TILE_REGISTER_BYTES
            // A longer strip pays only where the neighbours along it come from registers.
            && (lanes <= 4 || chunk.exact);
        fits.then(|| {
            let (groups, cells) =
                (tile.groups().iter().product::<u32>() as f32, tile.size().iter().product::<u32>() as f32);
            let cell = CELL_START + chunk.traffic as f32 * CELL_BYTE + cost;
            let work = ((groups / CORES).ceil() * cells * cell).max(memory);
            (tile, DISPATCH_GAP + work + *phases as f32 * BARRIER + copy)
        })
    };
    let fitting: Vec<(Tile, f32)> = TILES[axis].iter().filter_map(timed).collect();
    if optimize == Optimize::Always {
        // The large tiles are fastest only on large ranges, so here the range's width picks any that fits.
        let choice = range.size[0] as usize % fitting.len().max(1);
        return fitting.into_iter().nth(choice);
    }
    fitting.into_iter().min_by(|a, b| a.1.total_cmp(&b.1))
}
