// Watches the browser's own APIs from outside the package. Importing this module installs the probes.

function observe(owner, name, observer) {
  const original = owner[name];
  owner[name] = function (...args) {
    const result = original.apply(this, args);
    observer(this, result);
    return result;
  };
}

const pipelineCounts = new WeakMap();

export const pipelinesMadeBy = (device) => pipelineCounts.get(device) ?? 0;

for (const name of ['createComputePipeline', 'createComputePipelineAsync']) {
  observe(GPUDevice.prototype, name, (device) => pipelineCounts.set(device, pipelinesMadeBy(device) + 1));
}

const wasmMemories = [];

function noteMemory(loaded) {
  const { memory } = (loaded.instance ?? loaded).exports;
  if (memory) wasmMemories.push(memory);
}

for (const name of ['instantiate', 'instantiateStreaming']) {
  // A failure is for the caller to handle.
  observe(WebAssembly, name, (_, loading) => loading.then(noteMemory, () => {}));
}

/** The bytes of live JavaScript objects, and of wasm memory, which never shrinks. */
export async function memoryInUse() {
  await globalThis.gc({ type: 'major', execution: 'async' });
  const wasm = wasmMemories.reduce((bytes, memory) => bytes + memory.buffer.byteLength, 0);
  return { wasm, js: performance.memory.usedJSHeapSize };
}

/**
 * Runs `action` while each new shader gets an unused variable with a random value. No cache of the browser or the
 * driver has seen such a shader, whatever other contenders and earlier runs have compiled.
 */
export async function withUnseenShaders(action) {
  const { createShaderModule } = GPUDevice.prototype;
  // One value for all, as the package makes each module twice and counts on the second being cached.
  const salt = Math.random();
  GPUDevice.prototype.createShaderModule = function ({ code, ...rest }) {
    const unseen = code.replace(/@compute[^{]*\{/, `$& var bench_salt = ${salt};`);
    return createShaderModule.call(this, { code: unseen, ...rest });
  };
  try {
    return await action();
  } finally {
    GPUDevice.prototype.createShaderModule = createShaderModule;
  }
}
