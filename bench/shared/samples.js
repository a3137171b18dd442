// Checks a long result of u32 by a few windows of it, so that little is read back.
import { joined, times } from '../harness/data.js';
import { readWindows, windowStarts } from './bulk.js';

const WINDOW_LENGTH = 512;

const startsIn = (length) => windowStarts(length, WINDOW_LENGTH);

/** The samples of a result of `length` whose element `i` is `valueAt(i)`. */
export const expectedSamples = (length, valueAt) =>
  startsIn(length).flatMap((start) => times(WINDOW_LENGTH, (offset) => valueAt(start + offset)));

export const readSamples = (buffer, length = buffer.length) =>
  readWindows(startsIn(length).map((start) => buffer.slice(start, start + WINDOW_LENGTH)));

export async function readSamplesByHand(webgpu, buffer, length = buffer.size / 4) {
  const read = (start) => webgpu.read(buffer, Uint32Array, 4 * start, 4 * WINDOW_LENGTH);
  return joined(await Promise.all(startsIn(length).map(read)));
}
