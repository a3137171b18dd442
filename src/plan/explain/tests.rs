//! Each piece of advice is followed, and must lead to fewer dispatches.

use super::{Explanation, Reason};
use crate::{
    Buffer, Call, Command, Info, Operator, Optimize, Param, Result, Scalar, copy,
    plan::{Plan, Recipe, form::remarks::Pass, plan, plan_with_recipe},
    reduce, repeat,
    resource::Life,
    sort,
    task::Script,
    testing::{DEFAULT_LIMITS, PaperDevice, flattened},
};

const N: u32 = 1 << 20;
const GRID: [u32; 2] = [1024, 1024];

struct Bench(PaperDevice);

struct Explained {
    explanation: Explanation,
    text: String,
}

impl Explained {
    fn dispatches(&self) -> usize {
        self.explanation.reasons.len()
    }

    #[track_caller]
    fn only_reason(&self) -> &Reason {
        let reasons: Vec<&Reason> = self.explanation.reasons.iter().flatten().collect();
        assert_eq!(reasons.len(), 1, "{}", self.text);
        reasons[0]
    }

    #[track_caller]
    fn advises(&self, kind: &str, words: &str) {
        let reason = self.only_reason();
        assert_eq!(reason.kind, kind, "{}", self.text);
        assert!(reason.advice.as_ref().is_some_and(|advice| advice.contains(words)), "{}", self.text);
    }

    #[track_caller]
    fn has_no_advice(&self) {
        assert!(self.explanation.reasons.iter().flatten().all(|reason| reason.advice.is_none()), "{}", self.text);
    }
}

impl Bench {
    fn new() -> Self {
        Self(PaperDevice::new(DEFAULT_LIMITS, Info::default()))
    }

    fn floats(&self, length: u32) -> Buffer {
        self.0.buffer("f32", length)
    }

    fn named(&self, label: &str, life: Life) -> Buffer {
        let owner = self.floats(1).allocation.owner.clone();
        Buffer::allocate(&owner, Scalar::F32.into(), N.into(), life, Some(label.into())).unwrap()
    }

    /// A kernel of `x` and `y`, whose body is on its second line.
    fn launch(&self, name: &str, parameters: &str, body: &str, [x, y]: [&Buffer; 2], call: Call) -> Command {
        let types = format!("x: array<{}>, y: array<{}>", x.ty(), y.ty());
        let source = format!("override K = 1; @kernel fn {name}({parameters}, {types}) {{\n{body}\n}}");
        self.0.kernel(&source).call(call.arg("x", x).arg("y", y)).unwrap()
    }

    fn line(&self, name: &str, body: &str, buffers: [&Buffer; 2]) -> Command {
        self.launch(name, "@index i: u32", body, buffers, Call::new().range(buffers[1].len()))
    }

    fn double(&self, buffers: [&Buffer; 2]) -> Command {
        self.line("double", "y[i] = 2 * x[i];", buffers)
    }

    fn reverse(&self, buffers: [&Buffer; 2]) -> Command {
        self.line("reverse", "y[i] = x[arrayLength(&x) - 1 - i];", buffers)
    }

    fn explain(&self, commands: impl Into<Vec<Command>>) -> Explained {
        self.explain_planned(commands, |script| plan(script, self.0.target(), Optimize::On))
    }

    /// As tuned to leave the pass out.
    fn explain_without(&self, pass: Pass, commands: impl Into<Vec<Command>>) -> Explained {
        let mut recipe = Recipe::default();
        recipe.without.add(pass);
        self.explain_planned(commands, |script| plan_with_recipe(script, self.0.target(), &recipe))
    }

    fn explain_planned(&self, commands: impl Into<Vec<Command>>, plan: impl Fn(&Script) -> Result<Plan>) -> Explained {
        let (script, bindings) = flattened(commands.into()).unwrap();
        let plan = plan(&script).unwrap();
        let explanation = Explanation::of(&plan, &script, &bindings, &plan.table);
        let text = explanation.text(&plan, bindings.schedule.len());
        assert!(explanation.reasons.iter().skip(1).all(|reasons| !reasons.is_empty()), "{text}");
        Explained { explanation, text }
    }
}

#[test]
fn names_the_node_and_the_access_that_are_in_the_way() {
    let bench = Bench::new();
    let [x, y, z] = [(); 3].map(|()| bench.floats(N));
    let between = bench.named("between", Life::Lasting);
    let bystander = bench.double([&x, &y]).labelled("bystander");
    let explained = bench.explain([bench.double([&x, &between]), bystander, bench.reverse([&between, &z])]);
    let reason = explained.only_reason();
    assert_eq!([&reason.after, &reason.node].map(|node| node.as_ref().map(|node| node.index)), [Some(0), Some(2)]);
    assert_eq!(reason.buffer.as_deref(), Some("between"));
    assert_eq!(
        reason.message,
        "kernel 'reverse' stays apart from kernel 'double': its `x[arrayLength(&x) - 1 - i]` at line 2 may reach other \
         items' elements of buffer 'between'"
    );
    explained.has_no_advice();
}

