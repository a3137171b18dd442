// After Rodinia's bfs: each node's distance from the first, with an item for each node at each level.
import { grouped, times } from '../../harness/data.js';
import { integers, sparseRows } from '../arrays.js';

const UNSEEN = 0xffffffff;

const START = `
  @kernel fn start(@index node: u32, levels: array<u32>) {
    levels[node] = select(${UNSEEN}u, 0u, node == 0);
  }`;

const EXPAND = `
  @kernel fn expand(@index node: u32, level: u32, starts: array<u32>, neighbours: array<u32>,
                    levels: array<atomic<u32>>) {
    if (atomicLoad(&levels[node]) != level) { return; }
    for (var edge = starts[node]; edge < starts[node + 1]; edge++) {
      atomicMin(&levels[neighbours[edge]], level + 1);
    }
  }`;

export const bfs = {
  name: 'bfs',
  tolerance: 0,
  sizes: { full: { nodes: 1_000_000, depth: 14 }, smoke: { nodes: 301, depth: 5 } },
  work: ({ nodes, depth }) => `${depth} levels of breadth-first search through ${grouped(nodes)} nodes`,
  inputs: ({ nodes }) =>
    sparseRows(
      integers(nodes, 1, 9).map((degree) => degree + 2),
      2,
    ),

  async build({ kernel, buffer }, { nodes, depth }, { starts, columns }) {
    const start = await kernel(START);
    const expand = await kernel(EXPAND);
    const edges = { starts: buffer(starts), neighbours: buffer(columns) };
    const levels = buffer('u32', nodes);
    const commands = [
      start({ levels }, { range: nodes }),
      times(depth, (level) => expand({ level, ...edges, levels }, { range: nodes })),
    ];
    return { commands, outputs: { levels } };
  },

  onCpu({ nodes, depth }, { starts, columns }) {
    const levels = new Uint32Array(nodes).fill(UNSEEN, 1);
    const queue = [0];
    for (const node of queue) {
      if (levels[node] === depth) break;
      for (const neighbour of columns.subarray(starts[node], starts[node + 1])) {
        if (levels[neighbour] !== UNSEEN) continue;
        levels[neighbour] = levels[node] + 1;
        queue.push(neighbour);
      }
    }
    return { levels };
  },
};
