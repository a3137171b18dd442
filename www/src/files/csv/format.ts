// The ways in which a table can be written.

import type { DecimalMark } from './numbers.js';

export const ENCODINGS = {
  'utf-8': 'UTF-8',
  'utf-16le': 'UTF-16',
  'utf-16be': 'UTF-16, big-endian',
  'windows-1252': 'Western (1252)',
  'windows-1250': 'Central European (1250)',
  'windows-1251': 'Cyrillic (1251)',
  macintosh: 'Mac Roman',
  shift_jis: 'Japanese (Shift JIS)',
  gb18030: 'Chinese (GB)',
  big5: 'Chinese (Big5)',
  'euc-kr': 'Korean (EUC-KR)',
};

/** A character that no table holds, so that each line is one cell. */
export const NO_DELIMITER = '\x1f';

export const DELIMITERS = {
  ',': 'Comma',
  ';': 'Semicolon',
  '\t': 'Tab',
  '|': 'Bar',
  ' ': 'Spaces',
  [NO_DELIMITER]: 'None: one column',
};

export const DECIMAL_MARKS = { '.': 'Point: 1.5', ',': 'Comma: 1,5' };

export type Encoding = keyof typeof ENCODINGS;
export type Delimiter = keyof typeof DELIMITERS;

export const NO_HEADING = -1;
/** How far down the headings can be. */
export const HEADING_ROWS = 100;

export interface Format {
  readonly encoding: Encoding;
  readonly delimiter: Delimiter;
  readonly decimalMark: DecimalMark;
  /** From 0. The rows above it are left out. */
  readonly headingRow: number;
}
