//! Stencil tiling: several sweeps run in one dispatch, each group on its own tile.
//!
//! A tile is larger than the cells that it stores, by a halo. Each sweep spoils a rim as wide as its reach, and the
//! halo is the sum of those. Every cell of a tile stands for a real item and runs the user's kernel unchanged.

use super::{
    Optimize, Pass, Planner, cost,
    explain::Why,
    needs::Needs,
    part::{Part, Phase, runs},
    program::Tile,
    registers::can_hold,
};
use crate::{
    Shape,
    kernel::{Edge, Near, Reach},
    layout::View,
    task::Access,
};

/// The most phases in one tiled dispatch.
const DEEPEST: usize = 32;

fn near(access: &Access) -> Option<Near> {
    if let Reach::Near(near) = access.reach { Some(near) } else { None }
}

/// Whether a phase may run more than once for an item, and on a spoiled rim's values.
fn can_tile(part: &Part) -> bool {
    part.only().is_some_and(|phase| {
        let suits = |stage: &super::part::Stage| {
            let fits = |access: &Access| {
                (!access.writes || access.reach == Reach::Own && can_hold(phase, stage, access))
                    && (near(access).is_none() || stage.task.range.size == phase.range.size)
            };
            stage.reductions.is_empty() && stage.accesses.iter().all(fits)
        };
        phase.is_free() && !phase.needs.duration.is_unbounded() && phase.stages.iter().all(suits)
    })
}

/// The range, unless any with as many items would do.
fn shape_of(phase: &Phase) -> Option<Shape> {
    (phase.range.rank > 1 || phase.needs.accesses.iter().any(|access| near(access).is_some())).then_some(phase.range)
}

/// The views that a tile holds in registers.
pub fn held(needs: &Needs) -> Vec<&View> {
    let mut views = Vec::new();
    needs.written().for_each(|access| _ = crate::util::intern(&mut views, &access.view));
    views
}

/// The views that a phase reads from its neighbours' registers, and how far it reaches.
fn exchanged<'a>(phase: &'a Phase, held: &[&View]) -> impl Iterator<Item = (&'a View, Near)> {
    phase
        .needs
        .accesses
        .iter()
        .filter(|access| held.contains(&&access.view))
        .filter_map(|access| Some((&access.view, near(access)?)))
}

/// For each phase, those views, each with the area of workgroup memory where it is shown. Phases take the even and the
/// odd areas in turn, so one barrier keeps each from overwriting what the one before still reads.
pub fn exchanges<'a>(phases: impl IntoIterator<Item = &'a Phase>, held: &[&View]) -> Vec<Vec<(&'a View, usize)>> {
    let mut turn = 0;
    let exchange = |phase| {
        let mut views = Vec::new();
        exchanged(phase, held).for_each(|(view, _)| _ = crate::util::intern(&mut views, view));
        turn ^= usize::from(!views.is_empty());
        views.into_iter().zip((turn..).step_by(2)).collect()
    };
    phases.into_iter().map(exchange).collect()
}

/// Whether the first of the phases to touch the view sees what was there before, or may leave it there.
pub fn needs_contents<'a>(phases: impl IntoIterator<Item = &'a Phase>, view: &View) -> bool {
    let of_view = |phase: &'a Phase| phase.needs.accesses.iter().filter(|access| access.view == *view);
    phases
        .into_iter()
        .find(|phase| of_view(phase).next().is_some())
        .is_none_or(|phase| of_view(phase).any(|access| access.loads || !access.overwrites))
}

/// What tiling some consecutive phases would take.
pub struct Chunk {
    /// Of all phases, for one cell.
    pub cost: f32,
    pub phases: u32,
    pub range: Shape,
    pub halo: [u32; 3],
    pub radius: [u32; 3],
    pub edge: Edge,
    /// Every neighbour lies at a constant offset.
    pub exact: bool,
    /// The bytes of one cell in workgroup memory, and in registers.
    pub shared_bytes: u32,
    pub register_bytes: u32,
    /// The bytes of one item that are loaded from buffers, and that are likely to be stored.
    pub traffic: u32,
    /// It loads a view that it stores, which takes a twin.
    pub reloads: bool,
}

