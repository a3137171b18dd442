//! Joins the partial results of a workgroup's threads, always in the same order.

use super::{module::Module, state::State};
use crate::{
    plan::program::{Reducer, StageCode},
    util::put,
};

/// No subgroup has fewer threads.
const SMALLEST_SUBGROUP: u32 = 4;

/// Rows of partial results in an array of workgroup memory.
pub struct Rows<'a> {
    pub array: &'a str,
    pub count: u32,
    pub width: u32,
    /// The elements from one row to the next.
    pub pitch: u32,
}

impl Module<'_> {
    fn window_size(&self, reducer: &Reducer) -> u32 {
        reducer.window.min(self.program.workgroup_size.next_power_of_two())
    }

    /// The name after `subgroup` of the function that does most of the work, if one can.
    pub(super) fn subgroup_function(&self, reducer: &Reducer) -> Option<&'static str> {
        let fits_window = self.program.workgroup_size <= SMALLEST_SUBGROUP * self.window_size(reducer);
        reducer.builtin().filter(|_| self.target.subgroup_ids && fits_window)
    }

    /// Joins `value` over the whole workgroup, for every thread of it.
    pub(super) fn workgroup_total(&mut self, stage: &StageCode, reducer: &Reducer, value: &str) -> String {
        let partial = reducer.partial.wgsl();
        let join = self.join(stage, reducer);
        let size = self.window_size(reducer);
        let window = self.variable("workgroup", "window", 0, &format!("array<{partial}, {size}>"));
        let Some(function) = self.subgroup_function(reducer) else {
            let body = self.total_through_window(&window, size, &join);
            let rest = format!("(value: {partial}) -> {partial} {{ {body} workgroupBarrier(); return total; }}");
            return format!("{}({value})", self.function("total", rest));
        };
        let rest = format!(
            "(value: {partial}, subgroup: u32, subgroups: u32) -> {partial} {{ let part = subgroup{function}(value); \
             if (subgroupElect()) {{ {window}[subgroup] = part; }} workgroupBarrier(); var total = {window}[0]; \
             for (var k = 1u; k < subgroups; k++) {{ total = {join}(total, {window}[k]); }} \
             workgroupBarrier(); return total; }}"
        );
        let [subgroup, subgroups] = ["subgroup_id", "num_subgroups"].map(|name| self.subgroup_builtin(name));
        format!("{}({value}, {subgroup}, {subgroups})", self.function("total", rest))
    }

    /// The threads join their values into the window, so many at a time, and then fold that into `total`.
    fn total_through_window(&mut self, window: &str, size: u32, join: &str) -> String {
        let threads = self.program.workgroup_size;
        let thread = self.state(State::Thread);
        let fold = self.fold_rows(Rows { array: window, count: 1, width: size.min(threads), pitch: 0 }, join);
        format!(
            "if ({thread} < {size}) {{ {window}[{thread}] = value; }} \
             for (var start = {size}u; start < {threads}; start += {size}) {{ workgroupBarrier(); \
             let k = {thread} - start; if (k < {size}) {{ {window}[k] = {join}({window}[k], value); }} }}{fold} \
             let total = {window}[0];"
        )
    }

    /// Joins each row into its first element. A step folds all rows to a quarter, and all threads share it.
    pub(super) fn fold_rows(&mut self, Rows { array, count, mut width, pitch }: Rows, join: &str) -> String {
        let threads = self.program.workgroup_size;
        let thread = self.state(State::Thread);
        let mut text = String::new();
        while width > 1 {
            let next = width.div_ceil(4);
            put!(text, "\n  workgroupBarrier(); for (var k = {thread}; k < {count} * {next}; k += {threads}) {{ ");
            put!(text, "let at = k / {next} * {pitch} + k % {next}; var total = {array}[at];");
            for part in (next..width).step_by(next as usize) {
                put!(text, " if (k % {next} + {part} < {width}) {{ total = {join}(total, {array}[at + {part}]); }}");
            }
            put!(text, " {array}[at] = total; }}");
            width = next;
        }
        text + "\n  workgroupBarrier();"
    }
}
