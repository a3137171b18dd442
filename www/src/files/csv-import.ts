// Reads the numbers of a CSV. Where a file could mean two things, it stops and says so.

import Papa from 'papaparse';
import { grouped, LIMITS } from '../document/limits.js';
import { readNumber, standsForNumber, type DecimalMark } from './csv-numbers.js';

export interface NumberTable {
  readonly columns: number;
  /** Row by row. */
  readonly values: number[];
  /** What was left out, in words. */
  readonly skipped: string[];
}

interface Row {
  readonly line: number;
  readonly cells: string[];
}

const SAMPLE_ROWS = 200;
const SAMPLE_CHARACTERS = 2 ** 20;
const CHOOSE = 'Choose the decimal mark under Data, and import it again.';

function split(text: string, delimiter: string, preview = 0): Row[] {
  const { data, errors } = Papa.parse<string[]>(text, { delimiter, preview });
  if (errors.length > 0 && !preview)
    throw new Error(`Row ${(errors[0].row ?? 0) + 1}: ${errors[0].message}.`);
  return data
    .map((cells, index) => ({ line: index + 1, cells: cells.map((cell) => cell.trim()) }))
    .filter(({ cells }) => cells.some(Boolean));
}

function countOf(character: string, text: string): number {
  let count = 0;
  for (let at = text.indexOf(character); at >= 0; at = text.indexOf(character, at + 1)) count++;
  return count;
}

function checkCells(count: number): void {
  if (count > LIMITS.dataValues)
    throw new Error(`It passes the limit of ${grouped(LIMITS.dataValues)} cells.`);
}

const hasNumber = ({ cells }: Row): boolean => cells.some(standsForNumber);

// Papa Parse's own guess takes the commas of "1,5;2,5" for delimiters.
function delimiterOf(text: string, mark: DecimalMark | undefined): string {
  const splits = (delimiter: string): boolean =>
    split(text, delimiter, SAMPLE_ROWS).some((row) => row.cells.length > 1 && hasNumber(row));
  const delimiter = ['\t', ';', '|'].find(splits);
  if (delimiter) return delimiter;

  const rows = split(text, ';', SAMPLE_ROWS);
  const start = rows.findIndex(hasNumber);
  const body = start < 0 ? [] : rows.slice(start);
  const withComma = body.find(({ cells: [cell] }) => cell.includes(','));
  const couldBeOneColumn =
    withComma && body.every(({ cells: [cell] }) => !Number.isNaN(readNumber(cell, ',')));
  if (!couldBeOneColumn || mark === '.') return ',';
  if (mark === ',') return ';';
  if (rows[start - 1]?.cells[0].includes(',') || text.includes(`"${withComma.cells[0]}"`)) return ',';
  throw new Error(`Row ${withComma.line}: "${withComma.cells[0]}" could be one number or two. ${CHOOSE}`);
}

function decimalMarkOf(rows: readonly Row[], columns: readonly number[], delimiter: string): DecimalMark {
  let doubt: string | undefined;
  for (const { line, cells } of rows) {
    for (const cell of columns.map((column) => cells[column] ?? '')) {
      const [withPoint, withComma] = [readNumber(cell, '.'), readNumber(cell, ',')];
      if (Object.is(withPoint, withComma)) continue;
      if (Number.isNaN(withComma)) return '.';
      if (Number.isNaN(withPoint)) return ',';
      if (delimiter !== ',' || cell.includes(','))
        doubt ??= `Row ${line}: "${cell}" could be ${withPoint} or ${withComma}. ${CHOOSE}`;
    }
  }
  if (doubt) throw new Error(doubt);
  return '.';
}

/** Leaves out the rows above the first number, and the columns that hold only text. */
export function parseCsv(csv: string, givenMark?: DecimalMark): NumberTable {
  // Papa Parse takes one kind of line end for the whole file.
  const text = csv.replace(/\r\n?/g, '\n');
  const delimiter = delimiterOf(text.slice(0, SAMPLE_CHARACTERS), givenMark);
  // Counting is much quicker than parsing.
  checkCells(countOf(delimiter, text) + countOf('\n', text));
  const all = split(text, delimiter);
  const start = all.findIndex(hasNumber);
  if (start < 0) throw new Error('It holds no numbers between commas, semicolons or tabs.');
  const rows = all.slice(start);
  const total = rows.find(({ cells }) => /^(grand |sub)?(total|sum)s?:?$/i.test(cells[0]));
  if (total) throw new Error(`Row ${total.line} looks like a total. Remove it, and import the file again.`);

  const skipped = start > 0 ? [`the headings above row ${rows[0].line}`] : [];
  const width = rows.reduce((widest, { cells }) => Math.max(widest, cells.length), 0);
  checkCells(width * rows.length);
  const columns: number[] = [];
  for (let column = 0; column < width; column++) {
    if (rows.some(({ cells }) => standsForNumber(cells[column]))) columns.push(column);
    else if (rows.some(({ cells }) => cells[column])) skipped.push(`the text in column ${column + 1}`);
  }

  const mark = givenMark ?? decimalMarkOf(rows, columns, delimiter);
  const values = rows.flatMap(({ line, cells }) =>
    columns.map((column) => {
      const cell = cells[column] ?? '';
      const value = readNumber(cell, mark);
      if (Number.isFinite(value)) return value;
      const fault = cell
        ? `"${cell.slice(0, 40)}" is not a plain number like 1${mark}5`
        : 'the cell is empty';
      throw new Error(`Row ${line}, column ${column + 1}: ${fault}.`);
    }),
  );
  return { columns: columns.length, values, skipped };
}
