// What the user should know, or has to decide, before importing.

import { grouped } from '../../document/limits.js';
import type { Remedy } from './choices.js';
import { isNumber } from './numbers.js';
import { cellsFinding, type Place, type Plan, type PlannedBuffer } from './plan.js';
import type { Suspicion } from './suspects.js';
import { roundedText } from './types.js';

export interface Finding {
  readonly id: string;
  readonly text: string;
  /** The first cell that it is about. */
  readonly at?: Place;
  /** If it has these, the columns that it is about wait until one is chosen. */
  readonly remedies?: readonly Remedy[];
  readonly remedy?: Remedy;
}

const QUOTED_CHARACTERS = 40;

const shortened = (text: string): string =>
  text.length > QUOTED_CHARACTERS ? `${text.slice(0, QUOTED_CHARACTERS)}…` : text;

export const counted = (count: number, noun: string): string =>
  `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;

const SUSPICIONS: Record<Suspicion, [one: string, many: string]> = {
  total: ['looks like a total', 'look like totals'],
  wide: ['has more cells than there are headings', 'have more cells than there are headings'],
};

function* aboutRows(plan: Plan): Generator<Finding> {
  const { headingRow, table } = plan.sheet;
  const skipped = table.rows.findIndex((cells, row) => row < headingRow && cells.some(isNumber));
  if (skipped >= 0) {
    const text = `Row ${skipped + 1} holds a number, but is left out as it is above the headings.`;
    yield { id: 'above', text, at: { row: skipped, column: 0 } };
  }
  for (const [suspicion, [one, many]] of Object.entries(SUSPICIONS)) {
    const rows = [...plan.suspects].filter(([, kind]) => kind === suspicion).map(([row]) => row);
    if (rows.length === 0) continue;
    const first = `Row ${grouped(rows[0] + 1)}`;
    yield {
      id: suspicion,
      text: rows.length === 1 ? `${first} ${one}.` : `${first} and ${grouped(rows.length - 1)} more ${many}.`,
      at: { row: rows[0], column: plan.ticked[0] },
      remedies: plan.remediesOfRows,
      remedy: plan.remedyOfRow(rows[0]),
    };
  }
}

/** Reads on from "The cell". */
export function faultOfCell({ sheet }: Plan, { type }: PlannedBuffer, { row, column }: Place): string {
  const text = sheet.textAt(row, column);
  if (!text) return 'is empty';
  if (sheet.numberAt(row, column) !== undefined)
    return `holds ${shortened(text)}, which does not fit in ${type}`;
  return `holds “${shortened(text)}”, which ${isNumber(text) ? 'has the other decimal mark' : 'is not a number'}`;
}

function* aboutBuffer(plan: Plan, buffer: PlannedBuffer): Generator<Finding> {
  const { sheet } = plan;
  const { id, type, bad, rounded, remedies, remedy } = buffer;
  if (bad) {
    const { row, column } = bad.first;
    const others = bad.count > 1 ? ` There are ${grouped(bad.count)} bad cells in all.` : '';
    const text = `${shortened(sheet.titleOf(column))}: row ${grouped(row + 1)} ${faultOfCell(plan, buffer, bad.first)}.`;
    yield { id: cellsFinding(id), text: text + others, at: bad.first, remedies, remedy };
  }
  if (rounded) {
    const { row, column } = rounded.first;
    const example = `${shortened(sheet.textAt(row, column))} becomes ${roundedText(type, sheet.numberAt(row, column)!)}`;
    const subject = plan.asGrid ? '' : `${shortened(sheet.titleOf(column))}: `;
    const text = `${subject}${type} rounds ${counted(rounded.count, 'number')}. ${example}.`;
    yield { id: `rounding ${id}`, text, at: rounded.first };
  }
}

/** Those that need a decision come first. */
export function findingsOf(plan: Plan, doubts: readonly string[]): Finding[] {
  if (plan.fault) return [];
  const findings: Finding[] = [
    ...doubts.map((text) => ({ id: text, text })),
    ...aboutRows(plan),
    ...plan.buffers.flatMap((buffer) => [...aboutBuffer(plan, buffer)]),
  ];
  return findings.sort((one, other) => Number(!one.remedies) - Number(!other.remedies));
}
