//! The graphs of the snapshots.

use crate::{
    testing::{ADD, PaperDevice, REVERSE, apply, ping_pong},
    *,
};

type Commands = Result<Vec<Command>>;

const WIDE: u32 = 100_003;
const LARGE: u32 = 1 << 24;
const AFFINE: &str = "@kernel fn affine(@index i: u32, a: f32, y: array<f32>) { y[i] = a * y[i] + 1; }";

fn pair(device: &PaperDevice, ty: &str, shape: impl Into<Shape> + Copy) -> [Buffer; 2] {
    [0; 2].map(|_| device.buffer(ty, shape))
}

pub fn chain(device: &PaperDevice) -> Commands {
    let (affine, y) = (device.kernel(AFFINE), device.buffer("f32", 4096));
    (0..100).map(|a| affine.call(Call::new().arg("a", a).arg("y", &y).range_of(&y))).collect()
}

pub fn short_chain(device: &PaperDevice) -> Commands {
    let ([x, y], add, temp) = (pair(device, "f32", 1 << 20), device.kernel(ADD), device.temp("f32", 1 << 20));
    Ok(vec![apply(&add, &x, &temp)?, apply(&add, &temp, &y)?])
}

pub fn irregular_chain(device: &PaperDevice) -> Commands {
    let kernels = ["+", "-", "*"].map(|operator| device.kernel(&AFFINE.replace('+', operator)));
    let (mut random, y) = (testing::Random(1), device.buffer("f32", 4096));
    (0..200).map(|a| random.pick(&kernels).call(Call::new().arg("a", a).arg("y", &y).range_of(&y))).collect()
}

pub fn independent_commands(device: &PaperDevice) -> Commands {
    let (add, all) = (device.kernel(ADD), device.buffer("i32", 20_000));
    let part = |k: u32| all.slice(1000 * k, 1000 * k + 990 + k / 2);
    (0..10).map(|k| apply(&add, &part(2 * k)?, &part(2 * k + 1)?)).collect()
}

pub fn small_reversals(device: &PaperDevice) -> Commands {
    ping_pong(&device.kernel(REVERSE), &pair(device, "i32", 300), 8)
}

pub fn step_and_copy_back(device: &PaperDevice) -> Commands {
    let (x, next) = (device.buffer("vec3f", WIDE), device.temp("vec3f", WIDE));
    Ok(vec![repeat(4, Command::list([apply(&device.kernel(REVERSE), &x, &next)?, copy(&next, &x)?])?)?])
}

pub fn forwarded_fill(device: &PaperDevice) -> Commands {
    let (ones, y) = (device.temp("f32", WIDE), device.buffer("f32", WIDE));
    Ok(vec![fill(&y, 7)?, fill(&ones, 1)?, apply(&device.kernel(REVERSE), &ones, &y)?])
}

pub fn large_transfers(device: &PaperDevice) -> Commands {
    let [from, to] = pair(device, "u16", LARGE);
    Ok(vec![fill(&device.buffer("vec3f", LARGE), [1, 2, 3])?, copy(&from.slice(1, LARGE)?, &to.slice(0, LARGE - 1)?)?])
}

pub fn region_copy(device: &PaperDevice) -> Commands {
    let [from, to] = pair(device, "f16", [300, 200]);
    Ok(vec![copy(&from.region([1, 1], [99, 99])?, &to.region([2, 3], [99, 99])?)?])
}

pub fn narrow_elements(device: &PaperDevice) -> Commands {
    let ([x, y], add) = (pair(device, "u8", WIDE), device.kernel(ADD));
    Ok(vec![apply(&add, &x, &y)?, apply(&add, &y.slice(0, 999)?, &x.slice(1, 1000)?)?])
}

pub fn shared_padding(device: &PaperDevice) -> Commands {
    let [x, y] = pair(device, "vec4f", WIDE).map(|wide| wide.view(testing::element("vec3f"), None));
    let (x, y) = (x?, y?);
    Ok(vec![fill(&x, [1, 2, 3])?, apply(&device.kernel(ADD), &x, &y)?])
}

