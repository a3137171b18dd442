//! The rules that every pass must keep. Tests and debug builds check them after each pass, and panic at a breach.
//!
//! They are worked out from the stages' own accesses, with none of the summaries that the passes keep.

use super::{
    Planner,
    part::{Part, Phase, Planned, Register, Stage, Work},
    temps::Memories,
};
use crate::{
    kernel::Reach,
    layout::View,
    resource::Life,
    task::Access,
    util::{Map, sort_unique},
};

/// An access is compared with this many before it in the same allocation, which keeps large graphs quick to check.
const WINDOW: usize = 64;

/// The first rule that is broken.
type Breach = Result<(), &'static str>;

fn require(holds: bool, rule: &'static str) -> Breach {
    if holds { Ok(()) } else { Err(rule) }
}

fn report(pass: &str, check: impl FnOnce() -> Breach) {
    if cfg!(debug_assertions)
        && let Err(rule) = check()
    {
        panic!("after the pass '{pass}', it no longer holds that {rule}");
    }
}

/// What a segment was before the passes.
#[derive(Default)]
pub struct Verifier {
    /// The allocations that it writes and that outlive it.
    results: Vec<u32>,
    /// The steps of the script that have stages.
    origins: Vec<u32>,
}

fn results(tasks: &[Planned], memories: &Memories) -> Vec<u32> {
    let accesses = tasks.iter().flat_map(|planned| planned.task.accesses());
    let written = accesses.filter(|access| access.writes && access.view.len() > 0).map(|access| access.view.allocation);
    let mut results = written.filter(|allocation| !memories[*allocation].local).collect();
    sort_unique(&mut results);
    results
}

fn origins<'a>(parts: impl Iterator<Item = &'a Part>) -> Vec<u32> {
    let mut origins = parts.flat_map(Part::stages).map(|stage| stage.origin).collect();
    sort_unique(&mut origins);
    origins
}

impl Verifier {
    pub fn new(tasks: &[Planned], memories: &Memories) -> Self {
        if cfg!(debug_assertions) {
            Self { results: results(tasks, memories), ..Self::default() }
        } else {
            Self::default()
        }
    }

    pub(super) fn check_tasks(&self, pass: &str, tasks: &[Planned], memories: &Memories) {
        report(pass, || {
            require(results(tasks, memories) == self.results, "the same lasting buffers are written")?;
            temps_start_written(tasks, memories)
        });
    }

    /// Takes the parts, of one stage each, as the order that conflicting stages must keep.
    pub fn number_stages(&mut self, parts: &mut [Part]) {
        if cfg!(debug_assertions) {
            parts.iter_mut().zip(0..).for_each(|(part, order)| part.phases[0].stages[0].order = Some(order));
            self.origins = origins(parts.iter());
        }
    }

    pub(super) fn check_parts(&self, pass: &str, parts: &[Part], planner: &Planner) {
        report(pass, || self.check_in_order(&parts.iter().collect::<Vec<_>>(), planner));
    }

    pub(super) fn check_dispatches(&self, dispatches: &[Vec<Part>], planner: &Planner) {
        report("merge", || {
            self.check_in_order(&dispatches.iter().flatten().collect::<Vec<_>>(), planner)?;
            dispatches.iter().try_for_each(|parts| check_dispatch(parts))
        });
    }

    fn check_in_order(&self, parts: &[&Part], planner: &Planner) -> Breach {
        require(origins(parts.iter().copied()) == self.origins, "every step of the script has its stages")?;
        keeps_hazards(parts.iter().flat_map(|part| part.stages()))?;
        parts.iter().try_for_each(|part| check_part(part, planner))
    }
}

fn temps_start_written(tasks: &[Planned], memories: &Memories) -> Breach {
    let mut written = Map::<u32, ()>::default();
    for accesses in tasks.iter().map(|planned| planned.task.accesses()) {
        for Access { view, .. } in accesses.iter().filter(|access| access.loads && access.view.len() > 0) {
            let memory = &memories[view.allocation];
            let starts_here = memory.local && memory.life == Life::Temp;
            require(!starts_here || written.contains_key(&view.allocation), "a temp is written before it is read")?;
        }
        written.extend(accesses.iter().filter(|access| access.writes).map(|access| (access.view.allocation, ())));
    }
    Ok(())
}

/// Calls `check` on each pair of conflicting accesses of different items of `owners`, the earlier first.
fn each_conflict<'a, T: Copy>(
    owners: impl Iterator<Item = (T, Vec<&'a Access>)>,
    mut check: impl FnMut((T, &Access), (T, &Access)) -> Breach,
) -> Breach {
    let mut earlier = Map::<u32, Vec<(T, &Access)>>::default();
    for (owner, accesses) in owners {
        for access in &accesses {
            let recent = earlier.entry(access.view.allocation).or_default().iter().rev().take(WINDOW);
            recent.filter(|(_, other)| other.conflicts(access)).try_for_each(|other| check(*other, (owner, access)))?;
        }
        for access in accesses {
            earlier.entry(access.view.allocation).or_default().push((owner, access));
        }
    }
    Ok(())
}

fn keeps_hazards<'a>(stages: impl Iterator<Item = &'a Stage>) -> Breach {
    let numbered = stages.filter_map(|stage| Some((stage.order?, stage.accesses.iter().collect())));
    each_conflict(numbered, |(earlier, _), (later, _)| {
        require(earlier < later, "stages that conflict keep their order")
    })
}

