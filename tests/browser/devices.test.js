import { expect } from 'chai';
import { copy } from 'kernelgraph';
import { initAs } from './support/devices.js';
import { intercepting } from './support/intercept.js';
import { forThisTest } from './support/runtime.js';
import { hasStrayed } from './support/stray-indices.js';

describe('the devices that tests stand up', () => {
  it('plan as a GPU, and as a phone offer only what WebGPU promises', async () => {
    const [gpu, phone] = (await Promise.all([initAs('gpu'), initAs('phone')])).map(forThisTest);
    expect(gpu.info.software).to.equal(false);
    expect(phone.info).to.include({ software: false, subgroups: false });
    expect(phone.limits).to.deep.equal({
      bufferBytes: 128 * 2 ** 20,
      buffersPerKernel: 8,
      groupSize: 256,
      localMemoryBytes: 16 * 1024,
    });
    expect(phone.device.limits.maxComputeWorkgroupStorageSize).to.equal(16 * 1024);
  });

  it('notice, as a phone, an index of generated code that is out of bounds', async () => {
    const phone = forThisTest(await initAs('phone'));
    const [x, y] = [phone.buffer('i32', 4), phone.buffer('i32', 4)];
    const withOneWord = (create, [{ code }]) =>
      create({ code: code.replace(/arrayLength\(&kg_buffer\d+\)/g, '1u') });
    const run = () => phone.submit(copy(x, y)).done;
    await intercepting(GPUDevice.prototype, ['createShaderModule'], withOneWord, run);
    expect(await hasStrayed()).to.equal(true);
  });
});
