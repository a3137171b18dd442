import { expect } from 'chai';
import { accumulate, reduce } from 'kernelgraph';
import { BUILT_IN_OPERATORS, OPERATORS } from '../random/operators.js';
import { WIDE, ramp, sumTo, tabulate } from './support/data.js';
import { expectContents, expectElements } from './support/expect.js';
import { compile, replay, run } from './support/graphs.js';
import { buffer, gpu, ints } from './support/runtime.js';

/** Submits a reduction of `data` into a new target that holds 77, and gives the target. */
function reduced(operator, data, type) {
  const from = buffer(data);
  const to = buffer([type?.endsWith('64') ? 77n : 77], { type: type ?? from.type });
  gpu.submit(reduce(operator, from, to));
  return to;
}

describe('reduce', () => {
  for (const operator of BUILT_IN_OPERATORS) {
    it(`replaces its target with the ${operator} of signed and unsigned integers`, async () => {
      const checks = [Int32Array, Uint32Array].flatMap((ArrayType) =>
        [1, 5, 70_001].map((length) => {
          // Odd values keep a product from reaching zero; one bit is always set, and one always clear.
          const data = tabulate(ArrayType, length, (i) => (Math.imul(i + 1, 0x9e3779b1) | 0x101) & ~0x20);
          return [
            reduced(operator, data),
            ArrayType.of(data.reduce((a, b) => OPERATORS[operator].apply(a, b))),
          ];
        }),
      );
      await expectContents(...checks);
    });
  }

  it('gives the identity for no elements', async () => {
    const identities = { add: 0, mul: 1, min: 0x7fffffff, max: -0x80000000, and: -1, or: 0, xor: 0 };
    await expectContents(
      ...BUILT_IN_OPERATORS.map((operator) => [reduced(operator, new Int32Array()), [identities[operator]]]),
      [reduced('min', new Float32Array()), [Infinity]],
      [reduced('max', new Float32Array()), [-Infinity]],
    );
  });

  it('lets the old value take part with accumulate', async () => {
    const [total, untouched] = [ints(100), ints(100)];
    const x = buffer(ramp(WIDE));
    await run(
      [reduce('add', x, accumulate(total)), reduce('min', x.slice(0, 0), accumulate(untouched))],
      true,
      2,
    );
    await expectContents([total, [100 + 2 * sumTo(WIDE)]], [untouched, [100]]);
  });

  it('reads only its slice, and writes only its element', async () => {
    const totals = ints(7, 7, 7);
    gpu.submit(reduce('add', buffer(ramp(WIDE)).slice(3, 4001), totals.slice(1, 2)));
    await expectContents([totals, [7, sumTo(4001) - sumTo(3), 7]]);
  });

  it('sums into a wider target without wrapping', async () => {
    const many = (ArrayType, value) => new ArrayType(WIDE).fill(value);
    await expectContents(
      [reduced('add', many(Uint8Array, 255), 'u32'), [255 * WIDE]],
      [reduced('add', many(Int16Array, -30000), 'i32'), [-30000 * WIDE]],
      [reduced('add', many(Uint32Array, 0xffffffff), 'u64'), [0xffffffffn * BigInt(WIDE)]],
      [reduced('add', many(Int32Array, -0x7fffffff), 'i64'), [-0x7fffffffn * BigInt(WIDE)]],
    );
  });

  it('gives NaN from min and max wherever the NaN stands', async () => {
    const withNaN = (data, place) => Float32Array.from(data).fill(NaN, place, place + 1);
    const inputs = [
      ...[
        [NaN, 1, 3],
        [1, NaN, 3],
        [1, 3, NaN],
      ].map((values) => Float32Array.from(values)),
      ...[0, 2500, WIDE - 1].map((place) => withNaN(ramp(WIDE), place)),
    ];
    await expectContents(...inputs.flatMap((data) => ['min', 'max'].map((op) => [reduced(op, data), [NaN]])));
  });

  it('starts min and max from no finite value', async () => {
    await expectContents(
      [reduced('max', Float32Array.of(-5, -2)), [-2]],
      [reduced('min', Float32Array.of(Infinity, Infinity)), [Infinity]],
      [reduced('max', Float32Array.of(-Infinity)), [-Infinity]],
    );
  });

  it('sums floats closely, and to the same bits on each replay', async () => {
    const total = buffer('f32', 1);
    const executable = await compile([reduce('add', buffer(ramp(10_000, Float32Array)), total)]);
    const reads = tabulate(Array, 5, () => {
      replay(executable);
      return total.read();
    });
    const totals = (await Promise.all(reads)).map(([value]) => value);
    expect(totals[0]).to.be.closeTo(49_995_000, 8);
    expectElements(totals, totals[0]);
  });
});
