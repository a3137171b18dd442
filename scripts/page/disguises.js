// Lets the one real adapter present itself as different kinds of device, in tests and benchmarks.

export function define(object, fields) {
  for (const [name, value] of Object.entries(fields)) {
    Object.defineProperty(object, name, { value, configurable: true, writable: true });
  }
}

/** Calls `prepare` with each device that the adapter gives. */
export function forEachDevice(adapter, prepare) {
  const request = adapter.requestDevice.bind(adapter);
  async function requestDevice(descriptor) {
    const device = await request(descriptor);
    prepare(device);
    return device;
  }
  define(adapter, { requestDevice });
}

/** The planner picks its preset by these, and leaves most passes out on a software adapter. */
const passAs = (fields) => (adapter) => {
  function disguise(holder, name) {
    const info = holder[name];
    define(info, fields);
    define(holder, { [name]: info });
  }
  disguise(adapter, 'info');
  forEachDevice(adapter, (device) => disguise(device, 'adapterInfo'));
};

async function offerTheLeast(adapter, requestAnother) {
  const plainDevice = await (await requestAnother()).requestDevice();
  const features = new Set(adapter.features);
  features.delete('subgroups');
  define(adapter, { limits: plainDevice.limits, features });
  plainDevice.destroy();
}

const DISGUISES = {
  native: [],
  gpu: [passAs({ isFallbackAdapter: false, vendor: 'nvidia' })],
  phone: [passAs({ isFallbackAdapter: false }), offerTheLeast],
  software: [passAs({ isFallbackAdapter: true })],
};

/** Those that tests and benchmarks take turns at. */
export const DEVICES = ['native', 'gpu', 'phone'];

/**
 * Gives an adapter from `requestAdapter`. `native` is the adapter as it is. `gpu` passes for a large GPU. `phone`
 * passes for a GPU of the adapter's own vendor, with WebGPU's default limits and no subgroups. `software` passes for
 * a software adapter.
 */
export async function disguisedAdapter(device, requestAdapter) {
  const adapter = await requestAdapter();
  for (const disguise of DISGUISES[device]) await disguise(adapter, requestAdapter);
  return adapter;
}

/** Runs `action` while the adapters that the page asks for are disguised. An earlier disguise then holds again. */
export async function withDisguise(device, action) {
  const earlier = Object.getOwnPropertyDescriptors(navigator.gpu);
  disguiseAdapters(device);
  try {
    return await action();
  } finally {
    delete navigator.gpu.requestAdapter;
    Object.defineProperties(navigator.gpu, earlier);
  }
}

/** Disguises every adapter that the page asks for from now on. */
export function disguiseAdapters(device) {
  const { gpu } = navigator;
  gpu.requestAdapter = (options) =>
    disguisedAdapter(device, () => GPU.prototype.requestAdapter.call(gpu, options));
}
