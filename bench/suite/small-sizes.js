// Sizes for a software adapter: between a program's two, and large enough for its kernels to outweigh their dispatch.

// Of the way from the smoke size to the full one, on a scale of logarithms.
const SHARE = 0.4;

const isPowerOfTwo = (number) => Number.isInteger(Math.log2(number));

/** Some programs need a size that is even, a power of two, or one more than that. */
function between(smoke, full) {
  if (Array.isArray(smoke)) return smoke.map((extent, axis) => between(extent, full[axis]));
  const size = smoke * (full / smoke) ** SHARE;
  const extra = [0, 1].find((more) => isPowerOfTwo(smoke - more) && isPowerOfTwo(full - more));
  if (extra !== undefined) return 2 ** Math.round(Math.log2(size - extra)) + extra;
  return smoke + 2 * Math.round((size - smoke) / 2);
}

export const smallSizes = ({ smoke, full }) =>
  Object.fromEntries(Object.keys(smoke).map((name) => [name, between(smoke[name], full[name])]));
