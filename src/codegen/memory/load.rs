//! The bodies of the routines that load.

use super::{
    codec::{decode, shifted},
    model::Demand,
};
use crate::{Type, util::put};

fn fetch(array: &str, demand: Demand, index: &str) -> String {
    if demand.is_atomic { format!("u32(atomicLoad(&{array}[{index}]))") } else { format!("{array}[{index}]") }
}

fn word_of(unit: String, demand: Demand, word: &str) -> String {
    if demand.unit == 4 { unit } else { format!("{unit}[{word}]") }
}

/// A member is picked from whole units, so that other loads from the array can stay wide.
pub fn aligned(array: &str, demand: Demand, ty: &Type, align: u32, skip: u32) -> String {
    let unit = demand.unit;
    let mut body = String::new();
    for k in skip / unit..(skip + ty.size()).div_ceil(unit) {
        put!(body, "let u{k} = {}; ", fetch(array, demand, &format!("at * {} + {k}", align / unit)));
    }
    let value = decode(ty, skip, &|offset| {
        shifted(word_of(format!("u{}", offset / unit), demand, &(offset % unit / 4).to_string()), offset)
    });
    format!("{body}return {value};")
}

pub fn unaligned(array: &str, demand: Demand, ty: &Type) -> String {
    let unit = demand.unit;
    let value = decode(ty, 0, &|offset| {
        let byte = format!("(at + {offset})");
        let word = word_of(fetch(array, demand, &format!("{byte} / {unit}")), demand, &format!("{byte} % {unit} / 4"));
        format!("({word} >> ({byte} % 4 * 8))")
    });
    format!("return {value};")
}
