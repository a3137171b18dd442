import { expect } from 'chai';
import { fill, init } from 'kernelgraph';
import { expectContents, expectElements, expectFailure, expectThrow } from './support/expect.js';
import { intercepting } from './support/intercept.js';
import { ADD_VALUE } from './support/kernels.js';
import { gpu, ownRuntime } from './support/runtime.js';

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

  it('settles every promise when the device is lost, and a new runtime works', async () => {
    const doomed = await ownRuntime();
    const x = doomed.buffer('i32', 2 ** 20);
    const graph = doomed.graph();
    graph.add(fill(x, 2));
    const pending = [
      doomed.submit(fill(x, 1)).done,
      x.read(),
      doomed.finish(),
      graph.finalize(),
      doomed.kernel(ADD_VALUE),
    ];
    doomed.flush();
    doomed.device.destroy();

    const [outcomes] = await Promise.all([Promise.allSettled(pending), doomed.lost]);
    for (const { status, reason } of outcomes) {
      if (status === 'rejected') expect(reason.code, reason.message).to.equal('device-lost');
    }
    const [, read] = outcomes;
    if (read.status === 'fulfilled') expectElements(read.value, 1);
    expectThrow('device-lost', () => doomed.buffer('i32', 1));
    expectThrow('device-lost', () => doomed.submit(fill(x, 1)));
    await expectFailure('device-lost', () => x.read());

    const fresh = await ownRuntime();
    const y = fresh.buffer('i32', 3);
    fresh.submit(fill(y, 4));
    await expectContents([y, 4]);
  });
});
