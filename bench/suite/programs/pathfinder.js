// After Rodinia's pathfinder: the cheapest way down a grid, row by row.
import { grouped, times } from '../../harness/data.js';
import { clamp, integers, iterate, tabulate } from '../arrays.js';

const DESCEND = `
  @kernel fn descend(@index x: u32, @range width: u32, row: u32, wall: array<i32>, costs: array<i32>, next: array<i32>) {
    var best = costs[x];
    if (x > 0) { best = min(best, costs[x - 1]); }
    if (x + 1 < width) { best = min(best, costs[x + 1]); }
    next[x] = best + wall[row * width + x];
  }`;

export const pathfinder = {
  name: 'pathfinder',
  tolerance: 0,
  sizes: { full: { width: 100_000, rows: 100 }, smoke: { width: 301, rows: 6 } },
  work: ({ width, rows }) => `the cheapest paths down ${rows} rows of ${grouped(width)}`,
  inputs: ({ width, rows }) => ({ wall: integers([width, rows], 1, 10, Int32Array) }),

  async build({ kernel, buffer, fill }, { width, rows }, inputs) {
    const descend = await kernel(DESCEND);
    const wall = buffer(inputs.wall);
    const pair = [buffer('i32', width), buffer('i32', width)];
    const step = (row) =>
      descend({ row, wall, costs: pair[row % 2], next: pair[1 - (row % 2)] }, { range: width });
    return { commands: [fill(pair[0], 0), times(rows, step)], outputs: { costs: pair[rows % 2] } };
  },

  onCpu({ width, rows }, { wall }) {
    const step = (costs, row) =>
      tabulate(
        width,
        (x) => wall[row * width + x] + Math.min(...[-1, 0, 1].map((dx) => costs[clamp(x + dx, width)])),
      );
    return { costs: iterate(rows, new Int32Array(width), step) };
  },
};
