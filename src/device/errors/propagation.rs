//! How failure marks follow the data: a step that reads marked bytes fails, and marks what it writes.
//!
//! A mark goes when its bytes are overwritten. That cannot be proved of a host task, of a kernel that scatters or of a
//! body under a flag. So when the same work runs again and such a step succeeds, it clears the marks of earlier runs.

use std::rc::Rc;

use crate::{
    Result,
    resource::{Allocation, Attempt, Cause},
    task::{Access, HostWrite, Step},
};

/// Follows the marks through a step that ran with this outcome, and gives its outcome in the light of them.
/// Allocations past those listed carry no marks.
pub fn spread_marks(step: &Step, allocations: &[Rc<Allocation>], outcome: &Result, attempt: Option<Attempt>) -> Result {
    let marks = |access: &Access| &allocations[access.view.allocation as usize].marks;
    let is_from_earlier_run =
        |cause: &Cause| attempt.is_some_and(|now| cause.ticket_of(now.work).is_some_and(|then| then < now.ticket));
    let mut accesses = step.accesses();
    accesses.retain(|access| (access.view.allocation as usize) < allocations.len());
    let writes = || accesses.iter().filter(|access| access.writes);
    // A host task is given the old contents of what it writes, so those are inputs too if their marks stay.
    if outcome.is_ok() && matches!(step, Step::Host { write: HostWrite::Update, .. }) {
        writes().for_each(|access| marks(access).clear(&access.view, &is_from_earlier_run));
    }
    let loads = accesses.iter().filter(|access| access.loads);
    let inherited: Vec<Rc<Cause>> = loads.flat_map(|access| marks(access).causes(&access.view)).collect();
    // To pass on what an earlier run left is no new failure, and a later step of this run may still mend it.
    let is_new = outcome.is_err() || !inherited.iter().all(|cause| is_from_earlier_run(cause));
    let blamed = if is_new { attempt } else { inherited.first().and_then(|cause| cause.attempt) };
    let outcome = outcome.clone().and(inherited.first().map_or(Ok(()), |cause| Err(cause.error.clone())));
    let is_gated = matches!(step, Step::Task(task) if task.gate.is_some());
    for access in writes() {
        // The app may have drawn on a texture since, so a mark there lasts only until the next write.
        let overwrites = (access.overwrites || allocations[access.view.allocation as usize].is_texture()) && !is_gated;
        match &outcome {
            Ok(()) => marks(access).clear(&access.view, &|old| overwrites || is_from_earlier_run(old)),
            Err(error) => marks(access).add(&access.view, overwrites, error, blamed),
        }
    }
    outcome
}
