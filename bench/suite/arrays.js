// The suite's inputs, and the arithmetic of its references on the CPU.
import { lengthOf, seededRandom, sumOf } from '../harness/data.js';

export { lengthOf, sumOf };

/** An array of `valueAt(x, y, z)` over `shape`, with x fastest. */
export function tabulate(shape, valueAt, ArrayType = Float64Array) {
  const [width, height = 1, depth = 1] = [shape].flat();
  const values = new ArrayType(width * height * depth);
  let index = 0;
  for (let z = 0; z < depth; z++) {
    for (let y = 0; y < height; y++) {
      for (let x = 0; x < width; x++) values[index++] = valueAt(x, y, z);
    }
  }
  return values;
}

/** Floats from `low` up to `high`. Sums of the default range cancel, so a lost term shows. */
export function floats(shape, seed, low = -1, high = 1) {
  const random = seededRandom(seed);
  const values = new Float32Array(lengthOf(shape));
  for (let i = 0; i < values.length; i++) values[i] = low + (high - low) * random();
  return values;
}

/** Whole numbers from zero up to `limit`. */
export function integers(shape, seed, limit, ArrayType = Uint32Array) {
  const random = seededRandom(seed);
  const values = new ArrayType(lengthOf(shape));
  for (let i = 0; i < values.length; i++) values[i] = limit * random();
  return values;
}

/** A matrix of `n`² floats that is well conditioned, and needs no pivoting. */
export function withHeavyDiagonal(n, seed) {
  const matrix = floats([n, n], seed);
  for (let i = 0; i < n; i++) matrix[i * n + i] += 3 * Math.sqrt(n);
  return matrix;
}

/** A sparse pattern with random columns: row `r` has the entries from `starts[r]` up to `starts[r + 1]`. */
export function sparseRows(rowLengths, seed) {
  const starts = new Uint32Array(rowLengths.length + 1);
  rowLengths.forEach((length, row) => (starts[row + 1] = starts[row] + length));
  return { starts, columns: integers(starts.at(-1), seed, rowLengths.length) };
}

/** The `[width, height]` product of a matrix with rows of `depth` and one with rows of `width`. */
export const productOf = (a, b, [width, height], depth) =>
  tabulate([width, height], (x, y) => sumOf(depth, (k) => a[y * depth + k] * b[k * width + x]));

/** `step` applied `count` times. It is also given the number of the pass. */
export function iterate(count, start, step) {
  let state = start;
  for (let pass = 0; pass < count; pass++) state = step(state, pass);
  return state;
}

export const clamp = (index, extent) => Math.min(Math.max(index, 0), extent - 1);

export const wrap = (index, extent) => (index + extent) % extent;

/** Whether `place` lies on the outermost layer of `shape`. */
export const isOnEdge = (place, shape) =>
  shape.some((extent, axis) => place[axis] === 0 || place[axis] === extent - 1);
