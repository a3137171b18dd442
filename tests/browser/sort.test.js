import { sort } from 'kernelgraph';
import { tabulate } from './support/data.js';
import { expectContents } from './support/expect.js';
import { expectRefused } from './support/graphs.js';
import { combinations, expectSolved, TWO_LENGTHS } from './support/problems.js';
import { buffer, gpu } from './support/runtime.js';

const [, LONG] = TWO_LENGTHS;

describe('sort', () => {
  it('orders each type of key stably, with and without values', () =>
    expectSolved(
      'sort',
      combinations({ type: ['u32', 'i32', 'f32'], valueType: ['u32', null], length: TWO_LENGTHS }),
    ));

  it('orders floats as a typed array does', async () => {
    const data = Float32Array.of(NaN, 0, 1e-45, -0, Infinity, -1e-45, -Infinity, 2, -2, 0, -0);
    const keys = buffer(data);
    gpu.submit(sort(keys));
    await expectContents([keys.view('u32'), new Uint32Array(data.toSorted().buffer)]);
  });

  it('sorts descending, with equal keys in their order and NaNs last', () =>
    expectSolved('sort', combinations({ type: ['u32', 'i32', 'f32'], descending: [true], length: [LONG] })));

  it('takes keys of 8, 16 and 64 bits', () => {
    const type = ['u8', 'i8', 'u16', 'i16', 'u64', 'i64', ...(gpu.info.f16 ? ['f16'] : [])];
    return expectSolved('sort', [
      ...combinations({ type, descending: [false, true], length: [2100] }),
      ...combinations({
        type: ['i16', 'i64'],
        valueType: [null, 'u8'],
        length: [37],
        layout: ['counted slices'],
      }),
    ]);
  });

  it('sorts keys that differ only in their low `bits`', () => {
    const keys = (bits) => tabulate(Int32Array, 2100, (i) => -(2 ** 30) + ((i * 40_503) % 2 ** bits));
    const wide = tabulate(BigUint64Array, 2100, (i) => (7n << 50n) + BigInt((i * 2 ** 29 + i) % 2 ** 37));
    return expectSolved('sort', [
      ...[0, 5, 16, 21].map((bits) => ({ type: 'i32', bits, data: keys(bits) })),
      { type: 'i32', bits: 8, data: keys(8), descending: true, layout: 'counted slices' },
      { type: 'u64', bits: 37, data: wide },
    ]);
  });

  it('takes options in the place of values', async () => {
    const keys = buffer(Uint32Array.of(1, 3, 2));
    gpu.submit(sort(keys, { descending: true, bits: 2 }));
    await expectContents([keys, [3, 2, 1]]);
  });

  it('moves values of any type, bit for bit', () =>
    expectSolved(
      'sort',
      combinations({
        valueType: ['u8', 'i16', 'f32', 'u64', 'vec3<f32>'],
        length: [LONG],
        layout: ['slices'],
      }),
    ));

  it('takes keys that are equal, sorted, reversed, or differ in one byte', () => {
    const inOneByte = [0, 8, 16, 24].map((shift) => (i) => ((i * 37) & 255) << shift);
    const patterns = [() => 0, () => -1, (i) => i, (i) => -i, ...inOneByte];
    return expectSolved(
      'sort',
      patterns.map((keyAt) => ({ data: tabulate(Uint32Array, LONG, keyAt) })),
    );
  });

  it('takes keys and values from one buffer', async () => {
    const both = buffer(Uint32Array.of(3, 1, 2, 30, 10, 20));
    gpu.submit(sort(both.slice(0, 3), both.slice(3)));
    await expectContents([both, [1, 2, 3, 10, 20, 30]]);
  });

  it('ends at a count that only the keys have', async () => {
    const [keys, values, count] = [[3, 1, 2, 0], [30, 10, 20, 0], [3]].map((data) =>
      buffer(Uint32Array.from(data)),
    );
    gpu.submit(sort(keys.slice(0, count), values));
    await expectContents([keys, [1, 2, 3, 0]], [values, [10, 20, 30, 0]]);
  });

  it('refuses misuse', () => {
    const keys = buffer('u32', 4);
    expectRefused('type', () => sort(buffer('vec2u', 4)), 'vec2u');
    expectRefused('range', () => sort(keys, { bits: 33 }), 32, 33);
    expectRefused('type', () => sort(buffer('f32', 4), { bits: 8 }), 'bits', 'f32');
    expectRefused('argument', () => sort(keys, { reverse: true }), 'reverse');
    expectRefused('range', () => sort(keys, buffer('u32', 3)), 4, 3);
    expectRefused('argument', () => sort(keys, keys), 'overlap');
    expectRefused(['argument', 'type'], () => sort([3, 1, 2]), 'keys');
  });
});
