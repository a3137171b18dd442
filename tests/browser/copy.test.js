import { copy } from 'kernelgraph';
import { ramp, tabulate } from './support/data.js';
import { expectContents } from './support/expect.js';
import { buffer, gpu } from './support/runtime.js';

describe('copy', () => {
  const counting = (ArrayType, length) =>
    tabulate(ArrayType, length, (i) => (ArrayType === BigUint64Array ? BigInt(i) << 30n : i % 251));

  for (const ArrayType of [Uint8Array, Int16Array, Float32Array, BigUint64Array]) {
    it(`moves exactly the slice of a ${ArrayType.name}, between any offsets`, async () => {
      const data = counting(ArrayType, 1100);
      const from = buffer(data);
      const spans = [
        [0, 0, 1100],
        [1, 1, 1031],
        [3, 6, 1029],
        [16, 1, 2],
        [5, 32, 64],
      ];
      const checks = spans.map(([source, target, count]) => {
        const expected = data.toReversed();
        const to = buffer(expected);
        gpu.submit(copy(from.slice(source, source + count), to.slice(target, target + count)));
        expected.set(data.subarray(source, source + count), target);
        return [to, expected];
      });
      await expectContents([from, data], ...checks);
    });

    it(`acts as memmove within a ${ArrayType.name}`, async () => {
      const count = 70_001;
      const checks = [
        [0, 1],
        [3, 0],
        [0, 4096],
        [2, 2],
      ].map(([source, target]) => {
        const data = counting(ArrayType, count + 4096);
        const whole = buffer(data);
        gpu.submit(copy(whole.slice(source, source + count), whole.slice(target, target + count)));
        return [whole, data.copyWithin(target, source, source + count)];
      });
      await expectContents(...checks);
    });
  }

  it('acts as memmove between overlapping regions', async () => {
    const grid = buffer(ramp(9), { shape: [3, 3] });
    gpu.submit(copy(grid.region([0, 0], [2, 2]), grid.region([1, 1], [2, 2])));
    await expectContents([grid, [0, 1, 2, 3, 0, 1, 6, 3, 4]]);
  });

  it('goes in linear order between different shapes', async () => {
    const [from, to] = [buffer(ramp(9), { shape: [3, 3] }), buffer('i32', [3, 3])];
    gpu.submit(copy(from.region([0, 0], [2, 3]), to.region([0, 1], [3, 2])));
    await expectContents([to, [0, 0, 0, 0, 1, 3, 4, 6, 7]]);
  });
});
