import { intercepting } from './intercept.js';
import { forThisTest } from './runtime.js';

/**
 * A runtime in a frame with its own copy of the package. Wasm memory never shrinks, so only a new instance shows what
 * a test takes. `prepare` is called with the frame's window first.
 */
export async function isolatedRuntime(prepare = () => {}) {
  const { url } = await import('./package-entry.js');
  const frame = Object.assign(document.createElement('iframe'), { src: '/' });
  await new Promise((resolve) => document.body.appendChild(frame).addEventListener('load', resolve));
  const window = frame.contentWindow;
  prepare(window);
  const { api } = await window.eval(`import(${JSON.stringify(url)})`);
  let memory;
  const noteMemory = async (original, args) => {
    const loaded = await original(...args);
    memory = loaded.instance.exports.memory;
    return loaded;
  };
  const gpu = await intercepting(window.WebAssembly, ['instantiateStreaming'], noteMemory, api.init);
  forThisTest({ dispose: () => (gpu.device.destroy(), frame.remove()) });
  return { api, gpu, wasmBytes: () => memory.buffer.byteLength };
}

/** Only Chromium lets a page ask for this. Each pass frees what the finalizers of the one before let go. */
export async function collectGarbage() {
  for (let pass = 0; pass < 4; pass++) {
    globalThis.gc?.();
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
}
