import { expect } from 'chai';
import { copy, fill, hostTask, reduce, repeat } from 'kernelgraph';
import { WIDE, ramp, tabulate } from './support/data.js';
import { expectContents, expectMentions, expectNodes } from './support/expect.js';
import { compile, expectDispatches, finalize, graphOf, run } from './support/graphs.js';
import { countCalls } from './support/intercept.js';
import { addInto, affine, reverse } from './support/kernels.js';
import { buffer, gpu, ints, kernel } from './support/runtime.js';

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
    expect(plan.passes).to.deep.equal([]);
  });

  it('use no pass with optimize off, at a size where every pass would pay', async () => {
    const [x, y, total] = [buffer('i32', 2 ** 20), buffer('i32', 2 ** 20), ints(0)];
    const graph = graphOf((graph) => {
      const [s, t] = [graph.temp('i32', x.length), graph.temp('i32', x.length)];
      const throughTemps = [copy(x, s), addInto(s, y), copy(y, t), addInto(t, x)];
      return [fill(x, 1), ...throughTemps, reduce('add', x.slice(0, 9), total)];
    });
    const { plan } = await finalize(graph, false);
    expect(plan.passes).to.deep.equal([]);
    expect(plan.scratchBytes).to.be.at.least(2 * 4 * x.length);
    expect((await finalize(graph, true)).plan.passes).to.include('fuse');
  });

  it('run a kernel as it is written with optimize off', async () => {
    const sum = await kernel(`@kernel fn sum(@index i: u32, n: u32, x: array<i32>, y: array<i32>) {
      for (var k = 0u; k < n; k++) { y[i] += 12345 * x[k % 4]; }
    }`);
    const graph = graphOf([sum({ n: 5, x: ints(1, 2, 3, 4), y: ints(0, 0) }, { range: 2 })]);
    const count = async (optimize, pattern) =>
      (await finalize(graph, optimize)).plan.dispatches[0].wgsl.match(pattern)?.length ?? 0;
    expect(await count(false, /12345/g), 'copies of the body').to.equal(1);
    expect(await count(true, /12345/g)).to.be.above(1);
    expect(await count(false, /\bi < kg_table/g), 'checks: two loads and a store').to.equal(3);
    expect(await count(true, /\bi < kg_table/g)).to.be.below(3);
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
    expectMentions((await finalize(labelledGraph())).explain(), 'double', 'increment', 'mirror', "'between'");
  });

  it('give each reason as data, with the node and the code that are in the way', async () => {
    const graph = graphOf((graph) => {
      const [x, t] = [buffer('i32', WIDE), graph.temp('i32', WIDE, { label: 'between' })];
      return [
        affine(x, t, 2, 0, 'double'),
        affine(x, x, 1, 1, 'bystander'),
        reverse(t, buffer('i32', WIDE), 'mirror'),
      ];
    });
    const executable = await finalize(graph);
    const { dispatches, outline } = executable.plan;
    expect(dispatches.map(({ reasons }) => reasons.length)).to.deep.equal([0, 1]);
    const [reason] = dispatches[1].reasons;
    expectNodes(
      [reason.after, reason.node, reason.fault.node],
      [0, 2, 2].map((k) => graph.nodes[k]),
    );
    expect(reason).to.include({ kind: 'scattered', buffer: 'between', advice: undefined });
    expect(reason.fault).to.include({ file: '<kernel>', line: 2, code: 'x[arrayLength(&x) - 1u - i]' });
    expect(outline[1].reasons).to.deep.equal([reason]);
    expect(executable.explain()).to.include(reason.message);
    expectMentions(reason.message, "temp 'between'", 'line 2', reason.fault.code);
  });

  it("give a loop's body once, with its count", async () => {
    const [x, y] = [buffer('i32', WIDE), buffer('i32', WIDE)];
    const graph = graphOf([
      repeat(100, [reverse(x, y, 'there'), reverse(y, x, 'back')]),
      hostTask(() => {}, { reads: [x] }),
      reverse(x, y, 'last'),
    ]);
    const executable = await finalize(graph);
    const { dispatches, outline } = executable.plan;
    expect(dispatches).to.have.length(201);
    const summary = ({ nodes, count, repeat }) => [nodes[0].label, count, repeat?.count];
    expect(outline.map(summary)).to.deep.equal([
      ['there', 100, 100],
      ['back', 100, 100],
      ['last', 1, undefined],
    ]);
    expectNodes([outline[0].repeat.node, outline[2].reasons[0].after], graph.nodes.slice(0, 2));
    expect(executable.explain().split('\n')).to.have.length.below(10);
  });

  it("count a loop's passes by its param as that is now", async () => {
    const [x, y, passes] = [buffer('i32', WIDE), buffer('i32', WIDE), gpu.param(3)];
    const executable = await compile([repeat(passes, [reverse(x, y), reverse(y, x)])]);
    executable.set(passes, 21);
    const counts = executable.plan.outline.flatMap(({ count, repeat }) => [count, repeat.count]);
    expect(counts).to.deep.equal([21, 21, 21, 21]);
  });

  it('give advice that joins two nodes, with the same results', async () => {
    const triple = await kernel(`@kernel fn triple(@index i: u32, x: array<i32>, y: array<i32>) {
      if (i < arrayLength(&y)) { y[i] = 3 * x[i]; }
    }`);
    async function runWith(range) {
      const [x, t, y] = [buffer(ramp(WIDE)), buffer('i32', WIDE), buffer('i32', WIDE - 5)];
      const executable = await run([affine(x, t, 2), triple({ x: t, y }, { range })]);
      await expectContents([y, (i) => 6 * i]);
      return executable.plan.dispatches;
    }
    const [, { reasons }] = await runWith(WIDE - 5);
    const [, advised] = reasons[0].advice.match(/give kernel 'triple' the range (\d+)/);
    expect(await runWith(Number(advised))).to.have.length(1);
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
