import { floats, productOf } from '../arrays.js';

const MATMUL = `
  @kernel fn matmul(@index p: vec2u, a: array<f32>, b: array<f32>, c: array<f32>) {
    var sum = 0.0;
    for (var k = 0u; k < shape(&a).x; k++) {
      sum += a[vec2u(k, p.y)] * b[vec2u(p.x, k)];
    }
    c[p] = sum;
  }`;

export const matmul = {
  name: 'matmul',
  target: 4,
  sizes: { full: { n: 2048 }, smoke: { n: 37 } },
  work: ({ n }) => `a matrix product of ${n}², an item for each result`,
  inputs: ({ n }) => ({ a: floats([n, n], 1), b: floats([n, n], 2) }),

  async build({ kernel, buffer }, { n }, inputs) {
    const multiply = await kernel(MATMUL);
    const shape = [n, n];
    const a = buffer(inputs.a, { shape });
    const b = buffer(inputs.b, { shape });
    const c = buffer('f32', shape);
    return { commands: [multiply({ a, b, c }, { range: shape })], outputs: { c } };
  },

  onCpu: ({ n }, { a, b }) => ({ c: productOf(a, b, [n, n], n) }),
};
