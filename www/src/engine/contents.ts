// What was read from a buffer, in one form for every element type.

import type { Buffer, TypedArray } from 'kernelgraph';
import { product } from '../document/lookup.js';

type Scalar = number | bigint;

export interface Contents {
  readonly shape: readonly number[];
  /** The name of each scalar in an element. */
  readonly lanes: readonly string[];
  readonly values: TypedArray | readonly Scalar[];
}

/** The values as rows of equal length. */
interface Grid {
  readonly columns: readonly string[];
  readonly rows: number;
  /** The shape that the rows make up. */
  readonly rowShape: readonly number[];
}

function flatten(value: unknown, path = ''): [string, Scalar][] {
  if (typeof value !== 'object' || value === null) return [[path, value as Scalar]];
  return Object.entries(value).flatMap(([key, member]) => flatten(member, path ? `${path}.${key}` : key));
}

function laneNames(count: number): string[] {
  if (count <= 1) return ['value'];
  return Array.from({ length: count }, (_, lane) => (count <= 4 ? 'xyzw'[lane] : `e${lane}`));
}

export async function readContents(buffer: Buffer): Promise<Contents> {
  const { shape } = buffer;
  const data: TypedArray | unknown[] = await buffer.read();
  if (!Array.isArray(data))
    return { shape, values: data, lanes: laneNames(data.length / (product(shape) || 1)) };
  const values = data.flatMap((element) => flatten(element).map(([, value]) => value));
  return { shape, values, lanes: flatten(data[0] ?? { value: 0 }).map(([name]) => name) };
}

/** One element a row; or, for scalars in two dimensions or more and at most `maxWidth` across, one line a row. */
export function gridOf({ shape, lanes }: Contents, maxWidth = 16): Grid {
  const byLines = lanes.length === 1 && shape.length > 1 && shape[0] <= maxWidth;
  const rowShape = byLines ? shape.slice(1) : shape;
  const columns = byLines ? Array.from({ length: shape[0] }, (_, x) => `x=${x}`) : lanes;
  return { columns, rowShape, rows: product(rowShape) };
}

export function columnOf({ values }: Contents, { columns, rows }: Grid, column: number): Float64Array {
  const numbers = new Float64Array(rows);
  for (let row = 0; row < rows; row++) numbers[row] = Number(values[row * columns.length + column]);
  return numbers;
}

/** The shortest text that reads back as the same element. */
export function textAt({ values }: Contents, index: number): string {
  const value = values[index];
  if (typeof value !== 'number' || Number.isInteger(value) || Math.fround(value) !== value)
    return String(value);
  for (let digits = 6; ; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return String(short);
  }
}
