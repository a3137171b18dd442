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
    expectRefused('type', () => sort(buffer('u8', 4)), 'u8');
    expectRefused('range', () => sort(keys, buffer('u32', 3)), 4, 3);
    expectRefused('argument', () => sort(keys, keys), 'overlap');
    expectRefused(['argument', 'type'], () => sort([3, 1, 2]), 'keys');
  });
});
