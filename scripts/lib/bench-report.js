// The text that the benchmarks print.
import { inOtherBuild } from '../../bench/harness/other-build.js';

export const figure = (value) =>
  value.toLocaleString('en', { maximumSignificantDigits: value >= 1000 ? 4 : 3 });

export const times = (ratio) =>
  `${ratio.toLocaleString('en', { maximumSignificantDigits: ratio >= 100 ? 3 : 2, minimumSignificantDigits: 2 })}×`;

export const contenderOf = (row, name) => row.contenders.find((contender) => contender.name === name);

export const speedUp = (row, other) =>
  contenderOf(row, other).milliseconds / contenderOf(row, 'kernelgraph').milliseconds;

const DEVICE_NOTES = { gpu: ', passing for a GPU', phone: ', with default limits and no subgroups' };

export const describeRun = ({ adapter, hardware, device, smoke, runs }) =>
  [
    hardware && `${hardware}: `,
    adapter,
    DEVICE_NOTES[device],
    smoke && ', at tiny sizes',
    runs && `; medians of ${runs} runs`,
  ]
    .filter(Boolean)
    .join('');

const indent = (text) => text.replace(/^/gm, '    ');

function formatContender({ name, error, milliseconds, gigabytesPerSecond, figures = {}, explanation }) {
  if (error) return `  ${name.padEnd(20)} FAILED\n${indent(error)}`;
  const columns = [
    `${figure(milliseconds)} ms`.padStart(11),
    ...(gigabytesPerSecond ? [`${figure(gigabytesPerSecond)} GB/s`.padStart(11)] : []),
    ...Object.entries(figures).map(([label, value]) => `${label}: ${figure(value)}`),
  ];
  return `  ${name.padEnd(20)}${columns.join('   ')}${explanation ? `\n${indent(explanation)}` : ''}`;
}

export function formatTarget({ label, value, unit, atLeast, atMost, met, spread }) {
  const bound = atLeast === undefined ? `at most ${figure(atMost)}` : `at least ${figure(atLeast)}`;
  const verdict = met === undefined ? '' : met ? ': met' : ': MISSED';
  const range = spread ? `, from ${spread.map(figure).join(' to ')}` : '';
  return `${label} ${figure(value)}${unit}${range} (target ${bound}${unit})${verdict}`;
}

export const formatRow = ({ name, work, contenders, targets }) =>
  [
    `${name}: ${work}`,
    ...contenders.map(formatContender),
    ...targets.map((target) => `  => ${formatTarget(target)}`),
    '',
  ].join('\n');

/** Each target of each row with the two reports that it compares, by our time over the reference's, worst first. */
export const rankedGaps = (rows) =>
  rows
    .flatMap((row) =>
      row.targets.map(({ contenders, value, met }) => {
        const [ours, reference] = contenders.map((name) => contenderOf(row, name));
        return { row, ours, reference, value, met };
      }),
    )
    .sort((a, b) => b.value - a.value);

export function formatRanking(rows) {
  const timed = ({ name, milliseconds }) => `${figure(milliseconds).padStart(9)} ms ${name.padEnd(12)}`;
  const lines = rankedGaps(rows).map(({ row, ours, reference, value, met }) =>
    `${met === false ? '!' : ' '}${value.toFixed(2).padStart(7)}×  ${row.name.padEnd(30)}${timed(ours)}${timed(reference)}`.trimEnd(),
  );
  return ["Our time over the reference's, worst first. A ! marks a missed target.", ...lines, ''].join('\n');
}

/** Each of our contenders that the other build also ran, with our speed against it. */
export const buildComparisons = (rows) =>
  rows
    .filter(({ failed }) => !failed)
    .flatMap((row) =>
      row.contenders.flatMap((ours) => {
        const other = contenderOf(row, inOtherBuild(ours.name));
        const name = ours.name === 'kernelgraph' ? row.name : `${row.name}, ${ours.name}`;
        return other ? [{ name, ours, other, speed: other.milliseconds / ours.milliseconds }] : [];
      }),
    );

export function formatBuildComparisons(comparisons) {
  const timed = ({ milliseconds }) => `${figure(milliseconds)} ms`.padStart(12);
  const lines = comparisons.map(
    ({ name, ours, other, speed }) =>
      `${speed.toFixed(2).padStart(7)}×  ${name.padEnd(36)}${timed(ours)}${timed(other)}`,
  );
  return ["Our speed against the other build, our time, and the other build's.", ...lines, ''].join('\n');
}

export function formatSummary(rows) {
  const seconds = rows.reduce((total, row) => total + row.seconds, 0);
  const listed = (label, some) =>
    some.length > 0 ? [`${label}: ${some.map(({ name }) => name).join(', ')}`] : [];
  const missed = rows.filter(({ targets }) => targets.some(({ met }) => met === false));
  const failed = rows.filter(({ failed }) => failed);
  return [
    `Ran ${rows.length} ${rows.length === 1 ? 'row' : 'rows'} in ${seconds.toFixed(0)} s.`,
    ...listed('Missed a target', missed),
    ...listed('Failed', failed),
  ].join('\n');
}
