import { Buffer, type ListOf } from './buffer.js';
import { isResource, Param, ResourceParam, settingOf } from './call.js';
import {
  checkNoSurplus,
  checkNoSurplusButIndex,
  choice,
  instance,
  isOneOf,
  isWebGpu,
  list,
  natural,
  optionalText,
  options,
  refuse,
} from './check.js';
import { checkOneCommand, encode, type Command } from './command.js';
import {
  factsOf,
  structsByName,
  StructType,
  type ElementType,
  type ScalarOf,
  type TypedArray,
  type TypeFacts,
} from './element-type.js';
import { KernelGraphError } from './error.js';
import { Event } from './event.js';
import { Executable } from './executable.js';
import { Graph } from './graph.js';
import { Resource } from './handle.js';
import { HostCopy, scalarOf, toBytes, type HostArray } from './host-array.js';
import { callable, type Kernel, type KernelFacts, type Shader } from './kernel.js';
import { checkedSource, Module, type Imports, type ModuleOptions, type SourceOptions } from './module.js';
import type { ArgumentsOf, ModuleOf, StructsOf } from './signature.js';
import { checkedView, Texture, type AnyTexture, type ViewOptions } from './texture.js';
import * as wasm from './wasm/kernelgraph.js';
import { isTypedArray, numbers, putOptionalShape, putShape, type Shape, type Value } from './wire.js';

export interface Info {
  /** These three are as the browser reports them, and may be empty. */
  readonly vendor: string;
  readonly architecture: string;
  readonly description: string;
  /** The adapter runs on the CPU. */
  readonly software: boolean;
  /** Kernels may use subgroup operations. */
  readonly subgroups: boolean;
  /** Kernels and buffers may use `f16`. */
  readonly f16: boolean;
}

export interface Limits {
  /** The size of the largest buffer. */
  readonly bufferBytes: number;
  /** How many separate buffers one kernel may use. Slices of one buffer count once. */
  readonly buffersPerKernel: number;
  /** The most items in a group. */
  readonly groupSize: number;
  /** The workgroup memory that a group may use. */
  readonly localMemoryBytes: number;
}

export interface DataOptions {
  /** One dimension by default. */
  shape?: Shape;
  label?: string;
  /** With `'host'` the array itself is the buffer: yours whenever no submitted work uses it. The other two are alike. */
  memory?: 'device' | 'shared' | 'host';
}

export interface WrapOptions<T extends ElementType = ElementType> {
  type: T;
  /** By default, as many elements as fit. */
  shape?: Shape;
  /** Where the first element lies. */
  byteOffset?: number;
}

/** A WebGPU device, and the queue of all work on it. */
export class Runtime extends Resource {
  readonly info: Info;
  readonly limits: Limits;
  /** The app's own, or else one for a renderer to use. */
  readonly device: GPUDevice;
  /** Resolves when the device is lost or destroyed, with the error that calls throw from then on. */
  readonly lost: Promise<KernelGraphError>;
  /** @internal */
  recording: Graph | undefined;

  /** @internal */
  constructor(started: unknown) {
    const { handle, info, limits, device, lost } = started as Runtime;
    super(handle);
    this.info = Object.freeze(info);
    this.limits = Object.freeze(limits);
    this.device = device;
    this.lost = lost;
  }

  /** The bytes of live buffers and executables, and of what is queued behind a host task. Not a few bounded pools. */
  get memoryUsed(): number {
    return wasm.memory_used(this.handle);
  }

  /** What tuning has found, as JSON. Store it, and give it to a later `init`. */
  get tuning(): string {
    return wasm.tuning(this.handle);
  }

