// After PolyBench's symm: C = αAB + βC, where only the lower triangle of the symmetric A is read.
import { floats, productOf, tabulate } from '../arrays.js';

const [ALPHA, BETA] = [1.5, 0.8];

const MULTIPLY = `
  override M: u32;
  override N: u32;

  fn symmetric(a: array<f32>, row: u32, column: u32) -> f32 {
    if (column <= row) { return a[row * M + column]; }
    return a[column * M + row];
  }

  @kernel fn multiply(@index p: vec2u, alpha: f32, beta: f32, a: array<f32>, b: array<f32>, c: array<f32>) {
    let i = p.y;
    let j = p.x;
    var sum = 0.0;
    for (var k = 0u; k < M; k++) {
      sum += symmetric(a, i, k) * b[k * N + j];
    }
    c[i * N + j] = alpha * sum + beta * c[i * N + j];
  }`;

export const symm = {
  name: 'symm',
  sizes: { full: { m: 1009, n: 1213 }, smoke: { m: 37, n: 41 } },
  work: ({ m, n }) => `a symmetric matrix of ${m}² times one of ${m} × ${n}`,
  inputs: ({ m, n }) => ({ a: floats([m, m], 1), b: floats([n, m], 2), c: floats([n, m], 3) }),

  async build({ kernel, buffer }, { m, n }, inputs) {
    const multiply = await kernel(MULTIPLY);
    const c = buffer(inputs.c);
    const args = { alpha: ALPHA, beta: BETA, a: buffer(inputs.a), b: buffer(inputs.b), c };
    return { commands: [multiply(args, { range: [n, m], constants: { M: m, N: n } })], outputs: { c } };
  },

  onCpu({ m, n }, { a, b, c }) {
    const whole = tabulate([m, m], (j, i) => a[Math.max(i, j) * m + Math.min(i, j)]);
    return { c: productOf(whole, b, [n, m], m).map((value, i) => ALPHA * value + BETA * c[i]) };
  },
};
