import { expect } from 'chai';
import { copy, fill, init, reduce, sort } from 'kernelgraph';
import { appBuffer, contentsOf, errorsHeard } from './support/app.js';
import { bareDevice } from './support/bare-webgpu.js';
import { expectContents, expectFailure, expectNodes, expectThrow, expectUsable } from './support/expect.js';
import { compile, expectRefused, finalize, graphOf, runToEnd } from './support/graphs.js';
import { countCalls } from './support/intercept.js';
import { forThisTest, gpu, ints, kernel } from './support/runtime.js';

const { STORAGE, VERTEX } = GPUBufferUsage;
const DOUBLE = '@kernel fn twice(@index i: u32, x: array<i32>, y: array<i32>) { y[i] = 2 * x[i]; }';
const wrap = (theirs, options) => gpu.buffer(theirs, { type: 'i32', ...options });

describe("the app's device", () => {
  it('runs with the limits and features that it has, and outlives the runtime', async () => {
    const device = await (await navigator.gpu.requestAdapter()).requestDevice();
    const own = await init({ device });
    expect(own.device).to.equal(device);
    expect(own.limits.bufferBytes).to.equal(device.limits.maxStorageBufferBindingSize);
    expectThrow('feature', () => own.buffer('f16', 1));
    await expectUsable(own);
    const theirs = appBuffer(Int32Array.of(1, 2), undefined, device);
    own.submit(fill(own.buffer(theirs, { type: 'i32' }), 7));
    await own.finish();
    own.dispose();
    expect(await contentsOf(theirs, Int32Array, device)).to.deep.equal([7, 7]);
    device.destroy();
  });

  it('serves two runtimes, which both end when it does', async () => {
    const device = await bareDevice();
    const runtimes = await Promise.all([init({ device }), init({ device })]);
    for (const own of runtimes) await expectUsable(own);
    device.destroy();
    for (const own of runtimes) expect((await own.lost).code).to.equal('device-lost');
  });

  it('is refused beside options for a new device, as is what is no device', async () => {
    await expectFailure('argument', () => init({ device: gpu.device, features: [] }), 'device');
    await expectFailure('argument', () => init({ device: {} }), 'GPUDevice');
  });

  it('is not needed to get more features', async () => {
    const { features } = await navigator.gpu.requestAdapter();
    const wanted = ['indirect-first-instance', 'depth32float-stencil8'].filter((name) => features.has(name));
    const own = forThisTest(await init({ features: wanted }));
    expect([...own.device.features]).to.include.members(wanted);
    await expectFailure('feature', () => init({ features: ['no-such-feature'] }), 'no-such-feature');
  });
});

