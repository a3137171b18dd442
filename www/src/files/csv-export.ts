import Papa from 'papaparse';
import { gridOf, textAt, type Contents } from '../engine/contents.js';

export function toCsv(contents: Contents): string {
  const { columns, rows } = gridOf(contents, Infinity);
  const data = Array.from({ length: rows }, (_, row) =>
    columns.map((_, column) => textAt(contents, row * columns.length + column)),
  );
  return `${Papa.unparse({ fields: [...columns], data }, { newline: '\n' })}\n`;
}