impl Planner<'_> {
    fn chunk(&self, parts: &[Part], needs: &Needs, range: Shape) -> Option<Chunk> {
        let held = held(needs);
        let is_held = |access: &Access| access.reach != Reach::Any && held.contains(&&access.view);
        let is_sound = |access: &Access| {
            held.iter().all(|view| !view.overlaps(&access.view) || (is_held(access) && **view == access.view))
        };
        if !needs.accesses.iter().all(is_sound) || self.excess(needs, held.len()).is_some() {
            return None;
        }
        let (mut halo, mut radius, mut edge, mut cost) = ([0u32; 3], [0; 3], Edge::Open, 0.0);
        let (mut areas, mut exact) = (Vec::new(), true);
        for (part, shown) in parts.iter().zip(exchanges(parts.iter().map(|part| &part.phases[0]), &held)) {
            let mut reach = [0; 3];
            shown.iter().for_each(|(view, area)| _ = crate::util::intern(&mut areas, (&view.ty, *area)));
            let nears: Vec<Near> = exchanged(&part.phases[0], &held).map(|entry| entry.1).collect();
            cost += cost::sweep(&part.phases[0], &nears);
            for near in nears {
                (edge, exact) = (edge.with(near.edge)?, exact && near.exact);
                reach = [0, 1, 2].map(|axis| reach[axis].max(near.radius[axis]));
            }
            halo = [0, 1, 2].map(|axis| halo[axis].saturating_add(reach[axis]));
            radius = [0, 1, 2].map(|axis| radius[axis].max(reach[axis]));
        }
        // A linear index must name one row only.
        let is_clear = edge == Edge::Wrapped || (0..3).all(|axis| radius[axis] < range.size[axis].div_ceil(2));
        let bytes = |views: &[&View]| views.iter().map(|view| view.ty.register_size()).sum();
        let (shared_bytes, register_bytes) = (areas.iter().map(|area| area.0.register_size()).sum(), bytes(&held));
        let is_loaded = |view: &&View| needs_contents(parts.iter().map(|part| &part.phases[0]), view);
        let (loaded, is_kept): (Vec<&View>, _) =
            (held.iter().copied().filter(is_loaded).collect(), |view: &&View| !self.memories[view.allocation].local);
        let inputs =
            needs.accesses.iter().filter(|access| !held.contains(&&access.view) && access.view.len() >= range.count());
        let stored =
            held.iter().copied().filter(is_kept).map(|view| view.ty.stride()).max().unwrap_or(4).max(bytes(&loaded));
        let traffic = inputs.map(|access| access.view.ty.stride()).sum::<u32>() + bytes(&loaded) + stored;
        let (phases, reloads) = (needs.phases, !loaded.is_empty());
        is_clear.then_some(Chunk {
            cost,
            phases,
            range,
            halo,
            radius,
            edge,
            exact,
            shared_bytes,
            register_bytes,
            traffic,
            reloads,
        })
    }

    /// How many of these parts to tile together, and how.
    fn best_tile(&self, parts: &[Part], range: Shape, is_first: bool) -> Option<(usize, Tile)> {
        let (mut needs, mut plain, mut best, mut best_saving) = (Needs::default(), 0.0, None::<(usize, Tile)>, 0.0);
        let mut best_ratio = if self.optimize == Optimize::Always { f32::INFINITY } else { cost::WORTHWHILE };
        for count in 1..=parts.len().min(DEEPEST) {
            needs.absorb(&parts[count - 1].needs);
            plain += cost::plain(&parts[count - 1].needs, range);
            let Some(chunk) = self.chunk(&parts[..count], &needs, range) else { break };
            let Some((tile, time)) =
                cost::best_tile(&chunk, self.target, is_first && count == parts.len(), self.optimize)
            else {
                break;
            };
            if !needs.duration.fits_one_dispatch(tile.lanes) {
                break;
            }
            // A last phase cannot be tiled by itself, so whatever it saves here counts.
            let ends_run = count == parts.len()
                && best.as_ref().is_some_and(|(taken, _)| count - taken <= 1)
                && plain - time > best_saving;
            if count > 1 && chunk.shared_bytes > 0 && (time / plain < best_ratio || ends_run) {
                (best, best_ratio, best_saving) = (Some((count, tile)), time / plain, plain - time);
            }
        }
        best
    }

    pub(super) fn tile(&mut self, mut parts: Vec<Part>) -> Vec<Part> {
        let mut stencils =
            parts.iter_mut().filter(|part| part.reason.is_some_and(|reason| reason.why == Why::Neighbours)).peekable();
        if stencils.peek().is_none() {
            return parts;
        }
        let software = cost::has_software_rules(self.target, self.optimize);
        for part in stencils {
            let why = if software {
                Why::NeighboursOnSoftware
            } else if can_tile(part) {
                Why::Neighbours
            } else {
                Why::NeighboursUntileable
            };
            part.reason.iter_mut().for_each(|reason| reason.why = why);
        }
        if software {
            return parts;
        }
        let range_of = |run: &[Part]| run.iter().find_map(|part| shape_of(&part.phases[0]));
        let joins = |run: &[Part], part: &Part| {
            let shapes_agree = range_of(run).zip(shape_of(&part.phases[0])).is_none_or(|(a, b)| a.size == b.size);
            run[0].phases[0].count() == part.phases[0].count() && shapes_agree && can_tile(&run[0]) && can_tile(part)
        };
        let mut tiled = Vec::new();
        for mut run in runs(parts, &joins) {
            let (range, mut choices, mut at) = (range_of(&run), Vec::new(), 0);
            while at < run.len() {
                let choice =
                    range.filter(|_| run.len() > 1).and_then(|range| self.best_tile(&run[at..], range, at == 0));
                at += choice.as_ref().map_or(1, |choice| choice.0);
                choices.push(choice);
            }
            let mut rest = run.drain(..);
            for choice in choices {
                tiled.extend(rest.next());
                if let (Some((count, tile)), Some(host)) = (choice, tiled.last_mut()) {
                    rest.by_ref().take(count - 1).for_each(|part| Part::append(host, part));
                    host.tile = Some((tile, Vec::new()));
                    host.passes.add_if(true, Pass::Tile);
                }
            }
        }
        tiled
    }
}
