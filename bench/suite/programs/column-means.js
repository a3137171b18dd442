import { grouped } from '../../harness/data.js';
import { floats, sumOf, tabulate } from '../arrays.js';

const MEANS = `
  @kernel fn column_means(@index column: i32, x: array<f32>, means: array<f32>) {
    let rows = i32(shape(&x).y);
    var sum = 0.0;
    for (var row = 0; row < rows; row++) {
      sum += x[vec2i(column, row)];
    }
    means[column] = sum / f32(rows);
  }`;

export const columnMeans = {
  name: 'column-means',
  target: 15,
  sizes: { full: { columns: 256, rows: 65536 }, smoke: { columns: 11, rows: 601 } },
  work: ({ columns, rows }) => `the means of ${columns} columns of ${grouped(rows)} rows`,
  inputs: ({ columns, rows }) => ({ x: floats([columns, rows], 1) }),

  async build({ kernel, buffer }, { columns, rows }, { x }) {
    const average = await kernel(MEANS);
    const means = buffer('f32', columns);
    return {
      commands: [average({ x: buffer(x, { shape: [columns, rows] }), means }, { range: columns })],
      outputs: { means },
    };
  },

  onCpu: ({ columns, rows }, { x }) => ({
    means: tabulate(columns, (column) => sumOf(rows, (row) => x[row * columns + column]) / rows),
  }),
};
