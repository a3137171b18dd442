//! Thread mapping: decides each part's workgroup size, and which threads run which items of each phase.

use super::{context::Context, sweeps};
use crate::{
    Result, Shape,
    kernel::Reach,
    layout::View,
    plan::{
        form::{
            decisions::{Choice, Subject},
            loops::{LoopSchedule, THREADS},
            mapping::{ItemsPerThread, Style, ThreadMapping},
            part::{Part, Tiling},
            phase::{Phase, Register},
            reduction::Strategy,
            remarks::Pass,
            stage::Stage,
        },
        model::mapping as model,
    },
    resource::Life,
    task::{Access, CountedGroups},
    tuning::Scope,
};

/// The widest load.
const VECTOR_BYTES: u32 = 16;

const WORKGROUP_SIZES: [u32; 5] = [64, 128, 256, 512, 1024];
const ADJACENT_ITEMS: [u32; 3] = [16, 8, 4];
const BOX_WIDTHS: [u32; 4] = [8, 16, 32, 64];
const ROUNDS: [u32; 4] = [1, 2, 4, 8];

pub fn run(context: &mut Context, mut parts: Vec<Part>) -> Result<Vec<Part>> {
    for position in 0..parts.len() {
        let workgroup_size = workgroup_size(context, &parts[position], &|| has_independent_neighbour(&parts, position));
        let part = &mut parts[position];
        part.workgroup_size = workgroup_size;
        let mappings = match (part.tiling(), part.in_rows()) {
            (Some(tiling), _) => tile_mappings(part, tiling),
            (_, Some(in_rows)) => part.phases().iter().map(|phase| in_rows.split.mapping(phase)).collect(),
            _ => part.phases().iter().map(|phase| Mapper { context, part, phase }.mapping()).collect(),
        };
        if mappings.iter().any(|mapping| mapping.style == Style::Line && mapping.items_per_thread.adjacent > 1) {
            part.passes.add(Pass::Vectorize);
        }
        for (phase, mapping) in part.phases_mut().iter_mut().zip(mappings) {
            phase.mapping = Some(mapping);
        }
    }
    Ok(parts)
}

fn has_independent_neighbour(parts: &[Part], position: usize) -> bool {
    let around = &parts[position.saturating_sub(1)..parts.len().min(position + 2)];
    let conflicts = |part: &Part, access: &Access| part.usage().accesses.iter().any(|theirs| theirs.conflicts(access));
    around.windows(2).any(|pair| !pair[1].usage().accesses.iter().any(|access| conflicts(&pair[0], access)))
}

fn workgroup_size(context: &Context, part: &Part, could_merge: &dyn Fn() -> bool) -> u32 {
    let usual = context.model.workgroups.size;
    if let Some(tiling) = part.tiling() {
        return tiling.tile.workgroup_size();
    } else if let Some(in_rows) = part.in_rows() {
        return in_rows.split.threads;
    } else if let Some(shape) = part.first_phase().workgroup() {
        return shape.iter().product();
    } else if !part.first_phase().loops().is_whole() {
        return THREADS;
    } else if part
        .stages()
        .flat_map(Stage::reducers)
        .any(|reducer| matches!(reducer.strategy, Strategy::Columns { .. }))
    {
        // The columns were made for so many.
        return usual;
    }
    // With fewer threads than usual, each could have more iterations than the passes have allowed for.
    let least = if context.model.limits_loops { usual } else { 1 };
    let legal =
        || WORKGROUP_SIZES.into_iter().filter(|size| (least..=context.limits.group_size).contains(size)).collect();
    let preferred = model::workgroup_size(part, could_merge, &context.limits, context.model);
    context.decisions.decide(Subject::step(part.first_origin()), Choice::WorkgroupSize, preferred, &legal)
}

fn tile_mappings(part: &Part, tiling: &Tiling) -> Vec<ThreadMapping> {
    let tile = &tiling.tile;
    let mapping = |sweep| ThreadMapping {
        style: Style::Tile(sweep),
        items_per_thread: ItemsPerThread { adjacent: tile.lanes(), rounds: 1 },
        range: tile.range.into(),
        grid: tile.grid(),
        workgroups: tile.grid().iter().product::<u32>().max(1),
        is_strided: false,
    };
    sweeps::plan(part.phases(), part.usage(), tiling).into_iter().map(mapping).collect()
}

