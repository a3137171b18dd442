// What the kernels of numbers.wgsl need to know of each type of scalar.
//
// Floats are loaded as bits, since WGSL may assume that no float is NaN. Integers are subtracted before they are
// rounded, so that large ones which lie close together stay apart.

import type { Scalar } from 'kernelgraph';
import type { Scalar as Exact } from '../../document/buffer-data.js';

export interface ScalarFacts {
  /** The type that its buffer is viewed as. */
  readonly stored: Scalar;
  /** The type that holds its values in a kernel. */
  readonly wide: 'f32' | 'u32' | 'i32' | 'u64' | 'i64';
  /** Declares `valueAt`, `floatBitsAt`, `isBelow` and `gap`. */
  readonly helpers: string;
}

/** `gap` gives a difference times this, so that it can neither overflow nor be too large to divide by. */
export const GAP_SCALE = 0.125;
export const LARGEST_F32 = 3.4028234663852886e38;

const floatHelpers = (stored: Scalar, toBits: string): string => `
  fn floatBitsAt(values: array<${stored}>, at: u32) -> u32 { let bits = values[at]; return ${toBits}; }
  fn valueAt(values: array<${stored}>, at: u32) -> f32 { return bitcast<f32>(floatBitsAt(values, at)); }
  fn isBelow(a: f32, b: f32) -> bool { return a < b; }
  // A driver would take a common factor out of the difference, so this works on the exponent.
  fn scaled(a: f32) -> f32 {
    const STEP = ${-Math.log2(GAP_SCALE)}u << 23;
    let bits = bitcast<u32>(a);
    return bitcast<f32>(select(0, bits - STEP, (bits & INFINITY) > STEP));
  }
  fn gap(a: f32, b: f32) -> f32 { return scaled(a) - scaled(b); }`;

const HALF_TO_BITS = `select(
  bitcast<u32>(unpack2x16float(bits).x), INFINITY | ((bits & 0x3ff) << 13), (bits & 0x7c00) == 0x7c00)`;

const integerHelpers = (stored: Scalar, wide: Scalar): string => `
  fn valueAt(values: array<${stored}>, at: u32) -> ${wide} { return values[at]; }
  fn floatBitsAt(values: array<${stored}>, at: u32) -> u32 { return bitcast<u32>(f32(values[at])); }
  fn isBelow(a: ${wide}, b: ${wide}) -> bool { return a < b; }
  fn gap(a: ${wide}, b: ${wide}) -> f32 {
    let distance = f32(u32(max(a, b)) - u32(min(a, b)));
    return ${GAP_SCALE} * select(distance, -distance, a < b);
  }`;

const longHelpers = (stored: Scalar, highWord: Scalar): string => `
  fn valueAt(values: array<${stored}>, at: u32) -> vec2u { return values[at]; }
  fn floatBitsAt(values: array<${stored}>, at: u32) -> u32 {
    return bitcast<u32>(gap(values[at], vec2u()) / ${GAP_SCALE});
  }
  fn isBelow(a: vec2u, b: vec2u) -> bool {
    return ${highWord}(a.y) < ${highWord}(b.y) || (a.y == b.y && a.x < b.x);
  }
  fn gap(a: vec2u, b: vec2u) -> f32 {
    let upper = select(a, b, isBelow(a, b));
    let lower = select(b, a, isBelow(a, b));
    let distance = 0x1p32 * f32(upper.y - lower.y - u32(upper.x < lower.x)) + f32(upper.x - lower.x);
    return ${GAP_SCALE} * select(distance, -distance, isBelow(a, b));
  }`;

export function factsOf(scalar: Scalar): ScalarFacts {
  if (scalar === 'f32') return { stored: 'u32', wide: 'f32', helpers: floatHelpers('u32', 'bits') };
  if (scalar === 'f16') return { stored: 'u16', wide: 'f32', helpers: floatHelpers('u16', HALF_TO_BITS) };
  const word = scalar.startsWith('i') ? 'i32' : 'u32';
  if (scalar === 'u64' || scalar === 'i64')
    return { stored: scalar, wide: scalar, helpers: longHelpers(scalar, word) };
  return { stored: scalar, wide: word, helpers: integerHelpers(scalar, word) };
}

export const clamp = (value: number, least: number, most: number): number =>
  Math.min(Math.max(value, least), most);

/** A value of the type that is as near to `number` as need be. */
export function nearest(wide: ScalarFacts['wide'], number: number): Exact {
  if (wide === 'f32') return Math.fround(clamp(number, -LARGEST_F32, LARGEST_F32));
  const size = 2 ** Number(wide.slice(1));
  const least = wide.startsWith('i') ? -size / 2 : 0;
  const whole = Math.floor(clamp(number, least, (least + size) * (1 - Number.EPSILON)));
  return wide.endsWith('64') ? BigInt(whole) : whole;
}

const ARRAYS = {
  f32: Float32Array,
  u32: Uint32Array,
  i32: Int32Array,
  u64: BigUint64Array,
  i64: BigInt64Array,
};

export const valuesIn = (wide: ScalarFacts['wide'], words: Uint32Array): ArrayLike<Exact> =>
  new ARRAYS[wide](words.slice().buffer);
