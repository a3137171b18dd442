//! Calls in a row, in a loop, or as the table chooses.

use super::{
    module::Module,
    table::{self, field, within},
};
use crate::{
    plan::{
        program::{Run, Sequence},
        table::call::next_choice,
    },
    util::{commas, put},
};

pub struct Callee {
    /// It finds its record at row `next`, and that row's contents in `first`.
    pub call: String,
    /// Of that record.
    pub rows: u32,
}

fn fetch() -> String {
    format!("let first = {};", table::row("next", 0))
}

/// A choice waits for its row. Where each call has one, four are loaded at once, which hides most of that wait.
fn fetch_ahead(table_rows: u32) -> String {
    let ahead = commas(4, &mut |k| table::row(format!("min(next + {k}, {})", table_rows - 1), 0));
    format!(
        "if (turn % 4 == 0) {{ ahead = array({ahead}); }} \
         let first = ahead[0]; ahead = array(ahead[1], ahead[2], ahead[3], ahead[3]);"
    )
}

fn in_order(callees: &[Callee]) -> String {
    callees.iter().map(|Callee { call, rows }| format!("\n    {{ {} {call} next += {rows}; }}", fetch())).collect()
}

fn as_chosen(callees: &[Callee], table_rows: u32) -> String {
    let fetch = if callees.iter().all(|callee| callee.rows == 1) { fetch_ahead(table_rows) } else { fetch() };
    let mut text = format!("\n    {fetch}\n    switch (choice) {{");
    for (position, Callee { call, rows }) in callees.iter().enumerate() {
        let choice = if *rows == 1 { within("first", next_choice(1)) } else { field("next", next_choice(*rows)) };
        let default = if position == 0 { ", default" } else { "" };
        put!(text, "\n      case {position}{default}: {{ choice = {choice}; {call} next += {rows}; }}");
    }
    text + "\n    }"
}

impl Module<'_> {
    /// A block that makes the calls, whose records start at `first_row`.
    pub(super) fn sequence(
        &mut self,
        runs: &Sequence,
        first_row: &str,
        callee: &mut dyn FnMut(&mut Self, usize) -> Callee,
    ) -> String {
        let mut text = format!("{{ var next = {first_row};");
        for run in runs {
            let (Run::Repeat { callees, times } | Run::Choose { callees, calls: times }) = run;
            let callees: Vec<Callee> = callees.iter().map(|number| callee(self, *number)).collect();
            let calls = match run {
                Run::Repeat { .. } => in_order(&callees),
                Run::Choose { .. } => {
                    text += " var choice = 0u; var ahead: array<vec4u, 4>;";
                    as_chosen(&callees, self.program.rows)
                }
            };
            if *times > 1 {
                put!(text, "\n  for (var turn = 0u; turn < {times}; turn++) {{{calls}\n  }}");
            } else {
                text += &calls;
            }
        }
        text + "\n  }"
    }
}
