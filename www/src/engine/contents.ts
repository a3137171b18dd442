// What was read from a buffer, in one form for every element type.

import type { Buffer, TypedArray } from 'kernelgraph';
import type { Scalar } from '../document/buffer-data.js';
import { product } from '../document/lookup.js';

export interface Contents {
  readonly shape: readonly number[];
  /** The name of each scalar in an element. */
  readonly lanes: readonly string[];
  readonly values: TypedArray | readonly Scalar[];
  /** The document's names for the columns. */
  readonly headings?: readonly string[];
}

/** The values as rows of equal length. */
export interface Grid {
  readonly columns: readonly string[];
  readonly rows: number;
  /** The shape that the rows make up. */
  readonly rowShape: readonly number[];
}

/** A grid with headings is a table of its own, so it may be wider. */
const MAX_HEADED_WIDTH = 128;

function flatten(value: unknown, path = ''): [string, Scalar][] {
  if (typeof value !== 'object' || value === null) return [[path, value as Scalar]];
  return Object.entries(value).flatMap(([key, member]) => flatten(member, path ? `${path}.${key}` : key));
}

export function laneNames(count: number): string[] {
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

/**
 * One element a row; or, for scalars in two dimensions or more and at most `maxWidth` across, one line a row.
 * Headings count only while there is one for each column.
 */
export function gridOf({ shape, lanes, headings }: Omit<Contents, 'values'>, maxWidth = 16): Grid {
  const [width] = shape;
  const isNarrow = width <= maxWidth || (headings?.length === width && width <= MAX_HEADED_WIDTH);
  const byLines = lanes.length === 1 && shape.length > 1 && isNarrow;
  const rowShape = byLines ? shape.slice(1) : shape;
  const names = byLines ? Array.from({ length: width }, (_, x) => `x=${x}`) : lanes;
  return { columns: headings?.length === names.length ? headings : names, rowShape, rows: product(rowShape) };
}

/** Where the element at `index` lies in a shape, such as `3, 0`. */
export function coordinatesOf(index: number, shape: readonly number[]): string {
  let rest = index;
  const along = (extent: number): number => {
    const place = rest % extent;
    rest = Math.floor(rest / extent);
    return place;
  };
  return shape.map(along).join(', ');
}

/** From row `first` up to `end`. */
export function columnOf(
  { values }: Contents,
  grid: Grid,
  column: number,
  first = 0,
  end = grid.rows,
): ArrayLike<Scalar> {
  const width = grid.columns.length;
  if (width === 1) return 'subarray' in values ? values.subarray(first, end) : values.slice(first, end);
  const scalars = new Array<Scalar>(end - first);
  for (let row = first; row < end; row++) scalars[row - first] = values[row * width + column];
  return scalars;
}

/** The shortest text that reads back as the same element. */
export function textOf(value: Scalar): string {
  if (typeof value !== 'number' || Number.isSafeInteger(value) || Math.fround(value) !== value)
    return String(value);
  for (let digits = 6; ; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value)
      return Math.abs(short) > Number.MAX_SAFE_INTEGER ? short.toExponential() : String(short);
  }
}
