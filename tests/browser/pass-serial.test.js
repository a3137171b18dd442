import { reduce } from 'kernelgraph';
import { ramp, sumTo } from './support/data.js';
import { expectContents } from './support/expect.js';
import { expectDispatches, runWithPass } from './support/graphs.js';
import { addValue, appendDigit, reverse } from './support/kernels.js';
import { buffer, ints, kernel } from './support/runtime.js';

describe('a run in one workgroup', () => {
  for (const length of [3, 257, 1024]) {
    it(`takes dependent gathers of ${length} items`, async () => {
      const [x, y] = [buffer(ramp(length)), buffer('i32', length)];
      const round = [reverse(x, y), addValue(y.slice(0, 1), 1), reverse(y, x)];
      expectDispatches(await runWithPass('serial', [...round, ...round, ...round]), 1);
      const last = length - 1;
      await expectContents(
        [x, (i) => (i === last ? last + 3 : i)],
        [y, (i) => (i === 0 ? last + 3 : last - i)],
      );
    });
  }

  it('takes reductions, one-item kernels and their consumers', async () => {
    const [x, y, total] = [buffer(ramp(300)), buffer('i32', 300), ints(9)];
    const commands = [reverse(x, y), reduce('add', y, total), appendDigit(total, 1), addValue(x, total)];
    expectDispatches(await runWithPass('serial', commands), 1);
    const digits = 10 * sumTo(300) + 1;
    await expectContents([total, [digits]], [x, (i) => i + digits], [y, (i) => 299 - i]);
  });

  it('goes on after items return early', async () => {
    const shiftEven = await kernel(`@kernel fn shiftEven(@index i: u32, x: array<i32>, y: array<i32>) {
      if (i % 2u == 1u) { return; }
      y[i] = x[i + 1u];
    }`);
    const [x, y] = [buffer(ramp(700)), buffer('i32', 700)];
    await runWithPass('serial', [shiftEven({ x, y }, { range: 700 }), reverse(y, x)]);
    await expectContents([y, (i) => (i % 2 ? 0 : i + 1)], [x, (i) => (i % 2 ? 700 - i : 0)]);
  });

  it('reads a value before the stage that overwrites it', async () => {
    const [x, y] = [buffer(ramp(1000)), buffer('i32', 1000)];
    await runWithPass('serial', [reverse(x, y), addValue(y, y.slice(0, 1)), reverse(y, x)]);
    await expectContents([x, (i) => i + 999]);
  });
});
