//! The analysis may know too little, but what it claims must hold for every item: passes rely on it.

mod blocks;
mod expressions;
mod mutation;
mod units;

use super::{Definition, Edge, Reach, Tap};
use crate::{
    Shape,
    analysis::{Near, Touch},
    testing::{Random, coordinates, setting},
    util::Map,
};
use expressions::{Expression, Item, Writer};

/// How a kernel with this body touches `x`.
fn touch(body: &str, range: Shape, shape: Shape) -> Touch {
    touch_and_taps(body, range, shape).0
}

fn touch_and_taps(body: &str, range: Shape, shape: Shape) -> (Touch, Vec<Tap>) {
    let source = format!(
        "fn same<T>(value: T) -> T {{ return value; }}
        fn is_before(a: u32, b: u32) -> bool {{ return a < b; }}
        @kernel fn probe(x: array<u32>, @index p: vec3u, @range n: vec3u, unknown: u32) {{ {body} }}"
    );
    let instance = Definition::parse(&source, None, false).and_then(|definition| definition.instance(&[], &[]));
    let instance = instance.unwrap_or_else(|error| panic!("{error}"));
    let analysis = instance.analyze(vec![Some(shape), None, None, None, Some(range)]);
    (analysis.touches[0], instance.taps(&analysis, 0).to_vec())
}

/// One component for a linear index, and else one for each axis.
fn random_index(writer: &mut Writer, rank: usize) -> Vec<Expression> {
    let signed = writer.random.one_in(2);
    let mut components = Vec::new();
    for axis in 0..rank {
        let depth = writer.random.below(if rank == 1 { 5 } else { 3 });
        components.push(writer.around(axis, signed, depth));
    }
    if rank == 1 || writer.random.one_in(2) {
        return components;
    }
    let mut linear = components.pop().unwrap();
    for (axis, component) in components.iter().enumerate().rev() {
        linear = linear.apply("*", &writer.constant(writer.range[axis].into(), signed)).apply("+", component);
    }
    vec![if writer.random.one_in(2) { writer.arithmetic(&linear, 0, 0) } else { linear }]
}

fn number([x, y, z]: [i64; 3], [width, height, _]: [u32; 3]) -> i64 {
    x + i64::from(width) * (y + i64::from(height) * z)
}

/// The coordinates that an index names, if they lie within the shape.
fn locate(index: &[u32], shape: Shape) -> Option<[u32; 3]> {
    if let [linear] = *index {
        return (linear < shape.count()).then(|| coordinates(linear, shape.size));
    }
    let at = [0, 1, 2].map(|axis| index.get(axis).copied().unwrap_or(0));
    (0..3).all(|axis| at[axis] < shape.size[axis]).then_some(at)
}

fn is_near(near: Near, item: [u32; 3], index: &[u32], range: Shape) -> bool {
    let within = |axis: usize, distance: i64| distance.abs() <= near.radius[axis].into();
    let distance = |to: u32, from: i64| i64::from(to.wrapping_sub(from as u32).cast_signed());
    let (size, own) = (range.size, item.map(i64::from));
    match (near.edge, locate(index, range)) {
        (Edge::Wrapped | Edge::Helical, None) => true,
        (Edge::Wrapped, Some(at)) => (0..3).all(|axis| {
            let ahead = distance(at[axis], own[axis]).rem_euclid(size[axis].into());
            within(axis, ahead) || within(axis, ahead - i64::from(size[axis]))
        }),
        (Edge::Helical, Some(at)) => {
            let apart = number(at.map(i64::from), size) - number(own, size);
            let offsets = |axis: usize| (-80..=80).filter(move |offset| within(axis, *offset));
            let is_far = near.radius.iter().any(|radius| *radius > 80);
            is_far || offsets(2).any(|z| offsets(1).any(|y| within(0, apart - number([0, y, z], size))))
        }
        (Edge::Open, Some(at)) => (0..3).all(|axis| within(axis, distance(at[axis], own[axis]))),
        // With an open edge nothing tests the index, so one outside the buffer must be near too.
        (Edge::Open, None) if index.len() == 1 && !range.is_line() => false,
        (Edge::Open, None) => index.iter().enumerate().all(|(axis, at)| within(axis, distance(*at, own[axis]))),
    }
}

