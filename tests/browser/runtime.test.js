import { expect } from 'chai';
import { init } from 'kernelgraph';
import { expectFailure, expectUsable } from './support/expect.js';
import { intercepting } from './support/intercept.js';
import { forThisTest, gpu } from './support/runtime.js';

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
    const { device } = forThisTest(await init());
    expect(limits.maxBufferSize).to.be.above(0);
    for (const name in limits) expect(device.limits[name], name).to.equal(limits[name]);
  });

  it('asks for no limit that the browser does not know', async () => {
    const isKnown = (name) => !/In(Vertex|Fragment)Stage$/.test(name);
    async function asOlderBrowser(requestAdapter, args) {
      const adapter = await requestAdapter(...args);
      const names = Object.keys(GPUSupportedLimits.prototype).filter(isKnown);
      const limits = Object.fromEntries(names.map((name) => [name, adapter.limits[name]]));
      function requestDevice(descriptor) {
        expect(descriptor.requiredLimits).to.deep.equal(limits);
        return GPUAdapter.prototype.requestDevice.call(adapter, descriptor);
      }
      return Object.defineProperties(adapter, {
        limits: { value: limits },
        requestDevice: { value: requestDevice },
      });
    }
    await expectUsable(
      forThisTest(await intercepting(GPU.prototype, ['requestAdapter'], asOlderBrowser, init)),
    );
  });

  it("leaves navigator.gpu as it was, a page's own requestAdapter included", async () => {
    forThisTest(await init());
    expect(Object.getOwnPropertyNames(navigator.gpu)).to.deep.equal([]);
    navigator.gpu.requestAdapter = GPU.prototype.requestAdapter.bind(navigator.gpu);
    try {
      const before = Object.getOwnPropertyDescriptors(navigator.gpu);
      forThisTest(await init());
      expect(Object.getOwnPropertyDescriptors(navigator.gpu)).to.deep.equal(before);
    } finally {
      delete navigator.gpu.requestAdapter;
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
