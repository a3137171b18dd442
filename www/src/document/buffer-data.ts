// The numbers that a buffer brings with it. Those that JSON cannot hold are written as strings.

export type Scalar = number | bigint;
export type Datum = number | string;

const SPELLED = /^(NaN|-?Infinity|-?\d{1,20})$/;

export const isDatum = (datum: unknown): boolean =>
  Number.isFinite(datum) || (typeof datum === 'string' && SPELLED.test(datum));

export const toDatum = (value: Scalar): Datum => (Number.isFinite(value) ? (value as number) : String(value));

function toScalar(datum: Datum): Scalar {
  if (typeof datum === 'number') return datum;
  return /\d/.test(datum) ? BigInt(datum) : Number(datum);
}

/** Data runs to millions of numbers, so it is copied only if it has to be. */
export const scalarsOf = (data: readonly Datum[]): readonly Scalar[] =>
  data.every(Number.isFinite) ? (data as number[]) : data.map(toScalar);
