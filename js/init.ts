import { setParameterNames } from './call.js';
import { checkNoSurplus, choice, isWebGpu, list, optionalText, options, refuse } from './check.js';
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
  /** Features to ask for, besides those that the runtime has use for. */
  features?: readonly GPUFeatureName[];
  /** The app's device, to run on within its limits and features. `dispose` leaves it alive. */
  device?: GPUDevice;
}

interface NodeProcess {
  getBuiltinModule?(name: 'node:fs/promises'): { readFile(path: URL): Promise<BufferSource> };
}

/** Node.js cannot fetch a file. Bundlers must not see an import of its modules. */
function readInNode(): Promise<BufferSource> | undefined {
  const files = (globalThis as { process?: NodeProcess }).process?.getBuiltinModule?.('node:fs/promises');
  const url = files && new URL('kernelgraph_bg.wasm', import.meta.url);
  return url?.protocol === 'file:' ? files?.readFile(url) : undefined;
}

let loading: Promise<void> | undefined;

async function loadOnce(given: unknown, needsAdapter: boolean): Promise<void> {
  // The first request starts the browser's GPU process, which can go on while the wasm loads.
  if (needsAdapter) navigator.gpu.requestAdapter().catch(() => null);
  try {
    const source = given ?? readInNode();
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

/** Loads the runtime. Unless it is given a device, it asks for one with all the limits and useful features of its adapter. */
export async function init(initOptions?: InitOptions, ...surplus: []): Promise<Runtime> {
  checkNoSurplus('init(options?)', surplus);
  const { wasm, powerPreference, features, device, debug, tuning } = options(
    initOptions,
    'wasm',
    'powerPreference',
    'features',
    'device',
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
  const names = Array.from(list('features', features === undefined ? [] : features), (name) =>
    typeof name === 'string' ? name : refuse('each of features', 'a name', name),
  );
  if (device !== undefined) {
    if (!isWebGpu(device, 'GPUDevice')) refuse('device', 'a GPUDevice', device);
    if (features !== undefined || powerPreference !== undefined) {
      throw new KernelGraphError(
        'argument',
        "a device has its adapter and its features already; give 'device' alone",
      );
    }
  } else if (!(globalThis.navigator as Partial<Navigator> | undefined)?.gpu) {
    throw new KernelGraphError(
      'no-webgpu',
      'WebGPU is not available: it needs a browser that has it, and https or localhost',
    );
  }
  await (loading ??= loadOnce(wasm, device === undefined));
  const runtime = new Runtime(await start(device, lowPower, names));
  if (reporter) startDebugging(runtime, reporter);
  if (learned !== undefined) add_tuning(runtime.handle, learned);
  return runtime;
}
