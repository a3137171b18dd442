import { floats, productOf } from '../arrays.js';

const MATVEC = `
  @kernel fn matvec(@index row: u32, n: u32, a: array<f32>, x: array<f32>, y: array<f32>) {
    var sum = 0.0;
    for (var k = 0u; k < n; k++) {
      sum += a[row * n + k] * x[k];
    }
    y[row] = sum;
  }`;

export const matvec = {
  name: 'matvec',
  target: 4,
  sizes: { full: { n: 4096 }, smoke: { n: 75 } },
  work: ({ n }) => `a matrix of ${n}² times a vector, an item for each row`,
  inputs: ({ n }) => ({ a: floats([n, n], 1), x: floats(n, 2) }),

  async build({ kernel, buffer }, { n }, { a, x }) {
    const multiply = await kernel(MATVEC);
    const y = buffer('f32', n);
    return { commands: [multiply({ n, a: buffer(a), x: buffer(x), y }, { range: n })], outputs: { y } };
  },

  onCpu: ({ n }, { a, x }) => ({ y: productOf(a, x, [1, n], n) }),
};