/// Maps a phase that is not tiled.
struct Mapper<'a> {
    context: &'a Context<'a>,
    part: &'a Part,
    phase: &'a Phase,
}

impl Mapper<'_> {
    fn mapping(&self) -> ThreadMapping {
        let phase = self.phase;
        let task = &phase.stages()[0].task;
        if let Some(size) = task.workgroup.filter(|_| phase.workgroup().is_some()) {
            if let Some(counted) = task.counted_groups {
                return self.in_counted_groups(size, counted);
            }
            let range = phase.range();
            let fills_range = task.end.is_none() && (0..3).all(|axis| range.size[axis].is_multiple_of(size[axis]));
            return self.in_boxes(range, size, 1, fills_range, 0);
        } else if let LoopSchedule::Split(split) = phase.loops() {
            let shares = phase.count().div_ceil(split.items_per_workgroup());
            return self.with_shares(Style::Split(split), ItemsPerThread::ONE, phase.range(), [shares, 1, 1]);
        } else if let LoopSchedule::Blocked(blocks) = phase.loops() {
            let range = task.range;
            return self.with_shares(Style::Blocked(blocks), ItemsPerThread::ONE, range, blocks.grid(range.size));
        } else if phase.is_single() || phase.finishes_bins_together() {
            return self.with_shares(Style::Together, ItemsPerThread::ONE, phase.range(), [phase.count(), 1, 1]);
        }
        let adjacent = self.adjacent_items();
        if adjacent > 1 {
            return self.in_line(ItemsPerThread { adjacent, rounds: self.rounds_of_vectors(adjacent) });
        }
        let range = self.range_of_own_elements();
        let fastest_axis = self.fastest_axis(range);
        let shape = self.workgroup_shape(range, fastest_axis);
        let rounds = self.rounds(1, model::rounds_of_items(phase, range, shape, self.context.model));
        match shape {
            Some(size) => self.in_boxes(range, size, rounds, false, fastest_axis),
            None => self.in_line(ItemsPerThread { adjacent, rounds }),
        }
    }

    fn in_line(&self, per_thread: ItemsPerThread) -> ThreadMapping {
        let share = self.part.workgroup_size * per_thread.adjacent * per_thread.rounds;
        self.with_shares(Style::Line, per_thread, self.phase.range(), [self.phase.count().div_ceil(share), 1, 1])
    }

    fn in_boxes(
        &self,
        range: Shape,
        size: [u32; 3],
        rounds: u32,
        fills_range: bool,
        fastest_axis: usize,
    ) -> ThreadMapping {
        let share = [size[0], size[1] * rounds, size[2]];
        let grid = [0, 1, 2].map(|axis| range.size[axis].div_ceil(share[axis]));
        let style = Style::Boxes { size, fills_range, is_one_row: grid[1..] == [1, 1], fastest_axis };
        self.with_shares(style, ItemsPerThread { adjacent: 1, rounds }, range, grid)
    }

    /// Enough workgroups to fill the GPU take turns at as many shares as the count gives. The reference, and a device
    /// that limits loops, start one for each share that there could be; or, with no bound on those, dispatch indirectly.
    fn in_counted_groups(&self, size: [u32; 3], counted: CountedGroups) -> ThreadMapping {
        let model = self.context.model;
        let mapping = self.in_boxes(self.phase.range(), size, 1, true, 0);
        let filling = model.workgroups.counted_threads.div_ceil(self.part.workgroup_size);
        let most = model.workgroups.few_for(self.phase.count()).unwrap_or(filling);
        let takes_turns = !model.limits_loops && model.scope > Scope::Nothing;
        if counted == CountedGroups::InGrid {
            let style = Style::Boxes { size, fills_range: true, is_one_row: false, fastest_axis: 0 };
            let workgroups = if takes_turns { most } else { mapping.workgroups };
            return ThreadMapping { style, workgroups, is_strided: takes_turns, ..mapping };
        }
        let workgroups = if takes_turns { mapping.workgroups.min(most) } else { mapping.workgroups };
        ThreadMapping { workgroups, is_strided: true, ..mapping }
    }

    /// Gives each share a workgroup, unless something bounds their number.
    fn with_shares(
        &self,
        style: Style,
        items_per_thread: ItemsPerThread,
        range: Shape,
        grid: [u32; 3],
    ) -> ThreadMapping {
        let reductions = self.phase.stages().iter().flat_map(Stage::started_reductions);
        let most = if self.part.is_serial() {
            Some(1)
        } else {
            let worthwhile = model::most_workgroups(self.part, range.count(), items_per_thread, self.context.model);
            let if_unsure = self.most_workgroups_if_unsure(&style, grid.iter().product(), items_per_thread);
            reductions.map(|reduction| reduction.workgroups).chain(worthwhile).chain(if_unsure).min()
        };
        let shares: u32 = grid.iter().product();
        let workgroups = shares.clamp(1, most.unwrap_or(u32::MAX));
        // A reduction always loops, so that one shader serves every size.
        let is_strided = shares > workgroups || self.phase.usage().reductions > 0;
        ThreadMapping { style, items_per_thread, range, grid, workgroups, is_strided }
    }

    /// A workgroup that finds nothing to do still takes time to start. With fewer, each takes turns for as long as there
    /// are items.
    fn most_workgroups_if_unsure(&self, style: &Style, shares: u32, per_thread: ItemsPerThread) -> Option<u32> {
        let is_counted = self.phase.stages()[0].task.end.is_some();
        let workgroups = &self.context.model.workgroups;
        let usual = if is_counted { workgroups.most_if_counted } else { workgroups.most_if_flagged };
        let most = workgroups.few_for(self.phase.count()).unwrap_or(usual);
        let items = shares.div_ceil(most).saturating_mul(per_thread.adjacent * per_thread.rounds);
        let is_legal = self.phase.workgroup().is_none() && self.allows_items_per_thread(items);
        if !(is_counted || self.part.gate.is_some()) || shares <= most || !is_legal {
            return None;
        }
        // Boxes that take turns are up to a fifth slower when they do run.
        let pays = *style == Style::Line && (is_counted || shares / most >= workgroups.least_flagged_turns);
        self.decide(Choice::WorkgroupsIfUnsure, pays.then_some(most), &|| vec![None, Some(most)])
    }

    fn decide<T: Copy + PartialEq>(&self, as_choice: fn(T) -> Choice, preferred: T, legal: &dyn Fn() -> Vec<T>) -> T {
        self.context.decisions.decide(Subject::step(self.phase.stages()[0].origin), as_choice, preferred, legal)
    }

    fn adjacent_items(&self) -> u32 {
        let Context { allocations, model: device, .. } = self.context;
        let is_table = |Access { view, .. }: &Access| {
            view.len() <= device.kernels.small_table_length || allocations[view.allocation].life == Life::Scratch
        };
        let pays = |adjacent: &u32| model::suits_vectors(self.phase, *adjacent, &is_table, device);
        let is_legal = |adjacent: &u32| self.allows_vectors(*adjacent);
        let preferred = ADJACENT_ITEMS.into_iter().filter(pays).find(is_legal).unwrap_or(1);
        self.decide(Choice::AdjacentItems, preferred, &|| {
            ADJACENT_ITEMS.into_iter().filter(is_legal).chain([1]).collect()
        })
    }

    /// Whether each thread can take this many adjacent items, and move their own elements as vectors.
    fn allows_vectors(&self, adjacent: u32) -> bool {
        let registers = &self.phase.registers;
        let mut own = self.phase.usage().accesses.iter().filter(|access| access.reach == Reach::Own);
        !registers.is_empty()
            && registers.iter().all(|register| self.moves_as_vector(register, adjacent))
            && own.all(|access| registers.iter().any(|register| register.view == access.view))
            && self.allows_items_per_thread(adjacent)
    }

    fn moves_as_vector(&self, Register { view, store, .. }: &Register, adjacent: u32) -> bool {
        let bytes = adjacent * view.ty.stride();
        let most_bytes = if adjacent > 4 { VECTOR_BYTES } else { 2 * VECTOR_BYTES };
        let has_planes = view.len() > self.phase.count();
        if has_planes
            || !view.is_dense()
            || !bytes.is_power_of_two()
            || bytes > most_bytes
            || !view.offset.is_multiple_of(bytes)
        {
            return false;
        }
        // The last vector is loaded and stored whole, so it must lie in the buffer, and may end only in padding.
        let allocations = &self.context.allocations;
        let is_inside = allocations.has_room_to_round(view, bytes);
        let ends_in_padding = bytes <= VECTOR_BYTES && view.span().end >= allocations[view.allocation].bytes;
        is_inside && (store.is_none() || view.len().is_multiple_of(adjacent) || ends_in_padding)
    }

    fn allows_items_per_thread(&self, items: u32) -> bool {
        let usage = if self.part.producers().is_empty() { self.phase.usage() } else { self.part.usage() };
        let model = self.context.model;
        !model.limits_loops
            || usage.items_per_thread.saturating_mul(items) <= usage.duration.most_items_per_thread(model)
    }

    /// Several rounds of vectors are loaded ahead, which only a phase that stores none may do.
    fn rounds_of_vectors(&self, adjacent: u32) -> u32 {
        if self.phase.registers.iter().any(|register| register.store.is_some()) {
            return 1;
        }
        self.rounds(adjacent, model::rounds_of_vectors(self.phase, adjacent, self.context.model))
    }

    fn rounds(&self, adjacent: u32, wanted: u32) -> u32 {
        let is_legal = |rounds: &u32| *rounds == 1 || self.allows_items_per_thread(adjacent * rounds);
        let preferred = if is_legal(&wanted) { wanted } else { 1 };
        self.decide(Choice::Rounds, preferred, &|| ROUNDS.into_iter().filter(is_legal).collect())
    }

    /// Items in a line that own the elements of a region take its shape, and so find them with no division.
    fn range_of_own_elements(&self) -> Shape {
        let phase = self.phase;
        let mut own =
            phase.usage().accesses.iter().filter(|access| access.reach == Reach::Own).map(|access| &access.view);
        match own.find(|view| !view.is_dense()) {
            Some(View { shape, .. })
                if phase.range().rank == 1 && phase.maps_freely() && shape.count() == phase.count() =>
            {
                *shape
            }
            _ => phase.range(),
        }
    }

    fn fastest_axis(&self, range: Shape) -> usize {
        if range.is_line() || self.context.model.loops.is_none() || self.context.model.scope == Scope::Nothing {
            return 0;
        }
        let legal = || (0..3).filter(|axis| range.size[*axis] > 1).collect();
        self.decide(Choice::FastestAxis, model::fastest_axis(self.phase, range), &legal)
    }

    fn workgroup_shape(&self, range: Shape, fastest_axis: usize) -> Option<[u32; 3]> {
        let threads = self.part.workgroup_size;
        if range.is_line() || !threads.is_power_of_two() {
            return None;
        }
        let usual = box_of(threads, model::box_width(self.phase, self.context.model), range, fastest_axis);
        let legal = || {
            let mut shapes = vec![None];
            shapes.extend(BOX_WIDTHS.map(|width| Some(box_of(threads, width, range, fastest_axis))));
            shapes.dedup();
            shapes
        };
        self.decide(Choice::WorkgroupShape, model::suits_boxes(self.phase).then_some(usual), &legal)
    }
}

/// A box of so many threads that is about this wide along the fastest axis, and no larger than the range where that
/// can be helped.
fn box_of(threads: u32, wanted_width: u32, mut range: Shape, fastest_axis: usize) -> [u32; 3] {
    range.size.swap(0, fastest_axis);
    let [most_width, most_height, most_depth] = range.size.map(|extent| extent.clamp(1, 1 << 16).next_power_of_two());
    let rows = threads / wanted_width.min(most_width).min(threads);
    let height = rows.min(most_height);
    let depth = (rows / height).min(most_depth);
    let mut size = [threads / height / depth, height, depth];
    size.swap(0, fastest_axis);
    size
}
