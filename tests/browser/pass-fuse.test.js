import { expect } from 'chai';
import { copy, empty, fill, reduce } from 'kernelgraph';
import { WIDE, ramp, sumTo, tabulate } from './support/data.js';
import { expectContents } from './support/expect.js';
import { expectDispatches, graphOf, run, runWithPass } from './support/graphs.js';
import { addInto, addValue, affine, reverse } from './support/kernels.js';
import { buffer, ints, kernel } from './support/runtime.js';

const wide = () => buffer('i32', WIDE);

describe('fusion', () => {
  it('makes one dispatch of a chain, and still stores every buffer', async () => {
    const [x, a, b, c] = [buffer(ramp(WIDE)), wide(), wide(), wide()];
    expectDispatches(
      await runWithPass('fuse', [affine(x, a, 2), copy(a, b), addValue(b, 1), affine(b, c, 3)]),
      1,
    );
    await expectContents([a, (i) => 2 * i], [b, (i) => 2 * i + 1], [c, (i) => 6 * i + 3]);
  });

  it('joins commands that were not added next to each other', async () => {
    const [x, y, u, v] = [buffer(ramp(WIDE)), wide(), buffer(ramp(2000)), buffer('i32', 2000)];
    const commands = [affine(x, y, 2, 0, 'early'), reverse(u, v), reverse(v, u), affine(y, y, 1, 1, 'late')];
    const { plan } = await runWithPass('fuse', commands);
    const labels = plan.dispatches.map(({ nodes }) => nodes.map(({ label }) => label));
    expect(labels.find((covered) => covered.includes('early'))).to.include('late');
    await expectContents([y, (i) => 2 * i + 1], [u, (i) => i], [v, (i) => 1999 - i]);
  });

  it('does not reach across a command that stands between two', async () => {
    const [x, y] = [buffer(ramp(WIDE)), wide()];
    await run([addValue(x, 1), reverse(x, y), addInto(y, x)], 'always');
    await expectContents([x, WIDE + 1], [y, (i) => WIDE - i]);
  });

  it('crosses the edges of subgraphs', async () => {
    const y = wide();
    expectDispatches(
      await runWithPass('fuse', [addValue(y, 1), graphOf([affine(y, y, 3), empty()]), [addValue(y, 4)]]),
      1,
    );
    await expectContents([y, 7]);
  });

  it('works on regions in two dimensions', async () => {
    const addPlace = await kernel(
      '@kernel fn addPlace(@index p: vec2i, y: array<i32>) { y[p] = 2 * y[p] + p.x + 100 * p.y; }',
    );
    const grid = buffer('i32', [70, 67]);
    const command = addPlace({ y: grid.region([2, 1], [68, 66]) }, { range: [68, 66] });
    expectDispatches(await runWithPass('fuse', [command, command]), 1);
    const expected = (x, y) => (x < 0 || y < 0 ? 0 : 3 * (x + 100 * y));
    await expectContents([grid, (i) => expected((i % 70) - 2, Math.floor(i / 70) - 1)]);
  });

  it('keeps the shader of a long run as short as that of a brief one', async () => {
    const shaderOf = async (steps) => {
      const y = wide();
      const commands = tabulate(Array, steps, (k) => (k % 2 ? addValue(y, k) : affine(y, y, -1, 1)));
      const executable = await runWithPass('fuse', commands);
      expectDispatches(executable, 1);
      await expectContents([y, commands.reduce((value, _, k) => (k % 2 ? value + k : 1 - value), 0)]);
      return executable.plan.dispatches[0].wgsl;
    };
    expect((await shaderOf(1000)).length).to.be.below(2 * (await shaderOf(100)).length);
  });

  it('joins several reductions with their producer', async () => {
    const [x, y, total, highest] = [buffer(ramp(WIDE)), wide(), ints(9), ints(9)];
    const { plan } = await runWithPass('fuse', [
      affine(x, y, 2),
      reduce('add', y, total),
      reduce('max', y, highest),
    ]);
    expect(plan.dispatches[0].nodes).to.have.length(3);
    expect(plan.dispatches.length).to.be.at.most(2);
    await expectContents([y, (i) => 2 * i], [total, [2 * sumTo(WIDE)]], [highest, [2 * (WIDE - 1)]]);
  });
});

