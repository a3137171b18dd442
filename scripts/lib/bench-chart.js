// The README's chart: a bar for each headline row, or for each row of the suite, from a tie with hand-written WebGPU
// to its speed-up.
import { GROUPS } from '../../bench/suite/goals.js';
import { contenderOf, describeRun, figure, speedUp, times } from './bench-report.js';
import { suiteMeans } from './bench-suite.js';
import { ScriptError } from './main.js';

const HEADLINES = {
  chain: '1,000 small dependent kernels',
  'chain-mixed': 'The same, of 8 kinds',
  'jacobi-256': 'Jacobi sweeps, 256²',
  'jacobi-2048': 'Jacobi sweeps, 2048²',
  cg: 'Conjugate gradients',
  fluid: 'A frame of stable fluids',
  unfusable: 'Gathers, which cannot fuse',
};

const [WIDTH, MARGIN, TOP] = [760, 24, 84];
const [PLOT_LEFT, PLOT_WIDTH] = [266, 310];
const TICKS = [1, 2, 5, 10, 20, 50, 100, 500];

// The chart has its own background, because the page's theme need not be the system's.
const STYLE = `
  svg { --paper: #ffffff; --ink: #1f2328; --faint: #59636e; --rule: #d1d9e0; --bar: #2563eb; }
  @media (prefers-color-scheme: dark) {
    svg { --paper: #0d1117; --ink: #f0f6fc; --faint: #9198a1; --rule: #3d444d; --bar: #58a6ff; }
  }
  text { font: 14px system-ui, sans-serif; fill: var(--ink); }
  .title { font-size: 17px; }
  .title, .value { font-weight: 600; }
  .value { stroke: var(--paper); stroke-width: 6px; paint-order: stroke; }
  .note { font-size: 12px; fill: var(--faint); }
  .paper { fill: var(--paper); stroke: var(--rule); }
  .bar { fill: var(--bar); }
  .tick { stroke: var(--rule); }
  .tie { stroke: var(--ink); }`;

const escaped = (words) => words.replaceAll('&', '&amp;').replaceAll('<', '&lt;');

const text = (x, y, words, kind, anchor = 'start') =>
  `<text x="${x.toFixed(1)}" y="${y}" class="${kind}" text-anchor="${anchor}">${escaped(words)}</text>`;

function headlineRow(rows, name) {
  const row = rows.find((row) => row.name === name && !row.failed);
  if (!row) throw new ScriptError(`The chart needs a result for the row "${name}".`);
  return row;
}

const headlineChart = (run) => ({
  title: 'Speed-up over hand-written WebGPU with the same kernels',
  rows: Object.keys(HEADLINES).map((name) => headlineRow(run.rows, name)),
  labelOf: ({ name }) => HEADLINES[name],
  pitch: 32,
  thickness: 18,
});

const GROUP_NOTES = { [GROUPS.applications]: ' (application)', [GROUPS.setAside]: ' (set aside)' };

function suiteChart(run) {
  const whole = suiteMeans(run).find(({ groups }) => groups.length === Object.keys(GROUPS).length);
  if (!whole?.isComplete)
    throw new ScriptError('The chart needs a result for every row of the suite, with --set-aside.');
  return {
    title: `${times(whole.value)} hand-written WebGPU: geometric mean of ${whole.count} plain programs`,
    rows: run.rows.toSorted((a, b) => speedUp(b, 'careful') - speedUp(a, 'careful')),
    labelOf: ({ name, group }) => name + (GROUP_NOTES[group] ?? ''),
    pitch: 20,
    thickness: 12,
  };
}

export function drawChart(run) {
  const { title, rows, labelOf, pitch, thickness } = run.suite ? suiteChart(run) : headlineChart(run);
  const values = rows.map((row) => speedUp(row, 'careful'));
  const [least, most] = [Math.min(1, ...values), Math.max(2, ...values)];
  const xOf = (value) => PLOT_LEFT + (PLOT_WIDTH * Math.log(value / least)) / Math.log(most / least);
  const bottom = TOP + pitch * rows.length;
  const ticks = TICKS.filter((tick) => tick <= most).flatMap((tick) => [
    `<path d="M${xOf(tick).toFixed(1)} ${TOP}V${bottom}" class="${tick === 1 ? 'tie' : 'tick'}"/>`,
    text(xOf(tick), bottom + 16, `${tick}×`, 'note', 'middle'),
  ]);
  const height = bottom + MARGIN + 12;
  const bars = rows.flatMap((row, place) => {
    const middle = TOP + pitch * (place + 0.5);
    const [left, right] = [Math.min, Math.max].map((end) => xOf(end(1, values[place])));
    const [ours, byHand] = ['kernelgraph', 'careful'].map((name) =>
      figure(contenderOf(row, name).milliseconds),
    );
    return [
      text(PLOT_LEFT - 12, middle + 5, labelOf(row), 'label', 'end'),
      `<rect x="${left.toFixed(1)}" y="${middle - thickness / 2}" width="${(right - left).toFixed(1)}" height="${thickness}" class="bar"/>`,
      text(right + 8, middle + 5, times(values[place]), 'value'),
      text(WIDTH - MARGIN, middle + 4, `${ours} / ${byHand}`, 'note', 'end'),
    ];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" role="img">`,
    `<title>${title}</title>`,
    `<style>${STYLE}\n</style>`,
    `<rect x="0.5" y="0.5" width="${WIDTH - 1}" height="${height - 1}" rx="8" class="paper"/>`,
    text(MARGIN, 36, title, 'title'),
    text(MARGIN, 56, describeRun(run), 'note'),
    text(WIDTH - MARGIN, TOP - 4, 'ms, ours / by hand', 'note', 'end'),
    text(PLOT_LEFT - 16, bottom + 16, 'logarithmic scale', 'note', 'end'),
    ...ticks,
    ...bars,
    '</svg>\n',
  ].join('\n');
}
