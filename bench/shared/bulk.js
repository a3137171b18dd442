// What the fill and copy rows share: element types, sizes, and a check that reads only a few windows.
import { joined } from '../harness/data.js';

const ELEMENTS = [
  { type: 'f32', ArrayType: Float32Array, alsoOdd: true },
  { type: 'u32', ArrayType: Uint32Array },
  { type: 'i32', ArrayType: Int32Array },
  { type: 'f16', ArrayType: globalThis.Float16Array },
  { type: 'u8', ArrayType: Uint8Array, alsoOdd: true },
  { type: 'i8', ArrayType: Int8Array },
  { type: 'u16', ArrayType: Uint16Array, alsoOdd: true },
  { type: 'i16', ArrayType: Int16Array },
  { type: 'u64', ArrayType: BigUint64Array, scalar: BigInt },
  { type: 'i64', ArrayType: BigInt64Array, scalar: BigInt },
  { type: 'vec3f', ArrayType: Float32Array, components: 3 },
  { type: 'vec4f', ArrayType: Float32Array, components: 4 },
];

// The numbers in a window: a multiple of 3 and 4, so that it holds whole vectors and whole words.
const WINDOW_LENGTH = 48;

// A row of the tuned kernels' range, because one axis cannot hold enough groups.
const ROW_VECTORS = 2 ** 16;

/** One case for each element type, and for some a second that starts at element 1. */
export function bulkCases({ smoke, f16 }) {
  const bytes = (smoke ? 1 : 256) * 2 ** 20;
  return ELEMENTS.filter(({ type }) => f16 || type !== 'f16').flatMap(({ alsoOdd, ...element }) =>
    (alsoOdd ? [0, 1] : [0]).map((offset) => ({
      components: 1,
      scalar: Number,
      ...element,
      bytes,
      offset,
      name: `${element.type}${offset ? '-odd' : ''}`,
      work: `${bytes / 2 ** 20} MiB of ${element.type}${offset ? ', from an odd offset' : ''}`,
      // How much longer than the tuned kernel we may take. That kernel always works on whole, aligned vectors.
      allowance: offset ? 1.2 : 1.05,
    })),
  );
}

export const vectorRange = (bytes) => [ROW_VECTORS, bytes / 16 / ROW_VECTORS];

export const elementOf = ({ components, scalar }, value) =>
  components === 1 ? scalar(value) : Array(components).fill(value);

/** The numbers that a window of a buffer holds, when its n-th is `valueAt(n)`. */
export function windowData({ ArrayType, scalar }, valueAt) {
  return ArrayType.from({ length: WINDOW_LENGTH }, (_, n) => scalar(valueAt(n)));
}

/** Where the windows start in something of `length`: at its head, a quarter in, and at its tail. */
export const windowStarts = (length, windowLength) => [0, 4 * Math.floor(length / 16), length - windowLength];

export function bufferOf({ buffer }, { type, bytes }) {
  return buffer(type, Math.floor(bytes / buffer(type, 1).stride));
}

/** The windows of a kernelgraph buffer or slice, each as large as `data`. */
export function windowsOf(buffer, data, { components }) {
  const length = data.length / components;
  return windowStarts(buffer.length, length).map((start) => buffer.slice(start, start + length));
}

export const readWindows = async (windows) =>
  joined(await Promise.all(windows.map((window) => window.read())));

export async function readWindowsByHand(webgpu, buffer, data) {
  const starts = windowStarts(buffer.size, data.byteLength);
  return joined(
    await Promise.all(starts.map((start) => webgpu.read(buffer, data.constructor, start, data.byteLength))),
  );
}

/** The tuned fill, one vec4 for each item. It repeats the first 16 bytes of `data`. */
export async function tunedFill(webgpu, to, data) {
  const kernel = await webgpu.kernel({
    writes: { to: 'vec4u' },
    range: vectorRange(to.size),
    groupSize: [256, 1],
    body: `to[i] = vec4u(${new Uint32Array(data.buffer, 0, 4)});`,
  });
  return kernel({ to });
}
