// Problems for the commands that take shapes or segments, with plain references. Each gives its `command`, that
// command's `args` by name, and a `check`.
import { accumulate, matmul, reduce, scan } from 'kernelgraph';
import { volume } from '../../random/elements.js';
import { Random } from '../../random/random.js';
import { tabulate } from './data.js';
import { factsOf, LAYOUTS, placeBox } from './layouts.js';
import { gather, isFloat, linesAlong, scanOnCpu, segmentsOf } from './on-cpu.js';
import { noise, problemOf, scanInput } from './problems.js';
import { buffer } from './runtime.js';

const titleOf = (settings) => JSON.stringify({ ...settings, offsets: undefined });

/** Floats are small whole numbers, whose sums are exact in any order. */
function numbers(random, type, length) {
  const { ArrayType, width } = factsOf(type);
  return isFloat(ArrayType)
    ? tabulate(ArrayType, length * width, () => random.between(-3, 3))
    : noise(random, type, length);
}

/** `a` is m × k and `b` is k × n. `depths` are theirs, and `lines` names the arrays that have one axis. */
export function productProblem(settings) {
  const { m, k, n, depths = [], lines = [], type = 'i32', rightType = type, target = type } = settings;
  const { transposeA, transposeB, accumulates, inRegion } = settings;
  const random = new Random(m + k + n);
  const batch = Math.max(1, ...depths);
  const shapeOf = (name, sides, depth) =>
    lines.includes(name) ? [volume(sides)] : depth > 1 ? [...sides, depth] : sides;
  const aShape = shapeOf('a', transposeA ? [m, k] : [k, m], depths[0]);
  const bShape = shapeOf('b', transposeB ? [k, n] : [n, k], depths[1]);
  const left = numbers(random, type, volume(aShape));
  const right = numbers(random, rightType, volume(bShape));
  const old = numbers(random, target, batch * m * n);
  const multiply = isFloat(old.constructor) ? (x, y) => x * y : Math.imul;
  const results = old.map((before, place) => {
    const [column, row, plane] = [place % n, Math.floor(place / n) % m, Math.floor(place / n / m)];
    let sum = accumulates ? before : 0;
    for (let term = 0; term < k; term++) {
      const x = left[(depths[0] > 1 ? plane * m * k : 0) + (transposeA ? term * m + row : row * k + term)];
      const y =
        right[(depths[1] > 1 ? plane * n * k : 0) + (transposeB ? column * k + term : term * n + column)];
      sum += multiply(x, y);
    }
    return sum;
  });
  const a = placeBox(type, aShape, left, inRegion);
  const b = placeBox(rightType, bShape, right, inRegion);
  const to = placeBox(target, shapeOf('to', [n, m], batch), old, inRegion).becomes(results);
  const command = matmul(a.part, b.part, accumulates ? accumulate(to.part) : to.part, {
    transposeA,
    transposeB,
  });
  return problemOf(titleOf(settings), { arrays: { a, b, to }, command });
}

/** The input of a reduction or a scan, which has a `shape` and an `axis`, or else a `length` and `offsets`. */
function partsOf(settings) {
  const { shape, axis, offsets, length = volume(shape), layout = 'whole buffers', inRegion } = settings;
  const { operator = 'add', type = 'i32', target = type } = settings;
  const data = scanInput(new Random(length), operator, type, length);
  const place = (type, data, size = shape ?? [length]) =>
    offsets ? LAYOUTS[layout](size[0])(type, data) : placeBox(type, size, data, inRegion);
  const { ArrayType: Target, width } = factsOf(target);
  const bounds = offsets && { offsets: place('u32', Uint32Array.from(offsets), [offsets.length]) };
  return {
    operator,
    target,
    data,
    place,
    Target,
    width,
    from: place(type, data),
    parts: offsets ? segmentsOf(offsets, length) : linesAlong(shape, axis),
    bounds,
    options: offsets ? { offsets: bounds.offsets.part } : { axis },
  };
}

export function reductionProblem(settings) {
  const { operator, target, data, place, Target, width, from, bounds, parts, options } = partsOf(settings);
  const { shape, axis, accumulates } = settings;
  const old = scanInput(new Random(1), operator, target, parts.length);
  const totals = new Target(old.length);
  for (const [part, places] of parts.entries()) {
    const before = accumulates ? old.subarray(part * width, (part + 1) * width) : [];
    const values = [...before, ...gather(data, places, width), ...Array(width).fill(0)];
    // The exclusive scan of one more element ends with the total.
    totals.set(scanOnCpu(operator, values, { exclusive: true, Target, width }).slice(-width), part * width);
  }
  const to = place(target, old, shape?.length > 1 ? shape.toSpliced(axis, 1) : [parts.length]).becomes(
    totals,
  );
  const command = reduce(operator, from.part, accumulates ? accumulate(to.part) : to.part, options);
  return problemOf(titleOf(settings), { arrays: { from, to, ...bounds }, command });
}

export function scanProblem(settings) {
  const { operator, target, data, place, Target, width, from, bounds, parts, options } = partsOf(settings);
  const { exclusive = false, inPlace } = settings;
  const results = inPlace ? data.slice() : scanInput(new Random(1), operator, target, data.length / width);
  const to = inPlace ? from : place(target, results);
  for (const places of parts) {
    const totals = scanOnCpu(operator, gather(data, places, width), { exclusive, Target, width });
    places.forEach((place, k) => results.set(totals.subarray(k * width, (k + 1) * width), place * width));
  }
  to.becomes(results);
  const command = scan(operator, from.part, to.part, { ...options, exclusive });
  return problemOf(titleOf(settings), { arrays: { from, to, ...bounds }, command });
}

export function signalOf(shape) {
  const random = new Random(volume(shape));
  const data = tabulate(Float32Array, 2 * volume(shape), () => random.between(-1e6, 1e6) / 1e6);
  return { data, from: buffer(data, { type: 'vec2f', shape }) };
}

/** The root mean square of the differences, over that of the expected numbers. */
export function relativeError(actual, expected) {
  const squares = (numberAt) => expected.reduce((total, _, place) => total + numberAt(place) ** 2, 0);
  return Math.sqrt(squares((place) => actual[place] - expected[place]) / squares((place) => expected[place]));
}