  /** A buffer of zeros. */
  buffer<T extends ElementType>(type: T, shape: Shape, options?: { label?: string }): Buffer<T>;
  /** A buffer with these contents. Vectors are tight, and structs are plain objects. */
  buffer<T extends ElementType>(
    data: TypedArray | NoInfer<ListOf<T>>,
    options: DataOptions & { type: T },
  ): Buffer<T>;
  /** A buffer with these contents, of the array's own type. */
  buffer<Data extends TypedArray | Uint8ClampedArray>(
    data: Data,
    options?: DataOptions,
  ): Buffer<ScalarOf<Data>>;
  /** The app's buffer, with no copy. The runtime never destroys it, and all its wrappers share their hazards. */
  buffer<T extends ElementType>(gpuBuffer: GPUBuffer, options: WrapOptions<T>): Buffer<T>;
  buffer(first: unknown, second?: unknown, third?: unknown, ...surplus: []): Buffer {
    if (typeof first === 'string' || first instanceof StructType) {
      checkNoSurplus('buffer(type, shape, options?)', surplus, 'give a shape as one list');
      return this.#allocate(first, second, options(third, 'label').label);
    }
    if (!isTypedArray(first) && !Array.isArray(first)) {
      if (!isWebGpu(first, 'GPUBuffer'))
        refuse('the first argument', 'a type, an array or a GPUBuffer', first);
      checkNoSurplus('buffer(gpuBuffer, options)', [third, ...surplus], 'put all the options in one object');
      return this.#wrap(first as GPUBuffer, second);
    }
    checkNoSurplus('buffer(data, options?)', [third, ...surplus], 'put all the options in one object');
    const {
      type = scalarOf(first),
      shape,
      label,
      memory,
    } = options(second, 'type', 'shape', 'label', 'memory');
    if (type === undefined) {
      throw new KernelGraphError(
        'argument',
        "this array has no element type of its own; give 'type' and a plain array",
      );
    }
    const facts = factsOf(type);
    const bytes = toBytes(facts, first);
    const extents = shape === undefined ? Math.ceil(bytes.length / facts.hostStride) : shape;
    if (choice('memory', memory, ['host', 'device', 'shared'], 'device') > 0)
      return this.#allocate(type, extents, label, bytes);
    if (facts.scalar && Array.isArray(first)) refuse(`host memory of ${facts.name}`, 'a typed array', first);
    return this.#allocate(type, extents, label, undefined, new HostCopy(facts, first as HostArray));
  }