/// Whether a tile would find the element that the index names, at one of the tap's offsets.
fn is_at_tap(tap: &Tap, item: [u32; 3], index: &[u32], range: Shape) -> bool {
    let Some(at) = locate(index, range) else { return !tap.stays_inside };
    let [at, item] = [at, item].map(|point| point.map(i64::from));
    let offsets = |axis: usize| i64::from(tap.least[axis])..=i64::from(tap.most[axis]);
    match tap.edge {
        Edge::Open => (0..3).all(|axis| offsets(axis).contains(&(at[axis] - item[axis]))),
        Edge::Wrapped => (0..3).all(|axis| {
            let extent = i64::from(range.size[axis]);
            offsets(axis).take(extent as usize).any(|offset| (item[axis] + offset).rem_euclid(extent) == at[axis])
        }),
        Edge::Helical if (0..3).any(|axis| tap.radius(axis) > 80) => true,
        Edge::Helical => {
            let apart = number(at, range.size) - number(item, range.size);
            offsets(2).any(|z| offsets(1).any(|y| offsets(0).contains(&(apart - number([0, y, z], range.size)))))
        }
    }
}

fn holds(reach: Reach, item: [u32; 3], index: &[u32], range: Shape, shape: Shape) -> bool {
    let place = |at: [u32; 3], shape: Shape| number(at.map(i64::from), shape.size);
    match reach {
        Reach::Own => locate(index, shape).is_some_and(|at| place(at, shape) == place(item, range)),
        Reach::Corner => locate(index, shape) == Some(item),
        Reach::Near(near) => shape.count() == range.count() && is_near(near, item, index, range),
        Reach::Planes => {
            let own = ..range.rank as usize;
            shape.size[own] == range.size[own] && index[own] == item[own]
        }
        Reach::Any => true,
    }
}

/// Checks one random kernel, and gives what was claimed of it.
fn check_random_kernel(seed: u64) -> Reach {
    let random = &mut Random(seed);
    let rank = random.pick(&[1, 1, 2, 2, 3]);
    let size =
        [0, 1, 2].map(|axis| if axis < rank { random.pick(&[1, 2, 3, 4, 5, 7, 8, 11][..10 - rank.max(2)]) } else { 1 });
    let range = Shape { size, rank: rank as u32 };
    let shape =
        Shape { size: size.map(|extent| if random.one_in(20) { 1 + random.below(8) } else { extent }), ..range };
    let (head, passes) = if random.one_in(3) { ("for (var k = -1; k <= 1; k++)", -1..2) } else { ("let k = 1;", 1..2) };
    let items = passes.flat_map(|pass| (0..range.count()).map(move |n| Item { at: coordinates(n, size), pass }));
    let (items, count) = (&items.collect::<Vec<_>>(), random.pick(&[1, 1, 2]));
    let indices: Vec<_> = (0..count).map(|_| random_index(&mut Writer { random, range: size, items }, rank)).collect();

    let load = |index: &Vec<Expression>| match &index.iter().map(|part| &part.text[..]).collect::<Vec<_>>()[..] {
        [linear] => format!("_ = x[{linear}];"),
        parts => format!("_ = x[vec{}({})];", parts.len(), parts.join(", ")),
    };
    let body = format!("{head} {{ {} }}", indices.iter().map(load).collect::<String>());
    let (Touch { reach, overruns, stays_inside, rows, columns, .. }, taps) = touch_and_taps(&body, range, shape);
    let mut strays = false;
    for (load, components) in indices.iter().enumerate() {
        for (position, item) in items.iter().enumerate() {
            let index: Vec<u32> = components.iter().map(|component| component.bits[position]).collect();
            strays |= locate(&index, shape).is_none();
            let row_of = |at, shape: Shape| number(at, shape.size) / i64::from(shape.count() / rows);
            let is_in_row = |at: [u32; 3]| row_of(at.map(i64::from), shape) == row_of(item.at.map(i64::from), range);
            assert!(locate(&index, shape).is_none_or(is_in_row), "seed {seed}: {item:?} leaves its row\n{body}");
            assert!(columns == 1 || index[0] == item.at[0], "seed {seed}: {item:?} leaves its column\n{body}");
            let is_right = holds(reach, item.at, &index, range, shape);
            assert!(is_right, "seed {seed}: {item:?} of {range} touches {index:?} of {shape}, not {reach:?}\n{body}");
            let pass = if taps.len() > count { (item.pass + 1) as usize } else { 0 };
            if let Some(tap) = taps.get(pass * count + load) {
                assert!(is_at_tap(tap, item.at, &index, range), "seed {seed}: {item:?} of {range}, {tap:?}\n{body}");
            }
        }
    }
    assert!(!strays || !stays_inside, "seed {seed}: an item of {range} strays from {shape}\n{body}");
    assert!(strays || !overruns, "seed {seed}: no item of {range} runs past {shape}\n{body}");
    reach
}

