// Lets the one real adapter present itself as different kinds of device, in tests and benchmarks.

export function define(object, fields) {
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

const DISGUISES = {
  native: [],
  gpu: [passAsGpu],
  phone: [passAsGpu, offerTheLeast],
};

export const DEVICES = Object.keys(DISGUISES);

/**
 * Gives an adapter from `requestAdapter`. `native` is the adapter as it is. `gpu` passes for a real GPU. `phone` does
 * too, with WebGPU's default limits and no subgroups.
 */
export async function disguisedAdapter(device, requestAdapter) {
  const adapter = await requestAdapter();
  for (const disguise of DISGUISES[device]) await disguise(adapter, requestAdapter);
  return adapter;
}

/** Disguises every adapter that the page asks for from now on. */
export function disguiseAdapters(device) {
  const { gpu } = navigator;
  gpu.requestAdapter = (options) =>
    disguisedAdapter(device, () => GPU.prototype.requestAdapter.call(gpu, options));
}
