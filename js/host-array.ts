// The caller's arrays to bytes in the host's layout, and back.

import { refuse } from './check.js';
import { factsOf, type Scalar, type TypedArray, type TypeFacts } from './element-type.js';
import { KernelGraphError } from './error.js';
import * as wasm from './wasm/kernelgraph.js';
import { isTypedArray, numbers, putValue } from './wire.js';

export type HostArray = TypedArray | unknown[];

const ARRAY_NAMES = {
  f32: 'Float32Array',
  i32: 'Int32Array',
  u32: 'Uint32Array',
  f16: 'Float16Array',
  u8: 'Uint8Array',
  i8: 'Int8Array',
  u16: 'Uint16Array',
  i16: 'Int16Array',
  u64: 'BigUint64Array',
  i64: 'BigInt64Array',
} as const;

/** The elements in each piece in which a plain array passes through wasm memory. */
const pieceOf = (type: TypeFacts): number => Math.ceil(16_384 / type.hostStride);

export function scalarOf(data: unknown): Scalar | undefined {
  // By name, as an array may come from another frame.
  const name = isTypedArray(data) && (data as TypedArray)[Symbol.toStringTag].replace('Clamped', '');
  return (Object.keys(ARRAY_NAMES) as Scalar[]).find((scalar) => ARRAY_NAMES[scalar] === name);
}

function typedBytes(type: TypeFacts, data: ArrayBufferView): Uint8Array {
  const [given, wanted] = [scalarOf(data), type.scalar];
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
  if (isTypedArray(data)) return typedBytes(type, data);
  if (!Array.isArray(data)) return refuse('the data', 'a typed array or a plain array', data);
  // Vectors may be listed one by one, or as all their numbers.
  const item = type.scalar && typeof data[0] !== 'object' ? factsOf(type.scalar) : type;
  const pieces: Uint8Array[] = [];
  const count = pieceOf(item);
  for (let start = 0; start < data.length; start += count) {
    pieces.push(wasm.pack(item.handle, numbers(putValue([], 'the data', data.slice(start, start + count)))));
  }
  const bytes = new Uint8Array(data.length * item.hostStride);
  for (const [place, piece] of pieces.entries()) bytes.set(piece, place * count * item.hostStride);
  return bytes;
}

/** `bytes` must have their memory to themselves. */
export function fromBytes(type: TypeFacts, bytes: Uint8Array): HostArray {
  if (type.scalar) {
    const TypedArray = globalThis[ARRAY_NAMES[type.scalar]] as new (memory: ArrayBufferLike) => TypedArray;
    return new TypedArray(bytes.buffer);
  }
  const [pieces, size]: [unknown[][], number] = [[], pieceOf(type) * type.hostStride];
  for (let start = 0; start < bytes.length; start += size) {
    pieces.push(wasm.unpack(type.handle, bytes.subarray(start, start + size)) as unknown[]);
  }
  return pieces.flat();
}

/** An array that stands for a buffer: a mapping, or host memory. The wasm calls these methods. */
export class Loan {
  constructor(
    readonly type: TypeFacts,
    readonly array: HostArray,
  ) {}

  bytes(): Uint8Array {
    return toBytes(this.type, this.array);
  }

  replace(bytes: Uint8Array): void {
    const { array, type } = this;
    if (!Array.isArray(array)) return this.bytes().set(bytes);
    for (const [place, element] of fromBytes(type, bytes).entries()) array[place] = element;
  }

  detach(): void {
    if (Array.isArray(this.array)) this.array.length = 0;
    else (this.array.buffer as ArrayBuffer).transfer(0);
  }
}
