// After PolyBench's ludcmp: Doolittle's factors with no pivoting, and then the two substitutions.
import { times } from '../../harness/data.js';
import { floats, iterate, sumOf, tabulate, withHeavyDiagonal } from '../arrays.js';

const UPPER_ROW = `
  @kernel fn upper_row(@index offset: i32, i: i32, n: i32, a: array<f32>, lu: array<f32>) {
    let j = i + offset;
    var w = a[i * n + j];
    for (var k = 0; k < i; k++) {
      w -= lu[i * n + k] * lu[k * n + j];
    }
    lu[i * n + j] = w;
  }`;

const LOWER_COLUMN = `
  @kernel fn lower_column(@index offset: i32, j: i32, n: i32, a: array<f32>, lu: array<f32>) {
    let i = j + 1 + offset;
    var w = a[i * n + j];
    for (var k = 0; k < j; k++) {
      w -= lu[i * n + k] * lu[k * n + j];
    }
    lu[i * n + j] = w / lu[j * n + j];
  }`;

const SUBSTITUTE = `
  @kernel fn substitute(n: i32, lu: array<f32>, b: array<f32>, y: array<f32>, x: array<f32>) {
    for (var i = 0; i < n; i++) {
      var w = b[i];
      for (var j = 0; j < i; j++) {
        w -= lu[i * n + j] * y[j];
      }
      y[i] = w;
    }
    for (var i = n - 1; i >= 0; i--) {
      var w = y[i];
      for (var j = i + 1; j < n; j++) {
        w -= lu[i * n + j] * x[j];
      }
      x[i] = w / lu[i * n + i];
    }
  }`;

export const ludcmp = {
  name: 'ludcmp',
  sizes: { full: { n: 149 }, smoke: { n: 11 } },
  work: ({ n }) => `the solution of ${n} equations by their LU factors`,
  inputs: ({ n }) => ({ a: withHeavyDiagonal(n, 1), b: floats(n, 2) }),

  async build({ kernel, buffer, temp }, { n }, inputs) {
    const [upperRow, lowerColumn, substitute] = await Promise.all(
      [UPPER_ROW, LOWER_COLUMN, SUBSTITUTE].map(kernel),
    );
    const a = buffer(inputs.a);
    const lu = buffer('f32', n * n);
    const x = buffer('f32', n);
    const row = (i) => upperRow({ i, n, a, lu }, { range: n - i });
    const column = (j) => lowerColumn({ j, n, a, lu }, { range: n - 1 - j });
    const commands = [
      row(0),
      times(n - 1, (k) => [column(k), row(k + 1)]),
      substitute({ n, lu, b: buffer(inputs.b), y: temp('f32', n), x }),
    ];
    return { commands, outputs: { x, lu } };
  },

  // The factors come from elimination, and the solution from Jacobi's method.
  onCpu({ n }, { a, b }) {
    const eliminate = (lu, k) =>
      tabulate([n, n], (j, i) => {
        if (i <= k || j < k) return lu[i * n + j];
        const factor = lu[i * n + k] / lu[k * n + k];
        return j === k ? factor : lu[i * n + j] - factor * lu[k * n + j];
      });
    const improve = (x) =>
      tabulate(n, (i) => x[i] + (b[i] - sumOf(n, (j) => a[i * n + j] * x[j])) / a[i * n + i]);
    return { x: iterate(40, b, improve), lu: iterate(n - 1, a, eliminate) };
  },
};
