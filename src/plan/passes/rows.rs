//! A run of parts whose items meet only within their own row becomes one part. Each workgroup takes a few rows through
//! all of its phases, and holds what those exchange in workgroup memory, as far as that fits.
//!
//! A run is parts that follow each other, so no order changes.

use std::ops::RangeInclusive;

use super::{context::Context, sweeps::needs_contents, uses::Uses};
use crate::{
    Result,
    kernel::Reach,
    layout::View,
    plan::{
        form::{
            decisions::{Choice, Subject},
            footprint::suits_register,
            part::Part,
            phase::Phase,
            remarks::Pass,
            rows::{Cut, HeldView, InRows, RowSplit},
            stage::{Stage, Work},
            usage::ResourceUsage,
        },
        model::rows as model,
    },
    task::{Access, Transfer},
    tuning::Rows,
    util::{common_divisor, intern},
};

const THREADS: [u32; 5] = [64, 128, 256, 512, 1024];

/// Takes only the runs that no tile could take whole, so that tiles do not cut those up.
pub fn run_before_tiles(context: &mut Context, parts: Vec<Part>) -> Result<Vec<Part>> {
    join_runs(context, parts, &|run| run.exchanged().any(|touched| touched.is_scattered))
}

pub fn run(context: &mut Context, parts: Vec<Part>) -> Result<Vec<Part>> {
    join_runs(context, parts, &|_| true)
}

fn join_runs(context: &Context, parts: Vec<Part>, is_wanted: &dyn Fn(&Run) -> bool) -> Result<Vec<Part>> {
    let Some(tuned) = context.model.rows.as_ref().filter(|_| parts.len() > 1) else { return Ok(parts) };
    let cuts: Vec<Cut> = [Cut::Rows, Cut::Columns].into_iter().filter(|cut| could_serve(*cut, &parts)).collect();
    if cuts.is_empty() {
        return Ok(parts);
    }
    let finder = Finder { context, tuned, cuts, is_wanted, uses: Uses::of_parts(&parts, &context.allocations) };
    let count = parts.len();
    let mut joined = Vec::with_capacity(count);
    let mut rest = parts.into_iter();
    while rest.len() > 0 {
        let (length, in_rows) = finder.first_run(rest.as_slice(), count - rest.len());
        let mut run = rest.by_ref().take(length);
        if let Some(in_rows) = in_rows
            && let Some(mut host) = run.next()
        {
            host.run_in_rows(&mut run, in_rows, context.model);
            host.passes.add(Pass::Rows);
            joined.push(host);
        }
        joined.extend(run);
    }
    Ok(joined)
}

/// Whether any index keeps to such rows, but for those that fusion serves.
fn could_serve(cut: Cut, parts: &[Part]) -> bool {
    let keeps_to_rows = |stage: &Stage| {
        stage.accesses.iter().any(|access| access.reach != Reach::Own && cut.rows_of(stage, access) > 1)
    };
    parts.iter().flat_map(Part::stages).any(keeps_to_rows)
}

/// All that the phases of a run do with one view.
#[derive(Clone)]
struct Touched {
    view: View,
    /// Every access keeps to so many rows.
    rows: u32,
    /// The most that any keeps to, but for those to own elements.
    finest_rows: u32,
    phases: RangeInclusive<usize>,
    is_written: bool,
    /// Some phase loads it after an earlier one has written it.
    is_handed_on: bool,
    is_plain: bool,
    /// Some index is no constant offset from the item's own.
    is_scattered: bool,
}

impl Touched {
    fn is_exchanged(&self) -> bool {
        self.is_written && self.phases.start() != self.phases.end()
    }
}

/// The phases of a run, summed up.
struct Run<'a> {
    cut: Cut,
    phases: Vec<&'a Phase>,
    views: Vec<Touched>,
    /// The different numbers of items.
    counts: Vec<u32>,
    usage: ResourceUsage,
}

impl<'a> Run<'a> {
    fn of(parts: &'a [Part], cut: Cut) -> Self {
        let mut run =
            Self { cut, phases: Vec::new(), views: Vec::new(), counts: Vec::new(), usage: ResourceUsage::default() };
        parts.iter().for_each(|part| run.add(part.first_phase()));
        run
    }

    fn add(&mut self, phase: &'a Phase) {
        for stage in phase.stages() {
            stage.accesses.iter().for_each(|access| self.add_access(stage, access));
        }
        intern(&mut self.counts, phase.count());
        self.usage.append(phase.usage());
        self.phases.push(phase);
    }

