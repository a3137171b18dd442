import { expect } from 'chai';
import { copy } from 'kernelgraph';
import { Builder } from '../random/builder.js';
import { mapValues } from '../random/commands/tree.js';
import { volume } from '../random/elements.js';
import { Memory } from '../random/model/memory.js';
import { tabulate } from './support/data.js';
import { expectContents } from './support/expect.js';
import { finalize, replay, runWithPass } from './support/graphs.js';
import { buffer, forThisTest, gpu, kernel } from './support/runtime.js';
import { STENCILS } from './support/stencils.js';

// Each spans several of the largest tiles on every axis, with a ragged edge.
const SHAPES = { 1: [8301], 2: [133, 70], 3: [35, 19, 18] };

const KERNELS = {
  ...STENCILS,
  addInto: {
    source: '@kernel fn add(@index i: u32, a: i32, x: array<i32>, y: array<i32>) { y[i] += x[i] ^ a; }',
    item: ({ a, x, y }, i) => y.set(i, y.get(i) + (x.get(i) ^ a)),
  },
  gather: {
    source: `@kernel fn gather(@index i: u32, x: array<i32>, y: array<i32>) {
      y[i] = x[u32(y[i]) % (arrayLength(&x) + 2u)] + i32(i);
    }`,
    item: ({ x, y }, i) => y.set(i, x.get((y.get(i) >>> 0) % (x.length + 2)) + i),
  },
  bump: {
    source: '@kernel fn bump(a: i32, c: array<i32>) { c[0] += a + 1; }',
    item: ({ a, c }) => c.set(0, c.get(0) + a + 1),
  },
};

const [A, B, F] = ['a', 'b', 'f'].map((name) => ({ buffer: name }));

const int = (value) => ({ type: 'i32', value });

function twinOf(elements) {
  const { length, shape } = elements;
  const [width, height, depth] = shape;
  const get = (index) => elements.part(index).get();
  const set = (index, value) => elements.part(index).set(value);
  return { length, width, height, depth, get, set, at: (x, y = 0, z = 0) => get([x, y, z]) };
}

/** A step has `run`, for the CPU, and `build`. Its `a` is a value, unless it is a sweep. */
const launchOf = (name, args, options) => ({
  run(memory) {
    const open = (argument, key) =>
      key === 'a' && !STENCILS[name] ? memory.value(argument) : twinOf(memory.open(argument));
    const opened = mapValues(args, open);
    for (let index = 0; index < volume(options?.range ?? []); index++) KERNELS[name].item(opened, index);
  },
  build: async (builder) => (await kernel(KERNELS[name].source))(builder.args({ args }), options),
});

const copyOf = (from, to) => ({
  run: (memory) => memory.open(to).assign(memory.open(from).toArray()),
  build: (builder) => copy(builder.argument(from), builder.argument(to)),
});

const sweeps = (name, range, count, [even, odd, f = F] = [A, B]) =>
  tabulate(Array, count, (turn) =>
    launchOf(name, turn % 2 ? { a: odd, f, b: even } : { a: even, f, b: odd }, { range }),
  );

/** Runs steps on `a`, `b`, `f` and any others in `shapes` twice, checks all whole, and gives the passes that fired. */
async function checkSweeps(shape, steps, shapes = {}) {
  const noise = ([name, size], seed) => [name, { type: 'i32', shape: size, seed }];
  const buffers = Object.fromEntries(Object.entries({ a: shape, b: shape, f: shape, ...shapes }).map(noise));
  const program = { buffers, params: {} };
  const builder = forThisTest(new Builder({ gpu, program, types: {}, optimize: 'always' }));
  const graph = gpu.graph();
  for (const step of steps) graph.add(await step.build(builder));
  const executable = await builder.finalize(graph);
  const memory = new Memory(program);
  for (let run = 0; run < 2; run++) {
    gpu.submit(executable);
    for (const step of steps) step.run(memory);
  }
  await expectContents(
    ...Object.entries(memory.snapshot()).map(([name, contents]) => [builder.raw[name], contents]),
  );
  return executable.plan.passes;
}

