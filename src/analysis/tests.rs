use super::{
    Facts, Uniformity, Usage,
    accumulators::{Accumulator, accumulators},
    analyze, fixed_passes,
    index_form::{Axis, Term, index_forms},
    strides::coalescing,
};
use crate::{
    Operator,
    ir::{ExpressionId, For, Kernel, StatementKind, each_statement},
    testing::lowered,
};

fn kernel(body: &str) -> Kernel {
    lowered(&format!(
        "fn twice(k: u32) -> u32 {{ return 2 * k; }}
        @kernel fn probe(@index p: vec2u, @range n: vec2u, K: u32, x: array<u32>, y: array<u32>) {{ {body} }}"
    ))
}

fn first_loop(kernel: &Kernel) -> &For {
    let mut loops = Vec::new();
    each_statement(&kernel[kernel.entry()].body, &mut |statement| {
        if let StatementKind::For(counted) = &statement.kind {
            loops.push(counted);
        }
    });
    loops[0]
}

fn last_index(kernel: &Kernel) -> ExpressionId {
    let mut index = None;
    kernel.each_expression(&kernel[kernel.entry()].body, &mut |expression| {
        index = expression.access().and(expression.operands.first().copied()).or(index);
    });
    index.unwrap()
}

fn in_loop(index: &str) -> Kernel {
    kernel(&format!("var s = 0u; let row = p.y * K; for (var k = 0u; k < K; k++) {{ s++; _ = y[{index}]; }}"))
}

fn describe(kernel: &Kernel, term: &Term) -> String {
    let values = term.values.iter().map(|(id, _)| kernel.source.slice(kernel[*id].span).to_owned());
    let axis = term.axis.map(|axis| match axis {
        Axis::Coordinate(axis) => ["x", "y", "z"][axis].to_owned(),
        Axis::Rest(..) => "rest".to_owned(),
        Axis::Counter(variable) | Axis::Argument(variable, _) => kernel[variable].name.to_string(),
    });
    [term.factor.cast_signed().to_string()].into_iter().chain(values).chain(axis).collect::<Vec<_>>().join("·")
}

#[test]
fn an_element_that_threads_share_coalesces() {
    for (body, expected) in [
        ("y[p.y * K + p.x] = x[p.y] + x[p.y + 1];", [3, 2]),
        ("y[p.x * K + p.y] = x[p.x];", [1, 2]),
        ("y[p.y * K + p.x] = x[p.x * K];", [1, 1]),
    ] {
        let kernel = kernel(body);
        assert_eq!(coalescing(&Facts::of(&kernel))[..2], expected, "{body}");
    }
}

#[test]
fn an_index_is_a_sum_of_coordinates_counters_and_shared_values() {
    for (index, expected) in [
        ("p.y * K + k", Some("1·K·y + 1·k")),
        ("row + (k << 2) - 1", Some("1·K·y + 4·k + -1")),
        ("(p.x + k) * (K / 2)", Some("1·K / 2·x + 1·K / 2·k")),
        ("vec2i(p.yx) - vec2i(0, i32(k))", Some("1·y; 1·x + -1·k; ")),
        ("p.x * k", None),
        ("p.x / 2", None),
        ("x[k]", None),
        ("s", None),
    ] {
        let kernel = in_loop(index);
        let sum = |form: &Vec<Term>| form.iter().map(|term| describe(&kernel, term)).collect::<Vec<_>>().join(" + ");
        let forms = index_forms(&Uniformity::of(&kernel), last_index(&kernel));
        assert_eq!(
            forms.map(|forms| forms.iter().map(sum).collect::<Vec<_>>().join("; ")).as_deref(),
            expected,
            "{index}"
        );
    }
}

#[test]
fn a_value_varies_with_what_it_is_made_of() {
    for (index, with_item, with_loop, freely) in [
        ("K + n.x + arrayLength(&x)", false, false, false),
        ("row", true, false, false),
        ("k * K", false, true, false),
        ("x[0]", true, false, true),
        ("s", true, false, true),
        ("twice(K)", true, false, true),
    ] {
        let kernel = in_loop(index);
        let variation = Uniformity::of(&kernel).variation(last_index(&kernel));
        let found = (variation.with_item, !variation.counters.is_empty(), variation.freely);
        assert_eq!(found, (with_item, with_loop, freely), "{index}");
    }
}

#[test]
fn only_a_variable_that_nothing_else_sees_accumulates() {
    for (body, expected) in [
        ("s += x[k];", Some(Operator::Add)),
        ("if (x[k] > 1) { s = x[k] + s; } else { s -= 1; }", Some(Operator::Add)),
        ("s = min(x[k], s);", Some(Operator::Min)),
        ("var part = x[k]; part *= 2; s ^= part;", Some(Operator::Xor)),
        ("s = 2 * s + x[k];", None),
        ("s += x[k]; y[k] = s;", None),
        ("s += x[s];", None),
        ("s += x[k]; s *= 2;", None),
        ("s = x[k] - s;", None),
        ("let t = s + x[k]; s = t;", None),
        ("let q = &s; *q += 1;", None),
    ] {
        let kernel = kernel(&format!("var s = 0u; for (var k = 0u; k < K; k++) {{ {body} }}"));
        let operator = match accumulators(&Facts::of(&kernel), &first_loop(&kernel).body).as_deref() {
            Ok([Accumulator::Total(_, operator)]) => Some(*operator),
            _ => None,
        };
        assert_eq!(operator, expected, "{body}");
    }
}

#[test]
fn a_loop_is_bounded_only_if_it_is_sure_to_end() {
    for (head, passes, is_bounded) in [
        ("var k = -1; k <= 1; k++", Some(3), true),
        ("var k = 9; k > 0; k -= 4", Some(3), true),
        ("var k = 5u; k < 5; k++", Some(0), true),
        ("var k = 0u; k < n.x; k++", None, true),
        ("var k = 3u; k >= 0; k--", None, false),
        ("var k = 0; k <= 0x7fffffff; k++", None, false),
        ("var k = 0; k < 4; k--", None, false),
        ("var k = 0u; k < k + 1; k++", None, false),
        ("var k = 0u; k < K; k++", None, false),
    ] {
        let kernel = kernel(&format!("for ({head}) {{ y[0] += 1; }}"));
        let analysis = analyze(&kernel, &Usage::of(&kernel).unwrap(), &[None; 5], Some([8, 8].into()));
        assert_eq!((fixed_passes(&kernel, first_loop(&kernel)), analysis.bounded), (passes, is_bounded), "{head}");
    }
}

#[test]
fn the_cost_of_a_kernel_does_not_depend_on_its_spelling() {
    let cost = |body: &str| {
        let kernel = kernel(body);
        let analysis = analyze(&kernel, &Usage::of(&kernel).unwrap(), &[None; 5], Some([8, 8].into()));
        (analysis.cost, analysis.lookups, analysis.gathers)
    };
    let respelled = "const TWO = 1 + 1; let a_long_name = vec2i(p); let q = &y[a_long_name]; *q = ((TWO * x[x[p]]));";
    assert_eq!(cost("y[p] = 2 * x[x[p]];"), cost(respelled));
    assert_eq!(cost(respelled), (5, 3, 1));
}