describe("the app's buffer", () => {
  it('is used in place, from an offset and in a shape', async () => {
    const theirs = appBuffer(Int32Array.of(1, 2, 3, 4, 5, 6, 7));
    const part = wrap(theirs, { byteOffset: 4, shape: [2, 2] });
    expect(part.gpuBuffer).to.equal(theirs);
    await gpu.submit((await kernel(DOUBLE))({ x: part, y: part }, { range: 4 })).done;
    expect(await contentsOf(theirs)).to.deep.equal([1, 4, 6, 8, 10, 6, 7]);
  });

  it('is reached to its last word at every length, with no padding after it', async () => {
    for (const length of [1, 3, 1021, 70_001]) {
      const x = wrap(appBuffer(Int32Array.from({ length }, (_, i) => length - i)));
      const [y, total] = [wrap(appBuffer(new Int32Array(length))), ints(0)];
      await runToEnd([sort(x), (await kernel(DOUBLE))({ x, y }, { range: x }), reduce('max', y, total)]);
      await expectContents([y, (i) => 2 * i + 2], [total, 2 * length]);
    }
  });

  it('keeps what the app has in the padding of its elements', async () => {
    const theirs = appBuffer(Int32Array.of(1, 1, 1, 8, 1, 1, 1, 9));
    await gpu.submit(fill(wrap(theirs, { type: 'vec3i' }), [2, 3, 4])).done;
    expect(await contentsOf(theirs)).to.deep.equal([2, 3, 4, 8, 2, 3, 4, 9]);
  });

  it('has the same hazards under every wrapper', async () => {
    const theirs = appBuffer(new Int32Array(4));
    const y = ints(0, 0);
    const graph = graphOf([fill(wrap(theirs), 3), copy(wrap(theirs, { byteOffset: 8 }), y)]);
    expectNodes(graph.nodes[1].predecessors, [graph.nodes[0]]);
    await gpu.submit(await finalize(graph)).done;
    await expectContents([y, 3]);
  });

  it('outlives its wrapper', async () => {
    const theirs = appBuffer(Int32Array.of(5));
    const [first, second] = [wrap(theirs), wrap(theirs)];
    first.dispose();
    expectRefused('disposed', () => fill(first, 1));
    await expectContents([second, 5]);
  });

  it('names the usage that it lacks', async () => {
    const onlyStorage = wrap(appBuffer(Int32Array.of(4), STORAGE));
    await expectFailure('argument', () => onlyStorage.read(), 'theirs', 'COPY_SRC');
    await expectFailure('argument', () => onlyStorage.write(Int32Array.of(1)), 'COPY_DST');
    const y = ints(0);
    await runToEnd([fill(onlyStorage, 0), copy(ints(6), onlyStorage), copy(onlyStorage, y)]);
    await expectContents([y, 6]);
    expectRefused('argument', () => fill(wrap(appBuffer(Int32Array.of(4), VERTEX)), 1), 'STORAGE');
  });

  it('must hold its elements', () => {
    const theirs = appBuffer(new Int32Array(4));
    expectThrow('range', () => wrap(theirs, { shape: 4, byteOffset: 4 }), 'theirs');
    expectThrow('range', () => wrap(theirs, { byteOffset: 2 }), 2);
    expectThrow('argument', () => gpu.buffer(theirs), 'type');
    expectRefused('argument', () => fill(theirs, 1), 'GPUBuffer', 'gpu.buffer');
  });

  it('may be destroyed right after a submit, and is refused from then on', async () => {
    const theirs = appBuffer(Int32Array.of(5));
    const y = ints(0);
    const executable = await compile([copy(wrap(theirs), y)]);
    const heard = await errorsHeard(gpu.device, async () => {
      gpu.submit(executable);
      theirs.destroy();
      await expectContents([y, 5]);
      await expectFailure('disposed', () => gpu.submit(executable).done, 'theirs', 'destroyed');
    });
    expect(heard).to.deep.equal([]);
  });

  it('is refused while mapped, destroyed or of another device, and spoils nothing', async () => {
    const other = await bareDevice();
    const destroyed = appBuffer(new Int32Array(1));
    destroyed.destroy();
    const mapped = gpu.device.createBuffer({ size: 4, usage: STORAGE, mappedAtCreation: true });
    const cases = {
      argument: mapped,
      disposed: destroyed,
      foreign: appBuffer(new Int32Array(1), STORAGE, other),
    };
    for (const [code, theirs] of Object.entries(cases)) {
      const [before, after] = [ints(0), ints(0)];
      const heard = await errorsHeard(gpu.device, async () => {
        gpu.submit(fill(before, 1));
        const failure = expectFailure(code, () => gpu.submit(fill(wrap(theirs), 1)).done);
        gpu.submit(fill(after, 2));
        await failure;
        await expectContents([before, 1], [after, 2]);
      });
      expect(heard, code).to.deep.equal([]);
    }
    other.destroy();
  });

  it('costs later submits nothing, nor does handing out one of ours', async () => {
    const ours = ints(0);
    const executable = await compile([fill(ours, 1)]);
    expect(ours.gpuBuffer.size).to.be.above(0);
    gpu.submit(fill(wrap(appBuffer(Int32Array.of(5))), 1));
    gpu.submit(executable);
    await gpu.finish();
    const submitOurs = () => (gpu.submit(executable), gpu.flush());
    expect(await countCalls(GPUDevice.prototype, ['pushErrorScope'], submitOurs)).to.equal(0);
  });
});
