//! What the phases of a tile, its *sweeps*, pass to each other. Tiling, registers and mapping all go by this.

use crate::{
    kernel::{Reach, Tap},
    layout::View,
    plan::form::{
        part::Tiling,
        phase::Phase,
        tile::{Exchange, Margins, Sweep},
        usage::ResourceUsage,
    },
    task::Access,
    util::intern,
};

/// A view that the threads store in workgroup memory before a sweep, so that their neighbours can read it.
pub struct Shown<'a> {
    pub view: &'a View,
    pub area: usize,
}

/// The views that a tile must hold in registers: all that it writes.
pub fn held_views(usage: &ResourceUsage) -> Vec<&View> {
    let mut views = Vec::new();
    for access in usage.written() {
        intern(&mut views, &access.view);
    }
    views
}

fn is_exchanged(access: &Access, held: &[&View]) -> bool {
    matches!(access.reach, Reach::Near(_)) && held.contains(&&access.view)
}

/// The held views that a sweep reads at neighbouring cells.
pub fn exchanged_views<'a>(phase: &'a Phase, held: &[&View]) -> Vec<&'a View> {
    let mut views = Vec::new();
    for access in phase.usage().accesses.iter().filter(|access| is_exchanged(access, held)) {
        intern(&mut views, &access.view);
    }
    views
}

/// Those of all its loads from them.
pub fn taps(phase: &Phase, held: &[&View]) -> Vec<Tap> {
    let mut taps = Vec::new();
    for stage in phase.stages() {
        for access in stage.accesses.iter().filter(|access| is_exchanged(access, held)) {
            taps.extend_from_slice(&stage.task.taps(access));
        }
    }
    taps
}

pub fn writes(phase: &Phase, view: &View) -> bool {
    phase.usage().written().any(|access| access.view == *view)
}

/// For each sweep, what is shown before it. If sweeps take the even and the odd areas in turn, one barrier keeps each
/// from overwriting what the one before still reads.
pub fn shown_views<'a>(
    phases: impl IntoIterator<Item = &'a Phase>,
    held: &[&View],
    alternates_areas: bool,
) -> Vec<Vec<Shown<'a>>> {
    let mut first_area = 0;
    let shown = |phase| {
        let views = exchanged_views(phase, held);
        if alternates_areas && !views.is_empty() {
            first_area = 1 - first_area;
        }
        views.into_iter().zip((first_area..).step_by(2)).map(|(view, area)| Shown { view, area }).collect()
    };
    phases.into_iter().map(shown).collect()
}

/// Whether the first of the sweeps to touch the view sees what was there before, or may leave it there.
pub fn needs_contents<'a>(phases: impl IntoIterator<Item = &'a Phase>, view: &View) -> bool {
    let accesses = |phase: &'a Phase| phase.usage().accesses.iter().filter(|access| access.view == *view);
    let first = phases.into_iter().find(|phase| accesses(phase).next().is_some());
    first.is_none_or(|phase| accesses(phase).any(|access: &Access| access.loads || !access.overwrites))
}

/// For each sweep of a stream, how many planes it runs behind the one that is loaded. `reaches` are those of the sweeps.
///
/// The first lags by one more than it must, so that a load has a whole step in which to arrive.
pub fn lags(reaches: &[Margins], shown_radius: u32) -> Vec<u32> {
    let mut lag = 1;
    let mut still_needed = shown_radius;
    let next = |reach: &Margins| {
        lag += reach.after[2].max(still_needed);
        still_needed = reach.before[2];
        lag
    };
    reaches.iter().map(next).collect()
}

/// One for each phase of a tiled part.
pub fn plan(phases: &[Phase], usage: &ResourceUsage, Tiling { tile, registers }: &Tiling) -> Vec<Sweep> {
    let held = held_views(usage);
    let planes = match tile.stream {
        Some(stream) => {
            let reaches: Vec<Margins> = phases.iter().map(|phase| Margins::of(&taps(phase, &held))).collect();
            lags(&reaches, stream.shown_radius).into_iter().map(|lag| stream.window - 1 - lag).collect()
        }
        None => vec![0; phases.len()],
    };
    let sweep = |((phase, shown), plane): ((&Phase, Vec<Shown>), u32)| {
        let exchange = |Shown { view, area }| {
            let register = registers.iter().position(|register| register.view == *view)?;
            Some(Exchange { register, area, is_in_place: writes(phase, view) })
        };
        let renewed = (0..registers.len()).filter(|number| !needs_contents([phase], &registers[*number].view));
        Sweep { exchanges: shown.into_iter().filter_map(exchange).collect(), renewed: renewed.collect(), plane }
    };
    phases.iter().zip(shown_views(phases, &held, tile.alternates_areas)).zip(planes).map(sweep).collect()
}
