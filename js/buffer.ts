import { isOneOf, natural } from './check.js';
import { factsOf, type ArrayOf, type ElementType, type TypeFacts } from './element-type.js';
import { Resource } from './handle.js';
import { fromBytes, Loan, toBytes } from './host-array.js';
import * as wasm from './wasm/kernelgraph.js';
import { numbers, putOptionalShape, putShape, type Shape, type Value } from './wire.js';

/** What `write` takes for a buffer of `T`. */
export type DataOf<T extends ElementType> =
  | ArrayOf<T>
  | readonly Value[]
  | (T extends 'u8' ? Uint8ClampedArray : never)
  | (T extends 'u32' ? ImageBitmap | HTMLCanvasElement | OffscreenCanvas | VideoFrame : never);

/** A renderer that holds only the `GPUBuffer` must keep it from being collected and destroyed. */
const owners = new WeakMap<GPUBuffer, unknown>();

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

  /** @internal */
  constructor(
    readonly type: T,
    made: unknown,
  ) {
    const { handle, shape, byteOffset } = made as { handle: number; shape: number[]; byteOffset: number };
    super(handle);
    this.#facts = factsOf(type);
    this.shape = Object.freeze(shape);
    this.length = shape.reduce((length, extent) => length * extent);
    this.byteOffset = byteOffset;
    this.stride = this.#facts.stride;
  }

  /** For a renderer. It stays the same for the buffer's life. Call `flush` before drawing from it. */
  get gpuBuffer(): GPUBuffer {
    const buffer = wasm.gpu_buffer(this.handle) as GPUBuffer;
    owners.set(buffer, this);
    return buffer;
  }

  /** A copy of the contents, as they are after all that was submitted before this call. */
  async read(): Promise<ArrayOf<T>> {
    return fromBytes(this.#facts, (await wasm.read(this.handle)) as Uint8Array) as ArrayOf<T>;
  }

  /** Replaces the contents, after all that was submitted before. The data is taken at the call. */
  write(data: DataOf<T>): void {
    if (isOneOf(data, 'ImageBitmap', 'HTMLCanvasElement', 'OffscreenCanvas', 'VideoFrame'))
      wasm.write_image(this.handle, data);
    else wasm.write(this.handle, toBytes(this.#facts, data));
  }

  /** The contents, to read and change. The next GPU use takes them back and detaches the array. */
  async map(): Promise<ArrayOf<T>> {
    const lend = (bytes: Uint8Array): Loan => new Loan(this.#facts, fromBytes(this.#facts, bytes));
    return ((await wasm.map(this.handle, lend)) as Loan).array as ArrayOf<T>;
  }

  /** The elements from `start` up to `end`, which may be a one-element `u32` buffer that the GPU sets. */
  slice(start = 0, end: number | Buffer<'u32'> = this.length): Buffer<T> {
    const [last, count] = end instanceof Buffer ? [0, end.handle] : [natural('end', end), undefined];
    return new Buffer(this.type, wasm.slice(this.handle, natural('start', start), last, count));
  }

  /** A box of elements, with as many dimensions as the buffer has. */
  region(origin: Shape, size: Shape): Buffer<T> {
    const both = putShape(putShape([], 'origin', origin), 'size', size);
    return new Buffer(this.type, wasm.region(this.handle, numbers(both)));
  }

  /** The same bytes as another type or shape. */
  view<U extends ElementType>(type: U, shape?: Shape): Buffer<U> {
    const extents = numbers(putOptionalShape([], 'shape', shape));
    return new Buffer(type, wasm.view(this.handle, factsOf(type).handle, extents));
  }
}
