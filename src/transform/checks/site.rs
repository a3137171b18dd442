//! What a checked kernel checks, as the host needs to know it.

use std::rc::Rc;

use crate::{
    Type,
    ir::{Indexing, VariableId},
    syntax::Span,
};

/// Which checks a kernel gets.
#[derive(Clone, PartialEq)]
pub enum Checks {
    /// All of them, with races looked for in its workgroup memory and in these parameters.
    All { racy: Vec<usize> },
    /// Only that the elements which it loads and discards are finite.
    FiniteLoads,
}

/// One check at one place of the source.
#[derive(Clone, PartialEq)]
pub struct Site {
    pub span: Span,
    pub check: Check,
}

/// The comments give the words that a case leaves in the log, after its place and its item.
#[derive(Clone, PartialEq)]
pub enum Check {
    /// The index and a spare word; the shape and a spare word.
    Bounds(Touch),
    /// The index, and whether the other stored; the other's group, its number in that unless the group is another, and
    /// the groups along x and y.
    Race(Touch),
    /// The index, and the bits of the largest magnitude; four spare words.
    Finite(Touch),
    /// None.
    Assert,
    /// One for each number of the values, which have these types.
    Print { text: Rc<str>, types: Vec<Type> },
}

#[derive(Clone, PartialEq)]
pub struct Touch {
    pub subject: Subject,
    pub indexing: Indexing,
    pub stores: bool,
}

/// What an index is into.
#[derive(Clone, PartialEq)]
pub enum Subject {
    Parameter(usize),
    /// An array within the parameter, or within one of its elements.
    Within(usize),
    /// One of the kernel's own arrays or variables, by the text that names it.
    Own(Span),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Memory {
    Parameter(usize),
    /// In workgroup memory.
    Variable(VariableId),
}

/// Memory that is watched for races. Its parameter holds the first word of its shadow, the bytes of a cell, and its
/// two pitches.
pub struct Area {
    pub memory: Memory,
    /// Every access starts and ends at a multiple of so many bytes.
    pub granule: u32,
}

impl Check {
    /// The words before those of the check: the place, and the item.
    pub const HEAD_WORDS: u32 = 4;

    /// How many of a run's cases at one place are recorded.
    pub fn most_cases(&self) -> u32 {
        if matches!(self, Check::Print { .. }) { 16 } else { 4 }
    }

    pub fn words(&self) -> u32 {
        match self {
            Check::Assert => 0,
            Check::Print { types, .. } => types.iter().map(count_numbers).sum(),
            _ => 8,
        }
    }
}

fn count_numbers(ty: &Type) -> u32 {
    ty.parts().iter().map(|(part, _)| count_numbers(part)).sum::<u32>().max(1)
}
