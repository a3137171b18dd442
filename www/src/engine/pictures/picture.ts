import type { Buffer } from 'kernelgraph';
import type { DocView } from '../../document/schema.js';
import { coordinatesOf, readContents, textOf } from '../contents.js';
import type { Ramp } from './ramps.js';
import type { Rows } from './rows.js';

/** What the page needs to label a picture. */
export interface Legend {
  /** The names of the lanes that lie along the axes of points. Their censuses come first. */
  readonly axes?: readonly string[];
  /** If colours stand for values. Their census comes last. */
  readonly ramp?: Ramp;
  /** The slices of a volume. */
  readonly depth?: number;
}

/** What a sketch draws. */
export interface Picture {
  /** In two dimensions. */
  readonly pixels: Buffer;
  readonly legend: Legend;
  /** Reads back what lies at a pixel, and nothing else. */
  describe(x: number, y: number, view: DocView): Promise<string | undefined>;
}

/** Such as `[3, 0] = 1.5, 2`, with no more lanes than `most`. */
export async function describeRow(
  { buffer, shape, count }: Rows,
  row: number,
  most = Infinity,
): Promise<string> {
  const width = buffer.length / count;
  const { values } = await readContents(buffer.slice(row * width, (row + 1) * width));
  const scalars = [...values].slice(0, most).map(textOf);
  return `[${coordinatesOf(row, shape)}] = ${scalars.join(', ')}`;
}
