// Ways to lay a primitive's arrays out in buffers. Each array has a parent buffer, all of which is checked afterwards.
import { INTEGER_ARRAYS, volume } from '../../random/elements.js';
import { expectElements } from './expect.js';
import { buffer } from './runtime.js';

const ARRAYS = {
  ...INTEGER_ARRAYS,
  f16: globalThis.Float16Array,
  f32: Float32Array,
  u64: BigUint64Array,
  i64: BigInt64Array,
};

/** Of a scalar's name, or of one like `vec3<f32>`. */
export function factsOf(type) {
  const [, width = 1, scalar] = type.match(/^(?:vec(\d)<)?(\w+)/);
  return { ArrayType: ARRAYS[scalar], width: Number(width) };
}

const BACKGROUND_BYTE = 0x35;
const bytesOf = (array) => new Uint8Array(array.buffer, array.byteOffset, array.byteLength);

/** A part of a buffer, with a model of what the whole buffer must hold. */
class Placed {
  #parent;
  #model;
  #rows;

  /** `rows` lists the runs of elements that `partOf` selects, each as `[start, length]`. */
  constructor(type, data, { shape, rows, partOf }) {
    const { ArrayType, width } = factsOf(type);
    this.#rows = rows.map((row) => row.map((elements) => elements * width));
    this.#model = new ArrayType(width * volume(shape));
    bytesOf(this.#model).fill(BACKGROUND_BYTE);
    if (data) this.becomes(data);
    this.#parent = buffer(this.#model, { type, shape });
    this.part = partOf(this.#parent);
  }

  /** Notes that the part's first elements must now be `data`. */
  becomes(data) {
    let done = 0;
    for (const [start, length] of this.#rows) this.#model.set(data.subarray(done, (done += length)), start);
    return this;
  }

  async check(name, { bitwise } = {}) {
    const compared = [await this.#parent.read(), this.#model];
    expectElements(...(bitwise ? compared.map(bytesOf) : compared), { name });
  }
}

const placing = (layout) => (type, data) => new Placed(type, data, layout);

const sliceOf = (length, start, end) =>
  placing({
    shape: [start + length + 5],
    rows: [[start, length]],
    partOf: (parent) => parent.slice(start, end),
  });

/** An array of any shape: a whole buffer, or with `inRegion` a box within a larger one. */
export function placeBox(type, size, data, inRegion) {
  const origin = size.map(() => (inRegion ? 1 : 0));
  const shape = size.map((extent) => extent + (inRegion ? 3 : 0));
  const [width, height = 1, depth = 1] = size;
  const [left, top = 0, front = 0] = origin;
  const startOf = (row) =>
    left + shape[0] * (top + (row % height) + (shape[1] ?? 1) * (front + Math.floor(row / height)));
  const rows = Array.from({ length: height * depth }, (_, row) => [startOf(row), width]);
  return new Placed(type, data, { shape, rows, partOf: (parent) => parent.region(origin, size) });
}

/** Each takes a length, and gives a function that places an array of a type, with or without data. */
export const LAYOUTS = {
  'whole buffers': (length) => placing({ shape: [length], rows: [[0, length]], partOf: (parent) => parent }),
  slices: (length) => sliceOf(length, 3, 3 + length),
  regions(length) {
    const height = [7, 5, 3, 2, 1].find((rows) => length % rows === 0);
    const size = [length / height, height];
    const pitch = size[0] + 3;
    return placing({
      shape: [pitch, height + 2],
      rows: Array.from({ length: height }, (_, y) => [(y + 1) * pitch + 1, size[0]]),
      partOf: (parent) => parent.region([1, 1], size),
    });
  },
  'counted slices'(length) {
    const count = buffer(Uint32Array.of(length));
    // Room for several groups' work, some of which then have nothing to do.
    const shape = [2 * length + 9000];
    return placing({ shape, rows: [[0, length]], partOf: (parent) => parent.slice(0, count) });
  },
};
