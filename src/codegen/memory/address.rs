//! Byte addresses, and what is known of them.

use crate::{plan::program::Space, util::put};

/// Where a value goes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Destination {
    pub space: Space,
    /// The address is a multiple of this.
    pub align: u32,
    /// The value's bytes, with any padding after it that belongs to nothing else.
    pub bytes: u32,
    /// The padding may hold the data of another view. If not it is zero, and whole words are stored.
    pub spares_padding: bool,
}

/// The alignment of what lies at any multiple of `step` from an address.
pub fn aligned(align: u32, step: u32) -> u32 {
    1 << (align | step).trailing_zeros()
}

/// A byte of some memory: an offset, indices that each have a stride, and a constant.
pub struct Address {
    offset: String,
    terms: Vec<(String, u32)>,
    /// An alignment that is given with the address holds for the rest, without this.
    pub skip: u32,
    /// Where this does not hold, the address is that of the memory's start.
    guard: Option<String>,
}

impl Address {
    pub fn new(offset: &str) -> Self {
        Self { offset: offset.into(), terms: Vec::new(), skip: 0, guard: None }
    }

    pub fn skipping(self, skip: u32) -> Self {
        Self { skip, ..self }
    }

    /// WGSL lets a load out of bounds end the thread, even if its result is never used.
    pub fn only_if(self, condition: &str) -> Self {
        Self { guard: Some(condition.into()), ..self }
    }

    pub fn add(&mut self, index: &str, stride: u32) {
        self.terms.push((index.into(), stride));
    }

    pub fn plus(mut self, index: &str, stride: u32) -> Self {
        self.add(index, stride);
        self
    }

    /// Rounded down. `unit` divides the offset and each stride: a driver cannot divide the sum, as that may overflow.
    pub fn in_units(&self, unit: u32) -> String {
        let mut text = format!("{} / {unit}", self.offset);
        if self.skip >= unit {
            put!(text, " + {}", self.skip / unit);
        }
        for (index, stride) in &self.terms {
            put!(text, " + {index} * {}", stride / unit);
        }
        self.guard.as_ref().map(|guard| format!("select(0u, {text}, {guard})")).unwrap_or(text)
    }
}
