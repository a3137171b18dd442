// Runtimes on the one real adapter, which presents itself as different kinds of device.
import { init } from 'kernelgraph';
import { define, DEVICES, disguisedAdapter } from '../../../scripts/page/disguises.js';
import { intercepting } from './intercept.js';
import { watchIndices } from './stray-indices.js';

function watchDevices(adapter) {
  async function requestDevice(descriptor) {
    const device = await GPUAdapter.prototype.requestDevice.call(adapter, descriptor);
    watchIndices(device);
    return device;
  }
  define(adapter, { requestDevice });
}

export { DEVICES };

let latest = Promise.resolve();

/** Starts a runtime on one of `DEVICES`. On `phone`, a test also fails if generated code indexes out of bounds. */
export function initAs(device, options) {
  if (!DEVICES.includes(device)) throw new Error(`There is no device '${device}'; choose from ${DEVICES}.`);
  async function disguised(requestAdapter, args) {
    const adapter = await disguisedAdapter(device, () => requestAdapter(...args));
    if (device === 'phone') watchDevices(adapter);
    return adapter;
  }
  // One at a time, as each stands in for the same method.
  const start = () => intercepting(GPU.prototype, ['requestAdapter'], disguised, () => init(options));
  return (latest = latest.then(start, start));
}
