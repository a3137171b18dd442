import { expect } from 'chai';
import { fill, hostTask, reduce } from 'kernelgraph';
import { WIDE, ramp, sumTo, tabulate } from './support/data.js';
import { expectContents } from './support/expect.js';
import { compile, expectDispatches, finalize, graphOf, replay, run } from './support/graphs.js';
import { countCalls, countCompiles } from './support/intercept.js';
import { addValue, appendDigit, reverse } from './support/kernels.js';
import { buffer, gpu, ints, kernel } from './support/runtime.js';

describe('finalize', () => {
  it('makes one dispatch of fill, saxpy and sum, which a param then changes', async () => {
    const saxpy = await kernel(
      '@kernel fn saxpy(@index i: u32, a: f32, x: array<f32>, y: array<f32>) { y[i] += a * x[i]; }',
    );
    const [x, y, total] = [buffer(Float32Array.of(1, 2, 3)), buffer('f32', 3), buffer('f32', 1)];
    const a = gpu.param(2);
    const executable = await run([fill(y, 1), saxpy({ a, x, y }, { range: 3 }), reduce('add', y, total)]);
    expectDispatches(executable, 1);
    await expectContents([total, [15]]);

    executable.set(a, 10);
    replay(executable);
    await expectContents([total, [63]]);
  });

  it('runs nothing itself, and takes no snapshot of contents', async () => {
    const v = ints(1);
    const executable = await compile([appendDigit(v, 2)]);
    await expectContents([v, [1]]);
    v.write(Int32Array.of(7));
    replay(executable);
    await expectContents([v, [72]]);
  });

  it('takes its snapshot at the call, and the graph can grow', async () => {
    const v = ints(0);
    const graph = graphOf([appendDigit(v, 1)]);
    const early = finalize(graph);
    graph.add(appendDigit(v, 2));
    for (const executable of await Promise.all([early, finalize(graph)])) replay(executable);
    await expectContents([v, [112]]);
  });

  it('takes an empty graph', async () => {
    const executable = await compile([]);
    await gpu.submit(executable).done;
    expect(executable.schedule).to.have.length(0);
    expectDispatches(executable, 0);
  });

  it('takes a chain of 10,000 nodes', async () => {
    const y = buffer('i32', 100);
    await run(tabulate(Array, 10_000, (k) => addValue(y, k)));
    await expectContents([y, sumTo(10_000)]);
  });

  it('gives graphs of one structure their own buffers and values', async () => {
    const [x, y] = [ints(0), ints(0)];
    const [one, two] = [await compile([appendDigit(x, 1)]), await compile([appendDigit(y, 2)])];
    for (const executable of [one, two, one, two, two]) gpu.submit(executable);
    await expectContents([x, [11]], [y, [222]]);
  });

  for (const isHeldUp of [false, true]) {
    it(`keeps the values of executables that are run once and disposed${isHeldUp ? ', behind a host task' : ''}`, async () => {
      const [x, { promise, resolve }] = [ints(0), Promise.withResolvers()];
      replay(await compile([appendDigit(x, 0)]));
      await gpu.finish();
      if (isHeldUp) gpu.submit(hostTask(() => promise));
      for (let digit = 1; digit <= 9; digit++) replay(await compile([appendDigit(x, digit)])).dispose();
      resolve();
      await expectContents([x, [123456789]]);
    });
  }

  it('allocates nothing for a small graph like one that was disposed', async () => {
    const x = ints(0);
    async function runOnce() {
      replay(await compile([appendDigit(x, 7)])).dispose();
      await gpu.finish();
    }
    await runOnce();
    expect(await countCalls(GPUDevice.prototype, ['createBuffer', 'createBindGroup'], runOnce)).to.equal(0);
    await expectContents([x, [77]]);
  });

  it('leaves nothing to compile or bind at replay', async () => {
    const [x, y] = [buffer(ramp(WIDE)), buffer('i32', WIDE)];
    const executable = await compile([reverse(x, y), addValue(y, 1), reverse(y, x)]);
    const runTwice = () => replay(executable, 2) && gpu.finish();
    expect(await countCompiles(runTwice)).to.equal(0);
    expect(await countCalls(GPUDevice.prototype, ['createBindGroup'], runTwice)).to.equal(0);
    await expectContents([x, (i) => i + 4]);
  });
});
