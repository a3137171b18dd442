//! The threads that share one item, its ways: where they sit in their workgroup, and how they join their results.

use super::{module::Module, state::State};
use crate::{Type, plan::program::Split, util::put};

/// The partial results that one thread joins between two barriers.
const FAN_IN: u32 = 8;

/// A thread's item within the workgroup's share, and its way.
pub struct Seat {
    pub item: String,
    pub way: String,
}

impl Module<'_> {
    pub(super) fn seat(&mut self, split: Split) -> Seat {
        let thread = self.state(State::Thread);
        if split.ways_are_adjacent {
            Seat { item: format!("{thread} / {}", split.ways), way: format!("{thread} % {}", split.ways) }
        } else {
            let items = split.items_per_workgroup();
            Seat { item: format!("{thread} % {items}"), way: format!("{thread} / {items}") }
        }
    }

    /// A function that joins a value over all ways with `operator`, in a fixed order, and gives each of them the result.
    pub(super) fn join_ways(&mut self, split: Split, ty: &Type, operator: &str) -> String {
        let thread = self.state(State::Thread);
        let spelled = self.spell(ty);
        let cells =
            self.variable("workgroup", "ways", 0, &format!("array<{spelled}, {}>", self.program.workgroup_size));
        // The cells from one way to the next.
        let pitch = if split.ways_are_adjacent { 1 } else { split.items_per_workgroup() };
        let joined = |first: &str, count: u32, ways_apart: u32| {
            let cell = |k: u32| format!("{cells}[{first} + {}]", k * ways_apart * pitch);
            (1..count).fold(cell(0), |total, k| format!("{operator}({total}, {})", cell(k)))
        };
        let mut body = format!("let way = {}; {cells}[{thread}] = value; workgroupBarrier();", self.seat(split).way);
        let mut ways = split.ways;
        while ways > FAN_IN {
            ways /= FAN_IN;
            let total = joined(&thread.to_string(), FAN_IN, ways);
            put!(body, "\n  if (way < {ways}) {{ {cells}[{thread}] = {total}; }} workgroupBarrier();");
        }
        put!(body, "\n  let first = {thread} - way * {pitch}; let total = {};", joined("first", ways, 1));
        self.function(
            "ways",
            format!("(value: {spelled}) -> {spelled} {{\n  {body}\n  workgroupBarrier(); return total;\n}}"),
        )
    }
}
