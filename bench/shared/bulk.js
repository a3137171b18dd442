// What the fill and copy rows share: element types, sizes, and a check that reads only a few windows.
import { readAll } from '../harness/data.js';
import { windowsOf } from './samples.js';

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

export const elementOf = ({ components, scalar }, value) =>
  components === 1 ? scalar(value) : Array(components).fill(value);

/** The numbers that a window of a buffer holds, when its n-th is `valueAt(n)`. */
export function windowData({ ArrayType, scalar }, valueAt) {
  return ArrayType.from({ length: WINDOW_LENGTH }, (_, n) => scalar(valueAt(n)));
}

export function bufferOf({ buffer }, { type, bytes }) {
  return buffer(type, Math.floor(bytes / buffer(type, 1).stride));
}

/** The windows of a kernelgraph buffer or slice, each as large as `data`. */
export const windowsLike = (buffer, data, { components }) => windowsOf(buffer, data.length / components);

export const readWindows = (buffer, data, element) =>
  readAll(windowsLike(buffer, data, element), (window) => window.read());

/** The tuned fill, one vec4 for each item. It repeats the first 16 bytes of `data`. */
export async function tunedFill(webgpu, to, data) {
  const kernel = await webgpu.kernel({
    writes: { to: 'vec4u' },
    range: [to.size / 16],
    body: `to[i] = vec4u(${new Uint32Array(data.buffer, 0, 4)});`,
  });
  return kernel({ to });
}
