import { floats, sumOf, tabulate } from '../arrays.js';

const SOFTMAX = `
  override COLUMNS: u32;

  @kernel fn softmax(@index row: u32, x: array<f32>, y: array<f32>) {
    let start = row * COLUMNS;
    var largest = -3.4e38f;
    for (var k = 0u; k < COLUMNS; k++) {
      largest = max(largest, x[start + k]);
    }
    var total = 0.0;
    for (var k = 0u; k < COLUMNS; k++) {
      total += exp(x[start + k] - largest);
    }
    for (var k = 0u; k < COLUMNS; k++) {
      y[start + k] = exp(x[start + k] - largest) / total;
    }
  }`;

export const softmax = {
  name: 'softmax',
  target: 10,
  sizes: { full: { n: 4096 }, smoke: { n: 70 } },
  work: ({ n }) => `the softmax of each row of ${n}², in three loops`,
  inputs: ({ n }) => ({ x: floats([n, n], 1, -3, 3) }),

  async build({ kernel, buffer }, { n }, { x }) {
    const normalize = await kernel(SOFTMAX);
    const y = buffer('f32', n * n);
    const command = normalize({ x: buffer(x), y }, { range: n, constants: { COLUMNS: n } });
    return { commands: [command], outputs: { y } };
  },

  onCpu({ n }, { x }) {
    const totals = tabulate(n, (row) => sumOf(n, (k) => Math.exp(x[row * n + k])));
    return { y: tabulate([n, n], (k, row) => Math.exp(x[row * n + k]) / totals[row]) };
  },
};
