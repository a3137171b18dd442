import { expect } from 'chai';
import { copy, empty, fill, reduce } from 'kernelgraph';
import { tabulate } from './support/data.js';
import { expectContents, expectNodes, expectThrow } from './support/expect.js';
import { finalize, graphOf, replay } from './support/graphs.js';
import { isolatedRuntime } from './support/isolated.js';
import { addValue, affine, appendDigit } from './support/kernels.js';
import { buffer, gpu, ints } from './support/runtime.js';

describe('edges', () => {
  const edgesInto = (commands) => {
    const { nodes } = graphOf(commands);
    return nodes.map(({ predecessors }) => predecessors.map((node) => nodes.indexOf(node)).sort());
  };
  const buffers = (count) => tabulate(Array, count, () => buffer('i32', 8));

  it('come from all three hazards, and not from two reads', () => {
    const [x, y, z] = buffers(3);
    expect(edgesInto([fill(x, 1), affine(x, y, 1)]), 'read after write').to.deep.equal([[], [0]]);
    expect(edgesInto([affine(x, y, 1), fill(x, 1)]), 'write after read').to.deep.equal([[], [0]]);
    expect(edgesInto([fill(x, 1), fill(x, 2)]), 'write after write').to.deep.equal([[], [0]]);
    expect(edgesInto([affine(x, y, 1), affine(x, z, 1)]), 'two reads').to.deep.equal([[], []]);
  });

  it('join only parts that overlap', () => {
    const line = buffer('i32', 8);
    const grid = buffer('i32', [4, 4]);
    const slices = [line.slice(0, 4), line.slice(4, 8), line.slice(3, 5)];
    const regions = [grid.region([0, 0], [2, 4]), grid.region([2, 0], [2, 4]), grid.region([1, 1], [2, 1])];
    for (const parts of [slices, regions]) {
      expect(edgesInto(parts.map((part) => fill(part, 1)))).to.deep.equal([[], [], [0, 1]]);
    }
  });

  it('come from values held in buffers, and from what a subgraph holds', () => {
    const [x, y] = buffers(2);
    const total = ints(0);
    expect(edgesInto([reduce('add', x, total), addValue(y, total)])).to.deep.equal([[], [0]]);
    expect(edgesInto([fill(x, 1), [[affine(x, y, 1)]], fill(y, 1)])).to.deep.equal([[], [0], [1]]);
  });

  it('show in nodes, roots and leaves', () => {
    const [x, y, z] = buffers(3);
    const graph = gpu.graph();
    const top = graph.add(fill(x, 1), { label: 'top' });
    const left = graph.add(copy(x, y));
    const right = graph.add(affine(x, z, 2, 0, 'right'));
    const bottom = graph.add(empty(), { after: [left, right] });

    expectNodes(graph.nodes, [top, left, right, bottom]);
    expectNodes(graph.roots, [top]);
    expectNodes(graph.leaves, [bottom]);
    expectNodes(top.successors, [left, right]);
    expect(graph.nodes.map(({ type }) => type)).to.deep.equal(['fill', 'copy', 'kernel', 'empty']);
    expect([top.label, right.label]).to.deep.equal(['top', 'right']);
  });

  it('may point against the order added', async () => {
    const graph = graphOf(buffers(2).map((x) => fill(x, 1)));
    const [first, second] = graph.nodes;
    graph.addEdge(second, first);
    expectNodes(graph.roots, [second]);
    expectNodes((await finalize(graph)).schedule, [second, first]);
  });

  it('are refused if they close a cycle, and leave the graph as it was', async () => {
    const v = ints(0);
    const graph = graphOf(['head', 'middle', 'tail'].map((label, k) => appendDigit(v, k + 1, label)));
    const [head, middle, tail] = graph.nodes;
    expectThrow('cycle', () => graph.addEdge(tail, head), 'head', 'tail');
    expectThrow('cycle', () => graph.addEdge(middle, middle), 'middle');
    expectNodes(graph.roots, [head]);
    expectNodes(graph.leaves, [tail]);
    replay(await finalize(graph));
    await expectContents([v, [123]]);
  });

  it('are refused between graphs', () => {
    const graph = graphOf([empty()]);
    const [stranger] = graphOf([empty()]).nodes;
    expectThrow('foreign', () => graph.addEdge(stranger, graph.nodes[0]));
    expectThrow('foreign', () => graph.add(empty(), { after: [stranger] }));
    expect(graph.nodes).to.have.length(1);
  });
});

describe('many nodes on one buffer', () => {
  it('have no edges if each fills a column, and the right results', async () => {
    const grid = buffer('i32', [1000, 1000]);
    const graph = graphOf(tabulate(Array, 1000, (x) => fill(grid.region([x, 0], [1, 1000]), x)));
    expect(graph.roots).to.have.length(1000);
    replay(await finalize(graph));
    await expectContents([grid, (i) => i % 1000]);
  });

  it('take little memory if each reads it all and writes one element, and keep their order', async () => {
    const COUNT = 8000;
    const { gpu: own, wasmBytes } = await isolatedRuntime();
    const next = await own.kernel(
      '@kernel fn next(k: i32, all: array<i32>, one: array<i32>) { one[0] = all[k - 1] + 1; }',
    );
    const [all, graph] = [own.buffer('i32', COUNT), own.graph()];
    const nodes = tabulate(Array, COUNT, (k) => graph.add(next({ k, all, one: all.slice(k, k + 1) })));
    expect(
      nodes.every((node, k) => k === 0 || k % 100 > 0 || node.predecessors.includes(nodes[k - 1])),
    ).to.equal(true);
    own.submit(await graph.finalize());
    await expectContents([all, (k) => k + 1]);
    expect(wasmBytes()).to.be.below(96 * 2 ** 20);
  });
});
