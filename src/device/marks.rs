//! Marks on the bytes that failed work should have written, and how they follow the data.
//!
//! A mark goes when its bytes are overwritten. That cannot be proved of a host task, of a kernel that scatters or of a
//! body under a flag. So when the same work runs again and such a step succeeds, it clears the marks of earlier runs.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    ops::Range,
    rc::Rc,
};

use super::{host::Host, run::Bound};
use crate::{
    Code, Error, Result,
    layout::View,
    resource::{Allocation, Attempt, Cause, Mark},
    task::{Access, Step},
};

/// A region with more rows is marked as one run of bytes, gaps and all.
const MOST_ROWS: u32 = 1 << 20;

/// Gives the mark that some bytes are to have, from the one that they have.
type Change<'a> = &'a dyn Fn(Option<&Rc<Cause>>) -> Option<Rc<Cause>>;

fn is_coarse(view: &View) -> bool {
    view.row_count() > MOST_ROWS
}

fn push(marks: &mut Vec<Mark>, bytes: Range<u32>, cause: Option<Rc<Cause>>) {
    let Some(cause) = cause.filter(|_| !bytes.is_empty()) else { return };
    match marks.last_mut() {
        Some(last) if last.bytes.end == bytes.start && Rc::ptr_eq(&last.cause, &cause) => last.bytes.end = bytes.end,
        _ => marks.push(Mark { bytes, cause }),
    }
}

/// `old` with `change` made to `rows`, which ascend.
fn changed(old: &[Mark], rows: &mut dyn Iterator<Item = Range<u32>>, change: Change) -> Vec<Mark> {
    let (mut marks, mut old, mut at) = (Vec::new(), old.iter().peekable(), 0);
    let mut advance = |until: u32, change: Change| {
        while at < until {
            let (end, cause) = match old.peek() {
                Some(mark) if mark.bytes.start <= at => (mark.bytes.end.min(until), Some(&mark.cause)),
                Some(mark) => (mark.bytes.start.min(until), None),
                None => (until, None),
            };
            push(&mut marks, at..end, change(cause));
            old.next_if(|mark| mark.bytes.end == end);
            at = end;
        }
    };
    let keep: Change = &|cause| cause.cloned();
    for row in rows {
        advance(row.start, keep);
        advance(row.end, change);
    }
    advance(u32::MAX, keep);
    marks
}

fn within(marks: &[Mark], bytes: Range<u32>) -> Range<usize> {
    let first = marks.partition_point(|mark| mark.bytes.end <= bytes.start);
    first..first + marks[first..].partition_point(|mark| mark.bytes.start < bytes.end)
}

impl Allocation {
    fn causes(&self, view: &View) -> Vec<Rc<Cause>> {
        let marks = self.marks.borrow();
        let met = marks[within(&marks, view.span())].iter().filter(|mark| view.meets(&mark.bytes));
        met.map(|mark| mark.cause.clone()).collect()
    }

    pub(super) fn check_marks(&self, view: &View) -> Result {
        self.causes(view).first().map_or(Ok(()), |cause| Err(cause.error.clone()))
    }

    fn change_marks(&self, view: &View, change: Change) {
        let mut marks = self.marks.borrow_mut();
        let near = within(&marks, view.span());
        let new = if is_coarse(view) {
            changed(&marks[near.clone()], &mut std::iter::once(view.span()), change)
        } else {
            changed(&marks[near.clone()], &mut (0..view.row_count()).map(|row| view.row(row)), change)
        };
        marks.splice(near, new);
    }

    fn clear_marks(&self, view: &View, is_mended: &dyn Fn(&Cause) -> bool) {
        if !self.marks.borrow().is_empty() {
            let is_covered = |cause: &Cause| !is_coarse(view) || cause.view == View { allocation: 0, ..view.clone() };
            self.change_marks(view, &|old| old.filter(|old| !(is_mended(old) && is_covered(old))).cloned());
        }
    }

