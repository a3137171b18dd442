// What each type of number can hold.

import type { Scalar } from '../../document/buffer-data.js';
import type { DocBuffer } from '../../document/schema.js';
import { repetitionOf } from '../../document/type-names.js';
import { textOf } from '../../engine/contents.js';

const INTEGER_RANGES = {
  i32: [-(2 ** 31), 2 ** 31],
  u32: [0, 2 ** 32],
  i64: [-(2 ** 63), 2 ** 63],
  u64: [0, 2 ** 64],
  i16: [-(2 ** 15), 2 ** 15],
  u16: [0, 2 ** 16],
  i8: [-(2 ** 7), 2 ** 7],
  u8: [0, 2 ** 8],
};

type FloatType = 'f32' | 'f16';
export type ScalarType = FloatType | keyof typeof INTEGER_RANGES;

/** In order of preference. Not every GPU has f16. */
export const OFFERED_TYPES = ['f32', ...Object.keys(INTEGER_RANGES)] as readonly ScalarType[];

export const isFloat = (type: ScalarType): type is FloatType => type === 'f32' || type === 'f16';

const nearest = (type: FloatType, value: Scalar): number =>
  type === 'f32' ? Math.fround(Number(value)) : Math.f16round(Number(value));

/** A float takes all that does not overflow it. */
export function accepts(type: ScalarType, value: Scalar): boolean {
  if (isFloat(type)) return Number.isFinite(nearest(type, value)) || !Number.isFinite(Number(value));
  const [first, end] = INTEGER_RANGES[type];
  return (typeof value === 'bigint' || Number.isSafeInteger(value)) && value >= first && value < end;
}

/** What a table would show in place of `value`, if that is another number. 19.99 stays 19.99 in an f32. */
export function roundedText(type: ScalarType, value: Scalar): string | undefined {
  if (!isFloat(type)) return undefined;
  const held = nearest(type, value);
  if (!Number.isFinite(held) || held === value) return undefined;
  if (typeof value === 'bigint') return BigInt(held) === value ? undefined : textOf(held);
  const text = textOf(held);
  return Number(text) === value ? undefined : text;
}

/** f32, unless that would round whole numbers that an integer type holds. */
export function typeFor(values: readonly Scalar[]): ScalarType {
  const isExact = (type: ScalarType): boolean =>
    values.every((value) => (isFloat(type) ? nearest(type, value) === value : accepts(type, value)));
  return OFFERED_TYPES.find(isExact) ?? 'f32';
}

export interface Element {
  readonly scalar: ScalarType;
  readonly lanes: number;
}

function flattened(type: string): Element {
  const repetition = repetitionOf(type);
  if (!repetition) return { scalar: type as ScalarType, lanes: 1 };
  const { scalar, lanes } = flattened(repetition.part);
  return { scalar, lanes: lanes * repetition.count };
}

/** The numbers in one element of a buffer. */
export function elementOf(type: DocBuffer['type']): Element {
  if (typeof type !== 'string') throw new Error('A CSV cannot fill a buffer of structs.');
  const element = flattened(type);
  if (!isFloat(element.scalar) && !OFFERED_TYPES.includes(element.scalar))
    throw new Error(`A CSV cannot fill a buffer of ${type}.`);
  return element;
}
