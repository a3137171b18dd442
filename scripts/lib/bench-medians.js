// Several runs as one, in which each time, figure and target's value is the median of theirs.
import { mapValues } from '../../bench/harness/data.js';
import { isMet } from '../../bench/harness/targets.js';
import { median } from '../../bench/harness/timing.js';
import { ScriptError } from './main.js';

const medianOf = (items, field) =>
  items[0][field] === undefined ? undefined : median(items.map((item) => item[field]));

/** For each item of the first list, its like in every list. */
const aligned = (lists, key) =>
  lists[0].map((first) => lists.map((list) => list.find((item) => item[key] === first[key])));

function medianContender(reports) {
  const milliseconds = medianOf(reports, 'milliseconds');
  const figures = mapValues(reports[0].figures ?? {}, (_, label) =>
    median(reports.map(({ figures }) => figures[label])),
  );
  return {
    ...reports[0],
    milliseconds,
    figures,
    gigabytesPerSecond: medianOf(reports, 'gigabytesPerSecond'),
  };
}

function medianTarget(targets) {
  const [first] = targets;
  const values = targets.map(({ value }) => value);
  const met = first.met === undefined ? undefined : isMet(first, median(values));
  return { ...first, value: median(values), spread: [Math.min(...values), Math.max(...values)], met };
}

function medianRow(rows) {
  if (rows.includes(undefined)) throw new ScriptError('The runs must have the same rows.');
  const listsOf = (field) => rows.map((row) => row[field]);
  return (
    rows.find(({ failed }) => failed) ?? {
      ...rows[0],
      contenders: aligned(listsOf('contenders'), 'name').map(medianContender),
      targets: aligned(listsOf('targets'), 'label').map(medianTarget),
    }
  );
}

export function medianRun(runs) {
  if (runs.length === 1) return runs[0];
  const isLike = (run) =>
    ['survey', 'suite', 'tuning', 'smoke', 'device'].every((key) => run[key] === runs[0][key]);
  if (!runs.every(isLike)) throw new ScriptError('The runs must have the same rows, sizes and device.');
  const rows = aligned(
    runs.map(({ rows }) => rows),
    'name',
  );
  return { ...runs[0], runs: runs.length, rows: rows.map(medianRow) };
}