describe('stencil tiling', () => {
  for (const [name, { dimensions, mayStayUntiled }] of Object.entries(STENCILS)) {
    for (const count of [4, 7]) {
      it(`is exact over ${count} sweeps of ${name}`, async () => {
        const shape = SHAPES[dimensions];
        const passes = await checkSweeps(shape, sweeps(name, shape, count));
        if (!mayStayUntiled) expect(passes).to.include('tile');
      });
    }
  }

  it('is exact over more sweeps than one dispatch can hold', async () => {
    expect(await checkSweeps(SHAPES[2], sweeps('planeEarlyReturn', SHAPES[2], 37))).to.include('tile');
  });

  it('wraps around a grid that is narrower than the halo', async () => {
    const shape = [3, 500];
    expect(await checkSweeps(shape, sweeps('planeWrappedInLoops', shape, 6))).to.include('tile');
  });

  it('keeps to a region, and reads zero beside it', async () => {
    const size = SHAPES[2];
    const regions = [A, B].map((whole, k) => ({ ...whole, region: { origin: [1 + k, 2], size } }));
    const padded = size.map((extent) => extent + 4);
    const passes = await checkSweeps(padded, sweeps('planeZeroOutside', size, 4, regions), { f: size });
    expect(passes).to.include('tile');
  });

  it('lets a linear last stage update a region with gaps', async () => {
    const size = SHAPES[2];
    const y = { ...F, region: { origin: [1, 2], size } };
    const steps = sweeps('planeEarlyReturn', size, 4, [A, B, y]);
    const update = launchOf('addInto', { a: int(5), x: A, y }, { range: [size[0] * size[1]] });
    const passes = await checkSweeps(size, [...steps, update], { f: size.map((extent) => extent + 3) });
    expect(passes).to.include('tile');
  });

  it('copies words aside for a one-item kernel that is folded into the next dispatch', async () => {
    const [c, y] = [{ buffer: 'c' }, { buffer: 'y' }];
    const items = { range: [SHAPES[2][0] * SHAPES[2][1]] };
    const commands = [
      ...sweeps('planeZeroOutside', SHAPES[2], 2),
      launchOf('bump', { a: int(3), c }),
      launchOf('gather', { x: A, y }, items),
      launchOf('addInto', { a: c, x: A, y }, items),
    ];
    const shapes = { c: [1], y: SHAPES[2] };
    expect(await checkSweeps(SHAPES[2], commands, shapes)).to.include.members(['tile', 'fold']);
  });

  it('sees a side input change between sweeps', async () => {
    const pair = sweeps('planeZeroOutside', SHAPES[2], 2);
    const passes = await checkSweeps(SHAPES[2], [...pair, ...pair, copyOf(A, F), ...pair]);
    expect(passes).to.include('tile');
  });

  it('relaxes red and black in place, and follows an update of a size that is a value', async () => {
    const relax = await kernel(`
      @kernel fn relax(@index p: vec2i, width: i32, colour: i32, u: array<i32>) {
        let i = p.y * width + p.x;
        if ((p.x + p.y) % 2 == colour) {
          u[i] += 1;
          u[i] = u[p.y * width + max(p.x - 1, 0)] + 2 * u[p.y * width + min(p.x + 1, width - 1)] - u[i - width];
        }
      }`);
    const [width, height] = SHAPES[2];
    const expected = tabulate(Int32Array, width * height, (i) => (i * i) % 101);
    const u = buffer(expected);
    function relaxOnCpu(columns, pitch) {
      for (const colour of [0, 1, 0, 1]) {
        for (let y = 0; y < height; y++) {
          for (let x = (y + colour) % 2; x < columns; x += 2) {
            const at = (column, row = y) => expected[row * pitch + column] ?? 0;
            expected[y * pitch + x] += 1;
            expected[y * pitch + x] =
              at(Math.max(x - 1, 0)) + 2 * at(Math.min(x + 1, pitch - 1)) - at(x, y - 1);
          }
        }
      }
    }
    const graph = gpu.graph();
    const nodes = [0, 1, 0, 1].map((colour) => graph.add(relax({ width, colour, u }, { range: SHAPES[2] })));
    const executable = replay(await finalize(graph, 'always'));
    expect(executable.plan.passes).to.include('tile');
    relaxOnCpu(width, width);
    await expectContents([u, expected]);

    for (const node of nodes) executable.updateNode(node, { args: { width: 100 }, range: [90, height] });
    replay(executable);
    relaxOnCpu(90, 100);
    await expectContents([u, expected]);
  });

  it('keeps floats within rounding, with a value for each sweep, in fewer dispatches', async () => {
    const relax = await kernel(`
      const SIZE = vec2i(133, 70);
      @kernel fn relax(@index p: vec2i, w: f32, a: array<f32>, b: array<f32>) {
        if (any(p == vec2i(0)) || any(p == SIZE - 1)) { return; }
        b[p] = w * (a[p - vec2i(1, 0)] + a[p + vec2i(1, 0)] + a[p - vec2i(0, 1)] + a[p + vec2i(0, 1)]);
      }`);
    const [width, height] = SHAPES[2];
    const weights = tabulate(Float32Array, 8, (turn) => 0.25 - 0.01 * turn);
    const grids = [Math.sin, Math.cos].map((wave) => tabulate(Float32Array, width * height, wave));
    const buffers = grids.map((grid) => buffer(grid, { shape: SHAPES[2] }));
    const commands = Array.from(weights, (w, turn) =>
      relax({ w, a: buffers[turn % 2], b: buffers[1 - (turn % 2)] }, { range: SHAPES[2] }),
    );

    const { plan } = await runWithPass('tile', commands);

    weights.forEach((w, turn) => {
      const [a, b] = [grids[turn % 2], grids[1 - (turn % 2)]];
      for (let y = 1; y < height - 1; y++) {
        for (let i = y * width + 1; i < (y + 1) * width - 1; i++) {
          b[i] = w * (a[i - 1] + a[i + 1] + a[i - width] + a[i + width]);
        }
      }
    });
    expect(plan.dispatches.length).to.be.below(weights.length);
    await expectContents(...buffers.map((result, k) => [result, grids[k], 1e-5]));
  });
});
