//! Independent small parts share one dispatch, each with its own groups.

use super::{
    Planner, cost,
    duration::Duration,
    footprint::Footprint,
    part::{Part, predecessors},
    program::MAX_ROWS,
};
use crate::{resource::Life, util::intern};

/// How many dispatches are tried, both of the earliest that a part could join and of the latest.
const TRIED: usize = 4;

#[derive(Clone, Default)]
struct Load {
    bound: Vec<u32>,
    forms: Vec<u64>,
    rows: u32,
    footprint: Footprint,
    duration: Duration,
}

impl Planner<'_> {
    fn loaded(&self, load: &Load, part: &Part) -> Option<Load> {
        let (mut load, needs, limits) = (load.clone(), &part.needs, &self.target.limits);
        self.bind(needs, false, &mut load.bound);
        let known = load.forms.len();
        needs.forms.iter().for_each(|form| _ = intern(&mut load.forms, form.1));
        // Like parts combine their scalars through the same workgroup memory.
        if load.forms.len() > known || needs.footprint.workgroup_bytes > 4 * cost::GROUP {
            load.footprint.add(&needs.footprint);
        }
        load.duration = load.duration.beside(needs.duration);
        load.rows += needs.table_rows();
        let fits = load.bound.len() <= limits.buffers_per_kernel as usize
            && load.forms.len() <= self.form_limit
            && load.rows <= MAX_ROWS
            && load.footprint.fits(limits.local_memory_bytes)
            && load.duration.fits_one_dispatch(1);
        let is_ordinary = part.tile.is_none()
            && part.phases[0].group.is_none()
            && cost::threads(part, self.target, self.optimize) == cost::GROUP;
        (fits
            && is_ordinary
            && cost::suits_merging(part, known > 0 && load.forms.len() > known, self.target, self.optimize))
        .then_some(load)
    }

    pub(super) fn merge(&mut self, parts: Vec<Part>) -> Vec<Vec<Part>> {
        let predecessors = predecessors(&parts);
        let (mut dispatches, mut loads, mut homes) =
            (Vec::<Vec<Part>>::new(), Vec::<Option<Load>>::new(), Vec::<usize>::new());
        for (part, earlier) in parts.into_iter().zip(predecessors) {
            let (first, end) = (earlier.iter().map(|k| homes[*k as usize] + 1).max().unwrap_or(0), dispatches.len());
            // A temp that is written early holds its storage for longer.
            let starts_temp =
                part.needs.written().any(|access| self.memories[access.view.allocation].life == Life::Temp);
            let first = if starts_temp { first.max(end.saturating_sub(2)) } else { first };
            let join = |home: usize| {
                let load = loads[home].as_ref().filter(|_| dispatches[home][0].gate == part.gate)?;
                Some((home, Some(self.loaded(load, &part)?)))
            };
            let joined =
                (first..end).take(TRIED).chain((first + TRIED).max(end.saturating_sub(TRIED))..end).find_map(join);
            let (home, load) = joined.unwrap_or_else(|| (end, self.loaded(&Load::default(), &part)));
            if home == end {
                dispatches.push(Vec::new());
                loads.push(None);
            }
            loads[home] = load;
            dispatches[home].push(part);
            homes.push(home);
        }
        dispatches
    }
}
