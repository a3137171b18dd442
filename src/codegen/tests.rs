//! Every kind of plan, on every kind of device: naga must accept its code, and it must keep to the limits.

use naga::AddressSpace;

use crate::{
    testing::{ADD, DEFAULT_LIMITS, LARGE_LIMITS, PaperDevice, REVERSE, apply, ping_pong, validate},
    *,
};

const WIDE: u32 = 100_003;

fn devices() -> [PaperDevice; 4] {
    let info = |subgroups, f16, software| Info { subgroups, f16, software, ..Info::default() };
    [
        PaperDevice::new(DEFAULT_LIMITS, info(false, false, false)),
        PaperDevice::new(DEFAULT_LIMITS, info(true, false, true)),
        PaperDevice::new(LARGE_LIMITS, info(false, true, false)),
        PaperDevice::new(LARGE_LIMITS, info(true, true, false)),
    ]
}

fn check_shader(wgsl: &str, device: &PaperDevice) {
    let (limits, (module, _)) = (device.target().limits, validate(wgsl, &device.target().info));
    let sizes_in = |wanted: fn(AddressSpace) -> bool| {
        let variables = module.global_variables.iter().filter(move |(_, variable)| wanted(variable.space));
        variables.map(|(_, variable)| module.types[variable.ty].inner.size(module.to_ctx()).next_multiple_of(16))
    };
    assert!(module.entry_points[0].workgroup_size.iter().product::<u32>() <= limits.group_size, "{wgsl}");
    assert!(sizes_in(|space| space == AddressSpace::WorkGroup).sum::<u32>() <= limits.local_memory_bytes, "{wgsl}");
    assert!(sizes_in(|space| space == AddressSpace::Uniform).all(|bytes| bytes <= 64 << 10), "{wgsl}");
    let bindings = sizes_in(|space| matches!(space, AddressSpace::Storage { .. })).count();
    assert!(bindings as u32 <= limits.buffers_per_kernel, "{wgsl}");
}

/// Checks the commands on each device and at each level. Where every legal pass is on, `passes` must be among them.
fn check(passes: &[&str], commands: impl Fn(&PaperDevice) -> Result<Vec<Command>>) {
    for device in devices() {
        let (commands, mut checked) = (commands(&device).unwrap(), Vec::new());
        for optimize in [Optimize::Off, Optimize::On, Optimize::Always] {
            let (plan, shaders) = device.compile(commands.clone(), optimize);
            assert!(!shaders.is_empty());
            assert!(plan.dispatches.iter().flat_map(|dispatch| dispatch.workgroups).all(|groups| groups <= 65_535));
            let fired = plan.passes.names();
            assert!(optimize != Optimize::Always || passes.iter().all(|pass| fired.contains(pass)), "only {fired:?}");
            shaders.iter().filter(|wgsl| !checked.contains(*wgsl)).for_each(|wgsl| check_shader(wgsl, &device));
            checked.extend(shaders);
        }
    }
}

fn number_types(device: &PaperDevice) -> impl Iterator<Item = &'static str> + Clone {
    ["f32", "i32", "u8", "i16", "vec3f"].into_iter().chain(device.target().info.f16.then_some("f16"))
}

#[test]
fn fills_and_copies() {
    check(&["vectorize"], |device| {
        let mut commands = vec![memset(&device.buffer("u32", 30 << 20), 1)?];
        for ty in number_types(device).chain(["u64", "mat3x3f"]) {
            let [from, to] = [0; 2].map(|_| device.buffer(ty, [300, 200]));
            commands.push(fill(&from.slice(1, 999)?, &to.slice(0, 1)?)?);
            commands.push(copy(&from.region([1, 1], [99, 99])?, &to.region([2, 3], [99, 99])?)?);
        }
        Ok(commands)
    });
}

#[test]
fn pointwise_chains_over_more_buffers_than_one_dispatch_binds() {
    check(&["fuse", "constant", "dead-store", "temp"], |device| {
        let (add, sum, temp) = (device.kernel(ADD), device.buffer("f32", WIDE), device.temp("f32", WIDE));
        let mut commands = vec![fill(&sum, 7)?, fill(&sum, 1)?, apply(&add, &sum, &temp)?, apply(&add, &temp, &sum)?];
        let ones = device.temp("f32", WIDE);
        commands.extend([fill(&ones, 1)?, apply(&device.kernel(REVERSE), &ones, &temp)?, apply(&add, &temp, &sum)?]);
        for _ in 0..40 {
            commands.push(apply(&add, &device.buffer("f32", WIDE), &sum)?);
        }
        Ok(commands)
    });
}

#[test]
fn independent_commands() {
    check(&["merge"], |device| {
        let add = device.kernel(ADD);
        let sized = number_types(device).cycle().zip(2000..2020);
        sized.map(|(ty, length)| apply(&add, &device.buffer(ty, length), &device.buffer(ty, length))).collect()
    });
}

#[test]
fn a_run_in_one_workgroup() {
    check(&["serial"], |device| {
        let pair = [0; 2].map(|_| device.buffer("i16", 300));
        let total = reduce(Operator::Add, &pair[0], &device.buffer("i32", 1))?;
        Ok([ping_pong(&device.kernel(REVERSE), &pair, 5)?, vec![total]].concat())
    });
}

#[test]
fn a_step_and_a_copy_back() {
    check(&["swap"], |device| {
        let (x, next) = (device.buffer("f32", WIDE), device.temp("f32", WIDE));
        let step = [apply(&device.kernel(REVERSE), &x, &next)?, copy(&next, &x)?];
        Ok(step.iter().cycle().take(8).cloned().collect())
    });
}

