// Joining commands must not make a dispatch long enough for a watchdog, nor a thread's loops too long for an adapter.
import { expect } from 'chai';
import { reduce, repeat } from 'kernelgraph';
import { tabulate } from './support/data.js';
import { expectContents, expectMentions } from './support/expect.js';
import { compile, itEagerlyAndInGraphs, itInEveryMode, run } from './support/graphs.js';
import { addValue } from './support/kernels.js';
import { buffer, ints, kernel } from './support/runtime.js';

const LOOPS = {
  'a constant end': (passes) => `for (var k = 0; k < ${passes}; k++) { y[i] += step; }`,
  'an end that is a value': () => 'for (var k = 0; k < passes; k++) { y[i] += step; }',
  'no counter': () => 'var left = passes; while (left > 0) { y[i] += step; left--; }',
};

async function counter(loop, passes) {
  const count = await kernel(`@kernel fn count(@index i: u32, passes: i32, step: i32, y: array<i32>) {
    ${loop(passes)}
  }`);
  return (y) => count({ passes, step: 1, y }, { range: y });
}

describe('the length of a dispatch', () => {
  for (const [name, loop] of Object.entries(LOOPS)) {
    itInEveryMode(`lets repeated loops with ${name} make every pass`, async (optimize) => {
      const y = buffer('i32', 8);
      await run([repeat(100, (await counter(loop, 1000))(y))], optimize);
      await expectContents([y, 100_000]);
    });

    it(`stays short for a chain of long loops with ${name}`, async () => {
      const [count, y] = [await counter(loop, 2000), buffer('i32', 2 ** 20)];
      const executable = await compile(
        tabulate(Array, 1000, () => count(y)),
        true,
      );
      expect(executable.plan.dispatches.length).to.be.at.least(500);
      expectMentions(executable.explain(), 'watchdog');
    });

    it(`stays short for independent long loops with ${name}`, async () => {
      const [count, y] = [await counter(loop, 20_000), buffer('i32', 2 ** 22)];
      const parts = tabulate(Array, 32, (k) => count(y.slice(k * 2 ** 17, (k + 1) * 2 ** 17)));
      expect((await compile(parts, 'always')).plan.dispatches.length).to.be.at.least(16);
    });
  }

  it('stays short for many gathers from a buffer that no cache holds', async () => {
    const gather = await kernel(
      `@kernel fn gather(@index i: u32, x: array<u32>, y: array<u32>) { y[i] = x[y[i]]; }`,
    );
    const [x, y] = [buffer('u32', 2 ** 22), buffer('u32', 2 ** 22)];
    const { plan } = await compile(
      tabulate(Array, 1000, () => gather({ x, y }, { range: y })),
      true,
    );
    expect(plan.dispatches.length).to.be.at.least(10);
  });
});

describe('the passes of a thread that takes many items of a reduction', () => {
  for (const end of ['4000', 'passes']) {
    itEagerlyAndInGraphs(`are all made, in a loop that ends at ${end}`, async (perform) => {
      const tally =
        await kernel(`@kernel fn tally(@index i: u32, passes: i32, step: i32, @reduce(add) total: i32) {
        var sum = 0;
        if (i % 256 == 0) { for (var k = 0; k < ${end}; k++) { sum = (sum + step) % 5000; } }
        combine(total, sum);
      }`);
      const total = ints(0);
      await perform([tally({ passes: 4000, step: 1, total }, { range: 256 * 300 })]);
      await expectContents([total, [300 * 4000]]);
    });
  }

  it('are all made, when many commands before it could join it', async () => {
    const [y, total] = [buffer('i32', 2 ** 20), ints(0)];
    await run([repeat(300, addValue(y, 1)), reduce('add', y, total)], true);
    await expectContents([total, [300 * 2 ** 20]]);
  });
});
