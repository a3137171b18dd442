// Where the choices of format start. The preview shows what comes of them, so a wrong one is seen and put right.

import { HEADING_ROWS, NO_DELIMITER, NO_HEADING, type Delimiter, type Encoding } from './format.js';
import { isNumber, isText, readNumber, type DecimalMark } from './numbers.js';
import { splitTable, type Row } from './table.js';

export interface Guess<T> {
  readonly value: T;
  /** Says what else the file could mean. */
  readonly doubt?: string;
}

const SAMPLE_CHARACTERS = 2 ** 16;
const SAMPLE_COLUMNS = 100;
const ENOUGH_VOTES = 500;

const countWhere = <T>(items: readonly T[], test: (item: T) => unknown): number => items.filter(test).length;

/** The first of those whose scores are highest. Later scores break ties. */
function best<T>(candidates: readonly T[], scoresOf: (candidate: T) => number[]): T | undefined {
  const scored = candidates.map((candidate) => ({ candidate, scores: scoresOf(candidate) }));
  scored.sort((one, other) => other.scores.map((score, at) => score - one.scores[at]).find(Boolean) ?? 0);
  return scored.at(0)?.candidate;
}

function isUtf8(bytes: Uint8Array): boolean {
  try {
    new TextDecoder('utf-8', { fatal: true }).decode(bytes);
    return true;
  } catch {
    return false;
  }
}

export function likelyEncoding(bytes: Uint8Array): Encoding {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf-16be';
  return isUtf8(bytes) ? 'utf-8' : 'windows-1252';
}

/** How many rows it splits, and what share of their cells are numbers. Nothing if it sets no number apart. */
function fitOf(sample: string, delimiter: Delimiter): number[] | undefined {
  const rows = splitTable(sample, delimiter).rows.filter(({ length }) => length > 1);
  const cells = rows.flat();
  const numbers = countWhere(cells, isNumber);
  return numbers > 0 ? [rows.length, numbers / cells.length] : undefined;
}

/** Lines such as 1,5 are two numbers or one. The heading tells which, if there is one. */
function commaOrNone(lines: readonly string[]): Guess<Delimiter> {
  const start = lines.findIndex(isNumber);
  const body = lines.slice(start);
  const withComma = body.find((line) => line.includes(','));
  if (start < 0 || !withComma || !body.every(isNumber)) return { value: ',' };
  const heading = lines[start - 1];
  if (heading && /,\S/.test(heading)) return { value: ',' };
  const isOneColumn = heading ? !heading.includes(',') : !body.every((line) => line.includes(','));
  if (isOneColumn) return { value: NO_DELIMITER };
  return {
    value: ',',
    doubt: `“${withComma}” is split at its comma. If it is one number, set the delimiter to None.`,
  };
}

/** Papa Parse's own guess takes the commas of 1,5;2,5 for delimiters. */
export function likelyDelimiter(text: string): Guess<Delimiter> {
  const sample = text.slice(0, SAMPLE_CHARACTERS);
  const fitting = (['\t', ';', '|', ','] as const).filter((delimiter) => fitOf(sample, delimiter));
  const value = best(fitting, (delimiter) => fitOf(sample, delimiter)!);
  if (value && value !== ',') return { value };
  // The last line of a sample may be cut short.
  const wholeLines = sample === text ? sample : sample.slice(0, sample.lastIndexOf('\n') + 1);
  const lines = splitTable(wholeLines, NO_DELIMITER).rows.flat();
  if (value) return commaOrNone(lines);
  return { value: !lines.some(isNumber) && fitOf(sample, ' ') ? ' ' : ',' };
}

/** Cells that only one mark can read are its votes. With none, 1,234 could mean two things. */
export function likelyDecimalMark(cells: Iterable<string>, delimiter: Delimiter): Guess<DecimalMark> {
  const votes = { '.': 0, ',': 0 };
  let doubtful: string | undefined;
  for (const cell of cells) {
    if (!/[.,]/.test(cell)) continue;
    const withPoint = readNumber(cell, '.');
    const withComma = readNumber(cell, ',');
    if (withPoint === withComma) continue;
    if (withComma === undefined) votes['.']++;
    else if (withPoint === undefined) votes[',']++;
    else if (delimiter !== ',' || cell.includes(',')) doubtful ??= cell;
    if (votes['.'] + votes[','] >= ENOUGH_VOTES) break;
  }
  if (votes['.'] !== votes[',']) return { value: votes['.'] > votes[','] ? '.' : ',' };
  const value = delimiter === ';' ? ',' : '.';
  if (!doubtful) return { value };
  const readings = `${readNumber(doubtful, '.')} or ${readNumber(doubtful, ',')}`;
  return { value, doubt: `“${doubtful}” could be ${readings}. Check the decimal mark.` };
}

const isYear = (cell: string): boolean => /^(19|20)\d\d$/.test(cell);
const isRemark = ([first]: Row): boolean => /^(#|sep=)/.test(first);

function numericColumnsOf(rows: readonly Row[], width: number): number[] {
  const columns = Array.from({ length: Math.min(width, SAMPLE_COLUMNS) }, (_, column) => column);
  return columns.filter((column) => {
    const cells = rows.map((row) => row[column] ?? '');
    const fromFirstNumber = cells.slice(cells.findIndex(isNumber));
    return countWhere(fromFirstNumber, isNumber) >= Math.max(1, countWhere(fromFirstNumber, isText));
  });
}

/** The headings are the row above the first numbers that has the most text over them, or else a row of years. */
export function likelyHeadingRow(allRows: readonly Row[], width: number): Guess<number> {
  const rows = allRows.slice(0, HEADING_ROWS);
  const numeric = numericColumnsOf(rows, width);
  if (numeric.length === 0) return { value: rows.length > 0 ? 0 : NO_HEADING };
  const countIn = (row: number, test: (cell: string) => boolean): number =>
    countWhere(numeric, (column) => test(rows[row][column] ?? ''));
  const all = [...rows.keys()];
  const start =
    all.find((row) => countIn(row, isText) === 0 && 2 * countIn(row, isNumber) > numeric.length) ?? 1;
  const isTitle = (row: number): boolean => rows[row].length === 1 && numeric.length > 1;
  const worded = best(
    all.filter((row) => row < start && countIn(row, isText) > 0 && !isTitle(row)),
    (row) => [
      countIn(row, isText),
      countWhere(rows[row], Boolean),
      Number(!isRemark(rows[row])),
      Number(rows[row - 1]?.length === 0),
    ],
  );
  const ofYears = all.filter((row) => countIn(row, isYear) === numeric.length);
  const startsWithYears = ofYears.length === 1 && ofYears[0] === start && start < rows.length - 1;
  const value = worded ?? (startsWithYears ? start : NO_HEADING);
  if (value === NO_HEADING || countIn(value, isNumber) === 0) return { value };
  return {
    value,
    doubt: `Row ${value + 1} is taken for the headings, though it holds numbers. If it is data, set Headings to None.`,
  };
}