    fn mark(&self, access: &Access, error: &Error, attempt: Option<Attempt>) {
        const LEAD: &str = "this data should have come from work that failed";
        let code = if error.code() == Code::Compile { Code::Gpu } else { error.code() };
        let is_worded = error.message().starts_with(LEAD);
        let error = if is_worded { error.clone() } else { error.reworded(code, format_args!("{LEAD}: {error}")) };
        let cause = Rc::new(Cause { error, view: View { allocation: 0, ..access.view.clone() }, attempt });
        // What other work owes is still owed, unless this was to replace it all.
        let replaces_all = access.overwrites && !is_coarse(&access.view);
        let stays = |old: &&Rc<Cause>| !replaces_all && attempt.and_then(|ours| old.ticket_of(ours.work)).is_none();
        self.change_marks(&access.view, &|old| Some(old.filter(stays).unwrap_or(&cause).clone()));
    }

    /// For a transfer that was to replace all of the view.
    pub(super) fn note_overwrite(&self, view: &View, outcome: &Result) {
        match outcome {
            Ok(()) => self.clear_marks(view, &|_| true),
            Err(error) => self.mark(&Access::overwrite(view), error, None),
        }
    }
}

impl Cause {
    /// The submission in which it arose, if that was a run of this work.
    fn ticket_of(&self, work: u64) -> Option<u64> {
        self.attempt.filter(|attempt| attempt.work == work).map(|attempt| attempt.ticket)
    }
}

impl Bound {
    /// An eager command is the same work if it has the same script and calls the same functions.
    fn work(&self) -> Option<u64> {
        let (hosts, mut hasher) = (&self.bindings.hosts, DefaultHasher::new());
        if self.executable.is_some() || hosts.is_empty() {
            return self.executable;
        }
        self.compiled.script.hash(&mut hasher);
        hosts.iter().for_each(|task| Host::of(&task.function).id.hash(&mut hasher));
        Some(hasher.finish())
    }

    /// Follows the marks through these steps of the script, and gives the first failure met.
    pub(super) fn spread_marks(&self, origins: &[u32], outcome: &Result, ticket: u64) -> Result {
        let attempt = self.work.get_or_init(|| self.work()).map(|work| Attempt { work, ticket });
        let mut first = outcome.clone();
        for origin in origins {
            first = first.and(self.follow_step(&self.compiled.script.steps[*origin as usize], outcome, attempt));
        }
        first
    }

    fn follow_step(&self, step: &Step, outcome: &Result, attempt: Option<Attempt>) -> Result {
        let allocation = |access: &Access| &self.bindings.allocations[access.view.allocation as usize];
        let is_from_earlier_run =
            |cause: &Cause| attempt.is_some_and(|now| cause.ticket_of(now.work).is_some_and(|then| then < now.ticket));
        let accesses = step.accesses();
        let writes = || accesses.iter().filter(|access| access.writes);
        // A host task is given the old contents of what it writes, so those are inputs too if their marks stay.
        if outcome.is_ok() && matches!(step, Step::Host { .. }) {
            writes().for_each(|access| allocation(access).clear_marks(&access.view, &is_from_earlier_run));
        }
        let loads = accesses.iter().filter(|access| access.loads);
        let inherited: Vec<Rc<Cause>> = loads.flat_map(|access| allocation(access).causes(&access.view)).collect();
        // To pass on what an earlier run left is no new failure, and a later step of this run may still mend it.
        let is_new = outcome.is_err() || !inherited.iter().all(|cause| is_from_earlier_run(cause));
        let blamed = if is_new { attempt } else { inherited.first().and_then(|cause| cause.attempt) };
        let outcome = outcome.clone().and(inherited.first().map_or(Ok(()), |cause| Err(cause.error.clone())));
        let is_gated = matches!(step, Step::Task(task) if task.gate.is_some());
        for access in writes() {
            let overwrites = access.overwrites && !is_gated;
            match &outcome {
                Ok(()) => allocation(access).clear_marks(&access.view, &|old| overwrites || is_from_earlier_run(old)),
                Err(error) => allocation(access).mark(&Access { overwrites, ..access.clone() }, error, blamed),
            }
        }
        outcome
    }
}
