// Commands and values cross to the wasm as one list of numbers, which src/bindings/wire.rs reads.

import { choice, isPlainObject, natural, refuse } from './check.js';
import { KernelGraphError } from './error.js';
import { ValueTag } from './wasm/kernelgraph.js';

/** One, two or three extents, x fastest. */
export type Shape = number | readonly number[];

/** A number, a vector or matrix (by columns), an array or a struct. */
export type Value =
  | number
  | bigint
  | boolean
  | ArrayLike<number>
  | ArrayLike<bigint>
  | readonly Value[]
  | { readonly [member: string]: Value };

/** The same, where any part may be an `Other`. */
export type ValueWith<Other> =
  Value | Other | readonly ValueWith<Other>[] | { readonly [member: string]: ValueWith<Other> };

export type Wire = number[];

const MAX_VALUE_DEPTH = 32;
/** No value that a kernel takes has more parts. */
const MAX_VALUE_LENGTH = 16_384;
/** Lists that share their parts can be small and spell out to any size. */
const MAX_VALUE_NUMBERS = 2 ** 22;

export function putText(wire: Wire, text: string): void {
  wire.push(text.length);
  for (let place = 0; place < text.length; place++) wire.push(text.charCodeAt(place));
}

export function putShape(wire: Wire, name: string, shape: unknown): Wire {
  if (!Array.isArray(shape)) {
    wire.push(1, natural(name, shape));
    return wire;
  }
  if (shape.length < 1 || shape.length > 3) refuse(name, 'a number or a list of 1 to 3', shape, 'range');
  wire.push(shape.length);
  for (const extent of shape) wire.push(natural(name, extent));
  return wire;
}

export function putOptionalShape(wire: Wire, name: string, shape: unknown): Wire {
  if (shape !== undefined) return putShape(wire, name, shape);
  wire.push(0);
  return wire;
}

export function putFlag(wire: Wire, name: string, value: unknown): void {
  wire.push(choice(name, value, [false, true], false));
}

export function putOptionalNatural(wire: Wire, name: string, value: unknown): void {
  if (value === undefined) wire.push(0);
  else wire.push(1, natural(name, value));
}

export function isTypedArray(value: unknown): value is ArrayBufferView & ArrayLike<number | bigint> {
  return ArrayBuffer.isView(value) && !(value instanceof DataView);
}

/** Writes how many entries there are, then each name and what `put` writes for it. */
export function putEntries(
  wire: Wire,
  entries: Record<string, unknown>,
  put: (name: string, value: unknown) => void,
): void {
  const names = Object.keys(entries);
  wire.push(names.length);
  for (const name of names) {
    putText(wire, name);
    put(name, entries[name]);
  }
}

/** `putOther` may write a part that is no plain value, and says whether it did. */
export function putValue(
  wire: Wire,
  name: string,
  value: unknown,
  putOther?: (part: unknown) => boolean,
  depth = 0,
): Wire {
  if (typeof value === 'number' || typeof value === 'boolean') {
    wire.push(ValueTag.Number, Number(value));
  } else if (typeof value === 'bigint') {
    if (BigInt.asIntN(66, value) !== value) refuse(name, 'within 64 bits', value);
    wire.push(ValueTag.Integer, Number(value >> 32n), Number(BigInt.asUintN(32, value)));
  } else if (depth > MAX_VALUE_DEPTH || wire.length > MAX_VALUE_NUMBERS) {
    throw new KernelGraphError('argument', `${name} is too large, nests too deeply or contains itself`);
  } else if (Array.isArray(value) || isTypedArray(value)) {
    if (value.length > MAX_VALUE_LENGTH) refuse(name, 'a buffer, at this length', value);
    wire.push(ValueTag.List, value.length);
    for (let place = 0; place < value.length; place++)
      putValue(wire, name, value[place], putOther, depth + 1);
  } else if (isPlainObject(value)) {
    wire.push(ValueTag.Record);
    putEntries(wire, value, (member, item) => putValue(wire, `${name}.${member}`, item, putOther, depth + 1));
  } else if (!putOther?.(value)) {
    refuse(name, 'a number, a list or a plain object', value);
  }
  return wire;
}

/** The generated bindings copy from anything with a length, so a plain list needs no second copy. */
export function numbers(wire: Wire): Float64Array {
  return wire as unknown as Float64Array;
}
