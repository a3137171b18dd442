import { expect } from 'chai';
import { fill, reduce } from 'kernelgraph';
import { ramp, sumTo, WIDE } from './support/data.js';
import { expectContents } from './support/expect.js';
import { expectDispatches, itInEveryMode, run, runWithPass } from './support/graphs.js';
import { buffer, kernel } from './support/runtime.js';

const SCALE = `@kernel fn scale(@index i: u32, a: i32, x: array<i32>, y: array<i32>) { y[i] = a * x[i] + 1; }`;
const PICK = `@kernel fn pick(@index i: u32, x: array<i32>, y: array<i32>) { y[i] = x[3 * i]; }`;

describe('a recomputed producer', () => {
  it('serves a smaller range, and gives zero outside its buffer', async () => {
    const [scale, pick] = await Promise.all([SCALE, PICK].map(kernel));
    const y = buffer('i32', 2000);
    const executable = await runWithPass('recompute', (graph) => {
      const temp = graph.temp('i32', WIDE);
      return [
        scale({ a: 2, x: buffer(ramp(WIDE)), y: temp }, { range: WIDE }),
        pick({ x: temp, y }, { range: 2000 }),
      ];
    });
    expectDispatches(executable, 1);
    await expectContents([y, (i) => (3 * i < WIDE ? 6 * i + 1 : 0)]);
  });

  it('has its own index and range, inside a reduction', async () => {
    const number = await kernel(`@kernel fn number(@index p: vec2i, @range n: vec2i, y: array<i32>) {
      y[p] = p.y * n.x + p.x;
    }`);
    const pairs = await kernel(`@kernel fn pairs(@index p: vec2i, x: array<i32>, y: array<i32>) {
      y[p] = x[vec2i(p.y, 2 * p.x)] + x[vec2i(p.y, 2 * p.x + 1)];
    }`);
    const sums = buffer('i32', [30, 50]);
    const total = buffer('i32', 1);
    await runWithPass('recompute', (graph) => {
      const temp = graph.temp('i32', [50, 60]);
      return [
        number({ y: temp }, { range: [50, 60] }),
        pairs({ x: temp, y: sums }, { range: [30, 50] }),
        reduce('add', sums, total),
      ];
    });
    await expectContents([sums, (i) => 200 * (i % 30) + 50 + 2 * Math.floor(i / 30)], [total, [sumTo(3000)]]);
  });

  itInEveryMode('gives the old value if its input is overwritten first', async (optimize) => {
    const [scale, pick] = await Promise.all([SCALE, PICK].map(kernel));
    const x = buffer(ramp(WIDE));
    const y = buffer('i32', 1500);
    await run((graph) => {
      const temp = graph.temp('i32', WIDE);
      return [
        scale({ a: 2, x, y: temp }, { range: WIDE }),
        fill(x.slice(0, 4000), 7),
        pick({ x: temp, y }, { range: 1500 }),
      ];
    }, optimize);
    await expectContents([y, (i) => 6 * i + 1]);
  });

  it('is not used where the consumer overwrites its input', async () => {
    const [scale, pick] = await Promise.all([SCALE, PICK].map(kernel));
    const x = buffer(ramp(WIDE));
    const executable = await run((graph) => {
      const temp = graph.temp('i32', WIDE);
      return [scale({ a: 2, x, y: temp }, { range: WIDE }), pick({ x: temp, y: x }, { range: 1500 })];
    }, 'always');
    expect(executable.plan.passes).not.to.include('recompute');
    await expectContents([x, (i) => (i < 1500 ? 6 * i + 1 : i)]);
  });
});
