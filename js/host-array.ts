// The caller's arrays to bytes in the host's layout, and back.

import { refuse } from './check.js';
import {
  ARRAY_NAMES,
  factsOf,
  typedArray,
  type Scalar,
  type TypedArray,
  type TypeFacts,
} from './element-type.js';
import { KernelGraphError } from './error.js';
import { pack, unpack } from './plain-data.js';
import { isTypedArray } from './wire.js';

export type HostArray = TypedArray | unknown[];

export function scalarOf(data: unknown): Scalar | undefined {
  // By name, as an array may come from another frame.
  const name = isTypedArray(data) && (data as TypedArray)[Symbol.toStringTag].replace('Clamped', '');
  return (Object.keys(ARRAY_NAMES) as Scalar[]).find((scalar) => ARRAY_NAMES[scalar] === name);
}

function typedBytes(type: TypeFacts, data: ArrayBufferView): Uint8Array {
  const given = scalarOf(data);
  const wanted = type.scalar;
  const areWords = [given, wanted].every((scalar) => scalar === 'i32' || scalar === 'u32');
  if (!wanted || (given !== wanted && !areWords)) {
    const array = wanted ? `a ${ARRAY_NAMES[wanted]}` : 'a plain array of objects';
    const name = (data as TypedArray)[Symbol.toStringTag];
    throw new KernelGraphError('type', `a buffer of ${type.name} takes ${array}, not a ${name}`);
  }
  if ((data.buffer as ArrayBuffer).detached) throw new KernelGraphError('argument', 'the array is detached');
  return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
}

/** A typed array's own bytes, or new ones for a plain array. */
export function toBytes(type: TypeFacts, data: unknown): Uint8Array {
  if (isTypedArray(data)) {
    const bytes = typedBytes(type, data);
    // WebGPU takes no memory that can change its size.
    return Reflect.get(bytes.buffer, 'resizable') || Reflect.get(bytes.buffer, 'growable')
      ? bytes.slice()
      : bytes;
  }
  if (!Array.isArray(data)) return refuse('the data', 'a typed array or a plain array', data);
  // Vectors may be listed one by one, or as all their numbers.
  return pack(type.scalar && typeof data[0] !== 'object' ? factsOf(type.scalar) : type, data);
}

/** `bytes` must have their memory to themselves. */
export function fromBytes(type: TypeFacts, bytes: Uint8Array): HostArray {
  return type.scalar ? typedArray(type.scalar, bytes.buffer) : unpack(type, bytes);
}

/** An array that stands for a buffer: a mapping, or host memory. The wasm calls these methods. */
export class HostCopy {
  constructor(
    readonly type: TypeFacts,
    readonly array: HostArray,
  ) {}

  bytes(): Uint8Array {
    return toBytes(this.type, this.array);
  }

  replace(bytes: Uint8Array): void {
    const { array, type } = this;
    if (!Array.isArray(array)) return typedBytes(type, array).set(bytes);
    for (const [place, element] of fromBytes(type, bytes).entries()) array[place] = element;
  }

  detach(): void {
    if (Array.isArray(this.array)) this.array.length = 0;
    // Node.js 20 has no `transfer` on an ArrayBuffer.
    else structuredClone(undefined, { transfer: [this.array.buffer] });
  }
}