#[test]
fn the_zeroing_of_a_temp_is_no_node() {
    let bench = Bench::new();
    let sparse = bench.named("sparse", Life::Temp);
    let scatter = bench.line("scatter", "y[u32(x[i])] = 1;", [&bench.floats(N), &sparse]);
    let explained = bench.explain([scatter, copy(&sparse, &bench.floats(N)).unwrap()]);
    let first = &explained.explanation.outline[0];
    assert!(first.nodes.is_empty() && first.zeroes == ["temp 'sparse'"], "{}", explained.text);
    assert!(
        explained.text.contains("kernel 'scatter' stays apart from the zeroing of temp 'sparse'"),
        "{}",
        explained.text
    );
}

#[test]
fn gives_a_loops_body_once() -> Result {
    let bench = Bench::new();
    let [x, y, total] = [N, N, 1].map(|length| bench.floats(length));
    let body = [
        bench.reverse([&x, &y]).labelled("there"),
        bench.reverse([&y, &x]).labelled("back"),
        reduce(Operator::Add, &x, &total)?,
    ];
    let explained = bench.explain([bench.double([&y, &x]), repeat(1000, Command::list(body)?)?.labelled("solve")]);
    let Explained { explanation, text } = &explained;
    assert!(explained.dispatches() > 500 && text.lines().count() < 12, "{text}");
    assert!(text.contains("repeat 'solve', 1000 passes:\n  2, 4 … "), "{text}");
    let there = &explanation.outline[1];
    assert_eq!((there.nodes[0].label(), there.count), (Some("there".into()), 1000));
    assert_eq!(there.repeat.as_ref().map(|repeat| repeat.count), Some(1000));
    Ok(())
}

#[test]
fn has_no_advice_on_a_built_in_command() -> Result {
    let bench = Bench::new();
    let [x, y, z] = [N, N, N / 2].map(|length| bench.floats(length));
    let explained = bench.explain([bench.double([&x, &y]), sort(&y, None)?, bench.double([&y, &z])]);
    explained.has_no_advice();
    assert!(explained.text.lines().count() < 12, "{}", explained.text);
    bench.explain([copy(&x, &y)?, copy(&y.slice(0, N / 2)?, &z)?]).has_no_advice();
    Ok(())
}

#[test]
fn a_wider_range_fuses() {
    let bench = Bench::new();
    let [x, y, z] = [N, N, N - 9].map(|length| bench.floats(length));
    bench.explain([bench.double([&x, &y]), bench.double([&y, &z])]).advises("range", &format!("the range {N},"));
    let guarded = bench.launch(
        "guarded",
        "@index i: u32",
        "if (i < arrayLength(&y)) { y[i] = x[i]; }",
        [&y, &z],
        Call::new().range(N),
    );
    assert_eq!(bench.explain([bench.double([&x, &y]), guarded]).dispatches(), 1);
    // Another range would not help.
    bench.explain([bench.double([&x, &y]), bench.reverse([&y, &z])]).has_no_advice();
}

#[test]
fn a_size_that_is_a_constant_fuses() {
    let bench = Bench::new();
    let [x, y, z] = [(); 3].map(|()| bench.floats(N));
    let param = |value: u32| Param::new(&x.allocation.owner, value);
    let rows = |width: &str, value: u32| {
        let call = Call::new().arg("width", &param(value)).arg("other", 5).range(GRID).constant("K", 1024);
        let body = format!("y[p.y * {width} + p.x] = f32(other) * x[p.y * {width} + p.x];");
        bench.explain([
            bench.double([&x, &y]),
            bench.launch("rows", "@index p: vec2u, width: u32, other: u32", &body, [&y, &z], call),
        ])
    };
    rows("width", 1024).advises("scattered", "make 'width' of kernel 'rows' an override");
    assert_eq!(rows("u32(K)", 1024).dispatches(), 1);
    rows("width", 3000).has_no_advice();
}

#[test]
fn a_radius_that_is_a_constant_tiles() {
    let bench = Bench::new();
    let [x, y] = [(); 2].map(|()| bench.0.buffer("f32", GRID));
    let sweeps = |radius: &str| {
        let body =
            format!("var s = 0.0; for (var k = -{radius}; k <= {radius}; k++) {{ s += x[p + vec2(k)]; }} y[p] = s;");
        let sweep = |buffers| {
            bench.launch(
                "blur",
                "@index p: vec2i, radius: i32",
                &body,
                buffers,
                Call::new().arg("radius", 1).range(GRID),
            )
        };
        bench.explain([repeat(8, Command::list([sweep([&x, &y]), sweep([&y, &x])]).unwrap()).unwrap()])
    };
    let apart = sweeps("radius");
    assert!(apart.text.contains("make 'radius' of kernel 'blur' an override"), "{}", apart.text);
    assert!(sweeps("K").dispatches() < apart.dispatches());
}

