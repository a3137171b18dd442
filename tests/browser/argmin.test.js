import { argmax, argmin } from 'kernelgraph';
import { ramp } from './support/data.js';
import { expectRefused } from './support/graphs.js';
import { combinations, expectSolved, smallScalars, TWO_LENGTHS } from './support/problems.js';
import { buffer } from './support/runtime.js';

const [, LONG] = TWO_LENGTHS;

for (const [name, find] of Object.entries({ argmin, argmax })) {
  const expectFound = (type, inputs) =>
    expectSolved(
      name,
      inputs.map((data) => ({ type, data })),
    );

  describe(name, () => {
    it('takes any small scalar', () =>
      expectSolved(name, combinations({ type: smallScalars(), length: [LONG] })));

    it('gives the first NaN', () =>
      expectFound(
        'f32',
        [0, 4000, LONG - 1].map((place) => ramp(LONG, Float32Array).fill(NaN, place)),
      ));

    it('gives the first of the two zeros', () =>
      expectFound('f32', [
        Float32Array.of(0, -0),
        Float32Array.of(-0, 0),
        Float32Array.of(0, -1e-45, 1e-45),
      ]));

    it('finds an element when all are the worst of their type', async () => {
      await expectFound(
        'f32',
        [Infinity, -Infinity].map((value) => Float32Array.of(value, value)),
      );
      await expectFound(
        'u32',
        [0, -1].map((value) => Uint32Array.of(value, value)),
      );
      await expectFound(
        'i32',
        [2 ** 31, 2 ** 31 - 1].map((value) => Int32Array.of(value, value)),
      );
    });

    it('refuses misuse', () => {
      const x = buffer('f32', 4);
      expectRefused('type', () => find(buffer('u64', 4), buffer('u32', 1)), 'u64');
      expectRefused(['type', 'range'], () => find(x, buffer('f32', 1)), 'index');
      expectRefused(['type', 'range'], () => find(x, buffer('u32', 2)), 'index');
    });
  });
}