#[test]
fn the_claimed_reach_holds_for_every_item() {
    let mut claims = Map::<String, u32>::default();
    for seed in 0..setting("KERNELGRAPH_KERNELS").unwrap_or(10_000) {
        let claim = match check_random_kernel(seed) {
            Reach::Near(near) => format!("{:?}", near.edge),
            reach => format!("{reach:?}"),
        };
        *claims.entry(claim).or_default() += 1;
    }
    assert!(claims.len() == 6 && claims.values().all(|count| *count >= 10), "some claim is hardly tested: {claims:?}");
}

#[test]
fn the_usual_stencils_are_recognised() {
    let near = |radius, edge| Reach::Near(Near { radius, edge });
    for (index, expected) in [
        ("p.xy", Reach::Own),
        ("p.y * n.x + p.x", Reach::Own),
        ("vec2i(p.xy) + vec2i(-1, 2)", near([1, 2, 0], Edge::Open)),
        ("clamp(vec2i(p.xy) - 1, vec2i(0), vec2i(n.xy) - 1)", near([1, 1, 0], Edge::Open)),
        ("(p.xy + n.xy - 1) % n.xy", near([1, 1, 0], Edge::Wrapped)),
        ("vec2(select(p.x - 1, n.x - 1, p.x == 0), p.y)", near([1, 0, 0], Edge::Wrapped)),
        ("p.y * n.x + p.x + n.x - 1", near([1, 1, 0], Edge::Helical)),
        ("vec2(select(p.x, p.x + 0xffffffffu, p.x > 0), p.y)", Reach::Any),
        ("vec2i(p.xy) + array(vec2(0, -1), vec2(2, 0), vec2(9, 9))[unknown % 2]", near([2, 1, 0], Edge::Open)),
        ("vec2i(p.xy) + array(vec2(0, -1), vec2(2, 0))[unknown % 3]", Reach::Any),
        ("p.yx", Reach::Any),
        ("p.xy + unknown", Reach::Any),
    ] {
        assert_eq!(touch(&format!("_ = x[{index}];"), [30, 20].into(), [30, 20].into()).reach, expected, "{index}");
    }
}

