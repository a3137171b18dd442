//! Stencil tiling: several sweeps run in one part, each workgroup on a tile of its own.
//!
//! Tiles overlap by their halos, so an item may run more than once, and near the rim on stale values. Every cell stands
//! for a real item and runs the user's kernel.

use super::{
    context::Context,
    tile_shapes::{Prefix, Shapes},
};
use crate::{
    Result, Shape,
    plan::{
        form::{
            decisions::{Choice, Subject, TileChoice},
            order::runs,
            part::Part,
            remarks::Pass,
            stage::Stage,
            tile::Tile,
        },
        model::{
            runs::{Cut, Flips, Run},
            tiles as model,
        },
    },
    task::Access,
    tuning::DeviceModel,
    util::Set,
};

pub fn run(context: &mut Context, parts: Vec<Part>) -> Result<Vec<Part>> {
    let model = context.model;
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
            Some(range) => tile_run(&Shapes { context, tiles, range }, run, &mut tiled),
            None => tiled.extend(run),
        }
    }
    Ok(tiled)
}

/// Whether some allocation is both written and read at neighbours.
fn has_stencil(parts: &[Part]) -> bool {
    let accesses = || parts.iter().flat_map(|part| &part.usage().accesses);
    let stencil_inputs: Set<u32> =
        accesses().filter(|access| access.reads_neighbours()).map(|access| access.view.allocation).collect();
    accesses().any(|access| access.writes && stencil_inputs.contains(&access.view.allocation))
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

fn tile_run(shapes: &Shapes, run: Vec<Part>, tiled: &mut Vec<Part>) {
    let mut rest = run.into_iter();
    let mut flips = Flips::Even;
    while rest.len() > 0 {
        let choice = decide(shapes, rest.as_slice(), &mut flips);
        let Some(mut host) = rest.next() else { break };
        if let Some(TileChoice { depth, tile }) = choice {
            host.tile(rest.by_ref().take(depth - 1), tile, shapes.context.model);
            host.passes.add(Pass::Tile);
        }
        tiled.push(host);
    }
}

/// The tile that starts with the first of these parts, if any.
fn decide(shapes: &Shapes, parts: &[Part], flips: &mut Flips) -> Option<TileChoice> {
    if parts.len() < 2 {
        return None;
    }
    let legal = || {
        let mut choices = vec![None];
        for mut prefix in shapes.prefixes(parts).filter(|prefix| prefix.depth > 1 && prefix.exchanges) {
            // One set of areas is worth trying only where two do not fit.
            prefix.fitting.dedup_by_key(|tile| Tile { alternates_areas: true, ..*tile });
            choices.extend(prefix.fitting.iter().map(|tile| Some(TileChoice { depth: prefix.depth, tile: *tile })));
        }
        choices
    };
    let subject = Subject::step(parts[0].first_origin());
    shapes.context.decisions.decide(subject, Choice::Tile, fastest(shapes, parts, flips), &legal)
}

/// The depth and shape with which the run takes the least time.
fn fastest(shapes: &Shapes, parts: &[Part], flips: &mut Flips) -> Option<TileChoice> {
    let Shapes { context, tiles, range } = *shapes;
    let timings = &context.model.timings;
    let horizon = &parts[..parts.len().min(2 * tiles.depth)];
    let untiled: Vec<f32> = horizon.iter().map(|part| model::untiled_time(part.usage(), range, timings)).collect();
    let mut cuts = Vec::new();
    let mut best_tiles = Vec::new();
    let mut copy_time = 0.0;
    for Prefix { depth, fitting, exchanges, flips, work } in shapes.prefixes(parts) {
        let Some(tile) = model::best_tile(fitting, &work, tiles, timings) else { break };
        if depth > 1 && exchanges {
            let share = model::tiled_time(&tile, &work, timings) / untiled[..depth].iter().sum::<f32>();
            cuts.push(Cut { depth, share, flips });
            best_tiles.push(tile);
            copy_time = model::copy_time(range, &work, timings);
        }
    }
    let worthwhile_share = tiles.worthwhile_share;
    let position = if horizon.len() == parts.len() {
        Run { cuts: &cuts, untiled, worthwhile_share, copy_time }.first_cut(*flips)
    } else {
        let worthwhile = (0..cuts.len()).filter(|position| cuts[*position].share < worthwhile_share);
        worthwhile.min_by(|a, b| cuts[*a].share.total_cmp(&cuts[*b].share))
    };
    *flips = flips.after(position.map(|position| &cuts[position]));
    position.map(|position| TileChoice { depth: cuts[position].depth, tile: best_tiles[position] })
}
