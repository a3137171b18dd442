//! Reads the fields that `plan::table` lays out.

use std::fmt::Display;

use crate::plan::table::Field;

pub const TABLE: &str = "kg_table";

/// A whole row, so many after `first`.
pub fn row(first: impl Display, after: u32) -> String {
    if after == 0 { format!("{TABLE}[{first}]") } else { format!("{TABLE}[{first} + {after}]") }
}

/// A field of the record that starts at row `first`.
pub fn field(first: impl Display, field: Field) -> String {
    within(&row(first, field.row), field)
}

/// A field of a row that is loaded already.
pub fn within(row: &str, field: Field) -> String {
    format!("{row}.{}", &"xyzw"[field.word..field.word + field.words])
}