  #wrap(wrapped: GPUBuffer, given: unknown): Buffer {
    const { type, shape, byteOffset = 0 } = options(given, 'type', 'shape', 'byteOffset');
    const { handle } = factsOf(type);
    const extents = numbers(putOptionalShape([], 'shape', shape));
    const made = wasm.wrap_buffer(this.handle, wrapped, handle, extents, natural('byteOffset', byteOffset));
    return new Buffer(type as ElementType, made, { isDisposed: false, wrapped });
  }

  #allocate(type: unknown, shape: unknown, label: unknown, bytes?: Uint8Array, host?: HostCopy): Buffer {
    const { handle } = factsOf(type);
    const extents = numbers(putShape([], 'shape', shape));
    return new Buffer(
      type as ElementType,
      wasm.buffer(this.handle, handle, extents, optionalText('label', label), bytes, host),
    );
  }

  /** A view of the app's texture. The parameter that it is given to settles what the options leave open. */
  texture(gpuTexture: GPUTexture, view?: ViewOptions, ...surplus: []): Texture {
    checkNoSurplus('texture(gpuTexture, view?)', surplus, 'put all the options in one object');
    if (!isWebGpu(gpuTexture, 'GPUTexture')) refuse('the texture', 'a GPUTexture', gpuTexture);
    wasm.check_usable(this.handle);
    return new Texture(gpuTexture, checkedView(view));
  }

  async #compile(source: unknown, given: unknown, surplus: [], isShader: boolean): Promise<Kernel & Shader> {
    checkNoSurplus(isShader ? 'shader(source, options?)' : 'kernel(source, options?)', surplus);
    const { entry, ...rest } = options(given, 'entry', 'name', 'imports');
    const compiling = wasm.compile(
      this.handle,
      ...checkedSource(source, rest),
      optionalText('entry', entry),
      isShader,
    );
    const { kernel, types } = (await compiling) as { kernel: KernelFacts; types: TypeFacts[] };
    return callable(kernel, structsByName(types), isShader);
  }

  /** Compiles a source in the kernel language. A literal source gives the arguments their names and types. */
  kernel<Source extends string, Entry extends string = never, const Modules extends Imports = []>(
    source: Source,
    sourceOptions?: SourceOptions<Modules, Entry>,
  ): Promise<Kernel<ArgumentsOf<Source, Entry, Modules>, StructsOf<Source, Modules>>>;
  kernel(source: string, sourceOptions?: SourceOptions, ...surplus: []): Promise<unknown> {
    return this.#compile(source, sourceOptions, surplus, false);
  }

  /** Compiles a plain WGSL compute shader, unchanged. */
  shader<Source extends string, const Modules extends Imports = []>(
    source: Source,
    sourceOptions?: SourceOptions<Modules>,
  ): Promise<Shader<StructsOf<Source, Modules>>>;
  shader(source: string, sourceOptions?: SourceOptions, ...surplus: []): Promise<unknown> {
    return this.#compile(source, sourceOptions, surplus, true);
  }

  /** Compiles every kernel of a source. It may have none, and only declare things for others to import. */
  module<Source extends string, const Modules extends Imports = []>(
    source: Source,
    moduleOptions?: ModuleOptions<Modules>,
  ): Promise<ModuleOf<Source, Modules>>;
  async module(source: string, moduleOptions?: ModuleOptions, ...surplus: []): Promise<unknown> {
    checkNoSurplus('module(source, options?)', surplus);
    const checked = checkedSource(source, options(moduleOptions, 'name', 'imports'));
    return new Module(await wasm.compile_module(this.handle, ...checked));
  }

  /** A buffer that executables can swap between runs, for another of its type. */
  param<T extends ElementType>(buffer: Buffer<T>): ResourceParam<Buffer<T>>;
  /** The same for a texture. */
  param(texture: AnyTexture): ResourceParam<AnyTexture>;
  /** A value that executables can change between runs. */
  param(value: Value): Param;
  /** The same for a sampler or a video's frame. */
  param<Opaque extends GPUSampler | GPUExternalTexture>(resource: Opaque): ResourceParam<Opaque>;
  param(value: unknown, ...surplus: []): Param | ResourceParam {
    checkNoSurplusButIndex('param(value)', value, surplus, 'give a vector or a matrix as one list');
    const handle = wasm.param(this.handle, numbers(settingOf(value).wire));
    return isResource(value) ? new ResourceParam(handle) : new Param(handle);
  }

  /** A graph with no nodes. */
  graph(...surplus: []): Graph {
    checkNoSurplus('graph()', surplus, 'add commands to the graph that it gives');
    return new Graph(this, wasm.graph(this.handle));
  }

  /** @internal */
  executable(handle: number, attached: unknown): Executable {
    return new Executable(this, handle, attached);
  }

  /** The graph of all that `submits` submits. None of it runs. */
  record(submits: () => unknown, ...surplus: []): Graph {
    checkNoSurplus('record(submits)', surplus);
    if (typeof submits !== 'function') refuse('what is recorded', 'a function', submits);
    const isAsync = (): KernelGraphError =>
      new KernelGraphError('recording', 'record() takes no async function; await what it needs first');
    if (isOneOf(submits, 'AsyncFunction')) throw isAsync();
    const graph = this.graph();
    graph.beginRecording();
    try {
      if (submits() instanceof Promise) throw isAsync();
    } finally {
      if (this.recording === graph) graph.endRecording();
    }
    return graph;
  }

  /** Runs the command after all that was submitted before, or adds it to the graph that is recording. */
  submit(command: Command, submitOptions?: { after?: readonly Event[] }, ...surplus: []): Event {
    checkOneCommand('submit(command, options?)', submitOptions, surplus);
    const { after } = options(submitOptions, 'after');
    const events =
      after === undefined
        ? undefined
        : Array.from(list('after', after), (event) => instance('each of after', event, Event));
    const { wire, attachments, kept } = encode(command);
    const ticket = wasm.submit(
      this.handle,
      numbers(wire),
      attachments,
      events && numbers(events.flatMap((event) => event.numbers)),
    );
    return new Event(this, ticket, this.recording?.added(~ticket, kept));
  }

  /** Sends submitted work to the GPU now, and not at the end of the microtask. */
  flush(...surplus: []): void {
    checkNoSurplus('flush()', surplus);
    wasm.flush(this.handle);
  }

  /** Waits for everything submitted so far. Rejects if work failed whose event has not reported that. */
  async finish(...surplus: []): Promise<void> {
    checkNoSurplus('finish()', surplus, 'to wait for one submission, await the done of its event');
    await wasm.wait(this.handle, undefined);
  }
}