fn check_part(part: &Part, planner: &Planner) -> Breach {
    for stage in part.stages() {
        let is_summed = |access: &Access| {
            let sums =
                |sum: &Access| sum.view == access.view && sum.reach == access.reach && sum.writes >= access.writes;
            part.needs.accesses.iter().any(sums)
        };
        require(stage.accesses.iter().all(is_summed), "a part's summary has all that its stages touch")?;
        require(stage.task.gate == part.gate || stage.task.ends_iteration, "a part's stages have its gate")?;
    }
    let is_joined = part.stages().count() > 1;
    let footprint_fits = part.needs.footprint.fits(planner.target.limits.local_memory_bytes);
    require(!is_joined || footprint_fits, "joined stages fit one shader")?;
    require(!is_joined || part.needs.duration.fits_one_dispatch(1), "joined stages end in time")?;
    let is_grouped = part.phases.iter().any(|phase| phase.group.is_some());
    require(!is_grouped || part.phases.len() == 1, "a stage with groups of its own runs alone")?;
    part.phases.iter().try_for_each(check_phase)?;
    check_prologue(part)?;
    check_tile(part)
}

fn check_phase(phase: &Phase) -> Breach {
    let mut kernels = phase.stages.iter().filter(|stage| stage.work == Work::Items);
    require(kernels.all(|stage| stage.task.range.count() == phase.count()), "a phase's stages have the same items")?;
    if phase.count() > 1 {
        let stages = phase.stages.iter().map(|stage| ((), stage.accesses.iter().collect()));
        each_conflict(stages, |(_, a), (_, b)| {
            let in_own_element = a.reach == Reach::Own && b.reach == Reach::Own && a.view == b.view;
            require(in_own_element, "a phase's stages meet only at each item's own element")
        })?;
    }
    phase.registers.iter().try_for_each(|register| check_register(register, &phase.stages.iter().collect::<Vec<_>>()))
}

fn check_register(register: &Register, stages: &[&Stage]) -> Breach {
    let is_ours = |access: &&Access| access.view == register.view && access.reach != Reach::Any;
    let accesses = || stages.iter().flat_map(|stage| &stage.accesses);
    let is_written = accesses().filter(is_ours).any(|access| access.writes);
    let mut others = accesses().filter(|access| !is_ours(access) && access.view.overlaps(&register.view));
    require(others.all(|other| !other.writes && !is_written), "nothing else reaches a register's elements")?;
    let Some(first) = stages.iter().find(|stage| stage.accesses.iter().any(|access| is_ours(&access))) else {
        return Err("every register is used");
    };
    let loads = first.accesses.iter().filter(is_ours).any(|access| access.loads);
    let is_overwritten = accesses().filter(is_ours).any(|access| access.overwrites);
    require(register.load.is_some() || !loads && is_overwritten, "a register is loaded if its old contents can be seen")
}

/// Every item runs the prologue, so what the body reads of its results must come from the item's own mirror.
fn check_prologue(part: &Part) -> Breach {
    let in_body = || part.phases.iter().flat_map(|phase| &phase.stages).flat_map(|stage| &stage.accesses);
    let is_mirrored = |view: &View| part.mirrors.iter().any(|mirror| mirror.view.contains(view));
    for access in part.prologue.iter().flat_map(|stage| &stage.accesses) {
        let mut clashes = in_body().filter(|other| other.conflicts(access));
        let is_safe = clashes.all(|other| !other.writes && is_mirrored(&other.view) && is_mirrored(&access.view));
        require(is_safe, "a prologue and its body meet only in a mirror")?;
    }
    Ok(())
}

fn check_tile(part: &Part) -> Breach {
    let Some((tile, registers)) = &part.tile else { return Ok(()) };
    let stages: Vec<&Stage> = part.phases.iter().flat_map(|phase| &phase.stages).collect();
    let is_written = |view: &View| stages.iter().flat_map(|s| &s.accesses).any(|a| a.writes && a.view.overlaps(view));
    let mut spoiled = [0; 3];
    for phase in &part.phases {
        let mut reach = [0; 3];
        for access in phase.stages.iter().flat_map(|stage| &stage.accesses).filter(|access| is_written(&access.view)) {
            match access.reach {
                Reach::Own => {}
                Reach::Near(near) if !access.writes => reach = [0, 1, 2].map(|axis| near.radius[axis].max(reach[axis])),
                _ => return Err("a tile stores only own elements, and reads those only nearby"),
            }
        }
        spoiled = [0, 1, 2].map(|axis| spoiled[axis] + reach[axis]);
    }
    require((0..3).all(|axis| spoiled[axis] <= tile.halo[axis]), "a tile's halo covers what its sweeps spoil")?;
    require(stages.iter().all(|stage| stage.task.analysis.bounded), "a tile's loops are bounded")?;
    registers.iter().try_for_each(|register| check_register(register, &stages))
}

fn check_dispatch(parts: &[Part]) -> Breach {
    require(parts.iter().all(|part| part.gate == parts[0].gate), "a dispatch's parts have one gate")?;
    let touched = parts.iter().map(|part| ((), part.stages().flat_map(|stage| &stage.accesses).collect()));
    each_conflict(touched, |_, _| Err("a dispatch's parts are independent"))?;
    let mut held = parts.iter().flat_map(|part| &part.tile).flat_map(|(_, registers)| registers);
    require(
        held.all(|register| register.store.is_none() || register.load != register.store),
        "a tile stores elsewhere than it loads",
    )
}
