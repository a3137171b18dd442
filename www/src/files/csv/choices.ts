// What the user has chosen in the preview. What is missing follows from the file.

import type { DocBuffer } from '../../document/schema.js';
import type { Format } from './format.js';
import type { ScalarType } from './types.js';

export type Remedy = 'leaveRows' | 'leaveCells' | 'nan' | 'keep';

/** A buffer is known by its column, or by this. */
export const GRID = -1;

export interface Choices {
  readonly format: Partial<Format>;
  readonly asGrid?: boolean;
  /** The tick of each column that has none of its own. */
  readonly allColumns?: boolean;
  readonly columns: Readonly<Partial<Record<number, boolean>>>;
  readonly rows: Readonly<Partial<Record<number, boolean>>>;
  /** By buffer. */
  readonly types: Readonly<Partial<Record<number, ScalarType>>>;
  /** By finding. */
  readonly remedies: Readonly<Partial<Record<string, Remedy>>>;
}

export const NO_CHOICES: Choices = { format: {}, columns: {}, rows: {}, types: {}, remedies: {} };

/** Where the numbers go. */
export interface Destination {
  /** How many more buffers the document can take. */
  readonly room: number;
  /** The buffer to fill, if no new ones are to be made. */
  readonly target?: Pick<DocBuffer, 'name' | 'type' | 'headings'>;
}
