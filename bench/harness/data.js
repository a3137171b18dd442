// Seeded inputs, so that every contender and every run gets the same.

/** Gives a generator of numbers in [0, 1): a linear congruential one, of which only the high bits are used. */
export function seededRandom(seed) {
  // In a plain variable, most states would be allocated on the heap.
  const state = Uint32Array.of(Math.imul(seed, 0x9e3779b9));
  return () => {
    state[0] = Math.imul(state[0], 1664525) + 1013904223;
    return (state[0] >>> 8) / 2 ** 24;
  };
}

export function randomFloats(length, seed) {
  const random = seededRandom(seed);
  return new Float32Array(length).map(random);
}

/** A `[width, height]` grid of `valueAt(x, y)`, with x fastest. */
export const grid = (ArrayType, [width, height], valueAt) =>
  new ArrayType(width * height).map((_, i) => valueAt(i % width, Math.floor(i / width)));

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

export const lengthOf = (shape) => [shape].flat().reduce((length, extent) => length * extent);

export function sumOf(count, termAt) {
  let sum = 0;
  for (let k = 0; k < count; k++) sum += termAt(k);
  return sum;
}

export const joined = (arrays) => arrays.flatMap((array) => [...array]);

export const grouped = (count) => count.toLocaleString('en');

export const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([name, value]) => [name, change(value, name)]));

/** Gives a function that returns `first`, then `second`, then `first` again, so that every update is a change. */
export function alternating(first, second) {
  let turn = 0;
  return () => (turn++ % 2 === 0 ? first : second);
}

/** Like `mapValues`, for changes that run side by side. */
export async function mapValuesAsync(object, change) {
  const entries = Object.entries(object).map(async ([name, value]) => [name, await change(value)]);
  return Object.fromEntries(await Promise.all(entries));
}

export const readAll = async (sources, read) => joined(await Promise.all(sources.map(read)));

/** A constant too small to change a result, which no shader cache, not even the driver's, has seen. */
export const unseenConstant = () => (Math.random() * 1e-7).toExponential();
