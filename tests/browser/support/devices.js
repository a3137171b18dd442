// Runtimes on the one real adapter, which presents itself as different kinds of device.
import { init } from 'kernelgraph';
import { intercepting } from './intercept.js';
import { watchIndices } from './stray-indices.js';

function define(object, fields) {
  for (const [name, value] of Object.entries(fields)) {
    Object.defineProperty(object, name, { value, configurable: true, writable: true });
  }
}

/** The planner leaves most passes out on a software adapter. */
function passAsGpu(adapter) {
  const { info } = adapter;
  define(info, { isFallbackAdapter: false });
  define(adapter, { info });
}

async function offerTheLeast(adapter, requestAnother) {
  const plainDevice = await (await requestAnother()).requestDevice();
  const features = new Set(adapter.features);
  features.delete('subgroups');
  define(adapter, { limits: plainDevice.limits, features });
  plainDevice.destroy();
}

function watchDevices(adapter) {
  async function requestDevice(descriptor) {
    const device = await GPUAdapter.prototype.requestDevice.call(adapter, descriptor);
    watchIndices(device);
    return device;
  }
  define(adapter, { requestDevice });
}

const DISGUISES = {
  native: [],
  gpu: [passAsGpu],
  phone: [passAsGpu, offerTheLeast, watchDevices],
};

export const DEVICES = Object.keys(DISGUISES);

let latest = Promise.resolve();

/**
 * `native` is the adapter as it is. `gpu` plans as for a real GPU. `phone` does too, with WebGPU's default limits and
 * no subgroups, and a test fails if generated code indexes out of bounds there.
 */
export function initAs(device) {
  if (!DEVICES.includes(device)) throw new Error(`There is no device '${device}'; choose from ${DEVICES}.`);
  async function disguised(requestAdapter, args) {
    const adapter = await requestAdapter(...args);
    for (const disguise of DISGUISES[device]) await disguise(adapter, () => requestAdapter(...args));
    return adapter;
  }
  // One at a time, as each stands in for the same method.
  const start = () => intercepting(GPU.prototype, ['requestAdapter'], disguised, init);
  return (latest = latest.then(start, start));
}
