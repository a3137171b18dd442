import { expect } from 'chai';
import { empty } from 'kernelgraph';
import { expectContents, expectNodes, expectThrow } from './support/expect.js';
import { compile, finalize, graphOf, itInEveryMode, replay, run } from './support/graphs.js';
import { appendDigit } from './support/kernels.js';
import { gpu, ints } from './support/runtime.js';

describe('subgraphs', () => {
  it('are only referred to until the parent is finalized', async () => {
    const v = ints(0);
    const child = graphOf([appendDigit(v, 1)]);
    const parent = graphOf([child]);
    child.add(appendDigit(v, 2));
    const executable = await finalize(parent);
    child.add(appendDigit(v, 3));
    replay(executable);
    await expectContents([v, [12]]);
  });

  itInEveryMode('bring the hazards of nodes that they gain later', async (optimize) => {
    const v = ints(0);
    const child = gpu.graph();
    const parent = graphOf([empty(), child, appendDigit(v, 2)]);
    parent.addEdge(parent.nodes[0], parent.nodes[1]);
    child.add(appendDigit(v, 1));
    replay(await finalize(parent, optimize));
    await expectContents([v, [12]]);
  });

  it('nest, and appear in the schedule once for each use', async () => {
    const v = ints(0);
    const inner = graphOf([appendDigit(v, 1)]);
    const middle = graphOf([inner, appendDigit(v, 2)]);
    const executable = await run([middle, inner, middle]);
    const [one, two] = [inner.nodes[0], middle.nodes[1]];
    expectNodes(executable.schedule, [one, two, one, one, two]);
    await expectContents([v, [12112]]);
  });

  it('may not hold themselves', () => {
    const child = gpu.graph();
    const parent = graphOf([child]);
    expectThrow('cycle', () => parent.add(parent));
    expectThrow('cycle', () => child.add(parent));
    expect([child.nodes.length, parent.nodes.length]).to.deep.equal([0, 1]);
  });

  it('made from an executable keep its values, and are then independent of it', async () => {
    const [v, k] = [ints(0), gpu.param(1)];
    const child = await compile([appendDigit(v, k)]);
    child.set(k, 2);
    const parent = await compile([child]);
    child.set(k, 3);
    replay(parent);
    parent.set(k, 4);
    replay(parent);
    replay(child);
    await expectContents([v, [243]]);
  });
});
