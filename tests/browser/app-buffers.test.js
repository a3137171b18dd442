import { expect } from 'chai';
import { copy, encode, fill, init, reduce, repeat, sort, when } from 'kernelgraph';
import { appBuffer, contentsOf, errorsHeard } from './support/app.js';
import { bareDevice } from './support/bare-webgpu.js';
import { expectContents, expectFailure, expectNodes, expectThrow, expectUsable } from './support/expect.js';
import { compile, expectRefused, finalize, graphOf, runToEnd } from './support/graphs.js';
import { countCalls } from './support/intercept.js';
import { buffer, forThisTest, gpu, ints, kernel, word } from './support/runtime.js';

const { STORAGE, COPY_SRC, COPY_DST, MAP_READ, VERTEX } = GPUBufferUsage;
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

describe('encode', () => {
  const copying = (from, to) =>
    encode((encoder) => encoder.copyBufferToBuffer(from.gpuBuffer, 0, to.gpuBuffer, 0, 4), {
      reads: [from],
      writes: [to],
    });

  it('runs in its place among kernels, at each run and in a loop', async () => {
    const twice = await kernel(DOUBLE);
    const [x, y] = [ints(1), ints(0)];
    const body = [copying(x, y), twice({ x: y, y: x }, { range: 1 })];
    const executable = await compile([repeat(3, body)]);
    gpu.submit(executable);
    gpu.submit(executable);
    await expectContents([x, 64], [y, 32]);
  });

  it('gets edges from what it reads and writes, and shows in a plan', async () => {
    const [x, y, z] = [ints(0), ints(0), ints(0)];
    const graph = graphOf([fill(x, 4), fill(z, 1), copying(x, y), copy(y, z)]);
    const [first, , node, last] = graph.nodes;
    expect(node.type).to.equal('encode');
    expectNodes(node.predecessors, [first]);
    expectNodes(node.successors, [last]);
    const executable = await finalize(graph);
    expect(executable.explain()).to.contain('encode');
    await gpu.submit(executable).done;
    await expectContents([z, 4]);
  });

  it('is in the queue with no wait, so that the app can map what it copied', async () => {
    const x = ints(0);
    const staging = gpu.device.createBuffer({ size: 4, usage: MAP_READ | COPY_DST });
    const target = wrap(staging);
    gpu.submit(await compile([fill(x, 9), copying(x, target)]));
    gpu.flush();
    await staging.mapAsync(GPUMapMode.READ);
    expect([...new Int32Array(staging.getMappedRange())]).to.deep.equal([9]);
  });

  const FAULTS = {
    throws: ['host-task', () => expect.fail('on purpose')],
    'is async': ['host-task', async () => {}],
    'is invalid': ['gpu', (encoder) => encoder.clearBuffer(appBuffer(new Int32Array(1), COPY_SRC))],
    'leaves a pass open': ['gpu', (encoder) => void encoder.beginComputePass()],
  };
  for (const [fault, [code, record]] of Object.entries(FAULTS)) {
    it(`marks what it writes, and nothing else, if it ${fault}`, async () => {
      const [written, follower, apart] = [ints(0), ints(0), ints(0)];
      const commands = [fill(apart, 3), encode(record, { writes: [written] }), copy(written, follower)];
      expect(
        await errorsHeard(gpu.device, () => expectFailure(code, () => runToEnd(commands))),
      ).to.deep.equal([]);
      await expectFailure(code, () => follower.read());
      await expectContents([apart, 3]);
    });
  }

  it('follows a param, but not a flag on the GPU', async () => {
    const [x, y] = [ints(5), ints(0)];
    const on = gpu.param(0);
    const executable = await compile([when(on, [copying(x, y)])]);
    gpu.submit(executable);
    await expectContents([y, 0]);
    executable.set(on, 1);
    gpu.submit(executable);
    await expectContents([y, 5]);
    await expectFailure('argument', () => compile([when(word(1), [copying(x, y)])]), 'encode');
  });

  it('takes only resources that the graph knows', () => {
    const record = () => {};
    expectRefused('argument', () => encode(record, { reads: [buffer('i32', 1).gpuBuffer] }), 'GPUBuffer');
    expectRefused('argument', () => encode(record, { writes: [1] }));
    expectRefused('argument', () => encode(record, { reads: [gpu.graph().temp('i32', 1)] }), 'temp');
  });
});