    fn add_access(&mut self, stage: &Stage, access: &Access) {
        let phase = self.phases.len();
        let rows = self.cut.rows_of(stage, access);
        let is_plain = access.operand.is_some_and(|operand| stage.task.instance.uses[operand].plain);
        let is_scattered = access.reach == Reach::Any;
        let finest_rows = if access.reach == Reach::Own { 1 } else { rows };
        let Some(known) = self.views.iter_mut().find(|known| known.view == access.view) else {
            let view = access.view.clone();
            self.views.push(Touched {
                view,
                rows,
                finest_rows,
                phases: phase..=phase,
                is_written: access.writes,
                is_handed_on: false,
                is_plain,
                is_scattered,
            });
            return;
        };
        known.rows = common_divisor(known.rows.into(), rows.into()) as u32;
        known.finest_rows = known.finest_rows.max(finest_rows);
        known.phases = *known.phases.start()..=phase;
        known.is_handed_on |= known.is_written && access.loads;
        known.is_written |= access.writes;
        known.is_plain &= is_plain;
        known.is_scattered |= is_scattered;
    }

    fn exchanged(&self) -> impl Iterator<Item = &Touched> {
        self.views.iter().filter(|touched| touched.is_exchanged())
    }

    fn rows(&self) -> u32 {
        let multiples = self.exchanged().map(|touched| touched.rows).chain(self.counts.iter().copied());
        multiples.map(u64::from).fold(0, common_divisor) as u32
    }

    /// Whether the latest phase meets anything through a different view, whose rows need not be the same.
    fn mixes_views(&self) -> bool {
        let mut latest = self.views.iter().filter(|touched| touched.phases.end() + 1 == self.phases.len());
        latest.any(|ours| {
            let clashes = |theirs: &Touched| (ours.is_written || theirs.is_written) && ours.view.overlaps(&theirs.view);
            self.views.iter().any(|theirs| theirs.view != ours.view && clashes(theirs))
        })
    }
}

/// A fill has no predecessor to show that it belongs to a run. It does if what follows it does.
fn is_fill(phase: &Phase) -> bool {
    phase.stages().iter().all(|stage| stage.task.transfer == Some(Transfer::Fill))
}

fn depends(later: &Phase, earlier: &Phase) -> bool {
    let conflicts = |ours: &Access| earlier.usage().accesses.iter().any(|theirs| ours.conflicts(theirs));
    later.usage().accesses.iter().any(conflicts)
}

struct Finder<'a> {
    context: &'a Context<'a>,
    tuned: &'a Rows,
    cuts: Vec<Cut>,
    is_wanted: &'a dyn Fn(&Run) -> bool,
    uses: Uses,
}

