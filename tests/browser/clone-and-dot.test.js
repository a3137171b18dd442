import { expect } from 'chai';
import { empty, fill, when } from 'kernelgraph';
import { expectContents, expectNodes } from './support/expect.js';
import { finalize, graphOf, replay } from './support/graphs.js';
import { addInto, addValue, appendDigit } from './support/kernels.js';
import { gpu, ints, word } from './support/runtime.js';

describe('clone', () => {
  it('has nodes of its own, with the same labels and edges', () => {
    const graph = graphOf([appendDigit(ints(0), 1, 'first'), empty()]);
    graph.addEdge(graph.nodes[1], graph.nodes[0]);
    const { nodes, roots } = graph.clone();
    expect(nodes.map(({ label }) => label)).to.deep.equal(['first', undefined]);
    expect(nodes.filter((node) => graph.nodes.includes(node))).to.have.length(0);
    expectNodes(roots, [nodes[1]]);
  });

  it('grows apart from the original, and shares its buffers, params and subgraphs', async () => {
    const [v, k, child] = [ints(0), gpu.param(1), gpu.graph()];
    const graph = graphOf([appendDigit(v, k), child]);
    const clone = graph.clone();
    graph.add(appendDigit(v, 3));
    clone.add(appendDigit(v, 4));
    child.add(appendDigit(v, 2));
    const executable = await finalize(clone);
    executable.set(k, 5);
    gpu.submit([graph, executable]);
    await expectContents([v, [123524]]);
  });

  it("uses the original's temps, and can update its executable", async () => {
    const y = ints(0);
    const graph = graphOf((own) => {
      const temp = own.temp('i32', 1);
      return [addValue(temp, 2), addInto(temp, y)];
    });
    replay(await finalize(graph.clone()));
    const executable = await finalize(graph);
    executable.update(graph.clone());
    replay(executable);
    await expectContents([y, [4]]);
  });
});

describe('toDot', () => {
  const linesWith = (graph, text) =>
    graph
      .toDot()
      .split('\n')
      .filter((line) => line.includes(text));

  it('draws stated edges solid and automatic ones dashed', () => {
    const v = ints(0);
    const graph = graphOf([fill(v, 1), addValue(v, 1)]);
    graph.add(empty(), { after: graph.leaves });
    expect(graph.toDot()).to.match(/^digraph \{[^]*fill[^]*addValue[^]*empty[^]*\}\n$/);
    expect(linesWith(graph, '->').map((line) => line.includes('dashed'))).to.deep.equal([true, false]);
  });

  it('escapes labels', () => {
    const graph = gpu.graph();
    graph.add(empty(), { label: 'a "b"\n&c; é\\' });
    expect(linesWith(graph, 'label')[0]).to.include(String.raw`a \"b\"\n&amp;c; é\\`);
  });

  it('draws each subgraph, executable and body once', async () => {
    const [child, finalized] = ['child', 'finalized'].map((label) =>
      graphOf([appendDigit(ints(0), 1, label)]),
    );
    const graph = graphOf([child, when(word(0), child), await finalize(finalized)]);
    expect(['child', 'finalized', 'cluster'].map((text) => linesWith(graph, text).length)).to.deep.equal([
      1, 1, 2,
    ]);
  });
});
