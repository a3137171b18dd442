// After PolyBench's floyd-warshall.
import { times } from '../../harness/data.js';
import { integers, iterate, tabulate } from '../arrays.js';

// No length is negative, so row and column k, which other items read, are never stored.
const RELAX = `
  @kernel fn relax(@index p: vec2u, k: u32, paths: array<i32>) {
    let detour = paths[vec2u(k, p.y)] + paths[vec2u(p.x, k)];
    if (detour < paths[p]) {
      paths[p] = detour;
    }
  }`;

export const floydWarshall = {
  name: 'floyd-warshall',
  tolerance: 0,
  sizes: { full: { n: 700 }, smoke: { n: 13 } },
  work: ({ n }) => `all shortest paths among ${n} nodes, a command for each`,
  inputs: ({ n }) => ({ edges: integers([n, n], 1, 10000, Int32Array) }),

  async build({ kernel, buffer, copy }, { n }, inputs) {
    const relax = await kernel(RELAX);
    const edges = buffer(inputs.edges, { shape: [n, n] });
    const paths = buffer('i32', [n, n]);
    const commands = [copy(edges, paths), times(n, (k) => relax({ k, paths }, { range: paths }))];
    return { commands, outputs: { paths } };
  },

  onCpu({ n }, { edges }) {
    const through = (paths, k) =>
      tabulate([n, n], (j, i) => Math.min(paths[i * n + j], paths[i * n + k] + paths[k * n + j]));
    return { paths: iterate(n, edges, through) };
  },
};
