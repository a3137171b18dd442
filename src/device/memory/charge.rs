//! The count behind `memory_used`.

use std::{cell::Cell, rc::Rc};

#[derive(Default)]
pub struct Meter(Rc<Cell<u64>>);

/// Bytes that count until this is dropped.
pub struct Charge {
    total: Rc<Cell<u64>>,
    bytes: u64,
}

impl Meter {
    pub fn total(&self) -> u64 {
        self.0.get()
    }

    pub fn charge(&self, bytes: u64) -> Rc<Charge> {
        self.0.set(self.total() + bytes);
        Rc::new(Charge { total: self.0.clone(), bytes })
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.total.set(self.total.get() - self.bytes);
    }
}
