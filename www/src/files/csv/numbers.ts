// Numbers as spreadsheets spell them.

import type { Scalar } from '../../document/buffer-data.js';

export type DecimalMark = '.' | ',';

const MAX_CHARACTERS = 400;

/** Most cells are like this, and need none of the rest. */
const PLAIN = { '.': /^-?\d{1,15}(\.\d+)?$/, ',': /^-?\d{1,15}$/ };

const SPELLINGS = {
  '.': /^(?<whole>[1-9]\d{0,2}([,\s'’]\d{3})+|[1-9]\d?(,\d\d)+,\d{3}|\d+|(?=\.\d))(\.(?<fraction>\d*))?(e(?<power>[+-]?\d+))?$/i,
  ',': /^(?<whole>[1-9]\d{0,2}([.\s'’]\d{3})+|\d+|(?=,\d))(,(?<fraction>\d*))?(e(?<power>[+-]?\d+))?$/i,
};

const FULL_WIDTH = /[\uff01-\uff5e]+/g;
const CURRENCY = /^([+\-−(]?)\s*\p{Sc}\s*|\s*\p{Sc}(?=\)?$)/u;
/** Accounts put the sign last, or use brackets. */
const NEGATIVE = /^[-−](.+)$|^(.+)-$|^\((.+)\)$/;

function readUnsigned(text: string, mark: DecimalMark): Scalar | undefined {
  if (/^nan$/i.test(text)) return NaN;
  if (/^inf(inity)?$/i.test(text)) return Infinity;
  const isPercent = text.endsWith('%');
  const parts = SPELLINGS[mark].exec(isPercent ? text.slice(0, -1).trimEnd() : text)?.groups;
  if (!parts) return undefined;
  const { fraction = '', power = '0' } = parts;
  const digits = parts.whole.replace(/\D/g, '');
  const exponent = Number(power) - (isPercent ? 2 : 0);
  const value = Number(`${digits}.${fraction}e${exponent}`);
  if (!Number.isFinite(value)) return undefined;
  const isWhole = exponent === 0 && Number(fraction) === 0;
  return isWhole && value > Number.MAX_SAFE_INTEGER ? BigInt(digits) : value;
}

/** Gives nothing for a cell that is not a number with this decimal mark, and a bigint where a number would round. */
export function readNumber(cell: string, mark: DecimalMark): Scalar | undefined {
  if (cell === '' || cell.length > MAX_CHARACTERS) return undefined;
  if (PLAIN[mark].test(cell)) return Number(cell);
  const text = cell.replace(FULL_WIDTH, (wide) => wide.normalize('NFKC')).replace(CURRENCY, '$1');
  const negated = NEGATIVE.exec(text)?.slice(1).join('');
  const value = readUnsigned(negated ?? text.replace(/^\+/, ''), mark);
  return negated && value ? -value : value;
}

export const isNumber = (cell: string): boolean =>
  readNumber(cell, '.') !== undefined || readNumber(cell, ',') !== undefined;

/** Empty, or what programs write for a number that they lack. */
export const isGap = (cell: string): boolean => /^([-–—?]?|null|none|n\/?a|#n\/a|#[a-z/0]+[!?])$/i.test(cell);

export const isText = (cell: string): boolean => !isGap(cell) && !isNumber(cell);
