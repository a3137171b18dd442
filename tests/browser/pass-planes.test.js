import { ramp, tabulate } from './support/data.js';
import { expectContents } from './support/expect.js';
import { expectDispatches, runWithPass } from './support/graphs.js';
import { buffer, kernel } from './support/runtime.js';

const [WIDTH, HEIGHT, PLANES] = [37, 31, 3];
const CELLS = WIDTH * HEIGHT;
const range = [WIDTH, HEIGHT];
const shape = [WIDTH, HEIGHT, PLANES];

const MIX = `@kernel fn mix(@index p: vec2i, x: array<i32>, y: array<i32>) {
  for (var q = 0; q < 3; q++) { y[vec3i(p, q)] = x[vec3i(p, q)] + x[vec3i(p, q + 1)]; }
}`;

const MOVE = `@kernel fn slide(@index p: vec2i, @range n: vec2i, x: array<i32>, y: array<i32>) {
  for (var q = 0; q < 3; q++) { y[vec3i(p, q)] = x[vec3i((p + q) % n, q)]; }
}`;

const mixed = (x) => x.map((value, i) => value + (x[i + CELLS] ?? 0));

const moved = (x) =>
  tabulate(Int32Array, x.length, (i) => {
    const plane = Math.floor(i / CELLS);
    const row = (Math.floor((i % CELLS) / WIDTH) + plane) % HEIGHT;
    return x[plane * CELLS + row * WIDTH + (((i % WIDTH) + plane) % WIDTH)];
  });

describe('planes on the last axis', () => {
  for (const isTemp of [true, false]) {
    it(`pass from each gather to the next step, beside ${isTemp ? 'a temp' : 'a buffer'}`, async () => {
      const [mix, move] = await Promise.all([MIX, MOVE].map(kernel));
      const start = ramp(CELLS * PLANES);
      const state = buffer(start, { shape });
      const kept = buffer('i32', shape);
      const executable = await runWithPass('rename', (graph) => {
        const between = isTemp ? graph.temp('i32', shape) : kept;
        const step = [mix({ x: state, y: between }, { range }), move({ x: between, y: state }, { range })];
        return [...step, ...step, ...step];
      });
      expectDispatches(executable, 4);
      const lastMixed = mixed(moved(mixed(moved(mixed(start)))));
      await expectContents([state, moved(lastMixed)], [kept, isTemp ? 0 : lastMixed]);
    });
  }

  it('are complete before the next kernel, though threads share the loop that stores them', async () => {
    const shares = await kernel(`@kernel fn shares(@index i: u32, x: array<i32>, y: array<i32>) {
      var total = 0;
      for (var q = 0u; q < 32; q++) { total += x[vec2u(i, q)]; }
      for (var q = 0u; q < 32; q++) { y[vec2u(i, q)] = total - x[vec2u(i, q)]; }
    }`);
    const last = await kernel(`@kernel fn last(@index i: u32, x: array<i32>, y: array<i32>) {
      y[i] = x[vec2u(i, 31)];
    }`);
    const x = buffer(new Int32Array(50 * 32).fill(1), { shape: [50, 32] });
    const others = buffer('i32', [50, 32]);
    const y = buffer('i32', 50);
    const commands = [shares({ x, y: others }, { range: 50 }), last({ x: others, y }, { range: 50 })];
    expectDispatches(await runWithPass('split', commands), 2);
    await expectContents([y, 31]);
  });

  it('keep a plane that the first kernel does not store', async () => {
    const mix = await kernel(MIX);
    const clear = await kernel(`@kernel fn clear(@index p: vec2i, y: array<i32>) {
      y[vec3i(p, 0)] = 0;
      y[vec3i(p, 2)] = 0;
    }`);
    const x = buffer(ramp(CELLS * PLANES), { shape });
    const y = buffer('i32', shape);
    expectDispatches(await runWithPass('fuse', [clear({ y: x }, { range }), mix({ x, y }, { range })]), 1);
    await expectContents([y, (i) => (i < 2 * CELLS ? CELLS + (i % CELLS) : 0)]);
  });
});
