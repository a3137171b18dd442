import { fill } from 'kernelgraph';
import { expectContents, expectElements } from './support/expect.js';
import { finalize, itInBothStyles, replay } from './support/graphs.js';
import { buffer } from './support/runtime.js';

const FILLS = [
  [Float32Array, 3.14],
  [BigUint64Array, 0x3333333355555555n],
  [Uint32Array, 888],
  [Uint16Array, 777],
  [Uint8Array, 33],
];

describe('scenario: fills in three dimensions', () => {
  itInBothStyles('fills five types, and leaves the host arrays alone', async (chain) => {
    const cases = FILLS.map(([ArrayType, value]) => {
      const host = new ArrayType(1000);
      return { host, value, stored: ArrayType.of(value)[0], cube: buffer(host, { shape: [10, 10, 10] }) };
    });

    replay(await finalize(chain(cases.map(({ cube, value }) => fill(cube, value))).graph));

    await expectContents(...cases.map(({ cube, stored }) => [cube, stored]));
    for (const { host } of cases) expectElements(host, new host.constructor(1000));
  });
});
