// Round values between two ends, and labels that tell them apart.

import type { Scalar } from '../document/buffer-data.js';

/** Past this, a label is written with an exponent if that is shorter. */
const PLAIN_CHARACTERS = 7;
/** A number keeps so many digits of a 64-bit integer. */
const EXACT_DIGITS = 15;
/** A span this small beside its ends has no room for round values between them. */
const NARROWEST = 1e-13;
/** An f32 of 0.1 is a little above 0.1, and should still get that tick. */
const SLACK = 1e-4;

/** The least of 1, 2 and 5 times a power of ten that is at least `rough`. */
function roundStep(rough: number): { digit: number; power: number } {
  const power = Math.floor(Math.log10(rough));
  const digit = [1, 2, 5].find((digit) => Number(`${digit}e${power}`) >= rough * (1 - SLACK));
  return digit ? { digit, power } : { digit: 1, power: power + 1 };
}

const wholeNumbers = (first: number, last: number): number[] =>
  Array.from({ length: last - first + 1 }, (_, offset) => first + offset);

/** About `count`, and at least two if `leastStep` allows. */
export function linearTicks(low: number, high: number, count: number, leastStep = 0): number[] {
  // Dividing first keeps the widest spans from overflowing.
  const rough = Math.max(high / count - low / count, leastStep);
  if (rough <= NARROWEST * Math.max(-low, high) || rough < 1e-300) return [low, high];
  const { digit, power } = roundStep(rough);
  const step = Number(`${digit}e${power}`);
  const slack = leastStep > 0 ? 0 : SLACK;
  const multiples = wholeNumbers(Math.ceil(low / step - slack), Math.floor(high / step + slack));
  const ticks = multiples.map((multiple) => Number(`${multiple * digit}e${power}`));
  return ticks.length > 1 || step <= leastStep ? ticks : linearTicks(low, high, count + 1, leastStep);
}

export function logTicks(low: number, high: number, count: number): number[] {
  const first = Math.ceil(Math.log10(low) - SLACK);
  const last = Math.floor(Math.log10(high) + SLACK);
  if (last <= first) return linearTicks(low, high, count).filter((tick) => tick > 0);
  return linearTicks(first, last, count, 1).map((power) => Number(`1e${power}`));
}

/** 64-bit integers may lie too close together for numbers to tell apart. */
export function bigTicks(low: bigint, high: bigint, count: number): bigint[] {
  const { digit, power } = roundStep(Math.max(1, Number(high - low) / count));
  const step = BigInt(digit) * 10n ** BigInt(power);
  const ticks: bigint[] = [];
  for (let tick = (low / step) * step; tick <= high; tick += step) if (tick >= low) ticks.push(tick);
  return ticks.length > 1 ? ticks : bigTicks(low, high, count + 1);
}

export const longest = (labels: readonly string[]): number =>
  Math.max(0, ...labels.map(({ length }) => length));

/** Every digit is kept. */
export function labelsOf(ticks: readonly Scalar[]): string[] {
  const plain = ticks.map(String);
  const isExact = plain.every((label) => label.replace(/0+$/, '').length <= EXACT_DIGITS);
  const withExponents = plain.map((label) => Number(label).toExponential().replace('e+0', ''));
  const isLong = longest(plain) > PLAIN_CHARACTERS || plain.some((label) => label.includes('e'));
  return isExact && isLong && longest(withExponents) <= longest(plain) ? withExponents : plain;
}
