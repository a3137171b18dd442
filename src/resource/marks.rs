//! Failure marks: the runs of an allocation's bytes that failed work should have written.
//!
//! Marked bytes cannot be read until they are written again. The marks ascend, and do not overlap.

use std::{cell::RefCell, ops::Range, rc::Rc};

use crate::{Code, Error, Result, layout::View};

struct Mark {
    bytes: Range<u32>,
    cause: Rc<Cause>,
}

pub(crate) struct Cause {
    pub error: Error,
    /// What should have been written.
    view: View,
    /// The run that should have written it, if that can be tried again.
    pub attempt: Option<Attempt>,
}

/// One run of an executable, or of an eager command with host tasks.
#[derive(Clone, Copy)]
pub(crate) struct Attempt {
    /// The same for all its runs.
    pub work: u64,
    pub ticket: u64,
}

impl Cause {
    /// The submission in which it arose, if that was a run of this work.
    pub fn ticket_of(&self, work: u64) -> Option<u64> {
        self.attempt.filter(|attempt| attempt.work == work).map(|attempt| attempt.ticket)
    }
}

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
    let mut marks = Vec::new();
    let mut old = old.iter().peekable();
    let mut at = 0;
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

#[derive(Default)]
pub struct Marks(RefCell<Vec<Mark>>);

impl Marks {
    pub fn causes(&self, view: &View) -> Vec<Rc<Cause>> {
        let marks = self.0.borrow();
        let met = marks[within(&marks, view.span())].iter().filter(|mark| view.meets(&mark.bytes));
        met.map(|mark| mark.cause.clone()).collect()
    }

    pub fn check(&self, view: &View) -> Result {
        self.causes(view).first().map_or(Ok(()), |cause| Err(cause.error.clone()))
    }

    fn change(&self, view: &View, change: Change) {
        let mut marks = self.0.borrow_mut();
        let near = within(&marks, view.span());
        let new = if is_coarse(view) {
            changed(&marks[near.clone()], &mut std::iter::once(view.span()), change)
        } else {
            changed(&marks[near.clone()], &mut (0..view.row_count()).map(|row| view.row(row)), change)
        };
        marks.splice(near, new);
    }

    pub fn clear_all(&self) {
        self.0.take();
    }

    pub fn clear(&self, view: &View, is_mended: &dyn Fn(&Cause) -> bool) {
        if !self.0.borrow().is_empty() {
            let is_covered = |cause: &Cause| !is_coarse(view) || cause.view == View { allocation: 0, ..view.clone() };
            self.change(view, &|old| old.filter(|old| !(is_mended(old) && is_covered(old))).cloned());
        }
    }

    /// `overwrites` says that the work was to replace all of the view.
    pub fn add(&self, view: &View, overwrites: bool, error: &Error, attempt: Option<Attempt>) {
        const LEAD: &str = "this data should have come from work that failed";
        let code = if error.code() == Code::Compile { Code::Gpu } else { error.code() };
        let is_worded = error.message().starts_with(LEAD);
        let error = if is_worded { error.clone() } else { error.reworded(code, format_args!("{LEAD}: {error}")) };
        let cause = Rc::new(Cause { error, view: View { allocation: 0, ..view.clone() }, attempt });
        // What other work owes is still owed, unless this was to replace it all.
        let replaces_all = overwrites && !is_coarse(view);
        let stays = |old: &&Rc<Cause>| !replaces_all && attempt.and_then(|ours| old.ticket_of(ours.work)).is_none();
        self.change(view, &|old| Some(old.filter(stays).unwrap_or(&cause).clone()));
    }

    /// For a transfer that was to replace all of the view.
    pub fn note_overwrite(&self, view: &View, outcome: &Result) {
        match outcome {
            Ok(()) => self.clear(view, &|_| true),
            Err(error) => self.add(view, true, error, None),
        }
    }
}
