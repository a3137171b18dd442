// After PolyBench's bicg: the two products in a step of the biconjugate gradient method.
import { floats, productOf } from '../arrays.js';

const FIND_S = `
  @kernel fn find_s(@index j: u32, @range columns: u32, rows: u32, a: array<f32>, r: array<f32>, s: array<f32>) {
    var sum = 0.0;
    for (var i = 0u; i < rows; i++) {
      sum += r[i] * a[i * columns + j];
    }
    s[j] = sum;
  }`;

const FIND_Q = `
  @kernel fn find_q(@index i: u32, columns: u32, a: array<f32>, p: array<f32>, q: array<f32>) {
    q[i] = 0.0;
    for (var j = 0u; j < columns; j++) {
      q[i] = q[i] + a[i * columns + j] * p[j];
    }
  }`;

export const bicg = {
  name: 'bicg',
  sizes: { full: { rows: 2311, columns: 2089 }, smoke: { rows: 71, columns: 67 } },
  work: ({ rows, columns }) => `Aᵀr and Ap, with A of ${rows} × ${columns}`,
  inputs: ({ rows, columns }) => ({
    a: floats([columns, rows], 1),
    r: floats(rows, 2),
    p: floats(columns, 3),
  }),

  async build({ kernel, buffer }, { rows, columns }, inputs) {
    const [findS, findQ] = await Promise.all([FIND_S, FIND_Q].map(kernel));
    const a = buffer(inputs.a);
    const s = buffer('f32', columns);
    const q = buffer('f32', rows);
    const commands = [
      findS({ rows, a, r: buffer(inputs.r), s }, { range: columns }),
      findQ({ columns, a, p: buffer(inputs.p), q }, { range: rows }),
    ];
    return { commands, outputs: { s, q } };
  },

  onCpu: ({ rows, columns }, { a, r, p }) => ({
    s: productOf(r, a, [columns, 1], rows),
    q: productOf(a, p, [1, rows], columns),
  }),
};
