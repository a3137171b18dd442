// Rows that read as numbers, but may not be data.

import { NO_HEADING } from './format.js';
import type { Sheet } from './sheet.js';

export type Suspicion = 'total' | 'wide';

const TOTAL_LABEL =
  /^(grand |sub[ -]?)?(total[es]?|totaal|sum|summ[ae]|somme|suma|gesamt(summe)?|average|mean|итого|合計|合计)(?![\p{L}\p{N}])| total:?$/iu;
/** In fewer, a sum is often chance: 1, 2, 3. */
const ROWS_TO_SUM = 3;

function lastRowIsSum(sheet: Sheet): boolean {
  const above = sheet.body.slice(0, -1);
  const last = sheet.body.at(-1)!;
  if (above.length < 2) return false;
  const lacksLabel = sheet.columns.some(
    (column) => !sheet.textAt(last, column) && sheet.textAt(above[0], column),
  );
  if (above.length < ROWS_TO_SUM && !lacksLabel) return false;
  const isSum = (column: number): boolean => {
    const terms = above.map((row) => Number(sheet.numberAt(row, column) ?? 0)).filter(Boolean);
    const sum = terms.reduce((total, term) => total + term, 0);
    return terms.length > 1 && Math.abs(sum - Number(sheet.numberAt(last, column))) < 1e-9 * Math.abs(sum);
  };
  const filled = [...sheet.numericColumns].filter((column) => sheet.numberAt(last, column) !== undefined);
  return lacksLabel ? filled.some(isSum) : filled.length > 0 && filled.every(isSum);
}

/** A row is wide if it runs past the headings, as when a delimiter inside a cell has shifted the rest. */
export function suspectsOf(sheet: Sheet): Map<number, Suspicion> {
  const { body, table, headings, headingRow } = sheet;
  const suspects = new Map<number, Suspicion>();
  for (const row of body) {
    const cells = table.rows[row];
    const isLabel = (cell: string, column: number): boolean =>
      sheet.numberAt(row, column) === undefined && TOTAL_LABEL.test(cell);
    if (cells.some(isLabel)) suspects.set(row, 'total');
    else if (headingRow !== NO_HEADING && cells.length > headings.length) suspects.set(row, 'wide');
  }
  if (lastRowIsSum(sheet)) suspects.set(body.at(-1)!, 'total');
  return suspects;
}
