import type { Holding } from './argument-types.js';
import { checkNoSurplus, isOneOf, natural } from './check.js';
import { factsOf, type ArrayOf, type ElementType, type StructType, type TypeFacts } from './element-type.js';
import { Resource } from './handle.js';
import { fromBytes, HostCopy, toBytes } from './host-array.js';
import type { InputOf } from './values.js';
import * as wasm from './wasm/kernelgraph.js';
import { numbers, putOptionalShape, putShape, type Shape, type Value } from './wire.js';

/** The elements of a buffer of `T` as a plain array. Numbers stand apart so that generic code can give them. */
export type ListOf<T extends ElementType> =
  readonly number[] | (T extends StructType ? readonly InputOf<T>[] : readonly Value[]);

/** What `write` takes for a buffer of `T`. */
export type DataOf<T extends ElementType> =
  | ArrayOf<T>
  | ListOf<T>
  | (T extends 'u8' ? Uint8ClampedArray : never)
  | (T extends 'u32' ? ImageBitmap | HTMLCanvasElement | OffscreenCanvas | VideoFrame : never);

/** A renderer that holds only the `GPUBuffer` must keep it from being collected and destroyed. */
const owners = new WeakMap<GPUBuffer, unknown>();

const PARTS_KEPT = 16;

/** What all parts of one allocation, or of one wrapper, share. */
interface Life {
  isDisposed: boolean;
  /** Set for a wrapper of the app's buffer. */
  readonly wrapped?: GPUBuffer;
}

export interface Buffer<T extends ElementType = ElementType> extends Holding<T> {}

/** Elements on the GPU: a whole allocation, or a slice, region or view of one. */
export class Buffer<T extends ElementType = ElementType> extends Resource {
  /** @internal */
  static readonly what = 'a buffer';

  /** One extent for each dimension, x fastest. For a slice that ends at a count, the most that it can be. */
  readonly shape: readonly number[];
  /** The number of elements. */
  readonly length: number;
  /** Where the first element lies in `gpuBuffer`. */
  readonly byteOffset: number;
  /** The bytes from one element to the next in `gpuBuffer`. */
  readonly stride: number;
  readonly #facts: TypeFacts;
  readonly #life: Life;
  /** A loop that takes the same parts each time gets the same objects, and so repeats its commands exactly. */
  #parts: Map<string, Buffer<T>> | undefined;

  /** @internal */
  constructor(
    readonly type: T,
    made: Float64Array,
    life: Life = { isDisposed: false },
  ) {
    super(made[0]);
    const shape = [made[2], made[3], made[4]].slice(0, made.length - 2);
    this.#life = life;
    this.#facts = factsOf(type);
    this.shape = Object.freeze(shape);
    this.length = shape.reduce((length, extent) => length * extent);
    this.byteOffset = made[1];
    this.stride = this.#facts.stride;
  }

  /** For a renderer. It stays the same for the buffer's life. Call `flush` before drawing from it. */
  get gpuBuffer(): GPUBuffer {
    const buffer = wasm.gpu_buffer(this.handle) as GPUBuffer;
    if (this.#life.wrapped) return this.#life.wrapped;
    owners.set(buffer, this);
    return buffer;
  }

  /** A copy of the contents, as they are after all that was submitted before this call. */
  async read(...surplus: []): Promise<ArrayOf<T>> {
    checkNoSurplus('read()', surplus, 'to read a part, take a slice or a region first');
    return fromBytes(this.#facts, (await wasm.read(this.handle)) as Uint8Array) as ArrayOf<T>;
  }

  /** Replaces the contents, after all that was submitted before. The data is taken at the call. */
  write(data: DataOf<T>, ...surplus: []): void {
    checkNoSurplus('write(data)', surplus, 'to write a part, take a slice or a region first');
    if (isOneOf(data, 'ImageBitmap', 'HTMLCanvasElement', 'OffscreenCanvas', 'VideoFrame'))
      wasm.write_image(this.handle, data);
    else wasm.write(this.handle, toBytes(this.#facts, data));
  }

  /** The contents, to read and change. The next GPU use takes them back and detaches the array. */
  async map(...surplus: []): Promise<ArrayOf<T>> {
    checkNoSurplus('map()', surplus, 'to map a part, take a slice or a region first');
    const wrap = (bytes: Uint8Array): HostCopy => new HostCopy(this.#facts, fromBytes(this.#facts, bytes));
    return ((await wasm.map(this.handle, wrap)) as HostCopy).array as ArrayOf<T>;
  }

  override dispose(...surplus: []): void {
    super.dispose(...surplus);
    this.#life.isDisposed = true;
  }

  #part(name: string, make: () => Float64Array): Buffer<T> {
    const parts = (this.#parts ??= new Map<string, Buffer<T>>());
    let part = parts.get(name);
    if (!part || this.#life.isDisposed) {
      if (parts.size >= PARTS_KEPT) parts.clear();
      parts.set(name, (part = new Buffer(this.type, make(), this.#life)));
    }
    return part;
  }

  /** The elements from `start` up to `end`, which may be a one-element `u32` buffer that the GPU sets. */
  slice(start = 0, end: number | Buffer<'u32'> = this.length, ...surplus: []): Buffer<T> {
    checkNoSurplus('slice(start?, end?)', surplus);
    const last = end instanceof Buffer ? 0 : natural('end', end);
    const count = end instanceof Buffer ? end.handle : undefined;
    const first = natural('start', start);
    if (end instanceof Buffer && (!(#life in end) || end.#life.isDisposed)) this.#parts = undefined;
    return this.#part(`${first}:${last}:${count}`, () => wasm.slice(this.handle, first, last, count));
  }

  /** A box of elements, with as many dimensions as the buffer has. */
  region(origin: Shape, size: Shape, ...surplus: []): Buffer<T> {
    checkNoSurplus('region(origin, size)', surplus, 'give the origin and the size as one list each');
    const both = putShape(putShape([], 'origin', origin), 'size', size);
    return this.#part(both.join(), () => wasm.region(this.handle, numbers(both)));
  }

  /** The same bytes as another type or shape. */
  view<U extends ElementType>(type: U, shape?: Shape, ...surplus: []): Buffer<U> {
    checkNoSurplus('view(type, shape?)', surplus, 'give a shape as one list');
    const extents = numbers(putOptionalShape([], 'shape', shape));
    return new Buffer(type, wasm.view(this.handle, factsOf(type).handle, extents), this.#life);
  }
}
