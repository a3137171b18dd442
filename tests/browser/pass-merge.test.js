import { expect } from 'chai';
import { fill } from 'kernelgraph';
import { ramp, sumTo, tabulate } from './support/data.js';
import { expectContents } from './support/expect.js';
import { expectDispatches, runWithPass } from './support/graphs.js';
import { addValue, appendDigit, reverse } from './support/kernels.js';
import { buffer, gpu, ints, kernel } from './support/runtime.js';

describe('merging independent commands', () => {
  it('puts different kernels and ranges in one dispatch', async () => {
    const [x, reversed, filled, v] = [buffer(ramp(1500)), buffer('i32', 1500), buffer('u8', 301), ints(4)];
    expectDispatches(
      await runWithPass('merge', [reverse(x, reversed), fill(filled, 3), appendDigit(v, 2)]),
      1,
    );
    await expectContents([reversed, (i) => 1499 - i], [filled, 3], [v, [42]]);
  });

  it('gives each command its own index, range and values', async () => {
    const describeItem =
      await kernel(`@kernel fn describeItem(@index p: vec2u, @range n: vec2u, k: u32, y: array<u32>) {
      y[p] += p.x + n.x * p.y + 10000u * k;
    }`);
    const outputs = [
      [33, 5],
      [1, 70],
      [40, 41],
    ].map((shape) => buffer('u32', shape));
    await runWithPass(
      'merge',
      outputs.map((y, k) => describeItem({ k, y }, { range: y.shape })),
    );
    await expectContents(...outputs.map((y, k) => [y, (i) => i + 10000 * k]));
  });

  it('takes many slices of one buffer at once', async () => {
    const y = buffer('i32', sumTo(101));
    const lengths = tabulate(Array, 100, (k) => k + 1);
    const commands = lengths.map((length) => addValue(y.slice(sumTo(length), sumTo(length + 1)), length));
    expectDispatches(await runWithPass('merge', commands), 1);
    await expectContents([y, lengths.flatMap((length) => Array(length).fill(length))]);
  });

  it('takes commands on many buffers in few dispatches', async () => {
    const outputs = tabulate(Array, 60, (k) => buffer('i32', 100 + k));
    const { plan } = await runWithPass(
      'merge',
      outputs.map((y, k) => addValue(y, k)),
      2,
    );
    expect(plan.dispatches.length).to.be.at.most(Math.ceil(60 / gpu.limits.buffersPerKernel) + 1);
    await expectContents(...outputs.map((y, k) => [y, 2 * k]));
  });

  it('keeps the order within each of two independent chains', async () => {
    const chains = [1500, 2100].map((length) => [buffer(ramp(length)), buffer('i32', length)]);
    await runWithPass(
      'merge',
      chains.flatMap(([x, y]) => [reverse(x, y), addValue(y, 1), reverse(y, x)]),
    );
    await expectContents(
      ...chains.flatMap(([x, y]) => [
        [x, (i) => i + 1],
        [y, (i) => y.length - i],
      ]),
    );
  });
});
