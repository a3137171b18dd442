//! One piece of memory, which any number of buffers may view.

use std::cell::{Cell, RefCell};

use super::{Key, Owner, marks::Marks};
use crate::{
    Error, Result,
    error::{ensure, error},
    util::unique_id,
};

/// How long an allocation's contents matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Life {
    Lasting,
    /// Zero at the start of each run, and nothing outside one.
    Temp,
    /// Like a temp, but always written before it is read.
    Scratch,
}

thread_local!(static PADDING_REVISION: Cell<u64> = const { Cell::new(0) });

/// Counts the allocations whose padding has come to be shared, which outdates the plans that use them.
pub fn padding_revision() -> u64 {
    PADDING_REVISION.get()
}

pub(crate) struct Allocation {
    pub id: u64,
    pub owner: Owner,
    pub bytes: u32,
    pub life: Life,
    pub label: Option<String>,
    pub disposed: Cell<bool>,
    /// An array on the host may be newer than the GPU's contents.
    pub has_host_copy: Cell<bool>,
    /// Another view or a renderer can see the padding of its elements, so stores must spare it. Until then it is zero.
    pub shares_padding: Cell<bool>,
    pub marks: Marks,
    /// The device's memory, for an allocation that lasts, and in debug mode for a temp.
    pub backing: RefCell<Option<Key<Allocation>>>,
}

impl Allocation {
    pub fn new(owner: Owner, bytes: u32, life: Life, label: Option<String>) -> Self {
        Self {
            id: unique_id(),
            owner,
            bytes,
            life,
            label,
            disposed: Cell::new(false),
            has_host_copy: Cell::new(false),
            shares_padding: Cell::new(false),
            marks: Marks::default(),
            backing: RefCell::default(),
        }
    }

    pub fn share_padding(&self) {
        if !self.shares_padding.replace(true) {
            PADDING_REVISION.set(padding_revision() + 1);
        }
    }

    pub fn name(&self) -> String {
        match (&self.label, self.life) {
            (Some(label), Life::Temp) => format!("temp '{label}'"),
            (Some(label), _) => format!("buffer '{label}'"),
            (None, Life::Lasting) => format!("a buffer of {} bytes", self.bytes),
            (None, _) => format!("a temp of {} bytes", self.bytes),
        }
    }

    /// For a temp that is read or written.
    pub fn no_contents() -> Error {
        error!(
            Argument,
            "a temp has no contents outside a run of its graph; copy it to a buffer there, or read it in debug mode"
        )
    }

    pub fn check(&self) -> Result {
        ensure!(!self.disposed.get(), Disposed, "{} was disposed", self.name());
        Ok(())
    }
}
