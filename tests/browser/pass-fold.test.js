import { expect } from 'chai';
import { accumulate, reduce } from 'kernelgraph';
import { WIDE, ramp } from './support/data.js';
import { expectContents } from './support/expect.js';
import { expectDispatches, run, runWithPass } from './support/graphs.js';
import { addValue, appendDigit, reverse } from './support/kernels.js';
import { buffer, ints, kernel } from './support/runtime.js';

describe('folding into the next consumer', () => {
  const LENGTH = 20_011;
  const ones = () => buffer(new Int32Array(LENGTH).fill(1));

  it('takes the last step of a reduction, and still stores the total', async () => {
    const [y, total] = [ones(), ints(9)];
    expectDispatches(await runWithPass('fold', [reduce('add', y, total), addValue(y, total)]), 2);
    await expectContents([total, [LENGTH]], [y, LENGTH + 1]);
  });

  it('takes the one-item kernels after it, and runs each once', async () => {
    const [x, y, highest, digits] = [buffer(ramp(LENGTH).map((i) => i % 8)), ones(), ints(9), ints(0)];
    const commands = [
      reduce('max', x, highest),
      appendDigit(digits, highest),
      appendDigit(digits, 1),
      addValue(y, digits),
    ];
    await runWithPass('fold', commands, 2);
    await expectContents([highest, [7]], [digits, [7171]], [y, 1 + 71 + 7171]);
  });

  it('accumulates once in each run', async () => {
    const [y, total] = [ones(), ints(5)];
    await runWithPass('fold', [reduce('add', ones(), accumulate(total)), addValue(y, total)], 2);
    await expectContents([total, [5 + 2 * LENGTH]], [y, 1 + 10 + 3 * LENGTH]);
  });

  it('serves every consumer of the total', async () => {
    const [y, z, total] = [ones(), ones(), ints(0)];
    await runWithPass('fold', [
      reduce('add', y, total),
      addValue(y, total),
      reverse(y, z),
      addValue(z, total),
    ]);
    await expectContents([y, LENGTH + 1], [z, 2 * LENGTH + 1]);
  });

  it('lets the consumer reduce into the same target again', async () => {
    const [y, highest] = [ones(), ints(0)];
    const double = [reduce('max', y, highest), addValue(y, highest)];
    await runWithPass('fold', [...double, ...double, ...double], 2);
    await expectContents([y, 64], [highest, [32]]);
  });

  it('does not let a one-item kernel see what its consumer writes', async () => {
    const takeFirst = await kernel(
      '@kernel fn takeFirst(x: array<i32>, c: array<i32>) { c[0] = x[0] + x[20000]; }',
    );
    const [y, c] = [ones(), ints(0)];
    await run([takeFirst({ x: y, c }), addValue(y, c)], 'always', 2);
    await expectContents([c, [6]], [y, 9]);
  });
});

describe('folding after a tile', () => {
  it('has the tile set aside the old value of what the one-item kernel changes', async () => {
    const [sweep, bump] = await Promise.all([
      kernel('@kernel fn sweep(@index i: i32, a: array<i32>, b: array<i32>) { b[i] = a[i - 1] + a[i + 1]; }'),
      kernel('@kernel fn bump(c: array<i32>) { c[0] += 1; }'),
    ]);
    const [a, b, c] = [buffer('i32', WIDE), buffer('i32', WIDE), ints(40)];
    const sweeps = [sweep({ a, b }, { range: WIDE }), sweep({ a: b, b: a }, { range: WIDE })];
    const y = buffer('i32', WIDE + 1);
    const { plan } = await runWithPass('fold', [...sweeps, bump({ c }), addValue(y, c)]);
    expect(plan.passes).to.include('tile');
    await expectContents([c, [41]], [y, 41]);
  });
});
