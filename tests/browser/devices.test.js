import { expect } from 'chai';
import { initAs } from './support/devices.js';
import { forThisTest } from './support/runtime.js';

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
});
