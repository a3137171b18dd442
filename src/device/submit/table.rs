//! The words of a plan's table, with the values in them.

use std::ops::Range;

use crate::{ops::Given, plan::Plan};

fn patch(words: &mut [u32], offset: usize, bytes: &[u8]) {
    bytemuck::cast_slice_mut(words)[offset..][..bytes.len()].copy_from_slice(bytes);
}

pub fn filled_table(plan: &Plan, values: &[Given]) -> Vec<u32> {
    let mut words = plan.table.clone();
    for (value, word) in &plan.patches {
        patch(&mut words, 4 * *word as usize, &values[*value as usize].bytes);
    }
    words
}

/// Words that the GPU has to be sent.
#[derive(Default)]
pub struct TableUpdate {
    pub first_word: usize,
    pub words: Vec<u32>,
}

/// The host's copy of an executable's table.
pub struct TableCopy {
    words: Vec<u32>,
    /// The words that the GPU has not been sent.
    changed: Range<usize>,
}

impl TableCopy {
    /// `on_gpu` is the earlier copy for the same buffer, if there is one.
    pub fn new(words: Vec<u32>, on_gpu: Option<&TableCopy>) -> Self {
        let changed = on_gpu.filter(|old| old.words == words).map_or(0..words.len(), |old| old.changed.clone());
        Self { words, changed }
    }

    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// `offset` counts bytes.
    pub fn set(&mut self, offset: usize, bytes: &[u8]) {
        patch(&mut self.words, offset, bytes);
        let start = offset / 4;
        let end = (offset + bytes.len()).div_ceil(4);
        self.changed =
            if self.changed.is_empty() { start..end } else { self.changed.start.min(start)..self.changed.end.max(end) };
    }

    pub fn take_update(&mut self) -> TableUpdate {
        let changed = std::mem::take(&mut self.changed);
        TableUpdate { first_word: changed.start, words: self.words[changed].into() }
    }
}
