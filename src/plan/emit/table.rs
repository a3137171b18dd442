//! The layout of a dispatch's table, for the planner that writes it and the code that reads it.
//!
//! A table is an array of rows of four words. It holds these records, in order:
//!
//! ```text
//! header
//! a directory entry for each part
//! for each part:
//!     a place for each view
//!     a call for each stage of its prologue
//!     for each producer, and then for each phase: a phase header, and a call for each stage
//!     the values that a kernel with barriers reads in place
//! ```

/// Tables start at multiples of 256 bytes, as every device allows.
pub const TABLE_ALIGN_WORDS: usize = 64;
/// Every device allows 64 KiB in a uniform buffer.
pub const MAX_UNIFORM_BYTES: u32 = 64 << 10;
pub const ROW_BYTES: u32 = 16;

/// Some words of one row of a record.
#[derive(Clone, Copy)]
pub struct Field {
    pub row: u32,
    pub word: usize,
    pub words: usize,
}

impl Field {
    const fn word(row: u32, word: usize) -> Self {
        Self { row, word, words: 1 }
    }

    const fn vector(row: u32, word: usize, words: usize) -> Self {
        Self { row, word, words }
    }

    /// The same field of a record that starts at this row.
    pub const fn at(self, row: u32) -> Self {
        Self { row: row + self.row, ..self }
    }
}

pub mod header {
    use super::Field;

    pub const ROWS: u32 = 1;
    /// The byte at which the gate's flag lies, and the value that it is compared with.
    pub const GATE_OFFSET: Field = Field::word(0, 0);
    pub const GATE_VALUE: Field = Field::word(0, 1);
}

pub mod directory {
    use super::{Field, header};

    /// The workgroups of the dispatch that run the part.
    pub const FIRST_WORKGROUP: Field = Field::word(0, 0);
    pub const WORKGROUPS: Field = Field::word(0, 1);
    /// Its position among the program's bodies.
    pub const BODY: Field = Field::word(0, 2);
    /// Where its own records start.
    pub const FIRST_ROW: Field = Field::word(0, 3);

    /// The row of a part's entry. With the number of parts, it is the row after the last.
    pub const fn row(part: u32) -> u32 {
        header::ROWS + part
    }
}

/// A place in `Space::Table` has only the first row, and one in `Space::Call` has no record.
pub mod place {
    use super::Field;

    /// In bytes.
    pub const OFFSET: Field = Field::word(0, 0);
    pub const LENGTH: Field = Field::word(0, 1);
    /// The elements from one row to the next, and from one plane to the next.
    pub const PITCHES: Field = Field::vector(0, 2, 2);
    pub const SHAPE: Field = Field::vector(1, 0, 3);
    /// What a counted slice takes off its count.
    pub const START: Field = Field::word(1, 3);
}

pub mod phase {
    use super::Field;

    pub const HEADER_ROWS: u32 = 2;
    pub const RANGE: Field = Field::vector(0, 0, 3);
    pub const ITEMS: Field = Field::word(0, 3);
    /// The shares of its thread mapping along each axis, and in all.
    pub const GRID: Field = Field::vector(1, 0, 3);
    pub const SHARES: Field = Field::word(1, 3);
}

/// A call has its stage's values, one after another, and ends in a spare word.
pub mod call {
    use super::Field;

    /// A stage that finishes a reduction has only this: the copies of each bin.
    pub const COPIES: Field = Field::word(0, 0);

    /// The spare word of a call, or of a phase, with so many rows. In a `Run::Choose` it says what is called next.
    pub const fn next_choice(rows: u32) -> Field {
        Field::word(rows - 1, 3)
    }
}

/// A word at which a value of the script goes, when the plan is bound.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Patch {
    pub value: u32,
    pub word: u32,
}

/// Rows in the making.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Rows {
    pub words: Vec<u32>,
    pub patches: Vec<Patch>,
}

impl Rows {
    pub fn zeros(rows: u32) -> Self {
        Self { words: vec![0; 4 * rows as usize], patches: Vec::new() }
    }

    pub fn len(&self) -> u32 {
        self.words.len().div_ceil(4) as u32
    }

    /// The rows grow if the field lies past their end.
    pub fn set(&mut self, field: Field, words: &[u32]) {
        let start = 4 * field.row as usize + field.word;
        let end = start + field.words;
        self.words.resize(self.words.len().max(end), 0);
        self.words[start..end].copy_from_slice(words);
    }

    pub fn end_row(&mut self) {
        self.words.resize(4 * self.len() as usize, 0);
    }

    pub fn append(&mut self, other: &Rows) {
        let start = self.words.len() as u32;
        self.patches.extend(other.patches.iter().map(|patch| Patch { word: start + patch.word, ..*patch }));
        self.words.extend(&other.words);
    }
}
