//! Turns a long list of calls into loops over the table, so that the code does not grow with it.

use super::{
    program::{Run, Sequence},
    table::{Rows, call},
};
use crate::{tuning::Shaders, util::intern};

/// A call of a stage or of a phase.
pub struct Call {
    /// Its position among those of the body.
    pub callee: usize,
    pub record: Rows,
}

/// Appends the calls' records to `table`, and gives the outline of their code.
pub fn sequence(mut calls: Vec<Call>, table: &mut Rows, tuned: &Shaders) -> Sequence {
    let callees: Vec<usize> = calls.iter().map(|call| call.callee).collect();
    let runs = as_repetitions(&callees, tuned).unwrap_or_else(|| vec![as_choices(&mut calls)]);
    calls.iter().for_each(|call| table.append(&call.record));
    runs
}

/// None if the code would have too many calls.
fn as_repetitions(mut callees: &[usize], tuned: &Shaders) -> Option<Sequence> {
    let mut runs = Vec::new();
    let mut calls_in_code = 0;
    while !callees.is_empty() {
        let (period, times) = longest_repetition(callees, tuned);
        calls_in_code += period;
        if calls_in_code > tuned.most_calls {
            return None;
        }
        runs.push(Run::Repeat { callees: callees[..period].into(), times: times as u32 });
        callees = &callees[period * times..];
    }
    Some(runs)
}

/// The period, and the times that it comes, that cover most of the list's start.
fn longest_repetition(callees: &[usize], tuned: &Shaders) -> (usize, usize) {
    let mut best = (1, 1);
    for period in 1..=tuned.longest_period.min(callees.len() / 2) {
        let times = callees.chunks_exact(period).take_while(|chunk| **chunk == callees[..period]).count();
        let covered = period * times;
        if times > 1 && covered >= tuned.shortest_loop && covered > best.0 * best.1 {
            best = (period, times);
        }
    }
    best
}

/// Has each record say what is called after it.
fn as_choices(calls: &mut [Call]) -> Run {
    let mut callees = vec![calls[0].callee];
    for next in 1..calls.len() {
        let choice = intern(&mut callees, calls[next].callee) as u32;
        let record = &mut calls[next - 1].record;
        record.set(call::next_choice(record.len()), &[choice]);
    }
    Run::Choose { callees, calls: calls.len() as u32 }
}
