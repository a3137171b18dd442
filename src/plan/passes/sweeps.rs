//! What the phases of a tile, its *sweeps*, pass to each other. Tiling, registers and mapping all go by this.

use crate::{
    kernel::{Near, Reach},
    layout::View,
    plan::form::{phase::Phase, usage::ResourceUsage},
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

/// The held views that a sweep reads at neighbouring cells, and how far it reaches.
pub fn neighbour_reads<'a>(phase: &'a Phase, held: &[&View]) -> impl Iterator<Item = (&'a View, Near)> {
    phase.usage().accesses.iter().filter_map(|access| match access.reach {
        Reach::Near(near) if held.contains(&&access.view) => Some((&access.view, near)),
        _ => None,
    })
}

/// For each sweep, what is shown before it. Sweeps take the even and the odd areas in turn, so one barrier keeps each
/// from overwriting what the one before still reads.
pub fn shown_views<'a>(phases: impl IntoIterator<Item = &'a Phase>, held: &[&View]) -> Vec<Vec<Shown<'a>>> {
    let mut first_area = 0;
    let shown = |phase| {
        let mut views = Vec::new();
        for (view, _) in neighbour_reads(phase, held) {
            intern(&mut views, view);
        }
        if !views.is_empty() {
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
