// The buffers that a sheet makes under the user's choices.

import { toDatum, type Scalar } from '../../document/buffer-data.js';
import { LIMITS } from '../../document/limits.js';
import { GRID, type Choices, type Destination, type Remedy } from './choices.js';
import { NO_HEADING } from './format.js';
import type { Sheet } from './sheet.js';
import type { Suspicion } from './suspects.js';
import { accepts, elementOf, isFloat, roundedText, typeFor, type ScalarType } from './types.js';

export interface Place {
  readonly row: number;
  readonly column: number;
}

/** How many cells are of some kind, and the first of them. */
export interface Tally {
  readonly count: number;
  readonly first: Place;
}

/** Some columns that become one buffer, before it is known which rows they all lose. */
interface Draft {
  readonly id: number;
  readonly columns: readonly number[];
  /** The target's, or the user's choice. */
  readonly fixedType: ScalarType | undefined;
  /** The rows in which it has a cell that it cannot take. */
  readonly badRows: readonly number[];
  readonly remedies: readonly Remedy[];
  readonly remedy: Remedy | undefined;
}

export interface PlannedBuffer extends Draft {
  readonly type: ScalarType;
  readonly rows: readonly number[];
  /** Row by row. */
  readonly values: readonly Scalar[];
  readonly bad: Tally | undefined;
  readonly rounded: Tally | undefined;
  /** It waits for a remedy. */
  readonly isBlocked: boolean;
}

/** A spreadsheet has no more columns than this, and more headings would slow every edit. */
const MAX_HEADINGS = 2 ** 14;

export const cellsFinding = (id: number): string => `cells ${id}`;

export class Plan {
  readonly ticked: readonly number[];
  readonly asGrid: boolean;
  /** How many columns make one element. */
  readonly lanes: number;
  /** Of the rows that are ticked. */
  readonly suspects: ReadonlyMap<number, Suspicion>;
  /** The rows that every buffer takes, but for its own bad cells. */
  readonly keptRows: ReadonlySet<number>;
  readonly buffers: readonly PlannedBuffer[];
  /** Why these choices make no buffer. */
  readonly fault: string | undefined;
  readonly #targetType: ScalarType | undefined;

  constructor(
    readonly sheet: Sheet,
    suspects: ReadonlyMap<number, Suspicion>,
    readonly choices: Choices,
    readonly destination: Destination,
  ) {
    const { target, room } = destination;
    const element = target && elementOf(target.type);
    this.#targetType = element?.scalar;
    this.lanes = element?.lanes ?? 1;
    const likely = this.#likelyColumns();
    this.ticked = sheet.columns.filter(
      (column) => choices.columns[column] ?? choices.allColumns ?? likely.has(column),
    );
    const isMatrix = likely.size > (sheet.headingRow === NO_HEADING ? LIMITS.views : room);
    this.asGrid = target !== undefined || (choices.asGrid ?? isMatrix);
    this.suspects = new Map([...suspects].filter(([row]) => choices.rows[row] !== false));
    this.fault = this.#findFault();

    const rows = sheet.body.filter((row) => choices.rows[row] !== false && !this.#isSetAside(row));
    const drafts = this.#groups().map(([id, columns]) => this.#draft(id, columns, rows));
    const dropped = new Set(drafts.flatMap(({ remedy, badRows }) => (remedy === 'leaveRows' ? badRows : [])));
    const kept = rows.filter((row) => !dropped.has(row));
    this.keptRows = new Set(kept);
    this.buffers = drafts.map((draft) => this.#finish(draft, kept));
  }

  /** The buffers that Import makes now. */
  get ready(): PlannedBuffer[] {
    return this.fault ? [] : this.buffers.filter(({ isBlocked, values }) => !isBlocked && values.length > 0);
  }

  remedyOfRow(row: number): Remedy | undefined {
    const suspicion = this.suspects.get(row);
    const remedy = suspicion && this.choices.remedies[suspicion];
    return remedy && this.remediesOfRows.includes(remedy) ? remedy : undefined;
  }

  get remediesOfRows(): Remedy[] {
    const fixedTypes = [this.#targetType, ...Object.values(this.choices.types)];
    return fixedTypes.every((type) => isFloat(type ?? 'f32'))
      ? ['leaveRows', 'nan', 'keep']
      : ['leaveRows', 'keep'];
  }

  /** Gives nothing for a bad cell. */
  valueAt(row: number, column: number, type: ScalarType | undefined): Scalar | undefined {
    const value = this.remedyOfRow(row) === 'nan' ? NaN : this.sheet.numberAt(row, column);
    return value !== undefined && accepts(type ?? 'f32', value) ? value : undefined;
  }

  shapeOf({ columns, rows }: PlannedBuffer): number[] {
    if (columns.length === this.lanes) return [rows.length];
    const isList = rows.length === 1 && this.sheet.headingRow === NO_HEADING;
    return isList ? [columns.length] : [columns.length, rows.length];
  }

  headingsOf({ columns }: PlannedBuffer): string[] | undefined {
    const { sheet } = this;
    if (sheet.headingRow === NO_HEADING || columns.length > MAX_HEADINGS) return undefined;
    return columns.map((column) => sheet.titleOf(column));
  }

  dataOf({ type, values }: PlannedBuffer): (number | string)[] {
    return values.map((value) => toDatum(isFloat(type) ? Number(value) : value));
  }

  /** A target takes the columns that bear its headings or its name, if the sheet has them. */
  #likelyColumns(): ReadonlySet<number> {
    const { numericColumns, headings } = this.sheet;
    const { target } = this.destination;
    const wanted = new Set(target && (target.headings ?? [target.name]));
    const matching = [...numericColumns].filter((column) => wanted.has(headings[column]));
    const isMatch = matching.length === wanted.size && matching.length >= this.lanes;
    return isMatch ? new Set(matching) : numericColumns;
  }

  #findFault(): string | undefined {
    const { sheet, ticked, lanes } = this;
    const { target, room } = this.destination;
    if (sheet.table.fault) return sheet.table.fault;
    if (sheet.body.length === 0) return 'It has no rows of data.';
    if (ticked.length === 0 && sheet.numericColumns.size === 0)
      return 'No column holds numbers. Check the delimiter, the decimal mark and the encoding.';
    if (ticked.length === 0) return 'Tick the columns to import.';
    if (lanes > 1 && ticked.length !== lanes)
      return `${target!.name} has ${lanes} numbers in each element, so tick ${lanes} columns.`;
    if (target) return undefined;
    if (room === 0) return `The document already has its ${LIMITS.definitions} buffers.`;
    if (!this.asGrid && ticked.length > room)
      return `The document has room for ${room} more buffers. Tick fewer columns, or import them as one grid.`;
    return undefined;
  }

  /** Left out, or waiting for a remedy. */
  #isSetAside(row: number): boolean {
    return this.suspects.has(row) && (this.remedyOfRow(row) ?? 'leaveRows') === 'leaveRows';
  }

