// After PolyBench's gramschmidt.
import { times } from '../../harness/data.js';
import { floats, sumOf } from '../arrays.js';

const MEASURE = `
  @kernel fn measure(k: i32, rows: i32, a: array<f32>, r: array<f32>) {
    var squares = 0.0;
    for (var i = 0; i < rows; i++) {
      let entry = a[vec2i(k, i)];
      squares += entry * entry;
    }
    r[vec2i(k, k)] = sqrt(squares);
  }`;

const SCALE = `
  @kernel fn scale(@index i: i32, k: i32, a: array<f32>, r: array<f32>, q: array<f32>) {
    q[vec2i(k, i)] = a[vec2i(k, i)] / r[vec2i(k, k)];
  }`;

const PROJECT = `
  @kernel fn project(@index j: i32, k: i32, rows: i32, q: array<f32>, r: array<f32>, a: array<f32>) {
    if (j <= k) { return; }
    var overlap = 0.0;
    for (var i = 0; i < rows; i++) {
      overlap += q[vec2i(k, i)] * a[vec2i(j, i)];
    }
    r[vec2i(j, k)] = overlap;
    for (var i = 0; i < rows; i++) {
      a[vec2i(j, i)] -= q[vec2i(k, i)] * overlap;
    }
  }`;

export const gramSchmidt = {
  name: 'gram-schmidt',
  sizes: { full: { rows: 600, columns: 90 }, smoke: { rows: 70, columns: 5 } },
  work: ({ rows, columns }) => `the QR factors of ${rows} × ${columns}, by modified Gram-Schmidt`,
  inputs: ({ rows, columns }) => ({ matrix: floats([columns, rows], 1) }),

  async build({ kernel, buffer, temp, copy }, { rows, columns }, { matrix }) {
    const [measure, scale, project] = await Promise.all([MEASURE, SCALE, PROJECT].map(kernel));
    const shape = [columns, rows];
    const a = temp('f32', shape);
    const q = buffer('f32', shape);
    const r = buffer('f32', [columns, columns]);
    const finishColumn = (k) => [
      measure({ k, rows, a, r }),
      scale({ k, a, r, q }, { range: rows }),
      project({ k, rows, q, r, a }, { range: columns }),
    ];
    return {
      commands: [copy(buffer(matrix, { shape }), a), times(columns, finishColumn)],
      outputs: { q, r },
    };
  },

  onCpu({ rows, columns }, { matrix }) {
    const q = Float64Array.from(matrix);
    const r = new Float64Array(columns * columns);
    const overlap = (j, k) => sumOf(rows, (i) => q[i * columns + j] * q[i * columns + k]);
    for (let j = 0; j < columns; j++) {
      for (let k = 0; k < j; k++) {
        r[k * columns + j] = overlap(j, k);
        for (let i = 0; i < rows; i++) q[i * columns + j] -= r[k * columns + j] * q[i * columns + k];
      }
      r[j * columns + j] = Math.sqrt(overlap(j, j));
      for (let i = 0; i < rows; i++) q[i * columns + j] /= r[j * columns + j];
    }
    return { q, r };
  },
};
