//! Random kernels that accumulate give the same when their loops are split, spread or outlined.

use super::random_kernel::{ITEMS, inputs, with_body};
use crate::{
    analysis::reuse::{Blocking, Variety},
    ir::{
        Constant, FunctionId, Kernel,
        interpreter::{self, Buffers},
    },
    kernel::{Blockable, LoopLoads, Loops, Schedule},
    testing::{self, Random, setting},
    util::Map,
};

const HEADS: [&str; 11] = [
    "var k = 0u; k < 11; k++",
    "var k = 0u; k < n; k++",
    "var k = 1u; k <= n; k++",
    "var k = n; k > 0; k--",
    "var k = i; k < n; k++",
    "var k = 0u; k < x[i]; k++",
    "var k = 0u; k < y[i] % 12; k++",
    "var k = a % 5; k < n; k++",
    "var k = (b + u.y) % 12; k > 0; k--",
    "var k = y[i] % 4; k < 11; k++",
    "var k = 0u; k < (a + b) % 12; k++",
];
const TERMS: [&str; 8] = [
    "x[k * 0x80000000 + k]",
    "x[k]",
    "x[i + k] * x[k]",
    "x[i - k + 6]",
    "x[2 * k + i]",
    "bytes[k] + b",
    "sum(x, 2) + k",
    "y[k]",
];
const PASSES: [&str; 22] = [
    "for (var j = a % 3; j < 12; j++) { a += x[k + j] * x[i + j] + T; }",
    "for (var j = 0u; j < 12; j++) { a += x[k + j] * x[i + j] + T; }",
    "for (var j = 1u; j <= 3; j++) { let at = i + j; a += T * x[at] + bytes[x[j] + i]; }",
    "let row = 2 * i; for (var j = 2; j >= -1; j--) { if (j != 1) { a ^= T + x[row + u32(j)] + y[i + u32(j)]; } }",
    "for (var j = 0u; j < 2; j++) { y[i + j] += T + x[i + j + k] + x[i + j + a % 2]; }",
    "a += T;",
    "a = T + a - 1;",
    "a ^= T; u.y *= T | 1;",
    "a = max(a, T); u += vec3(T, k, 1);",
    "let t = T; if (t < a) { a = t; u.x = k; }",
    "let t = T; if (t > a) { a = t; b = k; }",
    "if (k != 3 && a <= T) { a = T; b = k; }",
    "if (T % 2 == 0) { continue; } a += k;",
    "for (var j = 0u; j < 2; j++) { a += T * x[j]; }",
    "y[i] += T;",
    "v[k].x += T;",
    "y[k * n] = T;",
    "a = 2 * a + T;",
    "a += T; b ^= a;",
    "if (T == 4) { break; } a += k;",
    "y[k] = y[k - 1] + T;",
    "if (T < a) { a = T; b += 1; }",
];
const SURROUNDINGS: [&str; 8] = [
    "let before = a + b; a += 2; L b ^= before; L",
    "a = 4; L",
    "L L",
    "if (i == 2) { y[i] = 9; return; } L",
    "if (i % 2 == 0) { L } else { a = 5; L }",
    "y[i] += 1; a = y[i]; L",
    "a = x[i]; L y[i] += a; L",
    "if (y[i] > 3) { L }",
];

fn accumulating_kernel(random: &mut Random) -> String {
    let mut body = String::from(random.pick(&SURROUNDINGS));
    while body.contains('L') {
        let pass = random.pick(&PASSES).replace('T', &format!("({})", random.pick(&TERMS)));
        body = body.replacen('L', &format!("for ({}) {{ {pass} }}", random.pick(&HEADS)), 1);
    }
    with_body(&format!("{body} y[i + 6] += a + 3 * b + u.x + 5 * u.y + 7 * u.z;"))
}

fn integer(number: u32) -> Constant {
    Constant::Integer(number.into())
}

fn point(x: u32, y: u32) -> Constant {
    Constant::Composite([x, y, u32::from(x == ITEMS)].map(integer).into())
}

/// Has `run` do each item in turn. It takes the item's number, and the entry's own arguments.
fn each_item(seed: u64, run: &mut dyn FnMut(u32, Vec<Constant>, &mut Buffers)) -> Buffers {
    let (count, mut buffers) = inputs(seed);
    (0..ITEMS).for_each(|item| run(item, vec![integer(item), count.clone()], &mut buffers));
    buffers
}

fn schedule(seed: u64) -> Schedule {
    let loop_loads = [
        LoopLoads::AsWritten,
        LoopLoads::CheckedOnce,
        LoopLoads::Ahead(2),
        LoopLoads::Ahead(3),
        LoopLoads::Inner { holds: true },
    ];
    Schedule { unrolling: 2, loop_loads: loop_loads[seed as usize % 5], ..Schedule::NONE }
}

fn split(loops: &Loops, seed: u64) -> Buffers {
    let ways = 2 + seed as u32 % 3;
    let kernel = loops.split(ways, schedule(seed));
    each_item(seed, &mut |_, arguments, buffers| {
        let with_way = |way| [&arguments[..], &[integer(way)]].concat();
        interpreter::run_together(&kernel, &(0..ways).map(with_way).collect::<Vec<_>>(), buffers).unwrap();
        // Threads with no item must do nothing.
        interpreter::run_together(&kernel, &[with_way(ways)], buffers).unwrap();
    })
}

