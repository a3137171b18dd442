// The primitives in plain JavaScript. An element is `width` numbers of a typed array.
import { volume } from '../../random/elements.js';
import { OPERATORS } from '../../random/operators.js';
import { tabulate } from './data.js';

const ON_FLOATS = { add: (a, b) => a + b, mul: (a, b) => a * b, min: Math.min, max: Math.max };
const ON_BIG_INTEGERS = {
  ...ON_FLOATS,
  min: (a, b) => (a < b ? a : b),
  max: (a, b) => (a > b ? a : b),
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
};

export const isFloat = (ArrayType) => ArrayType.name.startsWith('Float');
export const isBig = (ArrayType) => ArrayType.name.startsWith('Big');

/** The least and the greatest value of a type. */
export function extremesOf(ArrayType) {
  if (isFloat(ArrayType)) return [-Infinity, Infinity];
  const count = 1n << BigInt(8 * ArrayType.BYTES_PER_ELEMENT);
  const least = ArrayType.name.includes('Uint') ? 0n : -count / 2n;
  return [least, least + count - 1n].map(isBig(ArrayType) ? BigInt : Number);
}

export function scanOnCpu(operator, data, { exclusive, Target, width }) {
  const convert = isBig(Target) ? BigInt : Number;
  const [least, greatest] = extremesOf(Target);
  const identity = convert({ mul: 1, min: greatest, max: least, and: -1 }[operator] ?? 0);
  const apply =
    (isBig(Target) ? ON_BIG_INTEGERS : isFloat(Target) ? ON_FLOATS : {})[operator] ??
    OPERATORS[operator].apply;
  const totals = new Target(width + data.length).fill(identity, 0, width);
  for (let i = 0; i < data.length; i++) totals[width + i] = apply(totals[i], convert(data[i]));
  return exclusive ? totals.subarray(0, data.length) : totals.subarray(width);
}

/** The elements at `places`, bit for bit. */
export function gather(data, places, width = 1) {
  const size = width * data.BYTES_PER_ELEMENT;
  const [from, to] = [new Uint8Array(data.buffer, data.byteOffset), new Uint8Array(places.length * size)];
  for (let byte = 0; byte < to.length; byte++)
    to[byte] = from[places[Math.floor(byte / size)] * size + (byte % size)];
  return new data.constructor(to.buffer);
}

export const flaggedPlaces = (flags) => [...flags.keys()].filter((place) => flags[place] !== 0);

function compareKeys(a, b, sign) {
  if (a !== a || b !== b) return Number(a !== a) - Number(b !== b);
  return sign * (a === b ? Number(Object.is(b, -0)) - Number(Object.is(a, -0)) : Number(a - b));
}

/** The places of the keys in their stable order. NaNs come last in either. */
export const sortedPlaces = (keys, descending) =>
  [...keys.keys()].sort((a, b) => compareKeys(keys[a], keys[b], descending ? -1 : 1));

// Every f32 is a whole multiple of 2⁻¹⁴⁹.
const exactly = (number) => BigInt(number * 2 ** 149);

export function histogramOnCpu(data, count, { min, max }) {
  const [low, high] = isFloat(data.constructor) ? [min, max].map(Math.fround) : [min, max];
  const [origin, width] = [exactly(low), exactly(high) - exactly(low)];
  const bins = new Uint32Array(count);
  for (const value of data.filter((value) => value >= low && value <= high)) {
    bins[Math.min(count - 1, Number(((exactly(value) - origin) * BigInt(count)) / width))] += 1;
  }
  return bins;
}

/** `operator` is 'min' or 'max'. */
export function placeOfBest(operator, data) {
  const best = data.reduce((a, b) => Math[operator](a, b), data[0]);
  return data.findIndex((value) => value === best || value !== value) >>> 0;
}

/** For each line along the axis, the places of its elements. */
export function linesAlong(shape, axis) {
  const pitch = volume(shape.slice(0, axis));
  const length = shape[axis];
  const firstOf = (line) => (line % pitch) + Math.floor(line / pitch) * pitch * length;
  return tabulate(Array, volume(shape.toSpliced(axis, 1)), (line) =>
    tabulate(Array, length, (k) => firstOf(line) + k * pitch),
  );
}

export function segmentsOf(offsets, length) {
  const ends = offsets.map((offset) => Math.min(offset, length));
  return tabulate(Array, ends.length - 1, (segment) =>
    tabulate(Array, ends[segment + 1] - ends[segment], (k) => ends[segment] + k),
  );
}

/** The transform by its definition, in doubles. */
export function dft(signal, shape, { axes = [...shape.keys()], inverse } = {}) {
  let values = Float64Array.from(signal);
  for (const axis of axes) {
    const n = shape[axis];
    const [cosines, sines] = [Math.cos, Math.sin].map((of) =>
      tabulate(Float64Array, n, (k) => of(((inverse ? 2 : -2) * Math.PI * k) / n) / (inverse ? n : 1)),
    );
    const next = new Float64Array(values.length);
    for (const line of linesAlong(shape, axis)) {
      for (let k = 0; k < n; k++) {
        for (let j = 0, turn = 0; j < n; j++, turn = (turn + k) % n) {
          next[2 * line[k]] += values[2 * line[j]] * cosines[turn] - values[2 * line[j] + 1] * sines[turn];
          next[2 * line[k] + 1] +=
            values[2 * line[j]] * sines[turn] + values[2 * line[j] + 1] * cosines[turn];
        }
      }
    }
    values = next;
  }
  return values;
}
