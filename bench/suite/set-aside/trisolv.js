// After PolyBench's trisolv: forward substitution, which takes each unknown out of the equations below it.
import { times } from '../../harness/data.js';
import { floats, sumOf, withHeavyDiagonal } from '../arrays.js';

const SUBSTITUTE = `
  @kernel fn substitute(@index i: u32, j: u32, lower: array<f32>, rest: array<f32>, x: array<f32>) {
    if (i < j) { return; }
    let unknown = rest[j] / lower[vec2u(j, j)];
    if (i == j) {
      x[j] = unknown;
    } else {
      rest[i] -= lower[vec2u(j, i)] * unknown;
    }
  }`;

export const trisolv = {
  name: 'trisolv',
  sizes: { full: { n: 701 }, smoke: { n: 13 } },
  work: ({ n }) => `the solution of ${n} triangular equations, a command for each unknown`,
  inputs: ({ n }) => ({ lower: withHeavyDiagonal(n, 1), b: floats(n, 2) }),

  async build({ kernel, buffer, temp, copy }, { n }, inputs) {
    const substitute = await kernel(SUBSTITUTE);
    const lower = buffer(inputs.lower, { shape: [n, n] });
    const rest = temp('f32', n);
    const x = buffer('f32', n);
    const commands = [
      copy(buffer(inputs.b), rest),
      times(n, (j) => substitute({ j, lower, rest, x }, { range: n })),
    ];
    return { commands, outputs: { x } };
  },

  onCpu({ n }, { lower, b }) {
    const x = new Float64Array(n);
    for (let i = 0; i < n; i++) x[i] = (b[i] - sumOf(i, (j) => lower[i * n + j] * x[j])) / lower[i * n + i];
    return { x };
  },
};
