import { expect } from 'chai';
import { copy, encode, fill, repeat, when } from 'kernelgraph';
import { appBuffer, errorsHeard } from './support/app.js';
import { expectContents, expectFailure, expectNodes } from './support/expect.js';
import { compile, expectRefused, finalize, graphOf, runToEnd } from './support/graphs.js';
import { addInto } from './support/kernels.js';
import { buffer, gpu, ints, word } from './support/runtime.js';

const { COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;

describe('encode', () => {
  const copying = (from, to) =>
    encode((encoder) => encoder.copyBufferToBuffer(from.gpuBuffer, 0, to.gpuBuffer, 0, 4), {
      reads: [from],
      writes: [to],
    });

  it('runs in its place among kernels, at each run and in a loop', async () => {
    const [x, y] = [ints(1), ints(0)];
    const body = [copying(x, y), addInto(y, x)];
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
    const target = gpu.buffer(staging, { type: 'i32' });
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