pub fn struct_members(device: &PaperDevice) -> Commands {
    let advance = device.kernel(
        "struct Particle { place: vec3f, age: u16, speed: vec3f }
        @kernel fn advance(@index i: u32, dt: f32, particles: array<Particle>) {
            let particle = &particles[i];
            (*particle).place += dt * (*particle).speed;
            particles[i].age++;
        }",
    );
    let particles = device.buffer("u32", 8 * WIDE).view(advance.types().remove(0), None)?;
    let step = advance.call(Call::new().arg("dt", 0.5).arg("particles", &particles).range_of(&particles))?;
    Ok(vec![step.clone(), step])
}

fn sweeps(device: &PaperDevice, index: &str, body: &str) -> Commands {
    let source =
        format!("@kernel fn sweep(@index p: {index}, @range n: {index}, x: array<f32>, y: array<f32>) {{ {body} }}");
    ping_pong(&device.kernel(&source), &pair(device, "f32", [512, 512]), 12)
}

pub fn five_point_sweeps(device: &PaperDevice) -> Commands {
    let body = "if (any(p == vec2i(0)) || any(p == n - 1)) { return; }
        y[p] = (x[p - vec2i(1, 0)] + x[p + vec2i(1, 0)] + x[p - vec2i(0, 1)] + x[p + vec2i(0, 1)]) / 4;";
    sweeps(device, "vec2i", body)
}

pub fn torus_sweeps(device: &PaperDevice) -> Commands {
    let body = "var sum = 0.0; for (var d = -1; d <= 1; d++) { sum += x[(p + n + d) % n]; } y[p] = sum;";
    sweeps(device, "vec2i", body)
}

pub fn linear_index_sweeps(device: &PaperDevice) -> Commands {
    sweeps(device, "vec2u", "let i = p.y * n.x + p.x; y[i] = x[i - 1] + x[i + n.x];")
}

pub fn sweeps_of_a_cube(device: &PaperDevice) -> Commands {
    let sweep = device.kernel(
        "@kernel fn sweep(@index p: vec3i, x: array<f32>, y: array<f32>) {
            y[p] = x[p - vec3i(1, 0, 0)] + x[p + vec3i(0, 1, 0)] + x[p - vec3i(0, 0, 1)] + x[p + vec3i(0, 0, 1)];
        }",
    );
    ping_pong(&sweep, &pair(device, "f32", [256, 256, 256]), 6)
}

pub fn red_and_black(device: &PaperDevice) -> Commands {
    let relax = device.kernel(
        "@kernel fn relax(@index p: vec2i, width: i32, colour: i32, u: array<f32>) {
            let row = p.y * width;
            if ((p.x + p.y) % 2 == colour) { u[row + p.x] = u[row + max(p.x - 1, 0)] + u[row + (p.x + 1) % width]; }
        }",
    );
    let u = device.buffer("f32", 512 * 512);
    (0..4)
        .map(|turn| relax.call(Call::new().arg("width", 512).arg("colour", turn % 2).arg("u", &u).range([512, 512])))
        .collect()
}

pub fn shuffled_rows(device: &PaperDevice) -> Commands {
    let shuffle = device.kernel(
        "@kernel fn shuffle(@index p: vec2u, x: array<f32>, y: array<f32>) { y[p] = x[p] + x[vec2(p.x * p.x % 600, p.y)]; }",
    );
    ping_pong(&shuffle, &[device.buffer("f32", [600, 1000]), device.temp("f32", [600, 1000])], 8)
}

pub fn relax_and_move(device: &PaperDevice) -> Commands {
    let through_planes = |value: &str| {
        device.kernel(&format!(
            "@kernel fn step(@index p: vec2i, x: array<f32>, y: array<f32>) {{
                for (var q = 0; q < 3; q++) {{ y[vec3(p, q)] = {value}; }}
            }}"
        ))
    };
    let state = device.buffer("f32", [500, 400, 3]);
    let relaxed = device.temp("f32", [500, 400, 3]);
    let call = |x, y| Call::new().arg("x", x).arg("y", y).range([500, 400]);
    let relax = through_planes("x[vec3(p, q)] + x[vec3(p, 0)]").call(call(&state, &relaxed))?;
    let slide = through_planes("x[vec3(p + q, q)]").call(call(&relaxed, &state))?;
    Ok(vec![repeat(3, Command::list([relax, slide])?)?])
}

