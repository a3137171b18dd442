import { clamp, floats, sumOf, tabulate } from '../arrays.js';

const CONVOLVE = `
  const RADIUS = 4;

  @kernel fn convolve(@index p: vec2i, @range size: vec2i, image: array<f32>, weights: array<f32>, result: array<f32>) {
    var sum = 0.0;
    for (var dy = -RADIUS; dy <= RADIUS; dy++) {
      for (var dx = -RADIUS; dx <= RADIUS; dx++) {
        let q = clamp(p + vec2i(dx, dy), vec2i(0), size - 1);
        sum += image[q] * weights[(dy + RADIUS) * (2 * RADIUS + 1) + dx + RADIUS];
      }
    }
    result[p] = sum;
  }`;

export const convolution = {
  name: 'convolution',
  target: 1.7,
  sizes: { full: { n: 4096 }, smoke: { n: 41 } },
  work: ({ n }) => `a 9 × 9 convolution of ${n}², with its weights in a buffer`,
  inputs: ({ n }) => ({ image: floats([n, n], 1), weights: floats([9, 9], 2) }),

  async build({ kernel, buffer }, { n }, inputs) {
    const convolve = await kernel(CONVOLVE);
    const image = buffer(inputs.image, { shape: [n, n] });
    const weights = buffer(inputs.weights);
    const result = buffer('f32', [n, n]);
    return { commands: [convolve({ image, weights, result }, { range: image })], outputs: { result } };
  },

  onCpu({ n }, { image, weights }) {
    const pixel = (x, y) => image[clamp(y, n) * n + clamp(x, n)];
    const around = (x, y) =>
      sumOf(81, (tap) => weights[tap] * pixel(x + (tap % 9) - 4, y + Math.floor(tap / 9) - 4));
    return { result: tabulate([n, n], around) };
  },
};
