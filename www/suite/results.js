// The rows as text, for the page's table and for the one to copy. A row has `contenders` once it has run.
import { GROUPS } from '../../bench/suite/goals.js';
import { table } from '../../scripts/lib/bench-markdown.js';
import { formatMean, suiteMeans, timingCells, TIMING_HEADINGS } from '../../scripts/lib/bench-suite.js';

/** How the package, the browser and JavaScript each say so. */
const TOO_LARGE = /\[limit\]|out of (device )?memory|not enough memory|allocation failed/i;

/** Why a row that has run has no times, if it has none. */
export function excuseFor({ contenders = [] }) {
  const errors = contenders.flatMap(({ error }) => error ?? []);
  if (errors.length === 0) return undefined;
  const tooLarge = errors.find((error) => TOO_LARGE.test(error));
  const [summary] = (tooLarge ?? errors[0]).split('\n');
  const reason = summary.replace(/^\w*Error( \[[\w-]+\])?: /, '');
  return `${tooLarge ? 'Does not fit this device' : 'Failed'}: ${reason}`;
}

export const isTimed = (row) => row.contenders !== undefined && !excuseFor(row);

/** With no verdicts, as the targets are those of one large GPU. */
export function meansOf(rows) {
  const sizeOf = (name) => rows.filter(({ group }) => group === name).length;
  const groupSizes = Object.fromEntries(Object.values(GROUPS).map((name) => [name, sizeOf(name)]));
  const means = suiteMeans({ rows: rows.filter(isTimed), groupSizes });
  return means.map((mean) => formatMean({ ...mean, met: undefined }));
}

export function describeConditions({ adapter, small }) {
  const name = [adapter.vendor, adapter.architecture, adapter.description].filter(Boolean).join(' ');
  const kind = adapter.software ? ' (software)' : '';
  return `${name || 'An unnamed GPU'}${kind}, at ${small ? 'small' : 'full'} sizes. Times are in milliseconds.`;
}

export function markdownOf({ rows, ...conditions }) {
  const cells = rows.filter(isTimed).map((row) => [`\`${row.name}\``, row.work, ...timingCells(row)]);
  const means = meansOf(rows).map((mean) => `- ${mean}`);
  const excuses = rows.filter(excuseFor).map((row) => `- \`${row.name}\`: ${excuseFor(row)}`);
  const paragraphs = [
    describeConditions(conditions),
    navigator.userAgent,
    means.join('\n'),
    ...table('The suite', ['Row', 'Work', ...TIMING_HEADINGS], cells),
    excuses.join('\n'),
  ];
  return `${paragraphs.filter(Boolean).join('\n\n')}\n`;
}
