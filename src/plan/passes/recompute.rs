//! A cheap part whose results only one gather, stencil or loop reads becomes that part's producer, and stores nothing.
//!
//! The producer then runs as late as its consumer, so nothing up to and including that may write what it reads.

use super::{context::Context, uses::Uses};
use crate::{
    Result,
    kernel::{Reach, Role},
    plan::{
        form::{
            decisions::{Choice, Subject},
            loops::LoopSchedule,
            part::Part,
            phase::Phase,
            remarks::Pass,
            stage::{Stage, Work},
        },
        model::producers as model,
    },
    task::{Access, Operand},
    tuning::{DeviceModel, Producers},
};

pub fn run(context: &mut Context, parts: Vec<Part>) -> Result<Vec<Part>> {
    let Some(tuned) = context.model.producers.as_ref().filter(|_| parts.len() > 1) else { return Ok(parts) };
    let uses = Uses::of_parts(&parts, &context.allocations);
    let mut parts: Vec<Option<Part>> = parts.into_iter().map(Some).collect();
    for position in 0..parts.len() {
        let (earlier, later) = parts.split_at_mut(position + 1);
        let Some(producer) = earlier[position].as_ref().filter(|part| can_produce(part, context.model)) else {
            continue;
        };
        let Some(reader) = only_reader(producer, position, &uses) else { continue };
        let Some(consumer) = &mut later[reader - position - 1] else { continue };
        if decide(context, tuned, producer, consumer)
            && let Some(producer) = earlier[position].take()
        {
            consumer.recompute(producer, context.model);
            consumer.passes.add(Pass::Recompute);
        }
    }
    Ok(parts.into_iter().flatten().collect())
}

/// Whether any of its items may run any number of times, within an item of another part.
fn can_produce(part: &Part, model: &DeviceModel) -> bool {
    let Some(phase) = part.only_phase().filter(|_| part.tiling().is_none()) else { return false };
    // Such variables could be the consumer's too.
    let has_variables = |stage: &Stage| {
        stage.task.instance.private_bytes > 0
            || stage.task.operands.iter().any(|operand| matches!(operand, Operand::Constant(..)))
    };
    let is_result = |access: &Access| phase.usage().written().any(|written| written.view.overlaps(&access.view));
    let suits = |stage: &Stage| {
        let mut results = stage.accesses.iter().filter(|access| is_result(access));
        stage.work == Work::Items
            && stage.reductions.is_empty()
            && !has_variables(stage)
            && results.all(|access| phase.can_hold(stage, access, model))
    };
    let is_made_afresh = |access: &Access| access.overwrites && !access.loads && access.view.is_dense();
    let mut sums = phase.usage().accesses.iter().filter(|access| is_result(access));
    part.producers().is_empty()
        && !phase.has_own_workgroups()
        && sums.all(is_made_afresh)
        && !phase.usage().duration.is_unbounded()
        && phase.stages().iter().all(suits)
}

/// The position of the one part that sees the producer's results, if the producer's inputs last until it has run.
fn only_reader(producer: &Part, position: usize, uses: &Uses) -> Option<usize> {
    let allocations = |writes: bool| {
        let accesses = producer.usage().accesses.iter();
        accesses.filter(move |access| access.writes == writes).map(|access| access.view.allocation)
    };
    let seen = || allocations(true).filter(|result| !uses.is_dead_after(*result, position));
    let reader = uses.next_after(seen().next()?, position)?.position;
    let is_seen_there_alone = |result| {
        uses.next_after(result, position).is_some_and(|next| next.position == reader)
            && uses.is_dead_after(result, reader)
    };
    let lasts = |input| uses.next_write_after(input, position).is_none_or(|write| write > reader);
    // It counts as a write of each result, wherever it runs.
    let can_move = |result| uses.next_after(result, position).is_none_or(|next| next.position >= reader);
    (seen().all(is_seen_there_alone) && allocations(false).all(lasts) && allocations(true).all(can_move))
        .then_some(reader)
}

/// Whether the consumer does nothing with the producer's allocations but load single elements of its results.
fn can_consume(consumer: &Part, producer: &Phase) -> bool {
    let Some(phase) = consumer.only_phase().filter(|_| consumer.tiling().is_none()) else { return false };
    let results = || producer.usage().written().map(|access| &access.view);
    let is_concerned = |access: &&Access| results().any(|view| view.allocation == access.view.allocation);
    let only_looks_up = |stage: &Stage, access: &Access| {
        let Some(operand) = access.operand else { return false };
        let parameter = &stage.task.instance.parameters[operand];
        stage.work == Work::Items
            && parameter.role == Role::Buffer
            && parameter.indexed
            && stage.task.instance.uses[operand].plain
            && matches!(stage.task.operands[operand], Operand::View(_, None))
            && !access.writes
            && access.reach != Reach::Own
            && results().any(|view| *view == access.view)
    };
    let suits = |stage: &Stage| stage.accesses.iter().filter(is_concerned).all(|access| only_looks_up(stage, access));
    let mut of_producers = consumer.producers().iter().flat_map(|other| &other.phase.usage().accesses);
    phase.workgroup().is_none()
        && !matches!(phase.loops(), LoopSchedule::Blocked(_))
        && phase.count() > 1
        && !phase.usage().finishes_together
        && !phase.usage().duration.is_unbounded()
        && phase.stages().iter().all(suits)
        && !of_producers.any(|access| is_concerned(&access))
}

fn decide(context: &Context, tuned: &Producers, producer: &Part, consumer: &Part) -> bool {
    let phase = producer.first_phase();
    let is_legal = producer.gate == consumer.gate
        && can_consume(consumer, phase)
        && model::suits_one_shader(phase, consumer, tuned)
        && context.excess(&consumer.usage_if_recomputing(phase), 0).is_none();
    let subject = Subject::step(producer.first_origin());
    is_legal && {
        let pays = model::pays(phase, consumer, tuned, context.model);
        context.decisions.decide(subject, Choice::Recompute, pays, &|| vec![false, true])
    }
}
