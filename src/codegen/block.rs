//! A nest that runs for a thread's whole block of items, before the rest of each item does.
//!
//! What is known of a kernel's indices holds only for its items. So a run of adjacent items that would pass the end of
//! the range moves back to end there, and runs the nest once more for some items of its neighbour.

use super::{
    geometry::{coordinates, vec3},
    module::Module,
    outlined::{Outlined, carried, coordinate, fixed},
    state::State,
    strip::strip_loops,
    table::field,
};
use crate::{
    analysis::reuse::{Blocking, Variety},
    plan::{
        program::{Blocks, StageCode},
        table::phase::RANGE,
    },
    util::put,
};

impl Module<'_> {
    /// The array that takes the nest's result to each item.
    pub(super) fn block_results(&mut self, stage: &StageCode, blocks: &Blocks) -> String {
        let loops = stage.instance.loops();
        let (_, outline) = loops.outlined(&loops.blockable[blocks.blockable]);
        let ty = self.spell(&outline.record.array(blocks.items_per_thread()));
        self.variable("private", "results", 0, &ty)
    }

    fn thread_in_block(&mut self, blocks: &Blocks) -> String {
        coordinates(self.state(State::Thread), &vec3(blocks.threads))
    }

    /// A loop over the thread's lanes. `code` runs for those whose `item` is the thread's own. The workgroup starts at
    /// `corner` of `range`, and its threads take runs in turn.
    pub(super) fn for_each_block_item(&mut self, blocks: &Blocks, code: &str) -> String {
        let [threads, items, run] = [blocks.threads, blocks.items, blocks.run].map(vec3);
        let thread = self.thread_in_block(blocks);
        let mut text = format!("for (var lane = 0u; lane < {}; lane++) {{", blocks.items_per_thread());
        put!(text, "\n      let within = {}; ", coordinates("lane", &items));
        put!(text, "let start = corner + (within / {run} * {threads} + {thread}) * {run};");
        put!(text, "\n      let item = min(start, range - {run}) + within % {run};");
        text + &format!("\n      if (all(item >= start)) {{ {code} }}\n    }}")
    }

    /// Declares the coordinates of the thread's items along each axis.
    fn block_coordinates(&mut self, blocks: &Blocks) -> String {
        let mut text = format!("\n  let seat = {};", self.thread_in_block(blocks));
        for axis in 0..3 {
            let run = blocks.run[axis];
            for position in 0..blocks.items[axis] {
                let start =
                    format!("corner[{axis}] + ({} + seat[{axis}]) * {run}", position / run * blocks.threads[axis]);
                put!(
                    text,
                    "\n  let {} = min({start}, range[{axis}] - {run}) + {};",
                    coordinate(axis, position),
                    position % run
                );
            }
        }
        text
    }

    /// A function that takes what a stage does, and the workgroup's first item.
    pub(super) fn block_nest(&mut self, stage: &StageCode, blocks: &Blocks) -> String {
        let nest = Outlined::new(self, stage, blocks);
        let mut body =
            format!("{}let range = {};{}", nest.setup, field("phase", RANGE), self.block_coordinates(blocks));
        for lane in nest.lanes() {
            let item = nest.item(lane);
            put!(body, "\n  var {} = {};", carried(lane), nest.first(&item));
            for number in nest.operands_of(Variety::ByItem) {
                put!(body, " let {} = {};", fixed(number, lane), nest.fixed_operand(number, &item));
            }
        }
        body += &match stage.instance.loops().blockable[blocks.blockable].blocking {
            Blocking::Product => self.product_loops(&nest),
            Blocking::Strip(_) => strip_loops(&nest),
        };
        let results = self.block_results(stage, blocks);
        let all: Vec<String> = nest.lanes().map(carried).collect();
        put!(body, "\n  {results} = array({});", all.join(", "));
        self.function(
            "nest",
            format!("(row: u32, first: vec4u, phase: u32, group: vec3u, corner: vec3u) {{\n  {body}\n}}"),
        )
    }
}
