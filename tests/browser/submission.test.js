import { expect } from 'chai';
import { empty } from 'kernelgraph';
import { sumTo } from './support/data.js';
import { expectContents } from './support/expect.js';
import { compile, graphOf, replay } from './support/graphs.js';
import { addValue, appendDigit } from './support/kernels.js';
import { buffer, gpu, ints } from './support/runtime.js';

describe('submission', () => {
  it('keeps reads and writes in call order with no await', async () => {
    const [a, b] = [ints(1), ints(2, 3, 4)];
    const reads = [a.read(), b.read()];
    a.write(Int32Array.of(5));
    reads.push(a.read());
    expect((await Promise.all(reads)).map((contents) => [...contents])).to.deep.equal([[1], [2, 3, 4], [5]]);
  });

  it('does not let a write overtake earlier commands', async () => {
    const [digit, v] = [ints(0), ints(0)];
    for (const k of [1, 2, 3]) {
      digit.write(Int32Array.of(k));
      gpu.submit(appendDigit(v, digit));
    }
    await expectContents([v, [123]]);
  });

  it('gives each of thousands of eager commands its own value', async () => {
    const y = buffer('i32', 5);
    for (let k = 0; k < 3000; k++) gpu.submit(addValue(y, k));
    await expectContents([y, sumTo(3000)]);
  });

  it('runs a command, a list, a graph and an executable alike', async () => {
    const v = ints(0);
    const executable = await compile([appendDigit(v, 5)]);
    const first = gpu.submit(appendDigit(v, 1));
    gpu.submit([appendDigit(v, 2), empty(), [appendDigit(v, 3)]], { after: [first] });
    gpu.submit(graphOf([appendDigit(v, 4)]));
    gpu.submit(executable);
    await expectContents([v, [12345]]);
  });

  it('resolves finish after every event', async () => {
    const settled = [];
    for (const [k, command] of [addValue(ints(0), 1), empty(), []].entries()) {
      gpu.submit(command).done.then(() => settled.push(k));
    }
    await gpu.finish();
    expect(settled).to.have.members([0, 1, 2]);
  });

  describe('as a renderer sees it', () => {
    /** Copies an element out through the raw device, behind the runtime's back. */
    async function peek({ gpuBuffer, byteOffset }) {
      const { device } = gpu;
      const staging = device.createBuffer({
        size: 4,
        usage: GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ,
      });
      const encoder = device.createCommandEncoder();
      encoder.copyBufferToBuffer(gpuBuffer, byteOffset, staging, 0, 4);
      device.queue.submit([encoder.finish()]);
      await staging.mapAsync(GPUMapMode.READ);
      const [value] = new Int32Array(staging.getMappedRange());
      staging.destroy();
      return value;
    }

    async function submitSeven() {
      const y = ints(0);
      const executable = await compile([addValue(y, 7)]);
      const { gpuBuffer, byteOffset } = y;
      return () => replay(executable) && { gpuBuffer, byteOffset };
    }

    it('has reached the queue after flush', async () => {
      const raw = (await submitSeven())();
      gpu.flush();
      expect(await peek(raw)).to.equal(7);
    });

    it('has reached the queue by the next microtask', async () => {
      const raw = (await submitSeven())();
      await Promise.resolve();
      expect(await peek(raw)).to.equal(7);
    });
  });
});
