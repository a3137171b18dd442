// What buffers hold at the start, and how the host sees them. A buffer that `isViewed` is made and read as words, so
// its padding starts with noise and is compared. Any other shows only its elements.

import {
  ARRAYS,
  familyOf,
  isScalar,
  layoutOf,
  randomScalar,
  randomValue,
  STRUCTS,
  toHost,
  valueOf,
  volume,
} from '../elements.js';
import { Random } from '../random.js';
import { Elements, Storage } from './storage.js';

export const bytesOf = ({ type, shape }) => volume(shape) * layoutOf(type).stride;

/** Padding that may be read as a float must hold a small one. */
const wordsOf = ({ type }, storage) => storage.arrays[familyOf(type) === 'float' ? 'f32' : 'u32'];

/** The array that the package takes and gives for these values. */
export function hostData(type, values) {
  if (STRUCTS[type]) return values.map((value) => toHost(type, value));
  return ARRAYS[layoutOf(type).scalars[0]].from(isScalar(type) ? values : values.flat(2));
}

export function hostArray(buffer, storage) {
  if (buffer.isViewed) return wordsOf(buffer, storage).slice();
  return hostData(buffer.type, new Elements(storage, buffer.type, buffer.shape).toArray());
}

export function noisyValues({ type, length }, seed) {
  const random = new Random(seed);
  return Array.from({ length }, () => randomValue(random, type));
}

/** Fills a buffer's storage from its seed. */
export function withNoise(buffer, storage = new Storage(bytesOf(buffer))) {
  const random = new Random(buffer.seed);
  const draw = (scalar) => (scalar === 'f32' ? randomScalar(random, scalar) : random.bits());
  if (buffer.isViewed) {
    const words = wordsOf(buffer, storage);
    words.set(words.map(() => draw(words instanceof Float32Array ? 'f32' : 'u32')));
  }
  const elements = new Elements(storage, buffer.type, buffer.shape);
  elements.assign(Array.from({ length: elements.length }, () => valueOf(buffer.type, draw)));
  return storage;
}
