// Numbers as spreadsheets spell them.

export type DecimalMark = '.' | ',';

const SPELLINGS = {
  '.': /^[+-]?([1-9]\d{0,2}([,\s'’]\d{3})+|[1-9]\d?(,\d\d)+,\d{3}|\d+|(?=\.\d))(\.\d*)?(e[+-]?\d+)?$/i,
  ',': /^[+-]?([1-9]\d{0,2}([.\s'’]\d{3})+|\d+|(?=,\d))(,\d*)?(e[+-]?\d+)?$/i,
};

const PLAIN = { '.': /^-?\d+(\.\d+)?$/, ',': /^-?\d+$/ };

/** Gives NaN for a cell that is not a number with this decimal mark. */
export function readNumber(cell: string, mark: DecimalMark): number {
  if (PLAIN[mark].test(cell)) return Number(cell);
  const text = cell.replace('−', '-');
  if (!SPELLINGS[mark].test(text)) return NaN;
  const [whole, fraction] = text.split(mark);
  return Number(whole.replace(/[.,\s'’]/g, '') + (fraction === undefined ? '' : `.${fraction}`));
}

const isNumber = (cell: string): boolean =>
  !Number.isNaN(readNumber(cell, '.')) || !Number.isNaN(readNumber(cell, ','));

const MISSING_VALUE = /^(nan|[+-]?inf(inity)?|null|n\/a|#n\/a|#[a-z/0]+[!?])$/i;

/** Also true of "12%", "$12" and "#N/A", which must be refused and not skipped as a heading or a label. */
export const standsForNumber = (cell = ''): boolean =>
  MISSING_VALUE.test(cell) ||
  isNumber(
    cell
      .normalize('NFKC')
      .replace(/[%\p{Sc}()]|-$/gu, '')
      .trim(),
  );
