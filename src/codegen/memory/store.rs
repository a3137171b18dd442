//! The bodies of the routines that store `value`.

use super::{
    address::Destination,
    codec::{Encoded, encode, mask},
    model::Demand,
};
use crate::{
    Type,
    util::{commas, put},
};

/// One word of the value.
#[derive(Clone)]
struct Word {
    bits: Option<String>,
    /// The bits that stay as they are in memory.
    kept: u32,
}

impl Word {
    fn add(&mut self, Encoded { offset, bytes, bits }: Encoded) {
        let shift = 8 * (offset % 4);
        self.bits = Some(if shift == 0 { bits } else { format!("{} | ({bits} << {shift})", self.bits()) });
        self.kept &= !(mask(bytes) << shift);
    }

    fn bits(&self) -> String {
        self.bits.clone().unwrap_or_else(|| "0u".into())
    }
}

pub fn words(array: &str, demand: Demand, to: Destination, ty: &Type) -> String {
    let untouched = Word { bits: None, kept: if to.spares_padding { u32::MAX } else { 0 } };
    let mut words = vec![untouched; to.bytes as usize / 4];
    for scalar in encode(ty, 0, "value") {
        words[scalar.offset as usize / 4].add(scalar);
    }
    let mut body = String::new();
    for (k, words) in words.chunks(demand.unit as usize / 4).enumerate() {
        let unit = format!("{array}[at * {} + {k}]", to.align / demand.unit);
        if !demand.is_atomic && words.iter().all(|word| word.kept == 0) {
            put!(body, "{unit} = {}({}); ", demand.element(), commas(words.len(), &mut |k| words[k].bits()));
            continue;
        }
        for (component, word) in words.iter().enumerate().filter(|(_, word)| word.kept != u32::MAX) {
            let target = if words.len() == 1 { unit.clone() } else { format!("{unit}[{component}]") };
            let kept = (word.kept != 0).then(|| format!("{}u", word.kept));
            body += &replace_bits(demand, &target, kept, &word.bits());
        }
    }
    body
}

pub fn within_words(array: &str, demand: Demand, ty: &Type) -> String {
    let mut body = String::new();
    for Encoded { offset, bytes, bits } in encode(ty, 0, "value") {
        let word = format!("{array}[(at + {offset}) / 4]");
        let replace = replace_bits(demand, &word, Some(format!("~({}u << shift)", mask(bytes))), "bits");
        put!(body, "{{ let shift = (at + {offset}) % 4 * 8; let bits = {bits} << shift; {replace}}} ");
    }
    body
}

/// Stores `bits` to a word, but for those that are set in `kept`.
fn replace_bits(demand: Demand, word: &str, kept: Option<String>, bits: &str) -> String {
    let scalar = demand.word();
    match (kept, demand.is_atomic) {
        (None, false) => format!("{word} = {bits}; "),
        (None, true) => format!("atomicStore(&{word}, {scalar}({bits})); "),
        (Some(kept), false) => format!("{word} = ({word} & {kept}) | {bits}; "),
        // Threads that store the same value at the same place leave that value.
        (Some(kept), true) => {
            format!("atomicAnd(&{word}, {scalar}({kept} | {bits})); atomicOr(&{word}, {scalar}({bits})); ")
        }
    }
}