pub fn squares_of_every_other(device: &PaperDevice) -> Commands {
    let each = |value: &str| {
        device.kernel(&format!("@kernel fn each(@index i: u32, x: array<f32>, y: array<f32>) {{ y[i] = {value}; }}"))
    };
    let squares = device.temp("f32", 2 * WIDE);
    let halved = device.buffer("f32", WIDE);
    Ok(vec![
        apply(&each("x[i] * x[i]"), &device.buffer("f32", 2 * WIDE), &squares)?,
        each("x[2 * i]").call(Call::new().arg("x", &squares).arg("y", &halved).range_of(&halved))?,
    ])
}

pub fn large_sum(device: &PaperDevice) -> Commands {
    Ok(vec![reduce(Operator::Add, &device.buffer("f32", LARGE), &device.buffer("f32", 1))?])
}

pub fn normalization(device: &PaperDevice) -> Commands {
    let (y, most) = (device.buffer("f32", WIDE), device.temp("f32", 1));
    let scale = device.kernel(AFFINE).call(Call::new().arg("a", &most).arg("y", &y).range_of(&y))?;
    Ok(vec![reduce(Operator::Max, &y, &most)?, scale])
}

pub fn users_operator(device: &PaperDevice) -> Commands {
    let span = device.kernel(
        "fn hull(a: vec2f, b: vec2f) -> vec2f { return vec2(min(a.x, b.x), max(a.y, b.y)); }
        @kernel fn span(@index i: u32, x: array<f32>, @reduce(hull) y: vec2f) { combine(y, vec2(x[i])); }",
    );
    Ok(vec![apply(&span, &device.buffer("f32", WIDE), &device.buffer("vec2f", 1))?])
}

pub fn bins(device: &PaperDevice) -> Commands {
    let spread = device.kernel(
        "@kernel fn spread<T>(@index i: u32, x: array<u32>, @reduce(add) y: array<T>) { combine(y[x[i]], T(1)); }",
    );
    let into = |(ty, bins): (&str, u32)| apply(&spread, &device.buffer("u32", LARGE), &device.buffer(ty, bins));
    [("u32", 256), ("f32", 16), ("f32", 100_000)].into_iter().map(into).collect()
}

pub fn all_pairs(device: &PaperDevice) -> Commands {
    let attract = device.kernel(
        "@kernel fn attract(@index i: u32, x: array<vec4f>, y: array<vec4f>) {
            var force: vec3f;
            for (var k = 0u; k < arrayLength(&x); k++) { force += x[k].w * (x[k].xyz - x[i].xyz); }
            y[i] = vec4(force, 0);
        }",
    );
    let [x, y] = pair(device, "vec4f", 16_384);
    Ok(vec![apply(&attract, &x, &y)?])
}

pub fn array_value(device: &PaperDevice) -> Commands {
    let look =
        device.kernel("@kernel fn look(@index i: u32, table: array<f32, 64>, y: array<f32>) { y[i] = table[i % 64]; }");
    let y = device.buffer("f32", WIDE);
    Ok(vec![look.call(Call::new().arg("table", [1; 64]).arg("y", &y).range_of(&y))?])
}

pub fn local_memory(device: &PaperDevice) -> Commands {
    let mirror = device.kernel(
        "@kernel fn mirror(@index i: u32, @builtin(local_invocation_index) l: u32, @local tile: array<i8>, x: array<i8>) {
            copy(x, 4 * i, tile, 4 * l, 4);
            workgroupBarrier();
            x[4 * i] = tile[255 - l];
        }",
    );
    let call = Call::new().arg("x", &device.buffer("i8", 4096)).range(1024).group_size(64).local("tile", 256);
    Ok(vec![mirror.call(call)?])
}

pub fn plain_shader(device: &PaperDevice) -> Commands {
    let turn = device.kernel(
        "struct Data { length: u32, items: array<vec3f> }
        @group(0) @binding(0) var<uniform> turn: mat3x3f;
        @group(0) @binding(1) var<storage, read_write> data: Data;
        @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
            if (id.x < data.length) { data.items[id.x] = turn * data.items[id.x]; }
        }",
    );
    Ok(vec![turn.call(Call::new().arg("turn", [1; 9]).arg("data", &device.buffer("f32", 404)).range(2))?])
}

