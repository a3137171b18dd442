// A file's cells, as Papa Parse reads them.

import Papa from 'papaparse';
import { grouped, LIMITS } from '../../document/limits.js';
import type { Delimiter } from './format.js';

export type Row = readonly string[];

export interface Table {
  /** Each ends at its last filled cell, so an empty row has none. They keep the numbers that a spreadsheet gives them. */
  readonly rows: readonly Row[];
  readonly width: number;
  /** Why nothing can be imported from it. */
  readonly fault?: string;
}

const TOO_LARGE: Table = {
  rows: [],
  width: 0,
  fault: `It passes the limit of ${grouped(LIMITS.dataValues)} cells.`,
};

/** Papa Parse takes one kind of line end for the whole file. */
export const withPlainLineEnds = (text: string): string => text.replace(/\r{1,2}\n|\r/g, '\n');

function countOf(character: string, text: string): number {
  let count = 0;
  for (let at = text.indexOf(character); at >= 0; at = text.indexOf(character, at + 1)) count++;
  return count;
}

/** Counting is much quicker than parsing. A row of headings comes on top of the limit. */
function hasTooManyCells(text: string, delimiter: Delimiter): boolean {
  const firstEnd = text.indexOf('\n') + 1;
  return [text.slice(0, firstEnd), text.slice(firstEnd)].some(
    (part) => countOf(delimiter, part) + countOf('\n', part) > LIMITS.dataValues,
  );
}

function tidy(cells: string[]): Row {
  const trimmed = cells.map((cell) => cell.trim());
  while (trimmed.at(-1) === '') trimmed.pop();
  return trimmed;
}

export function splitTable(text: string, delimiter: Delimiter): Table {
  // Spaces also line the columns up.
  const source = delimiter === ' ' ? text.replace(/^ +|( ) +/gm, '$1') : text;
  if (hasTooManyCells(source, delimiter)) return TOO_LARGE;
  const { data, errors } = Papa.parse<string[]>(source, { delimiter, newline: '\n' });
  const rows = data.map(tidy);
  while (rows.at(-1)?.length === 0) rows.pop();
  const width = rows.reduce((widest, { length }) => Math.max(widest, length), 0);
  if (width * (rows.length - 1) > LIMITS.dataValues) return TOO_LARGE;
  if (errors.length === 0) return { rows, width };
  const row = grouped((errors[0].row ?? 0) + 1);
  return { rows, width, fault: `Row ${row} opens a quote that does not close at the end of its cell.` };
}
