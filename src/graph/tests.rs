use std::collections::BTreeSet;

use super::Hazards;
use crate::{
    Shape,
    layout::View,
    task::Access,
    testing::{Random, element},
};

fn writing(view: &View) -> Access {
    Access { loads: false, overwrites: true, ..Access::update(view) }
}

fn grid(shape: impl Into<Shape>) -> View {
    View::dense(0, element("u32"), 0, shape.into())
}

fn edges_of(mut hazards: Hazards, works: &[Vec<Access>]) -> Vec<Vec<u32>> {
    works.iter().zip(0..).map(|(accesses, work)| hazards.visit(work, accesses)).collect()
}

fn bytes_of(view: &View) -> BTreeSet<(u32, u32)> {
    (0..view.row_count()).flat_map(|row| view.row(row)).map(|byte| (view.allocation, byte)).collect()
}

/// A box of a grid of any shape, which starts at any byte, so that pitches differ and rows straddle each other.
fn any_region(random: &mut Random) -> View {
    let whole = [0; 3].map(|_| 1 + random.below(6));
    let all = View::dense(0, element(random.pick(&["u8", "u16"])), 2 * random.below(20), whole.into());
    let origin = whole.map(|extent| random.below(extent));
    let size = [0, 1, 2].map(|axis| 1 + random.below(whole[axis] - origin[axis]));
    all.region(origin.into(), size.into()).unwrap()
}

fn random_works(random: &mut Random, count: u32, view: fn(&mut Random) -> View) -> Vec<Vec<Access>> {
    let views: Vec<View> = (0..4 + random.below(2 * count)).map(|_| view(random)).collect();
    let access = |random: &mut Random| Access { writes: random.one_in(2), ..Access::read(&random.pick(&views)) };
    (0..count).map(|_| (0..=random.below(3)).map(|_| access(random)).collect()).collect()
}

/// Asserts that a path joins every two works that conflict, and gives the number of edges between others.
fn needless_edges(works: &[Vec<Access>], edges: &[Vec<u32>], seed: u64) -> usize {
    let conflict =
        |a: usize, b: usize| works[a].iter().any(|ours| works[b].iter().any(|theirs| ours.conflicts(theirs)));
    let mut ancestors: Vec<Vec<bool>> = Vec::new();
    for (work, direct) in edges.iter().enumerate() {
        let leads = |earlier: usize| {
            direct.iter().any(|&via| via as usize == earlier || ancestors[via as usize].get(earlier) == Some(&true))
        };
        let follows: Vec<bool> = (0..work).map(leads).collect();
        let missed = (0..work).find(|earlier| conflict(*earlier, work) && !follows[*earlier]);
        assert_eq!(missed, None, "no path to {work}, seed {seed}");
        ancestors.push(follows);
    }
    let needless = |(work, direct): (usize, &Vec<u32>)| {
        direct.iter().filter(|earlier| !conflict(**earlier as usize, work)).count()
    };
    edges.iter().enumerate().map(needless).sum()
}

#[test]
fn regions_of_any_pitches_overlap_as_their_bytes_do() {
    let mut random = Random(1);
    for _ in 0..20_000 {
        let (a, b) = (any_region(&mut random), any_region(&mut random));
        assert_eq!(a.overlaps(&b), !bytes_of(&a).is_disjoint(&bytes_of(&b)), "{a:?}, {b:?}");
        assert_eq!(a.meets(&b.span()), bytes_of(&a).iter().any(|(_, byte)| b.span().contains(byte)), "{a:?}, {b:?}");
    }
}

#[test]
fn hazards_order_every_conflict_and_nothing_else() {
    for seed in 0..1000 {
        let view = if seed % 2 == 0 { any_region } else { |random: &mut Random| random.view().0 };
        let works = random_works(&mut Random(seed), 24, view);
        assert_eq!(needless_edges(&works, &edges_of(Hazards::default(), &works), seed), 0, "seed {seed}");
    }
}

