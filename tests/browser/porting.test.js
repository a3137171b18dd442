// The idioms that docs/sycl-and-cuda.md offers in place of features of those APIs.

import { expect } from 'chai';
import { copy, empty, hostTask } from 'kernelgraph';
import { WIDE, ramp } from './support/data.js';
import { expectContents, expectNodes } from './support/expect.js';
import { STYLES, finalize, graphOf, itInEveryMode, replay, run } from './support/graphs.js';
import { addInto, addValue, reverse } from './support/kernels.js';
import { buffer, gpu, ints, ownRuntime } from './support/runtime.js';

describe('idioms for SYCL and CUDA users', () => {
  const logging = (log, name) => hostTask(() => log.push(name));

  it('an empty node after all leaves is a barrier', () => {
    const graph = graphOf([addValue(ints(0), 1), addValue(ints(0), 1)]);
    const barrier = graph.add(empty(), { after: graph.leaves });
    expectNodes(barrier.predecessors, graph.roots);
    expectNodes(graph.leaves, [barrier]);
  });

  it('recorded events chain commands that share nothing, as an in-order queue does', () => {
    const { nodes } = STYLES.recorded([addValue(ints(0), 1), empty(), addValue(ints(0), 1)]);
    expectNodes(
      nodes.flatMap((node) => node.predecessors),
      nodes.slice(0, 2),
    );
  });

  it('an event orders the runs of two executables', async () => {
    const log = [];
    const [first, second] = await Promise.all([1, 2].map((name) => finalize(graphOf([logging(log, name)]))));
    await gpu.submit(second, { after: [gpu.submit(first)] }).done;
    expect(log).to.deep.equal([1, 2]);
  });

  itInEveryMode('copy nodes move host memory in and out at every run', async (optimize) => {
    const [input, output, v] = [Int32Array.of(1), Int32Array.of(0), ints(0)];
    const [from, to] = [input, output].map((array) => buffer(array, { memory: 'host' }));
    const executable = await run([copy(from, v), addValue(v, 10), copy(v, to)], optimize);
    await gpu.finish();
    expect(output[0]).to.equal(11);
    input[0] = 2;
    await gpu.submit(executable).done;
    expect(output[0]).to.equal(12);
  });

  itInEveryMode('a graph with temps has several executables, nests, and takes updates', async (optimize) => {
    const [x, y] = [buffer(ramp(WIDE)), buffer('i32', WIDE)];
    const adding = (a) =>
      graphOf((graph) => {
        const [first, second] = [graph.temp('i32', WIDE), graph.temp('i32', WIDE)];
        return [addValue(first, a), addInto(x, first), reverse(first, second), addInto(second, y)];
      });
    const graph = adding(1);
    const [one, other] = await Promise.all([finalize(graph, optimize), finalize(graph, optimize)]);
    other.update(adding(100));
    replay(one);
    replay(other);
    await run([one, other], optimize);
    await expectContents([y, (i) => 202 + 4 * (WIDE - 1 - i)]);
  });

  itInEveryMode('the temps of a subgraph start each of its uses at zero', async (optimize) => {
    const y = ints(0);
    const child = graphOf((graph) => {
      const temp = graph.temp('i32', 1);
      return [addValue(temp, 1), addInto(temp, y)];
    });
    const executable = await finalize(child, optimize);
    gpu.submit([executable, executable]);
    await run([executable, executable], optimize);
    await expectContents([y, [4]]);
  });

  it('an executable reports the memory of its temps, and gives it back after its last run', async () => {
    const own = await ownRuntime();
    const [graph, x] = [own.graph(), own.buffer(ramp(WIDE))];
    const temp = graph.temp('i32', WIDE);
    graph.add([copy(x, temp), copy(temp.slice(1), x.slice(0, WIDE - 1))]);
    const before = own.memoryUsed;
    const executable = await graph.finalize({ optimize: false });
    expect(executable.plan.scratchBytes).to.be.within(4 * WIDE, own.memoryUsed - before);
    own.submit(executable);
    executable.dispose();
    await expectContents([x.slice(0, 2), [1, 2]]);
    expect(own.memoryUsed).to.equal(before);
  });
});
