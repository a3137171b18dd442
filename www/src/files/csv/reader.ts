// Reads one file under choices that change. Each step is done again only if what it depends on has changed.

import type { DocBuffer } from '../../document/schema.js';
import type { Choices, Destination } from './choices.js';
import { excerptOf, type Excerpt, type Frame } from './excerpt.js';
import { findingsOf, type Finding } from './findings.js';
import type { Delimiter, Encoding, Format } from './format.js';
import { likelyDecimalMark, likelyDelimiter, likelyEncoding, likelyHeadingRow } from './likely.js';
import type { DecimalMark } from './numbers.js';
import { Plan, type PlannedBuffer } from './plan.js';
import { Sheet } from './sheet.js';
import { suspectsOf } from './suspects.js';
import { splitTable, withPlainLineEnds, type Row, type Table } from './table.js';
import type { ScalarType } from './types.js';

export interface Outline {
  readonly id: number;
  readonly title: string;
  readonly type: ScalarType;
  readonly shape: number[];
  readonly isReady: boolean;
  /** It waits for a remedy. */
  readonly isBlocked: boolean;
}

export interface Preview extends Excerpt {
  readonly format: Format;
  readonly asGrid: boolean;
  /** The size of the whole table, without its heading row. */
  readonly lines: number;
  readonly width: number;
  readonly dataRows: number;
  readonly tickedColumns: number;
  /** Why nothing can be imported. */
  readonly fault: string | undefined;
  readonly findings: readonly Finding[];
  readonly buffers: readonly Outline[];
}

export type Taken = Outline & Pick<DocBuffer, 'data' | 'headings'>;

const NOT_TEXT: Table = {
  rows: [],
  width: 0,
  fault: 'It is not text in this encoding. Save a workbook as CSV first, or choose another encoding.',
};

function rememberingLast<Inputs extends unknown[], Output>(
  step: (...inputs: Inputs) => Output,
): (...inputs: Inputs) => Output {
  let last: { inputs: Inputs; output: Output } | undefined;
  return (...inputs) => {
    if (!last?.inputs.every((input, at) => input === inputs[at])) last = { inputs, output: step(...inputs) };
    return last.output;
  };
}

function* cellsOf(rows: readonly Row[]): Generator<string> {
  for (const row of rows) yield* row;
}

function outlineOf(plan: Plan, buffer: PlannedBuffer): Outline {
  const { id, type, columns, isBlocked } = buffer;
  const title = plan.sheet.titleOf(columns[0]);
  return { id, title, type, shape: plan.shapeOf(buffer), isReady: plan.ready.includes(buffer), isBlocked };
}

export class CsvReader {
  readonly #bytes: Uint8Array;
  readonly #destination: Destination;
  readonly #likelyEncoding: Encoding;

  constructor(bytes: Uint8Array, destination: Destination) {
    this.#bytes = bytes;
    this.#destination = destination;
    this.#likelyEncoding = likelyEncoding(bytes);
  }

  preview(choices: Choices, frame: Frame): Preview {
    const { plan, format, findings } = this.#read(JSON.stringify(choices));
    const { sheet, asGrid, fault, ticked } = plan;
    const buffers = plan.buffers.map((buffer) => outlineOf(plan, buffer));
    const size = {
      lines: sheet.lines,
      width: sheet.table.width,
      dataRows: sheet.body.length,
      tickedColumns: ticked.length,
    };
    return { format, asGrid, fault, findings, buffers, ...size, ...excerptOf(plan, frame) };
  }

  /** The buffers that are ready. */
  take(choices: Choices): Taken[] {
    const { plan } = this.#read(JSON.stringify(choices));
    return plan.ready.map((buffer) => ({
      ...outlineOf(plan, buffer),
      data: plan.dataOf(buffer),
      headings: plan.headingsOf(buffer),
    }));
  }

  readonly #decode = rememberingLast((encoding: Encoding) => {
    const text = withPlainLineEnds(new TextDecoder(encoding).decode(this.#bytes));
    return { text, delimiterGuess: likelyDelimiter(text) };
  });

  readonly #split = rememberingLast((text: string, delimiter: Delimiter) => {
    const table = text.includes('\0') ? NOT_TEXT : splitTable(text, delimiter);
    const markGuess = likelyDecimalMark(cellsOf(table.rows), delimiter);
    return { table, markGuess, headingGuess: likelyHeadingRow(table.rows, table.width) };
  });

  readonly #layOut = rememberingLast((table: Table, decimalMark: DecimalMark, headingRow: number) => {
    const sheet = new Sheet(table, decimalMark, headingRow);
    return { sheet, suspects: suspectsOf(sheet) };
  });

  /** Takes JSON, as each message to a worker brings a new copy of the same choices. */
  readonly #read = rememberingLast((json: string) => {
    const choices = JSON.parse(json) as Choices;
    const chosen = choices.format;
    const encoding = chosen.encoding ?? this.#likelyEncoding;
    const { text, delimiterGuess } = this.#decode(encoding);
    const delimiter = chosen.delimiter ?? delimiterGuess.value;
    const { table, markGuess, headingGuess } = this.#split(text, delimiter);
    const decimalMark = chosen.decimalMark ?? markGuess.value;
    const headingRow = chosen.headingRow ?? headingGuess.value;
    const { sheet, suspects } = this.#layOut(table, decimalMark, headingRow);
    const plan = new Plan(sheet, suspects, choices, this.#destination);
    const doubts = [
      chosen.delimiter === undefined && delimiterGuess.doubt,
      // A column that is not imported does not vouch for those that are.
      chosen.decimalMark === undefined && likelyDecimalMark(sheet.cellsOf(plan.ticked), delimiter).doubt,
      chosen.headingRow === undefined && headingGuess.doubt,
    ].filter((doubt) => typeof doubt === 'string');
    const format: Format = { encoding, delimiter, decimalMark, headingRow };
    return { plan, format, findings: findingsOf(plan, doubts) };
  });
}