#[test]
fn hazards_that_run_out_of_credit_still_order_every_conflict() {
    let (all, mut needless) = (grid([16, 16]), 0);
    for seed in 0..4 {
        let mut random = Random(seed);
        let cell = |at: u32| all.slice(at, at + 1).unwrap();
        let mut works: Vec<_> = (0..256).map(|at| vec![writing(&cell(at))]).collect();
        for _ in 0..200 {
            let column = all.region([random.below(16), 0].into(), [1, 16].into()).unwrap();
            let part = if random.one_in(2) { column } else { cell(random.below(256)) };
            works.push(vec![if random.one_in(4) {
                Access { writes: random.one_in(8), ..Access::read(&part) }
            } else {
                Access::read(&all)
            }]);
        }
        needless += needless_edges(&works, &edges_of(Hazards::with_credit(0), &works), seed);
    }
    assert!(needless > 0, "the credit never ran out");
}

#[test]
fn edges_stay_in_step_with_the_work() {
    const COUNT: u32 = 8000;
    let all = grid([COUNT, 2]);
    let part = |start: u32, end: u32| all.slice(start, end).unwrap();
    let column = |x: u32| all.region([x, 0].into(), [1, 2].into()).unwrap();
    type Pattern<'a> = &'a dyn Fn(u32) -> Vec<Access>;
    let patterns: [(&str, Pattern); 6] = [
        ("read all, write one", &|k| vec![Access::read(&all), writing(&part(k, k + 1))]),
        ("read a prefix, write one", &|k| vec![Access::read(&part(0, k)), writing(&part(k, k + 1))]),
        ("read all, write a column", &|k| vec![Access::read(&all), writing(&column(k))]),
        ("writers, then readers", &|k| vec![if k < COUNT / 2 { writing(&part(k, k + 1)) } else { Access::read(&all) }]),
        ("readers, then writers", &|k| vec![if k < COUNT / 2 { Access::read(&all) } else { writing(&part(k, k + 1)) }]),
        ("columns, then rows", &|k| {
            vec![if k < COUNT / 2 { writing(&column(k)) } else { Access::read(&part(0, COUNT)) }]
        }),
    ];
    for (name, accesses) in patterns {
        let edges = edges_of(Hazards::with_credit(0), &(0..COUNT).map(accesses).collect::<Vec<_>>());
        let count: usize = edges.iter().map(Vec::len).sum();
        assert!(count <= 130 * COUNT as usize, "{name}: {count} edges");
    }
}

#[test]
fn a_region_that_is_written_again_and_again_needs_no_credit() {
    let all = grid([8, 8]);
    let inside = all.region([1, 1].into(), [6, 6].into()).unwrap();
    let works: Vec<_> =
        (0..2000).map(|k| vec![if k % 2 == 0 { writing(&inside) } else { Access::read(&all) }]).collect();
    assert!(edges_of(Hazards::with_credit(0), &works).iter().all(|edges| edges.len() <= 2));
}

/// Comparing these row by row, or each with each, would take hours.
#[test]
fn separate_regions_have_no_edges_however_many_they_are() {
    let (plane, volume) = (grid([30_000, 30_000]), grid([1000, 1000, 1000]));
    let regions: [&dyn Fn(u32) -> crate::Result<View>; 5] = [
        &|k| plane.region([k, 0].into(), [1, 30_000].into()),
        &|k| plane.region([k % 200 * 100, k / 200 * 100].into(), [100, 100].into()),
        &|k| volume.region([k % 1000, k / 1000, 0].into(), [1, 1, 1000].into()),
        &|k| volume.region([k % 1000, 0, k / 1000].into(), [1, 1000, 1].into()),
        &|k| volume.region([k % 1000, k / 1000 * 50, 1].into(), [1, 50, 998].into()),
    ];
    for region in regions {
        let works: Vec<_> = (0..20_000).map(|k| vec![writing(&region(k * 7919 % 20_000).unwrap())]).collect();
        assert!(edges_of(Hazards::with_credit(0), &works).iter().all(Vec::is_empty));
    }
}