impl Finder<'_> {
    /// How many of these parts to take, at least one, and how they run if they are joined. `position` is the first's.
    fn first_run(&self, parts: &[Part], position: usize) -> (usize, Option<InRows>) {
        let runs = self.cuts.iter().rev().map(|cut| (self.longest_run(parts, *cut), *cut));
        let Some((mut length, cut)) = runs.max_by_key(|(length, _)| *length) else { return (1, None) };
        while length > 1 {
            let run = Run::of(&parts[..length], cut);
            if !(self.is_wanted)(&run) {
                return (length, None);
            }
            let last = position + length - 1;
            let preferred = self.lay_out(&run, self.preferred_split(&run, last), last);
            if self.fits(&run, &preferred) {
                return (length, self.decide(&run, preferred, last));
            }
            length /= 2;
        }
        (1, None)
    }

    /// The parts from the first on that depend on each other, and keep to rows that a workgroup can take.
    fn longest_run(&self, parts: &[Part], cut: Cut) -> usize {
        let Context { limits, model: device, .. } = self.context;
        let mut run = Run::of(&[], cut);
        let mut length = 0;
        for part in parts.iter().take(self.tuned.depth) {
            let phase = part.first_phase();
            let mut recent = run.phases[..length].iter().rev().take(device.effort.neighbours);
            let belongs = match is_fill(phase) {
                true => run.phases.len() - length < device.effort.neighbours,
                false => length == 0 || recent.any(|earlier| depends(phase, earlier)),
            };
            if !belongs || part.gate != parts[0].gate || !self.can_join(part) {
                break;
            }
            run.add(phase);
            let rows = run.rows();
            let widens_others = run.exchanged().any(|touched| touched.finest_rows > rows);
            let are_narrow =
                run.counts.iter().all(|count| model::suits_width(count / rows, widens_others, limits, self.tuned));
            // Which views need bindings is known only once the run's end is.
            let is_too_long = || self.context.excess(&run.usage.without_views(&|_| true), 0).is_some();
            if rows < 2
                || !are_narrow
                || run.counts.len() > self.tuned.most_ranges
                || run.mixes_views()
                || is_too_long()
            {
                break;
            }
            if !is_fill(phase) {
                length = run.phases.len();
            }
        }
        length
    }

    fn can_join(&self, part: &Part) -> bool {
        let Some(phase) = part.only_phase().filter(|_| part.tiling().is_none()) else { return false };
        phase.maps_freely()
            && phase.count() > 1
            && phase.usage().cost / model::results_per_item(phase) <= self.tuned.most_cost
            && !phase.usage().duration.is_unbounded()
            && phase.stages().iter().all(|stage| stage.work == Work::Items && stage.reductions.is_empty())
    }

    fn preferred_split(&self, run: &Run, last: usize) -> RowSplit {
        let Context { limits, model: device, .. } = self.context;
        let rows = run.rows();
        let working = run.phases.iter().filter(|phase| !is_fill(phase));
        let width = working.map(|phase| phase.count() / rows).max().unwrap_or(1);
        let one_row = RowSplit { cut: run.cut, rows, rows_per_workgroup: 1, threads: device.workgroups.size };
        model::split(&self.lay_out(run, one_row, last), width, &run.usage, limits, self.tuned, device)
    }

    fn decide(&self, run: &Run, preferred: InRows, last: usize) -> Option<InRows> {
        let pays = model::pays(&run.phases, &preferred, self.tuned, self.context.model);
        let legal = || {
            let RowSplit { rows, rows_per_workgroup: usual, .. } = preferred.split;
            let mut splits = Vec::new();
            for threads in THREADS.into_iter().filter(|threads| *threads <= self.context.limits.group_size) {
                for taken in [usual / 2, usual, 2 * usual] {
                    intern(
                        &mut splits,
                        RowSplit { rows_per_workgroup: taken.clamp(1, rows), threads, ..preferred.split },
                    );
                }
            }
            splits.retain(|split| self.fits(run, &self.lay_out(run, *split, last)));
            splits.into_iter().map(Some).chain([None]).collect()
        };
        let subject = Subject::step(run.phases[0].stages()[0].origin);
        let split = self.context.decisions.decide(subject, Choice::Rows, pays.then_some(preferred.split), &legal)?;
        Some(self.lay_out(run, split, last))
    }

    /// Gives areas to the exchanged views, in order, while there is room. `last` is the position of the last part.
    fn lay_out(&self, run: &Run, split: RowSplit, last: usize) -> InRows {
        let Context { limits, model: device, .. } = self.context;
        let mut in_rows = InRows { split, held: Vec::new(), exchanges_in_buffers: false };
        // For each area, a view that it suits, and the first phase from which on it is free.
        let mut areas = Vec::<(&View, usize)>::new();
        let mut room = limits.local_memory_bytes;
        for Touched { view, phases, is_plain, is_handed_on, .. } in run.exchanged() {
            let loads = needs_contents(run.phases.iter().copied(), view);
            let stores = !self.uses.is_dead_after(view.allocation, last);
            let first_phase = if loads { 0 } else { *phases.start() };
            let free_from = if stores { usize::MAX } else { phases.end() + 1 };
            let is_free = |(other, from): &(&View, usize)| {
                other.ty == view.ty && other.len() == view.len() && *from <= first_phase
            };
            // Narrow elements would need atomics.
            let can_hold =
                *is_plain && view.is_dense() && view.ty.stride().is_multiple_of(4) && suits_register(&view.ty, device);
            // A run in place only loads its buffer at the start, and replaces it at the end.
            let needs_area = can_hold && (*is_handed_on || !loads || !stores);
            let area = match areas.iter().position(is_free) {
                Some(area) if needs_area => area,
                None if needs_area && split.area_bytes(view) <= room / 16 * 16 => {
                    room -= split.area_bytes(view).next_multiple_of(16);
                    areas.push((view, 0));
                    areas.len() - 1
                }
                _ => {
                    in_rows.exchanges_in_buffers = true;
                    continue;
                }
            };
            areas[area].1 = free_from;
            in_rows.held.push(HeldView { view: view.clone(), area, loads, stores });
        }
        in_rows
    }

    fn fits(&self, run: &Run, in_rows: &InRows) -> bool {
        let has_no_storage = |view: &View| in_rows.find(view).is_some_and(|held| !held.loads && !held.stores);
        let mut usage = run.usage.without_views(&has_no_storage);
        in_rows.add_to(&mut usage, run.phases.iter().copied());
        self.context.excess(&usage, 0).is_none()
    }
}
