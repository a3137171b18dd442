import { grouped } from '../../harness/data.js';
import { floats, sparseRows, sumOf, tabulate } from '../arrays.js';

const SHORTEST = 6;

const PRODUCT = `
  @kernel fn product(@index row: u32, starts: array<u32>, columns: array<u32>, entries: array<f32>,
                     x: array<f32>, y: array<f32>) {
    var sum = 0.0;
    for (var k = starts[row]; k < starts[row + 1]; k++) {
      sum += entries[k] * x[columns[k]];
    }
    y[row] = sum;
  }`;

export const csr = {
  name: 'csr',
  target: 4,
  sizes: { full: { rows: 2 ** 18, longest: 6000 }, smoke: { rows: 203, longest: 300 } },
  work: ({ rows, longest }) =>
    `a CSR product, with ${grouped(rows)} rows of ${SHORTEST} to ${grouped(longest)} entries`,

  // The lengths follow a power law.
  inputs({ rows, longest }) {
    const lengths = Uint32Array.from(floats(rows, 1, SHORTEST / longest, 1), (share) => SHORTEST / share);
    const { starts, columns } = sparseRows(lengths, 2);
    return { starts, columns, entries: floats(columns.length, 3), x: floats(rows, 4) };
  },

  async build({ kernel, buffer }, { rows }, { starts, columns, entries, x }) {
    const multiply = await kernel(PRODUCT);
    const matrix = { starts: buffer(starts), columns: buffer(columns), entries: buffer(entries) };
    const y = buffer('f32', rows);
    return { commands: [multiply({ ...matrix, x: buffer(x), y }, { range: rows })], outputs: { y } };
  },

  onCpu({ rows }, { starts, columns, entries, x }) {
    const term = (k) => entries[k] * x[columns[k]];
    return { y: tabulate(rows, (row) => sumOf(starts[row + 1] - starts[row], (k) => term(starts[row] + k))) };
  },
};
