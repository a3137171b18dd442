import { expect } from 'chai';
import { init } from 'kernelgraph';
import { expectFailure } from './support/expect.js';
import { intercepting } from './support/intercept.js';
import { gpu } from './support/runtime.js';

describe('the runtime', () => {
  it('describes its device', () => {
    const { info, limits, device } = gpu;
    expect(device).to.be.instanceOf(GPUDevice);
    expect(info.f16).to.equal(device.features.has('shader-f16'));
    expect(info.subgroups).to.equal(device.features.has('subgroups'));
    expect(info.software).to.be.a('boolean');
    for (const name of ['vendor', 'architecture', 'description']) expect(info[name], name).to.be.a('string');
    expect(limits.buffersPerKernel).to.be.within(4, device.limits.maxStorageBuffersPerShaderStage);
    expect(limits.groupSize).to.be.within(128, device.limits.maxComputeInvocationsPerWorkgroup);
  });

  it("asks for the adapter's limits", async () => {
    const { limits } = await navigator.gpu.requestAdapter();
    for (const name of ['maxStorageBufferBindingSize', 'maxComputeWorkgroupStorageSize']) {
      expect(gpu.device.limits[name], name).to.equal(limits[name]);
    }
  });

  it('says so when the browser has no WebGPU', async () => {
    Object.defineProperty(navigator, 'gpu', { value: undefined, configurable: true });
    try {
      await expectFailure('no-webgpu', init, 'WebGPU');
    } finally {
      delete navigator.gpu;
    }
  });

  it('says so when there is no adapter', () =>
    intercepting(
      GPU.prototype,
      ['requestAdapter'],
      async () => null,
      () => expectFailure('no-webgpu', init, /adapter/i),
    ));
});
