//! Counters that tell what is worked out from graphs that it is out of date.

use std::cell::Cell;

thread_local! {
    static REVISION: Cell<u64> = const { Cell::new(0) };
    static CHILD_REVISION: Cell<u64> = const { Cell::new(0) };
}

/// Counts all changes to what any graph would do.
pub fn revision() -> u64 {
    REVISION.get()
}

/// Counts the changes to graphs and executables that others may hold, which outdate those others' edges.
pub fn child_revision() -> u64 {
    CHILD_REVISION.get()
}

pub fn note_change() {
    REVISION.set(revision() + 1);
}

pub fn note_child_changed() {
    note_change();
    CHILD_REVISION.set(child_revision() + 1);
}
