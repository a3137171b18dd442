// After PolyBench's gemver.
import { mapValues } from '../../harness/data.js';
import { floats, productOf, tabulate } from '../arrays.js';

const [ALPHA, BETA] = [1.5, 1.2];

const UPDATE = `
  @kernel fn update(@index p: vec2u, a: array<f32>, u1: array<f32>, v1: array<f32>, u2: array<f32>, v2: array<f32>,
                    b: array<f32>) {
    b[p] = a[p] + u1[p.y] * v1[p.x] + u2[p.y] * v2[p.x];
  }`;

const TRANSPOSED = `
  @kernel fn transposed(@index i: u32, @range n: u32, beta: f32, b: array<f32>, y: array<f32>, z: array<f32>,
                        x: array<f32>) {
    var sum = 0.0;
    for (var j = 0u; j < n; j++) {
      sum += beta * b[vec2u(i, j)] * y[j];
    }
    x[i] = sum + z[i];
  }`;

const STRAIGHT = `
  fn row_times(b: array<f32>, row: u32, x: array<f32>) -> f32 {
    var sum = 0.0;
    for (var j = 0u; j < arrayLength(&x); j++) {
      sum += b[vec2u(j, row)] * x[j];
    }
    return sum;
  }

  @kernel fn straight(@index i: u32, alpha: f32, b: array<f32>, x: array<f32>, w: array<f32>) {
    w[i] = alpha * row_times(b, i, x);
  }`;

const VECTORS = ['u1', 'v1', 'u2', 'v2', 'y', 'z'];

export const gemver = {
  name: 'gemver',
  sizes: { full: { n: 2000 }, smoke: { n: 69 } },
  work: ({ n }) => `a rank-two update of ${n}², and two products with vectors`,
  inputs: ({ n }) => ({
    a: floats([n, n], 1),
    vectors: Object.fromEntries(VECTORS.map((name, index) => [name, floats(n, 2 + index)])),
  }),

  async build({ kernel, buffer }, { n }, inputs) {
    const [update, transposed, straight] = await Promise.all([UPDATE, TRANSPOSED, STRAIGHT].map(kernel));
    const { y, z, ...factors } = mapValues(inputs.vectors, (vector) => buffer(vector));
    const a = buffer(inputs.a, { shape: [n, n] });
    const b = buffer('f32', [n, n]);
    const x = buffer('f32', n);
    const w = buffer('f32', n);
    const commands = [
      update({ a, ...factors, b }, { range: [n, n] }),
      transposed({ beta: BETA, b, y, z, x }, { range: n }),
      straight({ alpha: ALPHA, b, x, w }, { range: n }),
    ];
    return { commands, outputs: { x, w } };
  },

  onCpu({ n }, { a, vectors: { u1, v1, u2, v2, y, z } }) {
    const b = tabulate([n, n], (j, i) => a[i * n + j] + u1[i] * v1[j] + u2[i] * v2[j]);
    const x = productOf(y, b, [n, 1], n).map((value, i) => BETA * value + z[i]);
    return { x, w: productOf(b, x, [1, n], n).map((value) => ALPHA * value) };
  },
};
