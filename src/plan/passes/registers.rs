//! Chooses the views whose own elements live in variables while a phase or a tile runs.

use super::{context::Context, sweeps};
use crate::{
    Result,
    kernel::Reach,
    plan::form::{
        part::Part,
        phase::{Phase, Register},
        stage::Stage,
    },
    task::Access,
    tuning::{DeviceModel, Tiles},
};

pub fn run(context: &mut Context, mut parts: Vec<Part>) -> Result<Vec<Part>> {
    let model = context.model;
    for part in &mut parts {
        if let (Some(_), Some(tiles)) = (part.tiling(), &model.tiles) {
            let chosen = tile_registers(part, tiles, model);
            part.edit_tile_registers(model, &mut |registers| registers.clone_from(&chosen));
        } else {
            part.phases_mut().iter_mut().for_each(|phase| phase.registers = phase_registers(context, phase));
        }
    }
    Ok(parts)
}

fn phase_registers(context: &Context, phase: &Phase) -> Vec<Register> {
    let usage = phase.usage();
    let mut registers = Vec::new();
    for (sum, uses) in usage.counted_accesses() {
        // A lone store that may not happen would turn into a load and a store.
        let is_cheap =
            sum.view.ty.stride() <= context.model.registers.largest_single_use_bytes && (sum.loads || sum.overwrites);
        let is_in_register = context.allocations[sum.view.allocation].is_in_register;
        let pays = uses > 1 || is_cheap || is_in_register;
        let is_aliased = usage.accesses.iter().any(|other| !std::ptr::eq(other, sum) && other.conflicts(sum));
        if pays && !is_aliased && can_hold(std::slice::from_ref(phase), sum, context.model) {
            registers.push(register(sum, sum.loads || !sum.overwrites));
        } else if (uses > 1 || is_in_register) && !is_aliased && hands_over_planes(phase, sum, context.model) {
            registers.push(register(sum, false));
        }
    }
    registers
}

/// Whether a stage makes all of the item's planes, and later ones can take them from a register.
fn hands_over_planes(phase: &Phase, sum: &Access, model: &DeviceModel) -> bool {
    let holds = |stage: &Stage| {
        let mut summed = stage.accesses.iter().filter(|access| access.view == sum.view);
        summed.all(|access| phase.can_hold_planes(stage, access, model))
    };
    sum.reach == Reach::Planes && sum.overwrites && !sum.loads && phase.stages().iter().all(holds)
}

/// A tile holds all that it writes, and a few small inputs that several of its stages read.
fn tile_registers(part: &Part, tiles: &Tiles, model: &DeviceModel) -> Vec<Register> {
    let held = sweeps::held_views(part.usage());
    let mut registers = Vec::new();
    for (sum, uses) in part.usage().counted_accesses() {
        let is_shared_input =
            uses > 1 && sum.view.ty.stride() <= tiles.input_bytes && registers.len() < tiles.registers_with_inputs;
        if (held.contains(&&sum.view) || is_shared_input) && can_hold(part.phases(), sum, model) {
            registers.push(register(sum, sweeps::needs_contents(part.phases(), &sum.view)));
        }
    }
    registers
}

/// Whether a register can stand in for every access that `sum` sums up.
fn can_hold(phases: &[Phase], sum: &Access, model: &DeviceModel) -> bool {
    let holds = |phase: &Phase, stage: &Stage| {
        let mut summed = stage.accesses.iter().filter(|access| access.view == sum.view && access.reach == Reach::Own);
        summed.all(|access| phase.can_hold(stage, access, model))
    };
    sum.reach == Reach::Own && phases.iter().all(|phase| phase.stages().iter().all(|stage| holds(phase, stage)))
}

fn register(sum: &Access, loads: bool) -> Register {
    let view = || sum.view.clone();
    Register { view: view(), load: loads.then(view), store: sum.writes.then(view) }
}