#[test]
fn stencils() {
    for (index, ty, shape, neighbours) in [
        ("u32", "u8", Shape::from(WIDE), "x[p - 1] + x[p + 2]"),
        ("vec2i", "vec4f", [500, 300].into(), "x[max(p - 1, vec2i(0))] + x[min(p + 1, n - 1)]"),
        ("vec2u", "f32", [500, 300].into(), "x[p.y * n.x + p.x + 1] + x[p.y * n.x + p.x - n.x]"),
        ("vec3u", "f32", [70, 60, 50].into(), "x[(p + 1) % n] + x[(p + n - 1) % n]"),
    ] {
        let source = format!(
            "@kernel fn sweep(@index p: {index}, @range n: {index}, x: array<{ty}>, y: array<{ty}>) {{ y[p] = {neighbours}; }}"
        );
        check(&["tile"], |device| ping_pong(&device.kernel(&source), &[0; 2].map(|_| device.buffer(ty, shape)), 6));
    }
}

#[test]
fn built_in_reductions_and_their_consumers() {
    check(&["fold"], |device| {
        let mut commands = vec![reduce(Operator::Add, &device.buffer("u32", WIDE), &device.buffer("u64", 1))?];
        let operators = [Operator::Min, Operator::And, Operator::Xor, Operator::Max, Operator::Mul, Operator::Add];
        for (ty, operator) in number_types(device).zip(operators) {
            let (x, total) = (device.buffer(ty, WIDE), device.buffer(ty, 1));
            commands.extend([reduce(operator, &x, accumulate(&total))?, fill(&x, &total)?]);
        }
        Ok(commands)
    });
}

#[test]
fn reductions_into_few_and_many_bins() {
    for (operator, ty) in [("add", "u32"), ("add", "f32"), ("max", "f32"), ("plus", "vec2i")] {
        let source = format!(
            "fn plus(a: {ty}, b: {ty}) -> {ty} {{ return a + b; }}
            @kernel fn spread(@index i: u32, x: array<u32>, @reduce({operator}) y: array<{ty}>) {{
                combine(y[x[i]], {ty}(1));
            }}"
        );
        check(&[], |device| {
            let (spread, keys) = (device.kernel(&source), device.buffer("u32", WIDE));
            [1, 20, 1000, 100_000].into_iter().map(|bins| apply(&spread, &keys, &device.buffer(ty, bins))).collect()
        });
    }
}

#[test]
fn grouped_kernels_that_use_most_of_the_local_memory() {
    let source = "
        struct Pair { a: i16, b: u8 }
        fn join(p: Pair, q: Pair) -> Pair { return Pair(p.a + q.a, p.b | q.b); }
        @kernel fn gather(@builtin(local_invocation_index) l: u32, @local tile: array<i8>, x: array<i8>,
                          tickets: array<atomic<u32>>, @reduce(join) total: Pair) {
            copy(x, 4 * l, tile, 4 * l, 4);
            workgroupBarrier();
            combine(total, Pair(tile[l], atomicAdd(&tickets[0], 1)));
        }";
    check(&[], |device| {
        let (gather, limits) = (device.kernel(source), device.target().limits);
        let total = device.buffer("u32", 1).view(gather.types().remove(0), None)?;
        let call = Call::new().arg("x", &device.buffer("i8", WIDE)).arg("tickets", &device.buffer("u32", 1));
        let call = call.arg("total", &total).local("tile", limits.local_memory_bytes - 256);
        [49, limits.group_size]
            .map(|size| gather.call(call.clone().range(70_000 * size).group_size(size)))
            .into_iter()
            .collect()
    });
}

#[test]
fn control_flow_and_counts_on_the_gpu() {
    check(&[], |device| {
        let [flag, count] = [0; 2].map(|_| device.buffer("u32", 1));
        let x = device.buffer("u32", WIDE).slice_until(0, &count)?;
        let body = Command::list([apply(&device.kernel(ADD), &x, &x)?, reduce(Operator::Or, &x, &flag)?])?;
        let branches = [repeat(3, &body)?, when(&flag, fill(&x, 0)?, Some(body))?];
        Ok(vec![loop_while(&flag, 4, Some(&count), choose(&count, branches)?)?])
    });
}

#[test]
fn plain_shaders() {
    let source = "
        struct Data { length: u32, items: array<vec3f> }
        @group(0) @binding(0) var<uniform> turn: mat3x3f;
        @group(0) @binding(1) var<storage, read_write> data: Data;
        var<workgroup> first: vec3f;
        @compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u) {
            first = data.items[0];
            data.items[id.x % data.length] = turn * workgroupUniformLoad(&first);
        }";
    check(&[], |device| {
        let call = Call::new().arg("turn", [1; 9]).arg("data", &device.buffer("f32", 404)).range([3, 2]);
        Ok(vec![device.kernel(source).call(call)?])
    });
}

#[test]
fn primitives() {
    check(&[], |device| {
        let ([x, y], [flags, order]) =
            ([0; 2].map(|_| device.buffer("f32", WIDE)), [0; 2].map(|_| device.buffer("u32", WIDE)));
        let word = device.buffer("u32", 1);
        Ok(vec![
            scan(Operator::Add, &x, &y, true)?,
            compact(&y, &flags, &x, &word)?,
            sort(&x, Some(&order))?,
            histogram(&x, &device.buffer("u32", 256), 0, 1)?,
            argmin(&x, &word)?,
        ])
    });
}
