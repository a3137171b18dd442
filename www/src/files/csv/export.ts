import Papa from 'papaparse';
import { gridOf, textOf, type Contents } from '../../engine/contents.js';

/** So many are written between one frame and the next. */
const CELLS_AT_A_TIME = 20_000;

export async function toCsv(contents: Contents): Promise<Blob> {
  const { columns } = gridOf(contents, Infinity);
  const { values } = contents;
  // A spreadsheet would run a heading such as =A1.
  const parts = [`${Papa.unparse([columns], { escapeFormulae: /^[=+\-@\t\r]/ })}\n`];
  for (let first = 0; first < values.length; first += CELLS_AT_A_TIME) {
    if (first > 0) await new Promise((resolve) => setTimeout(resolve));
    const cells = Array.from({ length: Math.min(CELLS_AT_A_TIME, values.length - first) }, (_, offset) => {
      const index = first + offset;
      return textOf(values[index]) + ((index + 1) % columns.length === 0 ? '\n' : ',');
    });
    parts.push(cells.join(''));
  }
  // Excel takes a file for UTF-8 only by its byte-order mark.
  return new Blob(/\P{ASCII}/u.test(parts[0]) ? ['\ufeff', ...parts] : parts);
}
