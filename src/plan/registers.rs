//! Chooses the views that live in variables while a phase or a tile runs.

use super::{
    Planner,
    footprint::MAX_PRIVATE_BYTES,
    needs::Needs,
    part::{Part, Phase, Register, Stage},
    tile,
};
use crate::{Type, kernel::Reach, layout::MAX_NESTING, task::Access};

/// Larger elements stay in memory, where a kernel touches only the members that it needs.
const LARGEST: u32 = 64;

pub fn suits_register(ty: &Type) -> bool {
    ty.stride() <= LARGEST && !ty.has_atomics() && ty.nesting() < MAX_NESTING
}

/// Whether a register can stand in for the access.
pub fn can_hold(phase: &Phase, stage: &Stage, access: &Access) -> bool {
    let is_plain = access.operand.is_some_and(|operand| stage.task.instance.uses[operand].plain);
    phase.count() > 1
        && phase.is_free()
        && access.reach == Reach::Own
        && is_plain
        && suits_register(&access.view.ty)
        && phase.needs.footprint.private_bytes <= MAX_PRIVATE_BYTES
}

fn all_plain(phases: &[Phase], sum: &Access) -> bool {
    let holds = |phase: &Phase, stage: &Stage| {
        stage
            .accesses
            .iter()
            .all(|access| access.view != sum.view || access.reach != Reach::Own || can_hold(phase, stage, access))
    };
    sum.reach == Reach::Own && phases.iter().all(|phase| phase.stages.iter().all(|stage| holds(phase, stage)))
}

fn register(sum: &Access, loads: bool) -> Register {
    Register {
        view: sum.view.clone(),
        load: loads.then(|| sum.view.clone()),
        store: sum.writes.then(|| sum.view.clone()),
    }
}

/// A tile holds all that it writes, and what it only reads if several phases do.
fn tile_registers(needs: &Needs, phases: &[Phase]) -> Vec<Register> {
    let held = tile::held(needs);
    let mut registers = Vec::new();
    for (sum, uses) in needs.accesses.iter().zip(&needs.uses).filter(|pair| all_plain(phases, pair.0)) {
        if held.contains(&&sum.view) || (*uses > 1 && sum.view.ty.stride() <= 4 && registers.len() < 4) {
            registers.push(register(sum, tile::needs_contents(phases, &sum.view)));
        }
    }
    registers
}

impl Planner<'_> {
    pub(super) fn assign_registers(&mut self, mut parts: Vec<Part>) -> Vec<Part> {
        for part in &mut parts {
            if let Some((_, registers)) = &mut part.tile {
                *registers = tile_registers(&part.needs, &part.phases);
                continue;
            }
            for phase in &mut part.phases {
                let needs = &phase.needs;
                let pays = |(sum, uses): &(&Access, &u32)| {
                    let is_alone =
                        needs.accesses.iter().all(|other| std::ptr::eq(other, *sum) || !other.conflicts(sum));
                    // A lone store that may not happen would turn into a load and a store.
                    let is_cheap = sum.view.ty.stride() <= 16 && (sum.loads || sum.overwrites);
                    is_alone
                        && (**uses > 1 || is_cheap || self.memories[sum.view.allocation].vanished)
                        && all_plain(std::slice::from_ref(phase), sum)
                };
                let chosen = needs.accesses.iter().zip(&needs.uses).filter(pays);
                phase.registers = chosen.map(|(sum, _)| register(sum, sum.loads || !sum.overwrites)).collect();
            }
        }
        parts
    }
}
