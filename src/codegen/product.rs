//! The loops of a nest for a rectangle of items, as in a product of matrices.
//!
//! An operand that differs along only one axis has a *panel* in workgroup memory, with its values for some passes. The
//! threads fill the panels together, and each then runs those passes for its block. Meanwhile the loads for the next
//! panels are under way. The nest's levels are numbered through as one loop.

use super::{
    geometry::vec3,
    module::Module,
    outlined::{Outlined, fixed},
    state::State,
};
use crate::{
    analysis::reuse::Variety,
    plan::program::Panel,
    util::{commas, put},
};

/// The code for all panels.
#[derive(Default)]
struct Panels {
    /// Declares the variables for what a thread loads ahead.
    declarations: String,
    /// Loads those for the passes from `next` on, and stores them in the panels.
    loads: String,
    stores: String,
    /// Reads the thread's values for the pass in row `turn`.
    reads: String,
}

/// Declares the counters of the pass with this number.
fn counters(nest: &Outlined, pass: &str) -> String {
    let mut text = String::new();
    let mut rest = pass.to_owned();
    for level in nest.levels().rev() {
        text += &nest.counter(level, &if level == 0 { rest.clone() } else { format!("{rest} % passes{level}") });
        put!(rest, " / passes{level}");
    }
    text
}

fn read_name(number: usize, position: u32) -> String {
    format!("operand{number}_{position}")
}

impl Module<'_> {
    pub(super) fn product_loops(&mut self, nest: &Outlined) -> String {
        let depth = nest.blocks.depth;
        let mut panels = Panels::default();
        for (number, operand) in nest.reuse.operands.iter().enumerate() {
            nest.blocks.panel(operand).into_iter().for_each(|panel| self.add_panel(nest, number, &panel, &mut panels));
        }
        let Panels { declarations, loads, stores, reads } = panels;
        let mut pass = counters(nest, "(start + turn)");
        for number in nest.operands_of(Variety::ByPass) {
            put!(pass, "let common{number} = {}; ", nest.operand(number, &nest.item(0)));
        }
        pass += &(reads + &nest.steps(&|number, lane| operand_of_lane(nest, number, lane)));

        let mut text = self.agree_on_passes(nest);
        put!(text, "\n  {declarations}\n  if (passes > 0) {{ let next = 0u;{loads}\n  }}");
        put!(text, "\n  for (var panel = 0u; panel < panels; panel++) {{");
        put!(text, "\n    let start = panel * {depth}; let left = passes - start;{stores}\n    workgroupBarrier();");
        put!(text, "\n    if (left > {depth}) {{ let next = start + {depth};{loads}\n    }}");
        // Drivers write out a loop with a constant end.
        put!(
            text,
            "\n    for (var turn = 0u; turn < {depth}; turn++) {{\n      if (turn >= left) {{ break; }} {pass}\n    }}"
        );
        text + "\n    workgroupBarrier();\n  }"
    }

    /// Declares `passes`, the most that an item of the workgroup makes, and the `panels` that those take. Barriers may
    /// depend on both.
    fn agree_on_passes(&mut self, nest: &Outlined) -> String {
        let depth = nest.blocks.depth;
        let thread = self.state(State::Thread);
        let most = self.variable("workgroup", "most", 0, "atomic<u32>");
        let agreed = self.variable("workgroup", "agreed", 0, "u32");
        let total = nest.levels().map(|level| nest.passes(level, "item")).collect::<Vec<_>>().join(" * ");
        let measure = format!("if ({}) {{ longest = max(longest, {total}); }}", nest.arrives("item"));

        let mut text = format!("\n  var longest = 0u; {}", self.for_each_block_item(nest.blocks, &measure));
        put!(text, "\n  atomicMax(&{most}, longest); workgroupBarrier();");
        put!(text, "\n  if ({thread} == 0) {{ {agreed} = atomicExchange(&{most}, 0u); }}");
        put!(text, "\n  let passes = workgroupUniformLoad(&{agreed}); let passes0 = passes;");
        nest.levels()
            .skip(1)
            .for_each(|level| put!(text, " let passes{level} = {};", nest.passes(level, &nest.item(0))));
        text + &format!("\n  let panels = passes / {depth} + u32(passes % {depth} != 0);")
    }

    fn add_panel(&mut self, nest: &Outlined, number: usize, panel: &Panel, code: &mut Panels) {
        let &Panel { axis, width, length, pitch, .. } = panel;
        let blocks = nest.blocks;
        let depth = blocks.depth;
        let run = blocks.run[axis];
        let threads = self.program.workgroup_size;
        // The bound lets the driver drop the browser's checks on each index into the panel.
        let thread = format!("({} % {threads})", self.state(State::Thread));
        let element = self.spell(&panel.element);
        let array = self.variable("workgroup", "panel", number, &format!("array<{element}, {}>", pitch * depth));
        let along = vec3([0, 1, 2].map(|other| u32::from(other == axis)));

        // Threads side by side load what lies side by side.
        let find = match nest.reuse.operands[number].is_near_by_pass {
            true => format!("let turn = cell % {depth}; let place = cell / {depth};"),
            false => format!("let turn = cell / {length}; let place = cell % {length};"),
        };
        // As the thread that owns the item finds it.
        let start = format!("min(corner[{axis}] + place * {width} / {run} * {run}, range[{axis}] - {run})");
        let first =
            format!("let item = corner * (vec3u(1) - {along}) + ({start} + place * {width} % {run}) * {along};");
        let values = commas(width as usize, &mut |k| nest.operand(number, &format!("(item + {k} * {along})")));
        let value = if width == 1 { values } else { format!("{element}({values})") };
        let counters = counters(nest, "min(next + turn, passes - 1)");
        for part in 0..(length * depth).div_ceil(threads) {
            let open =
                format!("\n    {{ let cell = {thread} + {}; if (cell < {}) {{ {find}", part * threads, length * depth);
            let ahead = format!("ahead{number}_{part}");
            put!(code.declarations, "var {ahead}: {element}; ");
            put!(code.loads, "{open} {first} {counters}{ahead} = {value}; }} }}");
            put!(code.stores, "{open} {array}[turn * {pitch} + place] = {ahead}; }} }}");
        }

        let side = blocks.threads[axis];
        let seat = if axis == 0 { format!("{thread} % {side}") } else { format!("{thread} / {side}") };
        for position in (0..blocks.items[axis]).step_by(width as usize) {
            let place = format!("({} + {seat}) * {} + {}", position / run * side, run / width, position % run / width);
            put!(
                code.reads,
                "\n      let {} = {array}[turn * {pitch} + {place}];",
                read_name(number, position / width)
            );
        }
    }
}

fn operand_of_lane(nest: &Outlined, number: usize, lane: u32) -> String {
    let operand = &nest.reuse.operands[number];
    let Some(Panel { axis, width, .. }) = nest.blocks.panel(operand) else {
        return if operand.variety == Variety::ByItem { fixed(number, lane) } else { format!("common{number}") };
    };
    let position = nest.position(lane)[axis];
    let name = read_name(number, position / width);
    if width == 1 { name } else { format!("{name}[{}]", position % width) }
}
