// The clocks of the playground's benchmark, which run in its page and see only what a user would.
import { init } from 'kernelgraph';
import { isPicture } from '../../www/src/document/lookup.ts';
import { Builder, disposeBuffers } from '../../www/src/engine/build.ts';
import { sized } from '../../www/src/files/example-sizes.ts';
import { median } from '../harness/timing.js';
import { named } from './visitor.js';

export * from './files.js';

const INPUTS = ['pointerdown', 'keydown', 'change'];
const CHANGES = { subtree: true, childList: true, characterData: true, attributes: true };

const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
const longestGap = (times) => Math.max(...times.slice(1).map((time, index) => time - times[index]));

/** Waits until the page has no work left, and throws if it shows an error. */
export async function settle() {
  do await painted();
  while (
    document.querySelector('[aria-busy="true"]') ||
    document.querySelector(named('Autosave')).textContent === 'Saving…'
  );
  const error = document.querySelector('.banner.bad, .notice.bad, .fault');
  if (error) throw new Error(error.textContent);
}

let finishAction;

export function beginAction() {
  const frames = [performance.now()];
  const listening = new AbortController();
  let [start, changed] = [undefined, undefined];
  for (const input of INPUTS) {
    const listener = ({ timeStamp }) => (start ??= timeStamp);
    addEventListener(input, listener, { capture: true, signal: listening.signal });
  }
  const observer = new MutationObserver(() => (changed = performance.now()));
  observer.observe(document.body, CHANGES);
  const counting = (async () => {
    while (!listening.signal.aborted) frames.push(await painted().then(() => performance.now()));
  })();
  finishAction = async () => {
    observer.disconnect();
    listening.abort();
    await counting;
    if (!(changed > start)) throw new Error('The action changed nothing.');
    const end = frames.find((frame) => frame >= changed);
    const during = frames.filter((frame) => frame > start && frame <= end);
    return { time: end - start, 'worst frame': longestGap([start, ...during]) };
  };
}

export const endAction = () => settle().then(finishAction);

function nextRun() {
  return new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      observer.disconnect();
      resolve(performance.now());
    });
    observer.observe(document.querySelector(named('Runs')), CHANGES);
  });
}

/** A frame is one that shows a new run. */
export async function watchFrames(milliseconds) {
  const times = [await nextRun()];
  while (times.at(-1) - times[0] < milliseconds) times.push(await nextRun());
  const frames = times.length - 1;
  return {
    frames,
    'frames/s': (1000 * frames) / (times.at(-1) - times[0]),
    'worst frame': longestGap(times),
  };
}

let runtime;
const bareRuntime = () => (runtime ??= init());

/** From pressing Run until the views have changed, beside the package's own time to run that graph and read its tables and plots. */
export async function timeReplays(doc, count) {
  const gpu = await bareRuntime();
  const build = await new Builder(gpu).build(doc);
  const { setup, graph, buffers } = build;
  const read = doc.views.filter((view) => !isPicture(view));
  gpu.submit(setup);
  const executable = await graph.finalize();
  const ways = {
    replay() {
      document.querySelector(named('Run')).click();
      return nextRun();
    },
    'bare package': () =>
      Promise.all([gpu.submit(executable).done, ...read.map(({ buffer }) => buffers[buffer].read())]),
  };
  const figures = {};
  for (const [label, run] of Object.entries(ways)) {
    const times = [];
    for (let round = 0; round <= count; round++) {
      await settle();
      const start = performance.now();
      await run();
      times.push(performance.now() - start);
    }
    figures[label] = median(times.slice(1));
  }
  executable.dispose();
  disposeBuffers(build);
  return figures;
}

export async function readExample(name) {
  const doc = await (await fetch(`examples/${name}.json`)).json();
  return sized(name, doc, async () => (await bareRuntime()).info.software);
}

/** The ids of the kernel nodes that can be clicked without panning. */
export const nodesInSight = () =>
  [...document.querySelectorAll('.react-flow__node[data-id^="n"]')]
    .filter((node) => {
      const { x, y, width, height } = node.getBoundingClientRect();
      return node.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    })
    .map(({ dataset }) => dataset.id);
