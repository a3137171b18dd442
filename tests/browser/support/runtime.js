import { initAs } from './devices.js';
import { hasStrayed } from './stray-indices.js';

/** The kind of device that this run's runtimes are, from `--set device=NAME`. */
export const device = globalThis.testOptions?.device ?? 'native';

/** The runtime that tests share. */
export let gpu;

const compiled = new Map();
const made = [];

before(async () => {
  gpu = await initAs(device);
});

afterEach(async function () {
  const strayed = await hasStrayed();
  for (const resource of made.splice(0)) resource.dispose();
  // Throwing here would end the whole run.
  if (strayed) this.test.error(new Error('Generated code used an index out of bounds.'));
});

/** Disposes of a buffer, an executable or a runtime when the test ends. */
export function forThisTest(resource) {
  made.push(resource);
  return resource;
}

export const buffer = (...description) => forThisTest(gpu.buffer(...description));

export const ints = (...values) => buffer(Int32Array.from(values));

/** A flag, a selector or a count. */
export const word = (value) => buffer(Uint32Array.of(value));

/** A runtime that a test may break, or measure without noise from the others. */
export const ownRuntime = async () => forThisTest(await initAs(device));

const once = (method) => (source) => {
  if (!compiled.has(source)) compiled.set(source, gpu[method](source));
  return compiled.get(source);
};

/** `gpu.kernel` and `gpu.shader`, but once for each source. */
export const kernel = once('kernel');
export const shader = once('shader');

/** Submits one launch of the kernel in `source`. */
export async function launch(source, args, options) {
  return gpu.submit((await kernel(source))(args, options));
}
