// The page that runs the benchmark's suite. It shares no script with the playground, which so loads as it would alone.
import { timingCells, TIMING_HEADINGS } from '../../scripts/lib/bench-suite.js';
import { describeConditions, excuseFor, isTimed, markdownOf, meansOf } from './results.js';
import { Runner } from './runner.js';

const runner = new Runner();

const state = {
  adapter: undefined,
  small: false,
  rows: [],
  /** The row that is being timed. */
  current: undefined,
  /** Stops the rows under way, if there are any. */
  stopper: undefined,
};

const find = (selector) => document.querySelector(selector);
const say = (text) => (find('#status').textContent = text);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function cellsOf(row) {
  if (isTimed(row)) return timingCells(row).map((text) => element('td', {}, text));
  const note = row === state.current ? 'Running…' : (excuseFor(row) ?? '');
  return [element('td', { colSpan: TIMING_HEADINGS.length }, note)];
}

function lineOf(row) {
  const properties = {
    className: 'link',
    title: `Run only ${row.name}`,
    disabled: state.stopper !== undefined,
    onclick: () => run([row]),
  };
  const name = element('button', properties, row.name);
  const head = element('th', { scope: 'row' }, name, element('small', {}, row.work));
  return element('tr', { ariaBusy: row === state.current }, head, ...cellsOf(row));
}

const rowsToRun = () => state.rows.filter(({ contenders }) => !contenders);

function render() {
  const { adapter, rows, stopper } = state;
  const isRunning = stopper !== undefined;
  const left = rowsToRun().length;
  const hasResults = left < rows.length;
  find('#run').textContent = hasResults && left > 0 ? 'Run the rest' : 'Run all';
  find('#run').disabled = isRunning || rows.length === 0;
  find('#stop').disabled = !isRunning;
  find('#sizes').disabled = isRunning || rows.length === 0 || adapter.software;
  find('#copy').disabled = !hasResults;
  find('#conditions').textContent = describeConditions(state);
  find('#means').replaceChildren(...meansOf(rows).map((mean) => element('li', {}, mean)));
  find('tbody').replaceChildren(...rows.map(lineOf));
  find('#markdown').value = hasResults ? markdownOf(state) : '';
}

async function run(rows) {
  const { signal } = (state.stopper = new AbortController());
  const settings = { small: state.small, software: state.adapter.software, signal };
  // A phone would go to sleep. The rows run all the same if the browser refuses.
  const wakeLock = navigator.wakeLock?.request('screen').catch(() => undefined);
  for (const row of rows) row.contenders = undefined;
  try {
    for (const [position, row] of rows.entries()) {
      state.current = row;
      say(`Running ${row.name}, ${position + 1} of ${rows.length}…`);
      render();
      row.contenders = await runner.run(row.name, settings);
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  runner.close();
  state.current = state.stopper = undefined;
  say(signal.aborted ? 'Stopped' : 'Done');
  render();
  await (await wakeLock)?.release();
}

async function chooseSizes(small) {
  Object.assign(state, { small, rows: [] });
  find('#sizes').value = small ? 'small' : 'full';
  render();
  try {
    state.rows = await runner.list(small);
    say('Ready. Press a name to run only that program.');
  } catch (error) {
    say(error.message);
  }
  render();
}

async function copyTable() {
  try {
    await navigator.clipboard.writeText(find('#markdown').value);
    say('Copied');
  } catch {
    find('details').open = true;
    find('#markdown').select();
    say('The browser refused. The table is selected below, for you to copy.');
  }
}

async function start() {
  const adapter = await navigator.gpu?.requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) return say('This page needs WebGPU, which this browser does not offer it.');
  const { vendor, architecture, description, isFallbackAdapter } = adapter.info;
  state.adapter = { vendor, architecture, description, software: Boolean(isFallbackAdapter) };

  const headings = ['Program', ...TIMING_HEADINGS].map((heading) => heading.replace(/:$/, ''));
  find('thead').append(element('tr', {}, ...headings.map((text) => element('th', { scope: 'col' }, text))));
  find('#run').onclick = () => run(rowsToRun().length > 0 ? rowsToRun() : state.rows);
  find('#stop').onclick = () => state.stopper.abort();
  find('#sizes').onchange = ({ target }) => chooseSizes(target.value === 'small');
  find('#copy').onclick = copyTable;
  const isHandheld = matchMedia('(pointer: coarse)').matches;
  await chooseSizes(state.adapter.software || isHandheld);
}

const isDark = matchMedia('(prefers-color-scheme: dark)').matches;
document.documentElement.dataset.theme = isDark ? 'dark' : 'light';
void start();
