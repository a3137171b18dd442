//! A run of dependent parts that are each small enough for one workgroup becomes one part, with barriers between them.

use super::context::Context;
use crate::{
    Result,
    plan::{
        form::{order::runs, part::Part, remarks::Pass},
        model::joining::suits_one_workgroup,
    },
    task::{Gate, Operand},
    tuning::Scope,
};

pub fn run(context: &mut Context, parts: Vec<Part>) -> Result<Vec<Part>> {
    // Most eager commands end here, and skip the search for hazards.
    if parts.len() == 1 {
        return Ok(parts);
    }
    let model = context.model;
    let may_join = |run: &[Part], part: &Part| {
        let is_in_scope = model.scope == Scope::Graph || run[0].last_origin() == part.last_origin();
        is_in_scope && fits_one_workgroup(context, &run[0]) && fits_one_workgroup(context, part)
    };
    let mut joined = Vec::<Part>::new();
    for run in runs(parts, model, &may_join) {
        let mut run = run.into_iter();
        let Some(mut host) = run.next() else { continue };
        for part in run {
            if context.excess(&host.usage_if_serial(&part, model), 0).is_some() {
                joined.push(std::mem::replace(&mut host, part));
            } else {
                host.append_serially(part, model);
                host.passes.add(Pass::Serial);
            }
        }
        joined.push(host);
    }
    Ok(joined)
}

/// The task that updates a loop's gate joins the iteration's last part, if that is one workgroup.
///
/// This leaves parts that write their own gate, so no later pass may move a stage.
pub fn join_ends_of_iterations(context: &mut Context, parts: Vec<Part>) -> Result<Vec<Part>> {
    let mut joined = Vec::<Part>::with_capacity(parts.len());
    for part in parts {
        match joined.last_mut() {
            Some(host) if may_end_iteration(context, host, &part) => host.append_serially(part, context.model),
            _ => joined.push(part),
        }
    }
    Ok(joined)
}

pub fn fits_one_workgroup(context: &Context, part: &Part) -> bool {
    !part.first_phase().has_own_workgroups() && suits_one_workgroup(part.first_phase(), context.model)
}

fn may_end_iteration(context: &Context, host: &Part, end: &Part) -> bool {
    let task = &end.first_phase().stages()[0].task;
    let is_updated = |gate: &Gate| task.operands.last() == Some(&Operand::View(gate.flag.clone(), None));
    task.ends_iteration
        && end.stages().count() == 1
        && host.gate.as_ref().is_some_and(is_updated)
        && host.prologue().is_empty()
        && (host.is_serial() || host.only_phase().is_some())
        && fits_one_workgroup(context, host)
        && context.excess(&host.usage_if_serial(end, context.model), 0).is_none()
}
