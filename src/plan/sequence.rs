//! Turns a long list of calls into loops over the table, so that code does not grow with it.

use super::program::{Run, Sequence};
use crate::util::intern;

const LONGEST_PERIOD: usize = 16;
/// Shorter repetitions stay written out.
const SHORTEST_LOOP: usize = 6;
/// Past this many calls in the code, the table chooses each call.
const MOST_WRITTEN: usize = 64;

/// Rows of the table.
#[derive(Default)]
pub struct Block {
    pub words: Vec<u32>,
    /// Each value's number, and the word where it goes.
    pub patches: Vec<(u32, u32)>,
}

impl Block {
    pub fn rows(&self) -> u32 {
        self.words.len().div_ceil(4) as u32
    }

    pub fn pad(&mut self) {
        self.words.resize(self.rows() as usize * 4, 0);
    }

    pub fn append(&mut self, other: &Block) {
        let start = self.words.len() as u32;
        self.patches.extend(other.patches.iter().map(|(value, word)| (*value, start + word)));
        self.words.extend(&other.words);
    }
}

/// Appends the calls' blocks to `table`, and gives the code's outline.
pub fn sequence(calls: &[(usize, Block)], table: &mut Block) -> Sequence {
    let (mut runs, mut at, mut written) = (Vec::new(), 0, 0);
    let callees = |range: std::ops::Range<usize>| calls[range].iter().map(|call| call.0).collect();
    while at < calls.len() && written <= MOST_WRITTEN {
        let (mut period, mut times) = (1, 1);
        for candidate in 1..=LONGEST_PERIOD {
            let repeated = (at + candidate..calls.len()).take_while(|k| calls[*k].0 == calls[k - candidate].0).count()
                / candidate
                + 1;
            if repeated > 1 && candidate * repeated >= SHORTEST_LOOP.max(period * times + 1) {
                (period, times) = (candidate, repeated);
            }
        }
        runs.push(Run::Repeat(callees(at..at + period), times as u32));
        (at, written) = (at + period * times, written + period);
    }
    let (chooses, mut choices) = (written > MOST_WRITTEN, Vec::new());
    for (callee, block) in calls {
        if chooses && let (choice @ 1.., Some(spare)) = (intern(&mut choices, *callee), table.words.last_mut()) {
            *spare = choice as u32;
        }
        table.append(block);
    }
    if chooses { vec![Run::Choose(choices, calls.len() as u32)] } else { runs }
}
