// A table under one format: its headings, the rows below them, and their numbers.

import type { Scalar } from '../../document/buffer-data.js';
import { grouped } from '../../document/limits.js';
import { isGap, readNumber, type DecimalMark } from './numbers.js';
import type { Row, Table } from './table.js';

export class Sheet {
  /** The rows of data. */
  readonly body: readonly number[];
  readonly headings: Row;
  /** Those with at least as many numbers as words. */
  readonly numericColumns: ReadonlySet<number>;
  readonly #numbers: (Scalar | undefined)[];

  constructor(
    readonly table: Table,
    decimalMark: DecimalMark,
    readonly headingRow: number,
  ) {
    const { rows, width } = table;
    this.headings = rows[headingRow] ?? [];
    this.body = [...rows.keys()].filter((row) => this.isData(row));
    this.#numbers = new Array<Scalar | undefined>(rows.length * width);
    for (const row of this.body) {
      rows[row].forEach(
        (cell, column) => (this.#numbers[row * width + column] = readNumber(cell, decimalMark)),
      );
    }
    this.numericColumns = new Set(this.columns.filter((column) => this.#isNumeric(column)));
  }

  get columns(): number[] {
    return Array.from({ length: this.table.width }, (_, column) => column);
  }

  /** How many rows there are besides the heading row. */
  get lines(): number {
    const { rows } = this.table;
    return rows.length - (this.headingRow in rows ? 1 : 0);
  }

  isData(row: number): boolean {
    const { rows, width } = this.table;
    // With one column, an empty row is an empty cell.
    return row > this.headingRow && (rows[row].length > 0 || width === 1);
  }

  textAt(row: number, column: number): string {
    return this.table.rows[row][column] ?? '';
  }

  numberAt(row: number, column: number): Scalar | undefined {
    return this.#numbers[row * this.table.width + column];
  }

  titleOf(column: number): string {
    return this.headings[column] || `Column ${grouped(column + 1)}`;
  }

  *cellsOf(columns: readonly number[]): Generator<string> {
    for (const row of this.body) for (const column of columns) yield this.textAt(row, column);
  }

  #isNumeric(column: number): boolean {
    let numbers = 0;
    let words = 0;
    for (const row of this.body) {
      if (this.numberAt(row, column) !== undefined) numbers++;
      else if (!isGap(this.textAt(row, column))) words++;
    }
    return numbers > 0 && numbers >= words;
  }
}
