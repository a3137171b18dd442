import { expect } from 'chai';
import { copy, fill, when } from 'kernelgraph';
import { ramp, sumTo, tabulate } from './support/data.js';
import { expectContents, expectFailure, expectNodes, expectThrow } from './support/expect.js';
import { graphOf, itEagerlyAndInGraphs, itInEveryMode, replay, run } from './support/graphs.js';
import { addValue } from './support/kernels.js';
import { buffer, gpu, ints, shader, word } from './support/runtime.js';

const SCALE = `
  struct Data { values: array<i32>, };
  struct Settings { factor: i32, count: u32 }
  @group(0) @binding(0) var<uniform> settings: Settings;
  @group(1) @binding(3) var<storage, read> input: Data;
  @binding(0) @group(2) var<storage, read_write> output: Data;
  @compute @workgroup_size(64, 1, 1)
  fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if (id.x >= min(settings.count, arrayLength(&output.values))) { return; }
    output.values[id.x] = settings.factor * input.values[id.x];
  }`;

describe('plain shaders', () => {
  let scale;
  before(async () => {
    const plain = await shader(SCALE);
    scale = (input, output, settings) =>
      plain({ settings, input, output }, { groups: Math.ceil(output.length / 64) });
  });

  itEagerlyAndInGraphs(
    'take wrapped arrays from several bind groups, among kernels and under flags',
    async (perform) => {
      const [x, y, settings] = [buffer(ramp(100)), buffer('i32', 100), { factor: 3, count: 90 }];
      await perform([
        addValue(x, 1),
        when(word(1), scale(x, y, settings)),
        when(word(0), scale(y, y, settings)),
        addValue(y, 1),
      ]);
      await expectContents([y, (i) => (i < 90 ? 3 * i + 4 : 1)]);
    },
  );

  itEagerlyAndInGraphs('take slices that are unaligned, and that share a buffer', async (perform) => {
    const [x, settings] = [buffer(ramp(9)), { factor: 10, count: 99 }];
    await perform([
      scale(x.slice(1, 4), x.slice(5, 8), settings),
      scale(x.slice(2, 6), x.slice(2, 6), settings),
    ]);
    await expectContents([x, [0, 1, 20, 30, 40, 100, 20, 30, 8]]);
  });

  itInEveryMode('take a uniform from a param or a buffer', async (optimize) => {
    const [x, settings] = [ints(1, 1), gpu.param({ factor: 2, count: 2 })];
    const stored = buffer([{ factor: 5, count: 1 }], { type: (await shader(SCALE)).types.Settings });
    const executable = await run([scale(x, x, settings), scale(x, x, stored)], optimize);
    executable.set(settings, { factor: 3, count: 2 });
    replay(executable);
    await expectContents([x, [150, 6]]);
  });

  itEagerlyAndInGraphs('take a header before a runtime array', async (perform) => {
    const multiply = await shader(`
      struct Matrix { size: vec2f, numbers: array<f32> }
      @group(0) @binding(0) var<storage, read> a: Matrix;
      @group(0) @binding(1) var<storage, read> b: Matrix;
      @group(0) @binding(2) var<storage, read_write> product: Matrix;
      @compute @workgroup_size(8, 8)
      fn main(@builtin(global_invocation_id) id: vec3u) {
        if (id.x >= u32(a.size.x) || id.y >= u32(b.size.y)) { return; }
        product.size = vec2(a.size.x, f32(arrayLength(&product.numbers)));
        var total = 0.0;
        for (var k = 0u; k < u32(a.size.y); k++) {
          total += a.numbers[k + id.x * u32(a.size.y)] * b.numbers[id.y + k * u32(b.size.y)];
        }
        product.numbers[id.y + id.x * u32(b.size.y)] = total;
      }`);
    const [a, b] = [
      buffer(Float32Array.of(2, 3, 1, 2, 3, 4, 5, 6)),
      buffer(Float32Array.of(0, 3, 2, 1, 2, 3, 4, 5, 6)),
    ];
    const product = buffer('f32', 6);
    await perform([multiply({ a, b: b.slice(1), product }, { groups: [1, 1] })]);
    await expectContents([product, [2, 4, 22, 28, 49, 64]]);
  });

  itEagerlyAndInGraphs('take uniforms with arrays and matrices, and arrays of structs', async (perform) => {
    const move = await shader(`
      struct Particle { position: vec3f, mass: f32 }
      struct Particles { items: array<Particle> }
      struct Frame { turn: mat3x3f, offsets: array<vec4f, 2>, step: f32 }
      @group(0) @binding(0) var<uniform> frame: Frame;
      @group(0) @binding(1) var<uniform> gains: array<vec4f, 2>;
      @group(0) @binding(2) var<storage, read_write> particles: Particles;
      fn moved(k: u32) -> vec3f { return frame.turn * particles.items[k].position + frame.offsets[k].xyz; }
      @compute @workgroup_size(1)
      fn main(@builtin(workgroup_id) group: vec3u) {
        let particle = &particles.items[group.x];
        (*particle).position = moved(group.x);
        (*particle).mass += frame.step * gains[group.x].w;
      }`);
    const particles = buffer(
      tabulate(Array, 2, (mass) => ({ position: [1, 2, 3], mass })),
      { type: move.types.Particle },
    );
    const fours = [
      [10, 20, 30, 2],
      [40, 50, 60, 4],
    ];
    const frame = { turn: [0, 1, 0, 0, 0, 1, 1, 0, 0], offsets: fours, step: 0.5 };
    await perform([move({ frame, gains: fours, particles }, { groups: 2 })]);
    await expectContents([
      particles,
      [
        { position: [13, 21, 32], mass: 1 },
        { position: [43, 51, 62], mass: 3 },
      ],
    ]);
  });

  itEagerlyAndInGraphs('size groups by overrides, and use barriers and atomics', async (perform) => {
    const total = await shader(`
      @id(7) override SIZE: u32 = 16;
      struct Totals { sum: atomic<u32>, groups: atomic<u32>, seen: array<atomic<u32>, 2> }
      @group(0) @binding(0) var<storage> x: array<u32>;
      @group(0) @binding(1) var<storage, read_write> totals: Totals;
      @group(0) @binding(2) var<storage, read_write> largest: atomic<u32>;
      var<workgroup> lanes: array<u32, SIZE>;
      @compute @workgroup_size(SIZE)
      fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) lane: vec3u,
              @builtin(num_workgroups) groups: vec3u) {
        lanes[lane.x] = x[id.x];
        atomicAdd(&totals.seen[id.x % 2u], 1u);
        for (var width = SIZE / 2u; width > 0u; width >>= 1u) {
          workgroupBarrier();
          if (lane.x < width) { lanes[lane.x] += lanes[lane.x + width]; }
        }
        if (lane.x == 0u) { atomicAdd(&totals.sum, lanes[0]); atomicMax(&largest, lanes[0]); }
        if (id.x == 0u) { atomicAdd(&totals.groups, groups.x); }
      }`);
    const args = { x: buffer(ramp(128, Uint32Array)), totals: buffer('u32', 4), largest: word(0) };
    await perform([total(args, { groups: 8 }), total(args, { groups: 2, constants: { SIZE: 64 } })]);
    await expectContents(
      [args.totals, [2 * sumTo(128), 10, 128, 128]],
      [args.largest, [sumTo(128) - sumTo(64)]],
    );
  });

  itEagerlyAndInGraphs(
    'take floats that are laid out as structs, and pass pointers to helpers',
    async (perform) => {
      const smooth = await shader(`
      diagnostic(off, derivative_uniformity);
      struct Particle { position: vec3f, mass: f32 }
      alias Particles = array<Particle>;
      @group(0) @binding(0) var<storage, read_write> particles: Particles;
      @group(0) @binding(1) var<uniform> rounds: i32;
      var<workgroup> masses: array<f32, 2>;
      const_assert 2 > 1;
      fn massOf(all: ptr<storage, Particles, read_write>, k: u32) -> f32 { return (*all)[k].mass; }
      fn double(value: ptr<function, f32>) { *value *= 2.0; }
      @compute @workgroup_size(2)
      fn main(@builtin(local_invocation_index) l: u32) {
        var round = 0;
        loop {
          masses[l] = massOf(&particles, l);
          workgroupBarrier();
          var other = masses[1u - l];
          double(&other);
          particles[l].mass = other;
          particles[l].position.y += 1.0;
          workgroupBarrier();
          continuing { round++; break if round >= rounds; }
        }
      }`);
      const [floats, rounds] = [buffer(ramp(8, Float32Array)), ints(1)];
      const command = smooth({ particles: floats.view(smooth.types.Particle), rounds }, { groups: 1 });
      await perform([when(word(1), [addValue(rounds, 2), command])]);
      await expectContents([floats, [0, 4, 2, 56, 4, 8, 6, 24]]);
    },
  );

  it('take their built-ins in a struct', async () => {
    const number = await shader(`
      struct Ids { @builtin(global_invocation_id) item: vec3u, @builtin(workgroup_id) group: vec3u }
      @group(0) @binding(0) var<storage, read_write> y: array<u32>;
      fn numberOf(ids: Ids) -> u32 { return 10u * ids.group.x + ids.item.x; }
      @compute @workgroup_size(2)
      fn main(ids: Ids, @builtin(local_invocation_index) l: u32) { y[ids.item.x] = numberOf(ids) + 100u * l; }`);
    const y = buffer('u32', 4);
    gpu.submit(number({ y }, { groups: 2 }));
    await expectContents([y, [0, 101, 12, 113]]);
  });

  it('take fixed and nested arrays, on three axes', async () => {
    const number = await shader(`
      const SIDE = 2;
      @group(0) @binding(0) var<storage, read_write> cube: array<array<array<u32, SIDE>, SIDE>, SIDE>;
      @group(0) @binding(1) var<storage> weights: array<u32, 3>;
      @compute @workgroup_size(SIDE, 1, 1)
      fn main(@builtin(global_invocation_id) id: vec3u) {
        let all = weights;
        cube[id.z][id.y][id.x] = dot(id, vec3(all[0], all[1], weights[2]));
      }`);
    const cube = buffer('u32', 8);
    gpu.submit(number({ cube, weights: buffer(Uint32Array.of(1, 2, 4)) }, { groups: [1, 2, 2] }));
    await expectContents([cube, (i) => i]);
  });

  itEagerlyAndInGraphs('load and store fixed arrays whole, wrapped or not', async (perform) => {
    const rotate = await shader(`
      struct Triple { items: array<i32, 3> }
      @group(0) @binding(0) var<storage, read_write> wrapped: Triple;
      @group(0) @binding(1) var<storage, read_write> bare: array<i32, 3>;
      @compute @workgroup_size(1)
      fn main() {
        let old = wrapped;
        wrapped = Triple(bare);
        bare = wrapped.items;
        wrapped.items = array(old.items[1], old.items[2], old.items[0] + bare[2]);
      }`);
    const [wrapped, bare] = [ints(1, 2, 3), ints(4, 5, 6)];
    await perform([addValue(bare, 10), rotate({ wrapped, bare }, { groups: 1 }), addValue(wrapped, 1)]);
    await expectContents([wrapped, [3, 4, 18]], [bare, [14, 15, 16]]);
  });

  it('need only the variables of the chosen entry point, beside others that draw', async () => {
    const source = `
      @group(0) @binding(0) var<storage, read_write> a: array<i32>;
      @group(0) @binding(0) var<storage, read_write> b: array<i32>;
      @group(0) @binding(1) var<uniform> amount: i32;
      @group(1) @binding(0) var picture: texture_2d<f32>;
      struct Corner { @builtin(position) at: vec4f, @location(0) @interpolate(flat) shade: u32 }
      @compute @workgroup_size(1) fn first() { a[0] += amount; }
      @compute @workgroup_size(1) fn second() { b[0] *= 2; }
      @vertex fn corner(@location(0) at: vec4f) -> Corner { return Corner(at, 1u); }
      @fragment fn paint(corner: Corner) -> @location(0) vec4f { return textureLoad(picture, vec2u(corner.at.xy), 0); }`;
    const [first, second] = await Promise.all(
      ['first', 'second'].map((entry) => gpu.shader(source, { entry })),
    );
    const v = ints(1);
    gpu.submit([first({ a: v, amount: 2 }, { groups: 1 }), second({ b: v }, { groups: 1 })]);
    await expectContents([v, [6]]);
    await expectFailure('argument', () => gpu.shader(source), 'first', 'second');
  });

  it('get edges from what they read and write', () => {
    const [x, y] = [ints(0), ints(0)];
    const { nodes } = graphOf([
      fill(x, 1),
      scale(x, y, { factor: 1, count: 1 }),
      copy(x, ints(0)),
      copy(y, ints(0)),
    ]);
    expect(nodes[1].type).to.equal('shader');
    expectNodes(nodes[1].predecessors, [nodes[0]]);
    expectNodes(nodes[1].successors, [nodes[3]]);
  });

  it('refuse a call that does not fit', async () => {
    const plain = await shader(SCALE);
    const args = { settings: { factor: 1, count: 1 }, input: ints(0), output: ints(0) };
    const call =
      (changes, options = { groups: 1 }) =>
      () =>
        gpu.submit(plain({ ...args, ...changes }, options));
    expectThrow('argument', call({}, {}), 'groups');
    expectThrow('argument', call({}, { range: 64 }), 'range');
    expectThrow('argument', call({ extra: 1 }), 'extra');
    expectThrow('argument', call({ input: 1 }), 'input');
    expectThrow('argument', call({ settings: { factor: 1 } }), 'count');
    expectThrow('type', call({ output: buffer('f32', 1) }), 'output');
  });

  it('refuse a source that is wrong, or that writes what it may only read', async () => {
    const compile = (declaration, body) => () =>
      gpu.shader(`${declaration}\n@compute @workgroup_size(1) fn main() { ${body} }`);
    await expectFailure('compile', compile('', 'let a: u32 = 1.5;'), 2);
    await expectFailure(
      'compile',
      compile('@group(0) @binding(0) var<storage> x: array<u32>;', 'x[0] = 1u;'),
      'x',
    );
    await expectFailure('compile', () => gpu.shader('@kernel fn main() {}'), '@compute');
  });
});
