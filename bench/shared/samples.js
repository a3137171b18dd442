// Checks a long result by three windows of it, so that little is read back.
import { readAll, times } from '../harness/data.js';

const SAMPLE_LENGTH = 512;

/** Where the windows start in something of `length`: at its head, a quarter in, and at its tail. */
export const windowStarts = (length, windowLength) => [0, 4 * Math.floor(length / 16), length - windowLength];

export const windowsOf = (buffer, windowLength, length = buffer.length) =>
  windowStarts(length, windowLength).map((start) => buffer.slice(start, start + windowLength));

/** Reads windows of the type and size of the array `like`, from the first `bytes` of a `GPUBuffer`. */
export const readWindowsByHand = (webgpu, buffer, like, bytes = buffer.size) =>
  readAll(windowStarts(bytes / 4, like.byteLength / 4), (word) =>
    webgpu.read(buffer, like.constructor, 4 * word, like.byteLength),
  );

/** The samples of a result of `length` u32 whose element `i` is `valueAt(i)`. */
export const expectedSamples = (length, valueAt) =>
  windowStarts(length, SAMPLE_LENGTH).flatMap((start) =>
    times(SAMPLE_LENGTH, (offset) => valueAt(start + offset)),
  );

export const readSamples = (buffer, length) =>
  readAll(windowsOf(buffer, SAMPLE_LENGTH, length), (window) => window.read());

export const readSamplesByHand = (webgpu, buffer, length = buffer.size / 4) =>
  readWindowsByHand(webgpu, buffer, new Uint32Array(SAMPLE_LENGTH), 4 * length);
