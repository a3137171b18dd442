// The suite's results: a line for each row, and the geometric means.
import { MEANS, UNOPTIMIZED } from '../../bench/suite/goals.js';
import { contenderOf, figure, speedUp } from './bench-report.js';

// A tie and its target differ in the second decimal.
const preciseTimes = (ratio) => `${ratio.toFixed(2)}×`;

const geometricMean = (values) =>
  Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

/**
 * The means that `run` has rows for. One is judged only if it `isComplete`, with a result for each of its rows, and
 * at full size on the device as it is. A mean that would repeat a later, narrower one is left out.
 */
export function suiteMeans({ rows, groupSizes, smoke, device }) {
  const means = MEANS.flatMap((mean) => {
    const own = rows.filter(({ group, failed }) => mean.groups.includes(group) && !failed);
    if (own.length === 0) return [];
    const total = mean.groups.reduce((sum, group) => sum + groupSizes[group], 0);
    const value = geometricMean(own.map((row) => speedUp(row, mean.over)));
    const isComplete = own.length === total;
    const isJudged = mean.atLeast && isComplete && !smoke && device !== 'phone';
    return [
      {
        ...mean,
        value,
        count: own.length,
        total,
        isComplete,
        met: isJudged ? value >= mean.atLeast : undefined,
      },
    ];
  });
  const isRepeated = (mean, place) =>
    means
      .slice(place + 1)
      .some(({ over, count, value }) => over === mean.over && count === mean.count && value === mean.value);
  return means.filter((mean, place) => !isRepeated(mean, place));
}

export function formatMean({ label, over, value, count, total, isComplete, atLeast, met }) {
  const rows = isComplete ? `${count} rows` : `${count} of ${total} rows`;
  const verdict = met ? 'met' : 'MISSED';
  const target = met === undefined ? '' : ` (target at least ${atLeast}×): ${verdict}`;
  return `Geometric mean of ${label}, ${rows}: ${preciseTimes(value)} against ${over}${target}`;
}

/** A heading that ends in a colon is that of a column of numbers. */
export const TIMING_HEADINGS = [
  'kernelgraph:',
  'Careful:',
  'Speed-up:',
  'Dispatches, ours / careful:',
  'finalize:',
  `Against ${UNOPTIMIZED}:`,
];

export function timingCells(row) {
  const [ours, careful] = ['kernelgraph', 'careful'].map((name) => contenderOf(row, name));
  return [
    figure(ours.milliseconds),
    figure(careful.milliseconds),
    preciseTimes(speedUp(row, 'careful')),
    `${figure(ours.figures.dispatches)} / ${figure(careful.figures.dispatches)}`,
    ours.figures['finalize ms'].toFixed(0),
    contenderOf(row, UNOPTIMIZED) ? preciseTimes(speedUp(row, UNOPTIMIZED)) : '',
  ];
}

const TARGET_COLUMN = TIMING_HEADINGS.indexOf('Speed-up:') + 1;

export const SUITE_HEADINGS = TIMING_HEADINGS.toSpliced(TARGET_COLUMN, 0, 'Target:');

export function suiteCells(row) {
  const { atLeast } = row.targets.find(({ contenders }) => contenders.includes('careful'));
  return timingCells(row).toSpliced(TARGET_COLUMN, 0, `${atLeast}×`);
}

export function formatSuite(run) {
  const headings = SUITE_HEADINGS.map((heading) => heading.replace(/:$/, ''));
  const line = (start, cells) =>
    `${start.padEnd(22)}${cells.map((cell, column) => cell.padStart(headings[column].length + 2)).join('')}`.trimEnd();
  const mark = ({ targets }) => (targets.some(({ met }) => met === false) ? '!' : ' ');
  const rows = run.rows.filter(({ failed }) => !failed);
  return [
    'Times are in milliseconds. A ! marks a missed target.',
    line('', headings),
    ...rows.map((row) => line(`${mark(row)} ${row.name}`, suiteCells(row))),
    '',
    ...suiteMeans(run).map(formatMean),
    '',
  ].join('\n');
}
