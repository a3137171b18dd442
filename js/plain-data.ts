// Plain arrays and objects to bytes and back, by a layout that the wasm describes. Only JavaScript can walk its own
// objects quickly. The wasm still packs whatever does not plainly fit, and words the errors.

import { isPlainObject } from './check.js';
import { typedArray, type Scalar, type TypeFacts } from './element-type.js';
import * as wasm from './wasm/kernelgraph.js';
import { numbers, putValue } from './wire.js';

type Layout =
  | Scalar
  | { members: [name: string, offset: number, layout: Layout][] }
  /** A matrix is read as one flat list. */
  | { element: Layout; count: number; stride: number; isFlat: boolean };

type Reader = (at: number) => unknown;
/** Says whether the value plainly fits. */
type Writer = (value: unknown, at: number) => boolean;

const PIECE_BYTES = 16_384;

const layouts = new WeakMap<TypeFacts, Layout>();

function layoutOf(type: TypeFacts): Layout {
  if (!layouts.has(type)) layouts.set(type, JSON.parse(wasm.layout(type.handle)) as Layout);
  return layouts.get(type) as Layout;
}

/** The numbers in `memory`, and how far to shift a byte's place for theirs. */
function numbersIn(scalar: Scalar, memory: ArrayBufferLike): [unknown[], number] {
  const array = typedArray(scalar, memory);
  return [array as unknown as unknown[], Math.log2(array.BYTES_PER_ELEMENT)];
}

function reader(layout: Layout, memory: ArrayBufferLike): Reader {
  if (typeof layout === 'string') {
    const [array, shift] = numbersIn(layout, memory);
    return (at) => array[at >>> shift];
  }
  if ('members' in layout) {
    const members = layout.members.map(([name, offset, inner]) => ({
      name,
      offset,
      read: reader(inner, memory),
    }));
    const blank = Object.fromEntries<unknown>(members.map(({ name }) => [name, undefined]));
    return (at) => {
      const record = { ...blank };
      for (const { name, offset, read } of members) record[name] = read(at + offset);
      return record;
    };
  }
  const { element, count, stride, isFlat } = layout;
  const read = reader(element, memory);
  if (count === 3 && !isFlat) return (at) => [read(at), read(at + stride), read(at + 2 * stride)];
  return (at) => {
    const items = new Array<unknown>(count);
    for (let place = 0; place < count; place++) items[place] = read(at + place * stride);
    return isFlat ? items.flat() : items;
  };
}

function writer(layout: Layout, memory: ArrayBufferLike): Writer {
  if (typeof layout === 'string') {
    const [array, shift] = numbersIn(layout, memory);
    const kind = shift === 3 ? 'bigint' : 'number';
    // A float fits unless it overflows, and an integer unless it changes.
    return layout.startsWith('f')
      ? (value, at) =>
          typeof value === 'number' &&
          ((array[at >>> shift] = value), Math.abs(array[at >>> shift] as number) !== Infinity)
      : (value, at) => typeof value === kind && (array[at >>> shift] = value) === array[at >>> shift];
  }
  if ('members' in layout) {
    const members = layout.members.map(([name, offset, inner]) => ({
      name,
      offset,
      write: writer(inner, memory),
    }));
    return (value, at) => {
      if (!isPlainObject(value)) return false;
      let place = 0;
      // Members are mostly in the order declared, and engines read them fastest by this loop.
      for (const name in value) {
        const member =
          members[place]?.name === name ? members[place] : members.find((known) => known.name === name);
        if (!member?.write(value[name], at + member.offset)) return false;
        place++;
      }
      return place === members.length;
    };
  }
  const { element, count, stride } = layout;
  const write = writer(element, memory);
  return (value, at) => {
    if (!Array.isArray(value) || value.length !== count) return false;
    for (let place = 0; place < count; place++) if (!write(value[place], at + place * stride)) return false;
    return true;
  };
}

/** `bytes` must have their memory to themselves. */
export function unpack(type: TypeFacts, bytes: Uint8Array): unknown[] {
  const read = reader(layoutOf(type), bytes.buffer);
  const elements = new Array<unknown>(bytes.length / type.hostStride);
  for (let place = 0; place < elements.length; place++) elements[place] = read(place * type.hostStride);
  return elements;
}

export function pack(type: TypeFacts, data: readonly unknown[]): Uint8Array {
  const layout = layoutOf(type);
  const { length } = data;
  const { handle, hostStride } = type;
  // In pieces, so that a long list that is sparse or wrong is refused before it costs much memory.
  const count = Math.ceil(PIECE_BYTES / hostStride);
  let bytes = new Uint8Array();
  let write = writer(layout, new ArrayBuffer(0));
  for (let start = 0; start < length; start += count) {
    const end = Math.min(start + count, length);
    if (bytes.length < end * hostStride) {
      const grown = new Uint8Array(Math.min(64 * end, length) * hostStride);
      grown.set(bytes);
      bytes = grown;
      write = writer(layout, bytes.buffer);
    }
    let place = start;
    while (place < end && write(data[place], place * hostStride)) place++;
    if (place < end) {
      const rest = Array.from({ length: end - place }, (_, step) => data[place + step]);
      bytes.set(wasm.pack(handle, numbers(putValue([], 'the data', rest))), place * hostStride);
    }
  }
  return bytes;
}