describe('fills as constants', () => {
  it('reach a reader of other indices, and are still stored', async () => {
    const [x, y] = [wide(), wide()];
    expectDispatches(await runWithPass('constant', [fill(x, 7), reverse(x, y)]), 1);
    await expectContents([x, 7], [y, 7]);
  });

  it('stay zero outside the buffer', async () => {
    const next = await kernel(
      '@kernel fn next(@index i: u32, x: array<i32>, y: array<i32>) { y[i] = x[i + 1u]; }',
    );
    const [x, y] = [wide(), wide()];
    await runWithPass('constant', [fill(x, 7), next({ x, y }, { range: WIDE })]);
    await expectContents([x, 7], [y, (i) => (i < WIDE - 1 ? 7 : 0)]);
  });

  it('do not stand for elements that the fill missed, or that changed since', async () => {
    const [partly, changed, y, z] = [wide(), wide(), wide(), wide()];
    const commands = [fill(partly.slice(1, WIDE), 7), fill(changed, 7), addValue(changed.slice(0, 1), 1)];
    await run([...commands, reverse(partly, y), reverse(changed, z)], 'always');
    await expectContents([y, (i) => (i < WIDE - 1 ? 7 : 0)], [z, (i) => (i < WIDE - 1 ? 7 : 8)]);
  });

  it('do not turn arithmetic that wraps, or divides by zero, into a compile error', async () => {
    const divide =
      await kernel(`@kernel fn divide(@index i: u32, x: array<i32>, zero: array<i32>, y: array<i32>) {
      y[i] = x[0] * 4 + 5 / zero[0];
    }`);
    const [x, zero, y] = [wide(), wide(), wide()];
    await runWithPass('constant', [
      fill(x, 0x40000001),
      fill(zero, 0),
      divide({ x, zero, y }, { range: WIDE }),
    ]);
    await expectContents([y, 9]);
  });
});

describe('dead stores', () => {
  it('go when a later command overwrites them unread', async () => {
    const [x, y] = [buffer(ramp(WIDE)), wide()];
    expectDispatches(await runWithPass('dead-store', [affine(x, y, 5), reverse(x, y)]), 1);
    await expectContents([y, (i) => WIDE - 1 - i]);
  });

  it('stay when something reads them first', async () => {
    const [x, y, seen] = [buffer(ramp(WIDE)), wide(), wide()];
    await run([affine(x, y, 5), reverse(y, seen), fill(y, 1)], 'always');
    await expectContents([seen, (i) => 5 * (WIDE - 1 - i)], [y, 1]);
  });

  it('stay when the later store may not happen', async () => {
    const sometimes = await kernel(
      '@kernel fn sometimes(@index i: u32, y: array<i32>) { if (i % 3u == 0u) { y[i] = 2; } }',
    );
    const y = wide();
    await run([fill(y, 1), sometimes({ y }, { range: WIDE })], 'always');
    await expectContents([y, (i) => (i % 3 ? 1 : 2)]);
  });
});

describe('vectorized commands', () => {
  for (const type of ['u8', 'u32']) {
    it(`fill, copy and sum ${type} up to a ragged end`, async () => {
      const length = 100_003;
      const [x, y, total] = [buffer(type, length + 5), buffer(type, length + 5), buffer('u32', 1)];
      await runWithPass('vectorize', [fill(x.slice(0, length + 1), 3)]);
      await runWithPass('vectorize', [copy(x.slice(0, length), y.slice(0, length))]);
      await runWithPass('vectorize', [reduce('add', x.slice(0, length), total)]);
      await expectContents(
        [x, (i) => (i <= length ? 3 : 0)],
        [y, (i) => (i < length ? 3 : 0)],
        [total, [3 * length]],
      );
    });
  }

  for (const [type, lengths] of Object.entries({ u32: [9000, 9001, 9002, 9003], u8: [2_100_009] })) {
    it(`give each ${type} of a reduction to its own item, up to a ragged end`, async () => {
      const weigh = await kernel(`
        @kernel fn weigh(@index i: u32, x: array<${type}>, @reduce(add) total: u32) { combine(total, x[i] * i); }`);
      for (const length of lengths) {
        const data = tabulate(type === 'u8' ? Uint8Array : Uint32Array, length, (i) => 1 + (i % 251));
        const total = buffer('u32', 1);
        await runWithPass('vectorize', [weigh({ x: buffer(data), total }, { range: length })]);
        await expectContents([total, [data.reduce((sum, x, i) => (sum + x * i) >>> 0, 0)]]);
      }
    });
  }
});
