// Seeded inputs, so that every contender and every run gets the same.

/** Gives a generator of numbers in [0, 1): a linear congruential one, of which only the high bits are used. */
export function seededRandom(seed) {
  let state = Math.imul(seed, 0x9e3779b9);
  return () => {
    state = Math.imul(state, 1664525) + 1013904223;
    return (state >>> 8) / 2 ** 24;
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

export const joined = (arrays) => arrays.flatMap((array) => [...array]);

export const grouped = (count) => count.toLocaleString('en');
