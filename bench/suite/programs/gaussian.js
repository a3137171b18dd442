// After Rodinia's gaussian: the forward half of elimination, with no pivoting.
import { times } from '../../harness/data.js';
import { floats, iterate, tabulate, withHeavyDiagonal } from '../arrays.js';

const FIND_FACTORS = `
  @kernel fn find_factors(@index i: u32, n: u32, t: u32, a: array<f32>, factors: array<f32>) {
    let row = t + 1 + i;
    factors[row] = a[row * n + t] / a[t * n + t];
  }`;

const ELIMINATE = `
  @kernel fn eliminate(@index p: vec2u, n: u32, t: u32, factors: array<f32>, a: array<f32>, b: array<f32>) {
    let row = t + 1 + p.y;
    let column = t + p.x;
    a[row * n + column] -= factors[row] * a[t * n + column];
    if (p.x == 0) {
      b[row] -= factors[row] * b[t];
    }
  }`;

export const gaussian = {
  name: 'gaussian',
  sizes: { full: { n: 500 }, smoke: { n: 12 } },
  work: ({ n }) => `Gaussian elimination in ${n} equations`,
  inputs: ({ n }) => ({ matrix: withHeavyDiagonal(n, 1), rightSide: floats(n, 2) }),

  async build({ kernel, buffer, temp, copy }, { n }, { matrix, rightSide }) {
    const findFactors = await kernel(FIND_FACTORS);
    const eliminate = await kernel(ELIMINATE);
    const a = buffer('f32', n * n);
    const b = buffer('f32', n);
    const factors = temp('f32', n);
    const clearColumn = (t) => [
      findFactors({ n, t, a, factors }, { range: n - 1 - t }),
      eliminate({ n, t, factors, a, b }, { range: [n - t, n - 1 - t] }),
    ];
    const commands = [copy(buffer(matrix), a), copy(buffer(rightSide), b), times(n - 1, clearColumn)];
    return { commands, outputs: { a, b } };
  },

  onCpu({ n }, { matrix, rightSide }) {
    function clearColumn({ a, b }, t) {
      const factor = (row) => (row > t ? a[row * n + t] / a[t * n + t] : 0);
      return {
        a: tabulate([n, n], (column, row) => a[row * n + column] - factor(row) * a[t * n + column]),
        b: tabulate(n, (row) => b[row] - factor(row) * b[t]),
      };
    }
    return iterate(n - 1, { a: matrix, b: rightSide }, clearColumn);
  },
};
