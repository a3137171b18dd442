import { expect } from 'chai';
import { accumulate } from 'kernelgraph';
import { WIDE, sum, sumTo, tabulate } from './support/data.js';
import { expectContents, expectElements } from './support/expect.js';
import { compile, replay } from './support/graphs.js';
import { PLUS } from './support/kernels.js';
import { buffer, gpu, ints, kernel, launch } from './support/runtime.js';

describe('reductions in a kernel', () => {
  it('combine any number of times, into several targets', async () => {
    const [total, highest] = [ints(77), buffer(Float32Array.of(1e9))];
    await launch(
      `@kernel fn both(@index i: u32, @reduce(add) total: i32, @reduce(max) highest: f32) {
        if (i % 4u == 0u) { return; }
        for (var k = 0u; k < i % 4u; k++) { combine(total, 1); }
        combine(highest, f32(i));
      }`,
      { total, highest },
      { range: 5001 },
    );
    await expectContents([total, [1250 * 6]], [highest, [4999]]);
  });

  it('cover a range of three dimensions, and nothing past its edges', async () => {
    const total = buffer('vec3u', 1);
    const source =
      '@kernel fn places(@index p: vec3u, @reduce(add) total: vec3u) { combine(total, p + 1u); }';
    await launch(source, { total }, { range: [19, 7, 5] });
    await expectContents([total, [sumTo(20) * 35, sumTo(8) * 95, sumTo(6) * 133]]);
  });

  it('take a user operator on a struct, with no identity', async () => {
    const nearest = await kernel(`
      struct Best { gap: f32, place: u32 }
      fn nearer(p: Best, q: Best) -> Best { if (q.gap < p.gap) { return q; } return p; }
      @kernel fn nearest(@index i: u32, @reduce(nearer) best: Best) {
        combine(best, Best(abs(f32(i) - 4321.25), i));
      }`);
    const best = buffer(nearest.types.Best, 1);
    gpu.submit(nearest({ best }, { range: WIDE }));
    expect(await best.read()).to.deep.equal([{ gap: 0.25, place: 4321 }]);
  });

  it('with nothing combined give the identity, or keep the target', async () => {
    const never = await kernel(`${PLUS}
      fn times(p: i32, q: i32) -> i32 { return p * q; }
      @kernel fn never(@index i: u32, @reduce(times, 1) given: i32, @reduce(plus) missing: i32, @reduce(add) kept: i32) {
        if (i > 100000u) { combine(given, 5); combine(missing, 5); combine(kept, 5); }
      }`);
    const checks = [0, WIDE].flatMap((range) => {
      const [given, missing, kept] = [ints(77), ints(77), ints(77)];
      gpu.submit(never({ given, missing, kept: accumulate(kept) }, { range }));
      return [
        [given, [1]],
        [missing, [77]],
        [kept, [77]],
      ];
    });
    await expectContents(...checks);
  });

  it('sum into a wider target', async () => {
    const total = buffer('u64', 1);
    const source =
      '@kernel fn large(@index i: u32, @reduce(add) total: u32) { combine(total, 0xffff0000u + i); }';
    await launch(source, { total }, { range: WIDE });
    await expectContents([total, [0xffff0000n * BigInt(WIDE) + BigInt(sumTo(WIDE))]]);
  });
});

describe('bins', () => {
  const ITEMS = 30_011;
  const OLD = 7;
  const add = (a, b) => a + b;
  const KINDS = [
    { op: 'add', type: 'i32', apply: add, identity: 0 },
    { op: 'add', type: 'f32', apply: add, identity: 0 },
    { op: 'max', type: 'u32', apply: Math.max, identity: 0 },
    { op: 'min', type: 'f32', apply: Math.min, identity: Infinity },
    { op: 'plus, 0', type: 'i32', apply: add, identity: 0 },
    { op: 'plus', type: 'i32', apply: add },
  ];

  // The last bin gets nothing. The values are small, so that float sums are exact in any order.
  function expectedBins({ apply, identity }, count, accumulates) {
    const bins = Array(count).fill(accumulates ? OLD : identity);
    for (let i = 0; i < ITEMS; i++) {
      const bin = (7 * i) % (count - 1);
      bins[bin] = bins[bin] === undefined ? i % 13 : apply(bins[bin], i % 13);
    }
    return bins.map((value) => value ?? OLD);
  }

  for (const kind of KINDS) {
    for (const count of [6, 20_012]) {
      it(`${count} of ${kind.type} take ${kind.op}, replacing or accumulating`, async () => {
        const spread = await kernel(`${PLUS}
          @kernel fn spread(@index i: u32, used: u32, @reduce(${kind.op}) bins: array<${kind.type}>) {
            combine(bins[(7u * i) % used], ${kind.type}(i % 13u));
          }`);
        const checks = [false, true].map((accumulates) => {
          const bins = buffer(Array(count).fill(OLD), { type: kind.type });
          gpu.submit(
            spread({ used: count - 1, bins: accumulates ? accumulate(bins) : bins }, { range: ITEMS }),
          );
          return [bins, expectedBins(kind, count, accumulates)];
        });
        await expectContents(...checks);
      });
    }
  }

  it('drop what falls outside their slice', async () => {
    const whole = ints(9, 9, 9, 9, 9);
    const source =
      '@kernel fn count(@index i: i32, @reduce(add) bins: array<i32>) { combine(bins[i % 7 - 2], 1); }';
    await launch(source, { bins: whole.slice(1, 4) }, { range: 700 });
    await expectContents([whole, [9, 100, 100, 100, 9]]);
  });

  it('that are few give the same float bits on every run', async () => {
    const spread = await kernel(`@kernel fn spread(@index i: u32, @reduce(add) bins: array<f32>) {
      combine(bins[i % 5u], 1.0 / f32(i + 1u));
    }`);
    const bins = buffer('f32', 5);
    const executable = await compile([spread({ bins }, { range: ITEMS })]);
    const [first, ...others] = await Promise.all(tabulate(Array, 4, () => replay(executable) && bins.read()));
    expect(sum(first)).to.be.closeTo(sum(tabulate(Array, ITEMS, (i) => 1 / (i + 1))), 1e-3);
    for (const other of others) expectElements(other, first);
  });
});
