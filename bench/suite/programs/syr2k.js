// After PolyBench's syr2k.
import { floats, sumOf, tabulate } from '../arrays.js';

const [ALPHA, BETA] = [1.5, 0.5];

const UPDATE = `
  override M: u32;

  @kernel fn update(@index p: vec2u, alpha: f32, beta: f32, a: array<f32>, b: array<f32>, c: array<f32>) {
    if (p.x <= p.y) {
      var sum = 0.0;
      for (var k = 0u; k < M; k++) {
        sum += a[vec2u(k, p.x)] * b[vec2u(k, p.y)] + b[vec2u(k, p.x)] * a[vec2u(k, p.y)];
      }
      c[p] = alpha * sum + beta * c[p];
    }
  }`;

export const syr2k = {
  name: 'syr2k',
  sizes: { full: { n: 1200, m: 1000 }, smoke: { n: 34, m: 39 } },
  work: ({ n, m }) => `a symmetric rank-2k update of ${n}², with k of ${m}`,
  inputs: ({ n, m }) => ({ a: floats([m, n], 1), b: floats([m, n], 2), c: floats([n, n], 3) }),

  async build({ kernel, buffer }, { n, m }, inputs) {
    const update = await kernel(UPDATE);
    const a = buffer(inputs.a, { shape: [m, n] });
    const b = buffer(inputs.b, { shape: [m, n] });
    const c = buffer(inputs.c, { shape: [n, n] });
    const command = update({ alpha: ALPHA, beta: BETA, a, b, c }, { range: c, constants: { M: m } });
    return { commands: [command], outputs: { c } };
  },

  onCpu({ n, m }, { a, b, c }) {
    const rowsTimes = (i, j) => sumOf(m, (k) => a[i * m + k] * b[j * m + k]);
    const updated = (j, i) => ALPHA * (rowsTimes(i, j) + rowsTimes(j, i)) + BETA * c[i * n + j];
    return { c: tabulate([n, n], (j, i) => (j <= i ? updated(j, i) : c[i * n + j])) };
  },
};
