// The part of a plan that is in sight.

import { faultOfCell } from './findings.js';
import type { Plan, PlannedBuffer } from './plan.js';
import { roundedText } from './types.js';

/** Lines are the table's rows without the heading row. */
export interface Frame {
  readonly firstLine: number;
  readonly lines: number;
  readonly firstColumn: number;
  readonly columns: number;
}

export interface ShownColumn {
  readonly column: number;
  readonly title: string;
  readonly isTicked: boolean;
}

export interface ShownCell {
  readonly text: string;
  readonly mark?: 'unused' | 'left-out' | 'bad' | 'rounded';
  /** What the buffer will hold, where the text does not make that plain. */
  readonly becomes?: string;
  readonly reason?: string;
}

export interface ShownRow {
  readonly row: number;
  /** Whether it can be ticked: it is below the headings, and not blank. */
  readonly isData: boolean;
  readonly cells: readonly ShownCell[];
}

export interface Excerpt {
  readonly columns: readonly ShownColumn[];
  readonly rows: readonly ShownRow[];
}

const CELL_CHARACTERS = 100;

const span = (first: number, count: number, end: number): number[] =>
  Array.from({ length: Math.min(count, end - first) }, (_, offset) => first + offset);

function judge(plan: Plan, buffer: PlannedBuffer, row: number, column: number): Omit<ShownCell, 'text'> {
  const text = plan.sheet.textAt(row, column);
  if (plan.suspects.has(row) && !plan.remedyOfRow(row)) return { mark: text ? 'bad' : 'unused' };
  if (!plan.keptRows.has(row)) return { mark: 'left-out' };
  const value = plan.valueAt(row, column, buffer.fixedType);
  if (value === undefined) {
    const reason = `This cell ${faultOfCell(plan, buffer, { row, column })}.`;
    if (buffer.remedy === 'nan') return { becomes: 'NaN', reason };
    return { mark: buffer.remedy ? 'left-out' : 'bad', reason };
  }
  const rounded = roundedText(buffer.type, value);
  if (rounded) return { mark: 'rounded', becomes: rounded };
  return Number(text) === Number(value) || text === String(value) ? {} : { becomes: String(value) };
}

export function excerptOf(plan: Plan, frame: Frame): Excerpt {
  const { sheet } = plan;
  const { headingRow, table } = sheet;
  const columns = span(frame.firstColumn, frame.columns, table.width).map((column) => ({
    column,
    title: sheet.titleOf(column).slice(0, CELL_CHARACTERS),
    isTicked: plan.ticked.includes(column),
  }));
  const buffers = columns.map(({ column }) => plan.buffers.find((buffer) => buffer.columns.includes(column)));
  const rows = span(frame.firstLine, frame.lines, sheet.lines).map((line) => {
    const row = headingRow >= 0 && line >= headingRow ? line + 1 : line;
    const isData = sheet.isData(row);
    const cells = columns.map(({ column }, position): ShownCell => {
      const text = sheet.textAt(row, column).slice(0, CELL_CHARACTERS);
      const buffer = buffers[position];
      return isData && buffer ? { text, ...judge(plan, buffer, row, column) } : { text, mark: 'unused' };
    });
    return { row, isData, cells };
  });
  return { columns, rows };
}
