// Runtimes on the one real adapter, which presents itself as different kinds of device.
import { init } from 'kernelgraph';
import { DEVICES, disguisedAdapter, forEachDevice } from '../../../scripts/page/disguises.js';
import { intercepting } from './intercept.js';
import { watchIndices } from './stray-indices.js';

export { DEVICES };

let latest = Promise.resolve();

/** Starts a runtime on one of `DEVICES`. On `phone`, a test also fails if generated code indexes out of bounds. */
export function initAs(device, options) {
  if (!DEVICES.includes(device)) throw new Error(`There is no device '${device}'; choose from ${DEVICES}.`);
  async function disguised(requestAdapter, args) {
    const adapter = await disguisedAdapter(device, () => requestAdapter(...args));
    if (device === 'phone') forEachDevice(adapter, watchIndices);
    return adapter;
  }
  // One at a time, as each stands in for the same method.
  const start = () => intercepting(GPU.prototype, ['requestAdapter'], disguised, () => init(options));
  return (latest = latest.then(start, start));
}