#[test]
fn each_call_and_each_pass_has_its_own_tap() {
    let body = "for (var k = 0u; k < 3; k++) { _ = x[same((p.xy + n.xy + vec2(k, 0) - 1) % n.xy)]; }
        _ = x[p.y * n.x + select(p.x + 1, 0, p.x + 1 >= n.x)];
        _ = x[vec2(p.x, min(p.y + 2, n.y - 1))];";
    let (_, taps) = touch_and_taps(body, [30, 20].into(), [30, 20].into());
    let found: Vec<_> = taps.iter().map(|tap| [tap.least, tap.most]).collect();
    let varying = [[0, 0, 0], [0, 2, 0]];
    assert_eq!(found, [[[-1, -1, 0]; 2], [[0, -1, 0]; 2], [[1, -1, 0]; 2], [[1, 0, 0]; 2], varying]);
    assert!(taps.iter().all(|tap| tap.stays_inside));
}

#[test]
fn a_test_of_the_coordinates_keeps_a_tap_inside() {
    let load = "_ = x[p.y * n.x + p.x - 1 + n.x];";
    for (body, stays_inside) in [
        ("if p.x == 0 || p.y == n.y - 1 { return; } LOAD", true),
        ("if p.x == 0 && p.y == n.y - 1 { return; } LOAD", false),
        ("if p.x == 1 || p.y == n.y - 1 { return; } LOAD", false),
        ("if p.x == 0 || p.y == n.y - 1 { _ = 1; } LOAD", false),
        ("if p.x == 0 || p.y == n.y - 1 { LOAD }", false),
        ("if p.x == 0 || p.y == n.y - 1 { } else { LOAD }", true),
        ("if any(p.xy == vec2(0)) || any(p.xy == n.xy - 1) { return; } LOAD", true),
        ("if all(p.xy == vec2(0)) || any(p.xy == n.xy - 1) { return; } LOAD", false),
        ("if all(p.xy > vec2(0)) & all(p.xy + 1 < n.xy) { LOAD }", true),
        ("if 0 < p.x && p.y + 1 <= n.y { LOAD }", false),
        ("if 0 < p.x && (p.y + 1 < n.y || unknown > 0) { LOAD }", false),
        ("let edge = p.x < 1 || p.y >= n.y - 1; if !edge && unknown > 0 { LOAD }", true),
        ("var edge = p.x < 1 || p.y >= n.y - 1; edge = false; if !edge { LOAD }", false),
        ("if is_before(0, p.x) && is_before(p.y, n.y - 1) { LOAD }", true),
        ("if is_before(0, p.x) && is_before(p.y, n.y) { LOAD }", false),
        ("if p.x - 1 < n.x && p.y < n.y - 1 { return; } LOAD", false),
        ("for (var k = 0u; k < unknown; k++) { if p.x == 0 || p.y == n.y - 1 { return; } } LOAD", false),
    ] {
        let (_, taps) = touch_and_taps(&body.replace("LOAD", load), [30, 20].into(), [30, 20].into());
        assert_eq!(taps[0].stays_inside, stays_inside, "{body}");
    }
}

