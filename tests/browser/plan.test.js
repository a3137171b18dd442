import { expect } from 'chai';
import { reduce } from 'kernelgraph';
import { WIDE, ramp, tabulate } from './support/data.js';
import { expectMentions, expectNodes } from './support/expect.js';
import { compile, expectDispatches, finalize, graphOf } from './support/graphs.js';
import { countCalls } from './support/intercept.js';
import { addInto, affine, reverse } from './support/kernels.js';
import { buffer, gpu, ints } from './support/runtime.js';

describe('plan and explain', () => {
  function labelledGraph() {
    const [x, t, y] = [buffer(ramp(WIDE)), buffer('i32', WIDE, { label: 'between' }), buffer('i32', WIDE)];
    return graphOf([affine(x, t, 2, 0, 'double'), affine(t, t, 1, 1, 'increment'), reverse(t, y, 'mirror')]);
  }

  it('give each node its own dispatch with optimize off', async () => {
    const graph = labelledGraph();
    const { plan } = await finalize(graph, false);
    expect(plan.dispatches.map(({ nodes }) => nodes.length)).to.deep.equal([1, 1, 1]);
    expectNodes(
      plan.dispatches.flatMap(({ nodes }) => nodes),
      graph.nodes,
    );
    expect(plan.passes.filter((pass) => pass !== 'vectorize')).to.deep.equal([]);
  });

  it('list the nodes, passes and WGSL of each dispatch', async () => {
    const graph = labelledGraph();
    const { dispatches } = (await finalize(graph)).plan;
    expect(dispatches).to.have.length(2);
    expectNodes(dispatches[0].nodes, graph.nodes.slice(0, 2));
    expectNodes(dispatches[1].nodes, graph.nodes.slice(2));
    expect(dispatches[0].passes).to.include('fuse');
    for (const { wgsl } of dispatches) {
      expect(wgsl).to.include('@compute');
      const { messages } = await gpu.device.createShaderModule({ code: wgsl }).getCompilationInfo();
      expect(messages.filter(({ type }) => type === 'error').map(({ message }) => message)).to.deep.equal([]);
    }
  });

  it('count the dispatches that a run really makes', async () => {
    const graph = labelledGraph();
    graph.add(reduce('add', buffer('i32', 100_000), ints(0)));
    for (const optimize of [false, true, 'always']) {
      const executable = await finalize(graph, optimize);
      await gpu.finish();
      const runOnce = () => gpu.submit(executable).done;
      expectDispatches(
        executable,
        await countCalls(GPUComputePassEncoder.prototype, ['dispatchWorkgroups'], runOnce),
      );
    }
  });

  it('name every node, and the buffer that keeps two apart', async () => {
    expectMentions(
      (await finalize(labelledGraph())).explain(),
      'double',
      'increment',
      'mirror',
      /between|\bx\b/,
    );
  });

  it('name the limit that ends a dispatch', async () => {
    const { buffersPerKernel } = gpu.limits;
    // Too large to be worth placing in one allocation.
    const stages = tabulate(Array, buffersPerKernel + 4, () => buffer('i32', 2 ** 19));
    const executable = await compile(
      stages.slice(1).map((y, k) => addInto(stages[k], y)),
      'always',
    );
    expect(executable.plan.dispatches.length).to.be.above(1);
    expectMentions(executable.explain(), /limit|bind/);
  });
});