#[test]
fn loops_with_constant_bounds_fuse() {
    let bench = Bench::new();
    let [x, y, z] = [(); 3].map(|()| bench.floats(N));
    let chain = |bound: &str| {
        let body = format!("var s = x[i]; for (var k = 0; k < {bound}; k++) {{ s = s * s + 1; }} y[i] = s;");
        let step =
            |buffers| bench.launch("power", "@index i: u32, n: i32", &body, buffers, Call::new().arg("n", 1).range(N));
        bench.explain([step([&x, &y]), step([&y, &z])])
    };
    let apart = chain("n");
    apart.advises("duration", "make 'n'");
    assert!(apart.only_reason().fault.as_ref().is_some_and(|fault| fault.code.starts_with("for (var k = 0; k < n;")));
    assert_eq!(chain("K").dispatches(), 1);
}

#[test]
fn a_kernel_that_does_not_look_at_its_group_fuses() {
    let bench = Bench::new();
    let [x, y, z] = [(); 3].map(|()| bench.floats(N));
    let after_double = |parameters, body| {
        let call = Call::new().range(N).group_size(64);
        bench.explain([bench.double([&x, &y]), bench.launch("lanes", parameters, body, [&y, &z], call)])
    };
    let with_lane = "@index i: u32, @builtin(local_invocation_index) lane: u32";
    after_double(with_lane, "y[i] = x[i] * f32(lane);").advises("groups", "'lane'");
    assert_eq!(after_double("@index i: u32", "y[i] = x[i] * f32(i % 64);").dispatches(), 1);
    after_double(with_lane, "workgroupBarrier(); y[i] = x[i];").has_no_advice();
}

#[test]
fn views_of_one_type_fuse() -> Result {
    let bench = Bench::new();
    let [x, y] = [(); 2].map(|()| bench.floats(N));
    let bits = bench.0.buffer("u32", N);
    let viewed = bench.line("bits", "y[i] = x[i];", [&y.view(Scalar::U32, None)?, &bits]);
    bench.explain([bench.double([&x, &y]), viewed]).advises("views", "as f32");
    let cast = bench.line("bits", "y[i] = bitcast<u32>(x[i]);", [&y, &bits]);
    assert_eq!(bench.explain([bench.double([&x, &y]), cast]).dispatches(), 1);
    let shifted = bench.double([&y.slice(1, N)?, &x.slice(1, N)?]);
    bench.explain([bench.double([&x.slice(1, N)?, &y.slice(0, N - 1)?]), shifted]).has_no_advice();
    Ok(())
}

#[test]
fn slices_of_one_buffer_fuse() {
    let bench = Bench::new();
    let chain = |buffers: Vec<Buffer>| {
        bench.explain(buffers.windows(2).map(|pair| bench.double([&pair[0], &pair[1]])).collect::<Vec<_>>())
    };
    chain((0..10).map(|_| bench.floats(N)).collect()).advises("bindings", "slices of one");
    let all = bench.floats(10 * N);
    assert_eq!(chain((0..10).map(|k| all.slice(k * N, (k + 1) * N).unwrap()).collect()).dispatches(), 1);
}

#[test]
fn names_only_the_rule_of_tiles_that_is_broken() {
    let bench = Bench::new();
    let [x, y, z] = [(); 3].map(|()| bench.0.buffer("f32", GRID));
    let sweep = |name, body, buffers| bench.launch(name, "@index p: vec2i", body, buffers, Call::new().range(GRID));
    let explained =
        bench.explain([sweep("first", "y[p] = x[p + 1];", [&x, &y]), sweep("turn", "y[p.yx] = x[p + 1];", [&y, &z])]);
    let reason = explained.only_reason();
    assert_eq!(reason.kind, "neighbours");
    assert!(
        reason
            .message
            .ends_with("its `y[p.yx] = x[p + 1]` at line 2, which may store to other elements than the item's own"),
        "{}",
        explained.text
    );
}

#[test]
fn says_why_independent_nodes_are_apart() {
    let bench = Bench::new();
    let [a, b, c, d] = [(); 4].map(|()| bench.floats(16 * N));
    assert_eq!(bench.explain([bench.double([&a, &b]), bench.reverse([&c, &d])]).only_reason().kind, "independent");
}

#[test]
fn blames_tuning_only_for_what_a_missing_pass_would_join() {
    let bench = Bench::new();
    let [x, y, z] = [(); 3].map(|()| bench.floats(N));
    let [a, b, c, d] = [(); 4].map(|()| bench.floats(4096));
    let kind_without = |pass, commands: [Command; 2]| bench.explain_without(pass, commands).only_reason().kind;
    assert_eq!(kind_without(Pass::Fuse, [bench.double([&x, &y]), bench.double([&y, &z])]), "tuned");
    assert_eq!(kind_without(Pass::Merge, [bench.reverse([&a, &b]), bench.reverse([&c, &d])]), "tuned");
    assert_eq!(kind_without(Pass::Merge, [bench.double([&x, &y]), bench.reverse([&y, &z])]), "scattered");
}
