import { setParameterNames } from './call.js';
import { checkNoSurplus, choice, optionalText, options, refuse } from './check.js';
import { reporterFor, startDebugging, type Reporter } from './debug.js';
import { KernelGraphError } from './error.js';
import { Runtime } from './runtime.js';
import load, { add_tuning, parameter_names, set_error_maker, start } from './wasm/kernelgraph.js';

export type WasmSource = string | URL | Request | Response | BufferSource | WebAssembly.Module;

export interface InitOptions {
  /** Where the wasm comes from, if not from beside the package's script. Only the first `init` loads it. */
  wasm?: WasmSource | Promise<WasmSource>;
  /** `'high-performance'` by default. */
  powerPreference?: 'high-performance' | 'low-power';
  /** Runs every command by itself, with checks. `true` logs the reports, and a function gets them. */
  debug?: boolean | Reporter;
  /** An earlier runtime's `tuning`. `null`, as from an empty `localStorage`, is none. */
  tuning?: string | null;
}

let loading: Promise<void> | undefined;

async function loadOnce(source: unknown): Promise<void> {
  // The first request starts the browser's GPU process, which can go on while the wasm loads.
  navigator.gpu.requestAdapter().catch(() => null);
  try {
    await load(source === undefined ? undefined : { module_or_path: source as Promise<WasmSource> });
  } catch (cause) {
    loading = undefined;
    throw new KernelGraphError(
      'load',
      `the wasm did not load; pass its URL as 'wasm': ${String(cause)}`,
      cause,
    );
  }
  setParameterNames(parameter_names());
  set_error_maker(
    (...facts: ConstructorParameters<typeof KernelGraphError>) => new KernelGraphError(...facts),
  );
}

/** Loads the runtime, and asks for a device with all the limits and useful features of its adapter. */
export async function init(initOptions?: InitOptions, ...surplus: []): Promise<Runtime> {
  checkNoSurplus('init(options?)', surplus);
  const { wasm, powerPreference, debug, tuning } = options(
    initOptions,
    'wasm',
    'powerPreference',
    'debug',
    'tuning',
  );
  const reporter = reporterFor(debug);
  const learned = optionalText('tuning', tuning ?? undefined);
  const isSource = typeof wasm === 'string' || (typeof wasm === 'object' && wasm !== null);
  if (wasm !== undefined && !isSource)
    refuse('wasm', 'a URL, a request, a response, bytes or a module', wasm);
  const lowPower =
    choice('powerPreference', powerPreference, ['high-performance', 'low-power'], 'high-performance') === 1;
  if (!(globalThis.navigator as Partial<Navigator> | undefined)?.gpu) {
    throw new KernelGraphError(
      'no-webgpu',
      'WebGPU is not available: it needs a browser that has it, and https or localhost',
    );
  }
  await (loading ??= loadOnce(wasm));
  const runtime = new Runtime(await start(lowPower));
  if (reporter) startDebugging(runtime, reporter);
  if (learned !== undefined) add_tuning(runtime.handle, learned);
  return runtime;
}