pub fn loop_on_a_flag(device: &PaperDevice) -> Commands {
    let ([flag, count], [x, y]) = (pair(device, "u32", 1), pair(device, "u32", WIDE));
    let body = Command::list([apply(&device.kernel(ADD), &x, &y)?, reduce(Operator::Or, &y, &flag)?])?;
    Ok(vec![loop_while(&flag, 3, Some(&count), body)?])
}

pub fn counted_slice(device: &PaperDevice) -> Commands {
    let alive = device.buffer("f32", WIDE).slice_until(0, &device.buffer("u32", 1))?;
    Ok(vec![device.kernel(AFFINE).call(Call::new().arg("a", 2).arg("y", &alive).range_of(&alive))?])
}

pub fn prefix_sums(device: &PaperDevice) -> Commands {
    let [x, y] = pair(device, "u32", WIDE);
    Ok(vec![scan(Operator::Add, &x, &y, true)?])
}

pub fn signed_atomics(device: &PaperDevice) -> Commands {
    let lowest = device
        .kernel("@kernel fn lowest(@index i: u32, x: array<i32>, y: array<atomic<i32>>) { atomicMin(&y[0], x[i]); }");
    Ok(vec![apply(&lowest, &device.buffer("i32", WIDE), &device.buffer("i32", 1))?])
}

/// A kernel with these statements, that takes `x` and `w` of one shape, and stores `s` for each item.
fn accumulating(device: &PaperDevice, statements: &str, shape: [u32; 2], range: Shape) -> Commands {
    let kernel = device.kernel(&format!(
        "@kernel fn accumulate(@index p: vec2u, n: u32, x: array<f32>, w: array<f32>, y: array<f32>) {{
            {statements}
            y[p] = s;
        }}"
    ));
    let [x, w] = pair(device, "f32", shape);
    let y = device.buffer("f32", range);
    Ok(vec![kernel.call(Call::new().arg("n", shape[0]).arg("x", &x).arg("w", &w).arg("y", &y).range_of(&y))?])
}

pub fn row_sums(device: &PaperDevice) -> Commands {
    let sum = "var s = 0.0; for (var k = 0u; k < n; k++) { s += x[p.x * n + k] * w[k]; }";
    accumulating(device, sum, [3000, 2000], [2000, 1].into())
}

pub const SHORT_ROWS: [u32; 2] = [19, 1200];

pub fn sums_of_short_rows(device: &PaperDevice) -> Commands {
    let sum = "var s = 0.0; for (var k = 0u; k < shape(&x).x; k++) { s += x[vec2(k, p.x)]; }";
    accumulating(device, sum, SHORT_ROWS, [SHORT_ROWS[1], 1].into())
}

pub fn column_minima(device: &PaperDevice) -> Commands {
    let search = "var least = 1e30; var s = 0.0;
        for (var k = 0u; k < shape(&x).y; k++) { let v = x[vec2(p.x, k)]; if (v < least) { least = v; s = f32(k); } }";
    accumulating(device, search, [100, 100_000], [100, 1].into())
}

pub fn matrix_product(device: &PaperDevice) -> Commands {
    let sum = "var s = 0.0; for (var k = 0u; k < n; k++) { s += x[vec2(k, p.y)] * w[vec2(p.x, k)]; }";
    accumulating(device, sum, [900, 900], [900, 900].into())
}

pub fn sum_times_vector(device: &PaperDevice) -> Commands {
    let (matrix, temp) = (device.buffer("i32", [1000, 3000]), device.temp("i32", [1000, 3000]));
    let product = matmul(&temp, &device.buffer("i32", 1000), &device.buffer("i32", 3000), MatmulOptions::default())?;
    let add = device.kernel(ADD).call(Call::new().arg("x", &matrix).arg("y", &temp).range(matrix.len()))?;
    Ok(vec![add, product])
}

pub fn wide_filter(device: &PaperDevice) -> Commands {
    let sum = "var s = 0.0; for (var k = 0u; k < 31; k++) { s += x[vec2(p.x, p.y + k)] * w[k]; }";
    accumulating(device, sum, [2000, 2000], [2000, 2000].into())
}