fn spread(loops: &Loops, number: usize, seed: u64) -> Buffers {
    let chunks = 2 + seed as u32 % 3;
    let [first, second] = loops.spread(number, 1);
    let zero = Constant::zero(&loops.partial_type(loops.shared()[number]).unwrap()).unwrap();
    each_item(seed, &mut |item, arguments, buffers| {
        buffers.extend([Vec::new(), Vec::new(), vec![zero.clone(); (ITEMS * chunks) as usize]]);
        for chunk in 0..chunks {
            interpreter::run(&first, &[arguments[1].clone(), point(item, chunk), point(ITEMS, chunks)], buffers)
                .unwrap();
        }
        interpreter::run(&second, &[&arguments[..], &[point(item, 0), point(ITEMS, 1)]].concat(), buffers).unwrap();
        buffers.truncate(buffers.len() - 3);
    })
}

/// Runs a nest of one level, and takes each operand from the item that a strip would.
fn outlined(loops: &Loops, blockable: &Blockable, seed: u64) -> Buffers {
    let (kernel, outline) = loops.outlined(blockable);
    each_item(seed, &mut |item, arguments, buffers| {
        let mut call = |function: FunctionId, item: u32, more: &[Constant]| {
            let arguments = [&[integer(item), arguments[1].clone()], more].concat();
            interpreter::call(kernel, function, &arguments, buffers).unwrap()
        };
        let arrives = call(outline.arrives, item, &[]) == Some(Constant::Bool(true));
        let passes = call(outline.levels[0].passes, item, &[]).unwrap();
        let mut record = call(outline.first, item, &[]).unwrap();
        for pass in 0..if arrives { passes.integer().unwrap() as u32 } else { 0 } {
            let [counter, earlier] = [pass, pass.wrapping_sub(1)]
                .map(|pass| call(outline.levels[0].counter, item, &[integer(pass), passes.clone()]).unwrap());
            let is_reversed = blockable.reuse.window.is_some_and(|window| window.is_reversed);
            let neighbour = if is_reversed { item.wrapping_sub(1) } else { item + 1 };
            let mut more = vec![record, counter.clone()];
            for (operand, function) in blockable.reuse.operands.iter().zip(&outline.operands) {
                more.extend(match operand.variety {
                    Variety::ByItem => call(*function, item, &[]),
                    Variety::Sliding => call(*function, neighbour, std::slice::from_ref(&earlier)),
                    _ => call(*function, 0, std::slice::from_ref(&counter)),
                });
            }
            record = call(outline.step, item, &more).unwrap();
        }
        call(kernel.entry(), item, &[record]);
    })
}

fn as_written(kernel: &Kernel, seed: u64) -> Buffers {
    each_item(seed, &mut |_, arguments, buffers| interpreter::run(kernel, &arguments, buffers).unwrap())
}

/// Gives the transforms that applied.
fn check(seed: u64) -> Vec<&'static str> {
    let source = accumulating_kernel(&mut Random(seed));
    let written = testing::lowered(&source);
    let (count, mut buffers) = inputs(seed);
    if (0..ITEMS).any(|item| interpreter::run(&written, &[integer(item), count.clone()], &mut buffers).is_err()) {
        return Vec::new();
    }
    let loops = Loops::of(&written);
    let mut found = vec![("expose", as_written(&loops.kernel, seed))];
    if !loops.plain.is_empty() {
        found.push(("loop loads", as_written(&schedule(seed).apply(&loops.kernel), seed)));
    }
    if loops.repeated_bytes > 0 || !loops.inner_plain.is_empty() {
        let holding = Schedule { loop_loads: LoopLoads::Inner { holds: true }, ..Schedule::NONE };
        found.push(("hold", as_written(&holding.apply(&loops.kernel), seed)));
    }
    if !loops.shared().is_empty() {
        found.push(("split", split(&loops, seed)));
    }
    let spreadable = (0..loops.shared().len()).filter(|number| loops.can_spread(*number));
    found.extend(spreadable.map(|number| ("spread", spread(&loops, number, seed))));
    let is_simple = |blockable: &&Blockable| blockable.blocking == Blocking::Strip(0) && blockable.walks.len() == 1;
    for blockable in loops.blockable.iter().filter(is_simple) {
        let name = if blockable.reuse.window.is_some() { "slide" } else { "outline" };
        found.push((name, outlined(&loops, blockable, seed)));
    }
    for (name, result) in &found {
        assert!(*result == buffers, "seed {seed}, {name}:\n{source}");
    }
    found.into_iter().map(|(name, _)| name).collect()
}

#[test]
fn every_transform_of_loops_keeps_the_results_of_random_kernels() {
    let mut counts = Map::<&str, u32>::default();
    for name in (0..setting("KERNELGRAPH_KERNELS").unwrap_or(800)).flat_map(check) {
        *counts.entry(name).or_default() += 1;
    }
    assert!(counts.len() == 7 && counts.values().all(|count| *count >= 15), "a transform is hardly tested: {counts:?}");
}
