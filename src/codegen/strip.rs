//! The loops of a nest for a strip of adjacent items.
//!
//! The strip loads once what all of its items take alike. For a sliding operand it keeps a *window*, with a value for
//! each item: each pass loads one new value at an end, and hands the others on.

use super::outlined::{Outlined, fixed};
use crate::{analysis::reuse::Variety, util::put};

fn window(number: usize, lane: u32) -> String {
    format!("window{number}_{lane}")
}

/// Up to so many constant passes, the innermost loop is written out. Handing values on then costs nothing, and the
/// loads of all passes overlap.
const MOST_WRITTEN_OUT: u32 = 16;

pub fn strip_loops(nest: &Outlined) -> String {
    let mut levels: Vec<usize> = nest.levels().collect();
    let innermost = levels.remove(nest.reuse.window.map_or(levels.len() - 1, |window| window.level));

    let mut loops = innermost_loop(nest, innermost);
    for level in levels.into_iter().rev() {
        let counter = nest.counter(level, &format!("pass{level}"));
        loops = format!(
            "\n  for (var pass{level} = 0u; pass{level} < passes{level}; pass{level}++) {{ {counter}{loops}\n  }}"
        );
    }
    // Bounds make sense only for an item that gets to them, and one level's only if the others make a pass.
    let any_arrives = nest.lanes().map(|lane| nest.arrives(&nest.item(lane))).collect::<Vec<_>>().join(" || ");
    let counts: String =
        nest.levels().map(|level| format!(" let passes{level} = {};", nest.passes(level, &nest.item(0)))).collect();
    let all_make_passes = nest.levels().map(|level| format!("passes{level} != 0")).collect::<Vec<_>>().join(" && ");
    format!("\n {counts}\n  if (({any_arrives}) && {all_make_passes}) {{{loops}\n  }}")
}

fn innermost_loop(nest: &Outlined, level: usize) -> String {
    // In the order in which they hand their values on. The last takes the new one.
    let mut lanes: Vec<u32> = nest.lanes().collect();
    if nest.reuse.window.is_some_and(|window| window.is_reversed) {
        lanes.reverse();
    }
    let newest = lanes[lanes.len() - 1];

    let mut first_values = nest.counter(level, "0u");
    let mut loads = nest.counter(level, "turn");
    let mut hand_on = String::new();
    for (number, operand) in nest.reuse.operands.iter().enumerate() {
        if operand.variety == Variety::ByPass {
            put!(loads, "let common{number} = {}; ", nest.operand(number, &nest.item(0)));
        } else if operand.variety == Variety::Sliding {
            put!(loads, "let {} = {}; ", window(number, newest), nest.operand(number, &nest.item(newest)));
            for pair in lanes.windows(2) {
                put!(
                    first_values,
                    "\n    var {} = {};",
                    window(number, pair[0]),
                    nest.operand(number, &nest.item(pair[0]))
                );
                put!(hand_on, " {} = {};", window(number, pair[0]), window(number, pair[1]));
            }
        }
    }
    let steps = nest.steps(&|number, lane| match nest.reuse.operands[number].variety {
        Variety::ByItem => fixed(number, lane),
        Variety::Sliding => window(number, lane),
        _ => format!("common{number}"),
    });
    let pass = format!("\n      {loads}{steps}\n     {hand_on}\n    }}");
    let passes = match nest.fixed_passes[level].filter(|passes| *passes <= MOST_WRITTEN_OUT) {
        Some(passes) => (0..passes).map(|turn| format!("\n    {{ let turn = {turn}u;{pass}")).collect(),
        None => format!("\n    for (var turn = 0u; turn < passes{level}; turn++) {{{pass}"),
    };
    format!("\n    {first_values}{passes}")
}
