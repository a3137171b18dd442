use std::rc::Rc;

use super::{add_checks, float_text::float_text};
use crate::{
    Call, Command, Info, Optimize, Report, Scalar,
    codegen::generate,
    plan::plan,
    testing::{DEFAULT_LIMITS, PaperDevice, Random, flattened, validate},
};

fn phone() -> PaperDevice {
    PaperDevice::new(DEFAULT_LIMITS, Info { f16: true, ..Info::default() })
}

/// Plans the command with checks, and has naga validate each shader. Gives the most buffers that a dispatch binds.
fn compile_checked(device: &PaperDevice, command: Command) -> usize {
    let owner = command.owner.clone();
    let (mut script, mut bindings) = flattened(vec![command]).unwrap();
    let reporter: Rc<dyn Fn(Report)> = Rc::new(drop);
    let make_log = |bytes: u32| Ok(device.buffer(Scalar::U8.name(), bytes));
    add_checks(&mut script, &mut bindings, None, &owner, &reporter, &make_log).unwrap();
    assert!(bindings.log.is_some());
    let plan = plan(&script, device.target(), Optimize::Off).unwrap();
    for program in &plan.programs {
        validate(&generate(program, device.target()).text, &device.target().info);
    }
    plan.dispatches.iter().map(|dispatch| dispatch.bindings.len()).max().unwrap()
}

#[test]
fn every_kind_of_access_can_be_checked() {
    let device = phone();
    let kernel = device.kernel(
        r#"struct Cell { age: u8, turn: mat2x2f, trail: array<vec3f, 3>, heat: f16 }
        var<workgroup> shared_cells: array<Cell, 8>;
        var<workgroup> turns: u32;
        var<workgroup> tickets: atomic<u32>;
        fn pick(a: vec2f, b: vec2f) -> vec2f { let both = array(a, b); print("picks", a); return both[u32(a.x < b.x)]; }
        fn is_young(cell: Cell) -> bool { return cell.age < 9; }
        @kernel fn all_sorts(@index i: i32, @builtin(local_invocation_index) l: u32, weights: array<f32, 4>,
                             cells: array<Cell>, bytes: array<u8>, counts: array<atomic<u32>>, @local tile: array<f32>,
                             @reduce(pick) best: vec2f, @reduce(add) bins: array<f32>) {
          shared_cells[l] = cells[i + 1];
          shared_cells[l].trail[i].xy += vec2f(weights[l]);
          turns = atomicAdd(&tickets, 1);
          tile[l] = shared_cells[i].trail[1].zyx[l];
          for (var k = 0u; k < workgroupUniformLoad(&turns); k++) { workgroupBarrier(); }
          if (workgroupUniformLoad(&tile[0]) > 0) { storageBarrier(); }
          cells[i].turn[l].y = tile[vec2(l, 0)];
          cells[vec2(i, 0)] = shared_cells[0];
          copy(bytes, l, bytes, 2, 9);
          _ = atomicCompareExchangeWeak(&counts[i], 0, 1).exchanged;
          combine(best, pick(vec2f(1), cells[i].turn[0]));
          combine(bins[l], 1);
          assert(is_young(cells[i]) && i >= 0);
          print("all {} of", cells[i], 1, 2.5, true, modf(tile[0]), vec3(i));
        }"#,
    );
    let cell = kernel.types().remove(0);
    let cells = device.buffer("u8", 16 * cell.stride()).view(cell, None).unwrap();
    let call = Call::new()
        .arg("weights", [1, 2, 3, 4])
        .arg("cells", &cells)
        .arg("bytes", &device.buffer("u8", 64))
        .arg("counts", &device.buffer("u32", 16))
        .arg("best", &device.buffer("vec2f", 1))
        .arg("bins", &device.buffer("f32", 8));
    compile_checked(&device, kernel.call(call.local("tile", 8).range(16).group_size(8)).unwrap());
}

#[test]
fn a_plain_shader_can_be_checked() {
    let device = phone();
    let shader = device.kernel(
        "struct List { count: u32, items: array<vec2f> }
        @group(0) @binding(0) var<storage, read_write> list: List;
        @group(0) @binding(1) var<storage, read_write> four: array<f32, 4>;
        @compute @workgroup_size(8) fn main(@builtin(global_invocation_id) id: vec3u) {
          list.items[id.x][id.y] = f32(list.count);
          four = array<f32, 4>();
        }",
    );
    let call = Call::new().arg("list", &device.buffer("u32", 64)).arg("four", &device.buffer("f32", 4));
    compile_checked(&device, shader.call(call.range(2)).unwrap());
}

#[test]
fn checks_keep_within_the_limit_on_buffers() {
    let device = phone();
    for written in [1, 7] {
        let names = ["a", "b", "c", "d", "e", "f", "g", "h"];
        let parameters = names.map(|name| format!("{name}: array<f32>")).join(", ");
        let touch = |(k, name)| if k < written { format!("{name}[i + 1] = s;") } else { format!("s += {name}[i];") };
        let body: String = names.iter().enumerate().rev().map(touch).collect();
        let kernel = device.kernel(&format!("@kernel fn many(@index i: u32, {parameters}) {{ var s = 0.0; {body} }}"));
        let call = names.iter().fold(Call::new(), |call, name| call.arg(*name, &device.buffer("f32", 99)));
        assert_eq!(compile_checked(&device, kernel.call(call.range(9)).unwrap()), 8);
    }
}

#[test]
fn probes_leave_no_trace_outside_debug_mode() {
    let device = phone();
    let compile = |probes: &str| {
        let kernel = device.kernel(&format!(
            "fn is_small(x: array<f32>, i: u32) -> bool {{ return x[i + 1] < 9; }}
            @kernel fn twice(@index i: u32, x: array<f32>) {{ {probes} x[i] *= 2; }}"
        ));
        let command = kernel.call(Call::new().arg("x", &device.buffer("f32", 999)).range(999)).unwrap();
        device.compile(vec![command.clone(), command], Optimize::On).1
    };
    assert_eq!(compile(r#"assert(is_small(x, i)); print("x", x[i - 1]);"#), compile(""));
}

#[test]
fn a_float_has_the_digits_of_the_standard_library() {
    let texts = [0.0, 0.1, -2.5, 1e-7, 1234.5, 3e38, 1e-45, 16777216.0, f32::NAN, f32::NEG_INFINITY].map(float_text);
    assert_eq!(texts, ["0", "0.1", "-2.5", "1e-7", "1234.5", "3e38", "1e-45", "16777216", "NaN", "-Infinity"]);
    let mut random = Random(1);
    for number in (0..2000).map(|_| f32::from_bits(random.below(0x7f80_0000))) {
        let parsed: f32 = float_text(number).parse().unwrap();
        assert_eq!(parsed, number);
    }
}