  #groups(): [id: number, columns: readonly number[]][] {
    if (this.fault) return [];
    return this.asGrid ? [[GRID, this.ticked]] : this.ticked.map((column) => [column, [column]]);
  }

  #draft(id: number, columns: readonly number[], rows: readonly number[]): Draft {
    const fixedType = this.#targetType ?? this.choices.types[id];
    const badRows = rows.filter((row) =>
      columns.some((column) => this.valueAt(row, column, fixedType) === undefined),
    );
    const remedies: Remedy[] = ['leaveRows'];
    if (!this.asGrid && this.ticked.length > 1) remedies.push('leaveCells');
    if (isFloat(fixedType ?? 'f32')) remedies.push('nan');
    const remedy = remedies.find((offered) => offered === this.choices.remedies[cellsFinding(id)]);
    return { id, columns, fixedType, badRows, remedies, remedy };
  }

  #finish(draft: Draft, kept: readonly number[]): PlannedBuffer {
    const { columns, fixedType, remedy } = draft;
    // The rows that another column has dropped no longer matter to this one.
    const badRows =
      remedy === 'leaveRows' ? draft.badRows : draft.badRows.filter((row) => this.keptRows.has(row));
    const skipped = new Set(remedy === 'nan' ? [] : badRows);
    const rows = kept.filter((row) => !skipped.has(row));
    const values: Scalar[] = [];
    for (const row of rows)
      for (const column of columns) values.push(this.valueAt(row, column, fixedType) ?? NaN);
    const type = fixedType ?? typeFor(values);
    const bad = tally(badRows, columns, (row, column) => this.valueAt(row, column, fixedType) === undefined);
    const rounded = tally(
      rows,
      columns,
      (_row, _column, index) => roundedText(type, values[index]) !== undefined,
    );
    const awaitsRow = [...this.suspects.keys()].some(
      (row) => !this.remedyOfRow(row) && columns.some((column) => this.sheet.textAt(row, column)),
    );
    const isBlocked = awaitsRow || (bad !== undefined && remedy === undefined);
    return { ...draft, type, rows, values, bad, rounded, isBlocked };
  }
}

function tally(
  rows: readonly number[],
  columns: readonly number[],
  counts: (row: number, column: number, index: number) => boolean,
): Tally | undefined {
  let first: Place | undefined;
  let count = 0;
  let index = 0;
  for (const row of rows) {
    for (const column of columns) {
      if (!counts(row, column, index++)) continue;
      first ??= { row, column };
      count++;
    }
  }
  return first && { count, first };
}
