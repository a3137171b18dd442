//! Calls in a row, in a loop, or as the table chooses.

use super::Module;
use crate::{
    plan::program::{Run, Sequence},
    util::{commas, put},
};

/// A choice waits for its row. Where each call has one, four are loaded at once, which hides most of that wait.
fn fetch_ahead(rows: u32) -> String {
    let ahead = commas(4, &mut |k| format!("kg_table[min(next + {k}, {})]", rows - 1));
    format!(
        "if (turn % 4 == 0) {{ ahead = array({ahead}); }} \
         let first = ahead[0]; ahead = array(ahead[1], ahead[2], ahead[3], ahead[3]);"
    )
}

const FETCH: &str = "let first = kg_table[next];";

impl Module<'_> {
    /// `call` gives the code for a callee whose block is at row `next` and starts with `first`, and that block's rows.
    pub(super) fn sequence(
        &mut self,
        runs: &Sequence,
        start: &str,
        call: &mut dyn FnMut(&mut Self, usize) -> (String, u32),
    ) -> String {
        let mut text = String::new();
        for run in runs {
            let (Run::Repeat { callees, times } | Run::Choose { callees, calls: times }) = run;
            let (calls, mut body): (Vec<_>, _) =
                (callees.iter().map(|callee| call(self, *callee)).collect(), String::new());
            if let Run::Choose { .. } = run {
                text += " var choice = 0u; var ahead: array<vec4u, 4>;";
                put!(
                    body,
                    "\n    {}\n    switch (choice) {{",
                    if calls.iter().all(|call| call.1 == 1) { fetch_ahead(self.program.rows) } else { FETCH.into() }
                );
                for (position, (code, rows)) in calls.iter().enumerate() {
                    let last = if *rows == 1 { "first".into() } else { format!("kg_table[next + {rows} - 1]") };
                    let default = if position == 0 { ", default" } else { "" };
                    put!(body, "\n      case {position}{default}: {{ choice = {last}.w; {code} next += {rows}; }}");
                }
                body += "\n    }";
            } else {
                calls.iter().for_each(|(code, rows)| put!(body, "\n    {{ {FETCH} {code} next += {rows}; }}"));
            }
            if *times > 1 {
                put!(text, "\n  for (var turn = 0u; turn < {times}; turn++) {{{body}\n  }}");
            } else {
                text += &body;
            }
        }
        if runs.is_empty() { text } else { format!("{{ var next = {start};{text}\n  }}") }
    }
}
