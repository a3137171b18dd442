// The scales of the playground's plots and pictures, which need no browser.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { fromPlayground } from './support/playground-source.js';

const { censusOf, Scale } = await fromPlayground('engine/scale.ts');

const scaleOf = (values, limits = {}) => new Scale(censusOf([values], limits.log), limits);
const labelsOf = (values, limits) =>
  scaleOf(values, limits)
    .ticks(5)
    .map(({ label }) => label)
    .join(' ');

it('ticks are round, and keep every digit', () => {
  assert.equal(labelsOf([123450, 123460]), '123450 123452 123454 123456 123458 123460');
  assert.equal(labelsOf(Float32Array.of(0.1, 0.3)), '0.1 0.15 0.2 0.25 0.3');
  assert.equal(labelsOf([0, 1]), '0 1');
  assert.equal(labelsOf([0, 2e9]), '0 5e+8 1e+9 1.5e+9 2e+9');
  assert.equal(labelsOf([1, 1e-25], { log: true }), '1e-25 1e-20 1e-15 1e-10 1e-5 1');
  assert.equal(labelsOf([2n ** 60n, 2n ** 60n + 1n]), '1152921504606846976 1152921504606846977');
  assert.equal(labelsOf(Float32Array.of(3.14, NaN)), '3.14');
});

it('a limit beyond all the values does not turn the scale over', () => {
  assert.ok(scaleOf([1, 2], { min: 10 }).high > 10);
  assert.ok(scaleOf([1, 2], { max: -10 }).low < -10);
});

it('any two ends give a few distinct ticks between them, as values or as limits', () => {
  const sizes = [
    0,
    5e-324,
    1e-45,
    1e-25,
    0.1,
    1,
    1 + 2 ** -52,
    1 + 2 ** -23,
    123450,
    2 ** 53,
    3e38,
    Number.MAX_VALUE,
  ];
  const numbers = sizes.flatMap((size) => [size, -size]);
  const longs = [0n, 1n, -(2n ** 63n), 2n ** 63n, 2n ** 63n + 3n, 2n ** 64n - 1n];
  const pairsOf = (ends) => ends.flatMap((one) => ends.map((other) => [one, other]));
  const cases = [
    ...[...pairsOf(numbers), ...pairsOf(longs)].map((values) => [values, {}]),
    ...pairsOf([...numbers, undefined]).map(([min, max]) => [[1, 2], { min, max }]),
  ];
  for (const [values, limits] of cases) {
    for (const log of [false, true]) {
      const ticks = scaleOf(values, { ...limits, log }).ticks(5);
      const about = `${values}, ${JSON.stringify({ ...limits, log, ticks })}`;
      assert.ok(ticks.length >= 1 && ticks.length <= 8, about);
      assert.equal(new Set(ticks.map(({ label }) => label)).size, ticks.length, about);
      assert.ok(
        ticks.every(({ place }) => place > -0.01 && place < 1.01),
        about,
      );
    }
  }
});
