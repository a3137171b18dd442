import { expect } from 'chai';
import { copy, fft } from 'kernelgraph';
import { expectContents } from './support/expect.js';
import { expectDispatches, expectRefused, run, runWithPass } from './support/graphs.js';
import { relativeError, signalOf } from './support/library.js';
import { dft } from './support/on-cpu.js';
import { buffer, gpu, kernel, word } from './support/runtime.js';

/** What the manual states. */
const MOST_ERROR = 1e-6;

function transformOf(shape, options, inPlace) {
  const { data, from } = signalOf(shape);
  const to = inPlace ? from : buffer('vec2f', shape);
  const error = async () => relativeError(await to.read(), dft(data, shape, options));
  return { command: fft(from, to, options), from, to, error, title: JSON.stringify({ shape, options }) };
}

async function expectAccurate(transforms) {
  const errors = await Promise.all(transforms.map(({ error }) => error()));
  transforms.forEach(({ title }, place) => expect(errors[place], title).to.be.below(MOST_ERROR));
}

/** With each stage by itself, all lengths share a few shaders. */
async function expectTransforms(transforms) {
  await run(
    transforms.map(({ command }) => command),
    false,
  );
  await expectAccurate(transforms);
}

describe('fft', () => {
  it('has the negative exponent, and its inverse divides by the length', async () => {
    const x = buffer(Float32Array.of(0, 0, 1, 0, 0, 0, 0, 0), { type: 'vec2f' });
    const [y, z] = [buffer('vec2f', 4), buffer('vec2f', 4)];
    gpu.submit([fft(x, y), fft(x, z, { inverse: true })]);
    await expectContents(
      [y, [1, 0, 0, -1, -1, 0, 0, 1], 1e-7],
      [z, [0.25, 0, 0, 0.25, -0.25, 0, 0, -0.25], 1e-7],
    );
  });

  it('agrees with the definition for every length to 300', () =>
    expectTransforms(Array.from({ length: 300 }, (_, place) => transformOf([place + 1]))));

  it('takes large primes and powers', () =>
    expectTransforms([1009, 4096, 4099, 2 * 3 * 5 * 7 * 11].map((length) => transformOf([length]))));

  it('finds one frequency in a length whose squares overflow', async () => {
    const [length, frequency] = [100_003, 31_415];
    const wave = new Float32Array(2 * length).map((_, place) => {
      const angle = (2 * Math.PI * (((place >> 1) * frequency) % length)) / length;
      return place % 2 === 0 ? Math.cos(angle) : Math.sin(angle);
    });
    const x = buffer(wave, { type: 'vec2f' });
    await run([fft(x, x)], false);
    const peak = new Float64Array(2 * length).fill(length, 2 * frequency, 2 * frequency + 1);
    expect(relativeError(await x.read(), peak)).to.be.below(MOST_ERROR);
  });

  it('inverts, also in place', () =>
    expectTransforms([8, 12, 17, 64].map((length) => transformOf([length], { inverse: true }, true))));

  it('goes along every axis unless told', () =>
    expectTransforms([
      transformOf([6, 4]),
      transformOf([3, 17, 4], {}, true),
      ...[[0], [1], [2, 0], []].map((axes) => transformOf([4, 3, 12], { axes })),
    ]));

  it('takes no elements', () => gpu.submit(fft(buffer('vec2f', [0, 4]), buffer('vec2f', [0, 4]))).done);

  it('takes regions, and an output that overlaps its input', async () => {
    const { data, from } = signalOf([4, 3]);
    const [parent, expected] = [buffer('vec2f', [6, 4]), buffer('vec2f', [6, 4])];
    const [first, second] = [0, 1].map((start) => parent.region([start, start], [4, 3]));
    gpu.submit([copy(from, first), copy(from, expected.region([0, 0], [4, 3])), fft(first, second)]);
    expected.region([1, 1], [4, 3]).write(Float32Array.from(dft(data, [4, 3])));
    expect(relativeError(await parent.read(), await expected.read())).to.be.below(MOST_ERROR);
  });

  it('takes a length that the GPU counts', async () => {
    const { data, from } = signalOf([30]);
    const [count, to] = [word(0), buffer('vec2f', 32)];
    const executable = await run([fft(from.slice(0, count), to, { inverse: true })], false);
    for (const length of [1, 12, 30]) {
      count.write([length]);
      gpu.submit(executable);
      const expected = [...dft(data.subarray(0, 2 * length), [length], { inverse: true }), 0, 0];
      expect(relativeError(await to.read(), expected)).to.be.below(MOST_ERROR);
    }
  });

  it('runs the stages of each axis in one dispatch', async () => {
    const transform = transformOf([96, 48], {}, true);
    expectDispatches(await runWithPass('rows', [transform.command]), 2);
    await expectAccurate([transform]);
  });

  it('takes the kernels before and after it into that dispatch', async () => {
    const scale = await kernel(
      '@kernel fn scale(@index i: u32, factor: f32, x: array<vec2f>, y: array<vec2f>) { y[i] = factor * x[i]; }',
    );
    const scaling = (factor, x, y) => scale({ factor, x, y }, { range: x.length });
    const shape = [32, 200];
    const transform = transformOf(shape, { axes: [0] });
    const executable = await runWithPass('rows', (graph) => {
      const [before, after] = [graph.temp('vec2f', shape), graph.temp('vec2f', shape)];
      return [
        scaling(2, transform.from, before),
        fft(before, after, { axes: [0] }),
        scaling(4, after, transform.to),
      ];
    });
    gpu.submit(scaling(1 / 8, transform.to, transform.to));
    expectDispatches(executable, 1);
    await expectAccurate([transform]);
  });

  it('refuses misuse', () => {
    const x = buffer('vec2f', [4, 2]);
    expectRefused('range', () => fft(x, buffer('vec2f', [2, 4])), '[4, 2]', '[2, 4]');
    expectRefused('type', () => fft(buffer('f32', [4, 2]), x), 'f32', 'vec2f');
    expectRefused('range', () => fft(x, x, { axes: [2] }), 2, '[4, 2]');
    expectRefused('argument', () => fft(x, x, { axes: [1, 1] }), 'twice');
    expectRefused('argument', () => fft(x, x, { axes: 1 }), 'axes');
    expectRefused('argument', () => fft(x, x, { axis: 1 }), 'axis');
  });
});
