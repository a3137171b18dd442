//! Random kernels give the same before and after each transform, and what is printed of them is valid.

mod loops;
mod random_kernel;

use super::{Schedule, can_predicate, expand_copies, expose_loops};
use crate::{
    Info,
    analysis::{self, Usage},
    ir::{
        self, Constant, Kernel,
        interpreter::{self, Buffers, Trap},
    },
    testing::{self, Random, setting},
    util::Map,
};
use random_kernel::{ITEMS, LENGTH, inputs, random_kernel};

const NONE: Schedule = Schedule::NONE;

/// The buffers after all items have run in turn. `flag` is the last argument of a predicated kernel.
fn results(kernel: &Kernel, seed: u64, flag: Option<bool>) -> Result<Buffers, Trap> {
    let (count, mut buffers) = inputs(seed);
    for item in 0..ITEMS {
        let arguments = [Constant::Integer(item.into()), count.clone()].into_iter().chain(flag.map(Constant::Bool));
        interpreter::run(kernel, &arguments.collect::<Vec<_>>(), &mut buffers)?;
    }
    Ok(buffers)
}

fn ends_on_every_path(kernel: &Kernel) -> bool {
    let shapes: Vec<_> = kernel.parameters.iter().map(|parameter| parameter.indexed.then_some(LENGTH.into())).collect();
    analysis::analyze(kernel, &Usage::of(kernel).unwrap(), &shapes, Some(ITEMS.into())).bounded
}

/// Gives the transforms that changed the kernel.
fn check(seed: u64) -> Vec<&'static str> {
    let source = random_kernel(&mut Random(seed));
    let written = testing::lowered(&source);
    // A kernel that strays or never ends has no result to keep.
    let Ok(expected) = results(&written, seed, None) else { return Vec::new() };
    let mut expanded = written.clone();
    expand_copies(&mut expanded).unwrap();
    ir::validate(&expanded).unwrap();
    assert!(results(&expanded, seed, None).as_ref() == Ok(&expected), "seed {seed}, block copy:\n{source}");

    assert!(results(&expose_loops(&expanded), seed, None).as_ref() == Ok(&expected), "seed {seed}, inline:\n{source}");

    let mut schedules = vec![
        ("unroll", Schedule { unrolling: 2 + seed as u32 % 3, ..NONE }),
        ("clamp", Schedule { clamps_indices: true, ..NONE }),
        ("separate loads", Schedule { separates_loads: true, ..NONE }),
    ];
    if can_predicate(&expanded) && ends_on_every_path(&expanded) {
        schedules.push((
            "predicate",
            Schedule { separates_loads: !seed.is_multiple_of(3), clamps_indices: true, predicates: true, ..NONE },
        ));
    }
    let mut changed = Vec::from_iter((expanded.expressions.len() > written.expressions.len()).then_some("block copy"));
    for (name, schedule) in schedules {
        let kernel = schedule.apply(&expanded);
        let found = results(&kernel, seed, schedule.predicates.then_some(true));
        assert!(found.as_ref() == Ok(&expected), "seed {seed}, {name}: {:?}\n{source}", found.err());
        if schedule.predicates {
            let untouched = results(&testing::lowered(&random_kernel::with_body("")), seed, None);
            assert!(results(&kernel, seed, Some(false)) == untouched, "seed {seed}, with the flag clear:\n{source}");
        }
        if seed.is_multiple_of(8) {
            testing::validate(&testing::printed(&kernel), &Info::default());
        }
        changed.extend((kernel.expressions.len() > expanded.expressions.len()).then_some(name));
    }
    changed
}

#[test]
fn every_transform_keeps_the_results_of_random_kernels() {
    let mut counts = Map::<&str, u32>::default();
    for name in (0..setting("KERNELGRAPH_KERNELS").unwrap_or(600)).flat_map(check) {
        *counts.entry(name).or_default() += 1;
    }
    assert!(counts.len() == 5 && counts.values().all(|count| *count >= 20), "a transform is hardly tested: {counts:?}");
}

#[test]
fn a_clamped_kernel_never_strays() {
    let kernel = testing::lowered(&random_kernel::with_body("w[x[i] + 9] = 1; y[i] = w[n - 20];"));
    assert_eq!(results(&kernel, 1, None), Err(Trap::OutOfBounds));
    assert!(results(&Schedule { clamps_indices: true, ..NONE }.apply(&kernel), 1, None).is_ok());
}

#[test]
fn the_interpreter_follows_wgsl() {
    let body = "
        for (var k = 0u; k < 5; k++) { if (k == 1) { continue; } if (k == 4) { break; } a += k; }
        switch a { case 5u: { b = 7; } default: { b = 9; } }
        bump(&a);
        y[0] = a; y[1] = b; y[2] = 0u - 1; y[3] = x[99] + 6u / (a - a); bytes[0] = 300;
        v[0].zx = vec2(1u, 2u); v[0].y = 3;";
    let buffers = results(&testing::lowered(&random_kernel::with_body(body)), 1, None).unwrap();
    let integers = |values: &[Constant]| values.iter().map(|value| value.integer().unwrap()).collect::<Vec<_>>();
    assert_eq!(integers(&buffers[3][..4]), [6, 7, u32::MAX.into(), 6]);
    assert_eq!(integers(&buffers[4][..1]), [44]);
    assert_eq!(integers(buffers[5][0].parts()), [2, 3, 1]);
}
