// The results as the tables of docs/performance.md. Prettier lines up the columns.
import { GROUPS } from '../../bench/suite/goals.js';
import {
  buildComparisons,
  contenderOf,
  describeRun,
  figure,
  formatTarget,
  rankedGaps,
  speedUp,
  times,
} from './bench-report.js';
import { formatMean, SUITE_HEADINGS, suiteCells, suiteMeans } from './bench-suite.js';

// These have a row for each element type, of which the tables show the slowest.
const FAMILIES = ['fill-', 'copy-'];

/** A heading that ends in a colon is that of a column of numbers. */
export function table(title, headings, rows) {
  if (rows.length === 0) return [];
  const rule = headings.map((heading) => (heading.endsWith(':') ? '--:' : '---'));
  const lines = [headings.map((heading) => heading.replace(/:$/, '')), rule, ...rows];
  return [`## ${title}`, lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n')];
}

const ours = (row) => contenderOf(row, 'kernelgraph');

const labelled = ({ name, work }) => [`\`${name}\``, work];

const others = (row, ...shown) =>
  row.contenders
    .filter(({ name }) => !['kernelgraph', ...shown].includes(name))
    .map(({ name, milliseconds }) => `${name} ${figure(milliseconds)} (${times(speedUp(row, name))})`)
    .join('; ');

function slowestOfFamilies(rows) {
  const isOutdone = (row, family) =>
    row.name.startsWith(family) &&
    rows.some((other) => other.name.startsWith(family) && ours(other).milliseconds > ours(row).milliseconds);
  return rows.filter((row) => !FAMILIES.some((family) => isOutdone(row, family)));
}

function graphCells(row) {
  const pair = [ours(row), contenderOf(row, 'careful')];
  return [
    ...labelled(row),
    ...pair.map(({ milliseconds }) => figure(milliseconds)),
    times(speedUp(row, 'careful')),
    pair.map(({ figures }) => figure(figures.dispatches)).join(' / '),
    others(row, 'careful'),
  ];
}

const scalingCells = (row) => [
  ...labelled(row),
  ...row.contenders.map(
    ({ name, milliseconds, figures }) =>
      `${name}: ${figure(milliseconds)} ms, ${figure(figures['wasm MB'] + figures['JS MB'])} MB`,
  ),
];

function missesTable(rows) {
  const misses = rows.flatMap(({ name, targets }) =>
    targets.filter(({ met }) => met === false).map((target) => [`\`${name}\``, formatTarget(target)]),
  );
  return table('Missed targets', ['Row', 'Measured'], misses);
}

function benchmarkTables(rows) {
  const graphs = rows.filter((row) => contenderOf(row, 'careful'));
  const commands = slowestOfFamilies(rows.filter((row) => ours(row) && !graphs.includes(row)));
  const scalings = rows.filter((row) => !ours(row));
  return [
    ...table(
      'Graphs',
      [
        'Row',
        'Work',
        'kernelgraph:',
        'By hand:',
        'Speed-up:',
        'Dispatches, ours / by hand:',
        'Others (speed-up)',
      ],
      graphs.map(graphCells),
    ),
    ...table(
      'Loops and single commands',
      ['Row', 'Work', 'kernelgraph:', 'Against (speed-up)'],
      commands.map((row) => [...labelled(row), figure(ours(row).milliseconds), others(row)]),
    ),
    ...table('Finalizing', ['Row', 'Work', 'Small', 'Large'], scalings.map(scalingCells)),
    ...missesTable(rows),
  ];
}

/** A line for each row that misses its target, with the contender that misses it most. */
function surveyTables(rows) {
  const gaps = rankedGaps(rows);
  const worst = gaps.filter((gap) => gap === gaps.find(({ row }) => row === gap.row));
  const misses = worst.filter(({ met }) => met === false);
  return [
    `${misses.length} of ${rows.length} rows of the survey miss their target.`,
    ...table(
      'Survey',
      ['Row', 'Work', 'Slowest way', 'Ours:', 'Reference:', 'Ratio:'],
      misses.map(({ row, ours, reference, value }) => [
        ...labelled(row),
        ours.name,
        figure(ours.milliseconds),
        figure(reference.milliseconds),
        times(value),
      ]),
    ),
  ];
}

const SUITE_TITLES = {
  [GROUPS.programs]: 'Plain programs',
  [GROUPS.applications]: 'Applications',
  [GROUPS.setAside]: 'Programs set aside',
};

function suiteTables(run) {
  const tables = Object.entries(SUITE_TITLES).flatMap(([group, title]) => {
    const rows = run.rows.filter((row) => row.group === group);
    // Only the applications fill the last column.
    const columns = (cells) => (group === GROUPS.applications ? cells : cells.slice(0, -1));
    return table(
      title,
      ['Row', 'Work', ...columns(SUITE_HEADINGS)],
      rows.map((row) => [...labelled(row), ...columns(suiteCells(row))]),
    );
  });
  const means = suiteMeans(run).map((mean) => `- ${formatMean(mean)}`);
  return [means.join('\n'), ...tables, ...missesTable(run.rows)];
}

function tablesOf(run) {
  if (run.suite) return suiteTables(run);
  return run.survey ? surveyTables(run.rows) : benchmarkTables(run.rows);
}

const comparisonTable = (comparisons) =>
  table(
    'Against the other build',
    ['Row', 'Ours:', 'Other:', 'Speed-up:'],
    comparisons.map(({ name, ours, other, speed }) => [
      `\`${name}\``,
      figure(ours.milliseconds),
      figure(other.milliseconds),
      `${speed.toFixed(2)}×`,
    ]),
  );

function withoutOtherBuild(row) {
  const otherNames = buildComparisons([row]).map(({ other }) => other.name);
  return {
    ...row,
    contenders: row.contenders.filter(({ name }) => !otherNames.includes(name)),
    targets: row.targets.filter(({ contenders }) => !contenders.some((name) => otherNames.includes(name))),
  };
}

export function formatMarkdown(run) {
  const rows = run.rows.filter(({ failed }) => !failed);
  return [
    `${describeRun(run)}. Times are in milliseconds.`,
    ...tablesOf({ ...run, rows: rows.map(withoutOtherBuild) }),
    ...comparisonTable(buildComparisons(rows)),
  ].join('\n\n');
}