#[test]
fn stores_cover_a_buffer_only_if_they_leave_no_gap() {
    let row = |head: &str, body: &str| format!("for (var k = {head}) {{ {body} x[3 * (p.y * n.x + p.x) + k] = 1; }}");
    let planes = |planes: &[u32]| planes.iter().map(|z| format!("x[vec3(p.xy, {z})] = 1;")).collect::<String>();
    let transpose = "x[p.yx] = 1;";
    for (body, shape, covers) in [
        (transpose.into(), [4, 5, 1], true),
        (transpose.into(), [4, 6, 1], false),
        (transpose.into(), [5, 4, 1], false),
        ("x[p.x * n.y + p.y] = 1;".into(), [20, 1, 1], true),
        ("x[p.x * n.x + p.y] = 1;".into(), [20, 1, 1], false),
        ("x[n.xy - 1 - p.xy] = 1;".into(), [5, 4, 1], true),
        ("x[n.xy - p.xy] = 1;".into(), [5, 4, 1], false),
        ("x[p.yx] += 1;".into(), [4, 5, 1], false),
        ("x[vec2(p.x, p.x)] = 1;".into(), [5, 5, 1], false),
        (format!("if any(p >= n) || p.x > 7 {{ return; }} {transpose}"), [4, 5, 1], true),
        (format!("if p.x >= 4 {{ return; }} {transpose}"), [4, 5, 1], false),
        (format!("if unknown > 0 {{ {transpose} return; }} {transpose}"), [4, 5, 1], true),
        (format!("if unknown > 0 {{ {transpose} }}"), [4, 5, 1], false),
        (format!("while unknown > 0 {{ return; }} {transpose}"), [4, 5, 1], false),
        (planes(&[2, 0, 1]), [5, 4, 3], true),
        (planes(&[2, 0]), [5, 4, 3], false),
        ("let i = 2 * (p.y * n.x + p.x); x[i] = 1; x[i + 1] = 2;".into(), [39, 1, 1], true),
        (row("0u; k < 3; k++", ""), [60, 1, 1], true),
        (row("0u; k < n.y - 1; k++", ""), [60, 1, 1], true),
        (row("0u; k < 2; k++", ""), [60, 1, 1], false),
        (row("1u; k < 3; k++", ""), [60, 1, 1], false),
        (row("0u; k < 3; k += 2", ""), [60, 1, 1], false),
        (row("0u; k < unknown; k++", ""), [60, 1, 1], false),
        (row("0u; k < 3; k++", "if unknown == k { continue; }"), [60, 1, 1], false),
        (row("0u; k < 3; k++", "if unknown == k { return; }"), [60, 1, 1], false),
    ] {
        assert_eq!(touch(&body, [5, 4].into(), shape.into()).covers, covers, "{body} in {shape:?}");
    }
}

#[test]
fn rows_and_planes_are_recognised() {
    let range = [30, 20].into();
    for (index, shape, rows) in [
        ("vec2(unknown, p.y)", [60, 20], 20),
        ("p.y * 60 + unknown % 60", [60, 20], 20),
        ("p.y * 64 + 2 * p.x + (unknown & 3)", [64, 20], 20),
        ("p.y * 60 + unknown % 61", [60, 20], 1),
        ("p.y * 60 + u32(i32(unknown) % 60)", [60, 20], 1),
        ("vec2(unknown, p.y + 1)", [60, 20], 1),
        ("vec2(unknown, p.y)", [60, 40], 1),
    ] {
        assert_eq!(touch(&format!("_ = x[{index}];"), range, shape.into()).rows, rows, "{index}");
    }
    for (index, shape, reach) in [
        ("vec3(p.xy, unknown)", [30, 20, 9], Reach::Planes),
        ("vec3(p.yx, 1)", [30, 20, 9], Reach::Any),
        ("vec3(p.xy, 1)", [31, 20, 9], Reach::Any),
        ("vec3(p.x, (p.y + 1) % 20, 1)", [30, 20, 9], Reach::Any),
    ] {
        assert_eq!(touch(&format!("_ = x[{index}];"), range, shape.into()).reach, reach, "{index}");
    }
}

#[test]
fn only_a_store_on_every_path_overwrites() {
    for (body, loads, overwrites) in [
        ("x[p.x] = 1;", false, true),
        ("x[p.x] = 1; x[p.x] += 1;", false, true),
        ("x[p.x] += 1;", true, true),
        ("if unknown > 0 { x[p.x] = 1; } else { x[p.x] = 2; }", false, true),
        ("if unknown > 0 { x[p.x] = 1; }", false, false),
        ("if unknown > 0 { return; } x[p.x] = 1;", false, false),
        ("if unknown > 0 { x[p.x] = 1; } x[p.x] += 1;", true, true),
        ("for (var k = 0u; k < unknown; k++) { x[p.x] = 1; }", false, false),
        ("switch unknown { case 0 { x[p.x] = 1; } default {} }", false, false),
    ] {
        let touch = touch(body, 8.into(), 8.into());
        assert_eq!((touch.loads, touch.overwrites), (loads, overwrites), "{body}");
    }
}
