// Running the open document. One that is not animated is still: unless it plays, it shows Setup and one run.

import { findNode, named } from '../document/lookup.js';
import type { Doc } from '../document/schema.js';
import { readContents, type Contents } from '../engine/contents.js';
import type { Machine } from '../engine/machine.js';
import type { Shown } from '../engine/views.js';
import { learnOutlines } from './composing.js';
import { showFindings, useDebug } from './debug-state.js';
import { useEditor } from './editor.js';
import { dismiss, dismissError } from './notices.js';
import { takePointer } from './pointer.js';
import { countPending, enqueue, enqueueFrame } from './queue.js';
import { useRun } from './run-state.js';

const CHANGES = { update: 'Updated in place', finalize: 'Finalized anew' };

const openDoc = (): Doc => useEditor.getState().doc;
const hasProblems = (): boolean => useRun.getState().problems.length > 0;
const isStill = (): boolean => !openDoc().animated && !useRun.getState().playing;

const dropStop = (): void => useDebug.setState({ stop: undefined });

export function trust(): void {
  if (useEditor.getState().trusted) return;
  useEditor.setState({ trusted: true });
  dismiss('device');
  dismissError();
}

const look = ({ gallery }: Machine): Promise<Shown> =>
  gallery.look(openDoc().views, useRun.getState().playing);

async function show(machine: Machine): Promise<void> {
  const { provenance } = machine;
  useRun.setState({ ...(await look(machine)), provenance });
  await showFindings(machine);
}

async function catchUp(machine: Machine): Promise<void> {
  const { optimize } = useRun.getState();
  if (!hasProblems() && machine.accepts(openDoc(), optimize)) return;
  useRun.setState({ activity: 'Compiling' });
  const start = performance.now();
  await learnOutlines(machine, openDoc());
  const { problems, edges, change, restarted } = await machine.adopt(openDoc(), optimize);
  useRun.setState({ problems, edges, change: undefined });
  if (!change) return;
  useRun.setState({
    plan: machine.plan,
    measurement: undefined,
    tuning: undefined,
    change: `${CHANGES[change]}${restarted ? ', on fresh buffers' : ''} (${Math.ceil(performance.now() - start)} ms)`,
    ...(restarted && { runs: 0 }),
  });
}

async function step(machine: Machine): Promise<void> {
  if (!machine.doc) return useRun.setState({ playing: false });
  const refused = machine.setParams(openDoc(), takePointer());
  const { problems } = useRun.getState();
  if (refused.length > 0 || problems.some(({ about }) => about === 'param')) {
    useRun.setState({ problems: [...problems.filter(({ about }) => about !== 'param'), ...refused] });
  }
  // Reads queue behind the run, so one wait for the GPU serves both.
  const running = machine.run(openDoc());
  const { provenance } = machine;
  const [shown, hasFailedAssert] = await Promise.all([
    look(machine),
    running,
    showFindings(machine, running),
  ]);
  if (hasFailedAssert && useRun.getState().playing) pause();
  useRun.setState(({ runs }) => ({ ...shown, provenance, runs: runs + 1 }));
}

export function runOnce(): void {
  trust();
  dropStop();
  void enqueue(async (machine) => {
    await catchUp(machine);
    useRun.setState({ activity: 'Running' });
    if (isStill()) await machine.startOver();
    await step(machine);
  });
}

let plays = 0;

export async function play(): Promise<void> {
  if (useRun.getState().unsupported) return;
  const ours = ++plays;
  trust();
  dropStop();
  useRun.setState({ playing: true });
  await enqueue(catchUp);
  let last: Promise<void> | undefined;
  while (useRun.getState().playing && plays === ours) {
    // A frame is sent while the one before is still on its way back, and no further ahead.
    const frame = enqueueFrame(step);
    await Promise.all([last, new Promise(requestAnimationFrame)]);
    last = frame;
  }
}

export function pause(): void {
  useRun.setState({ playing: false });
  // The page counts as busy until the frames under way have ended, and the labels have caught up with the last.
  refreshViews();
}

/** With errors in the open document, it is the last good version that starts over. */
export function reset(): void {
  dropStop();
  void enqueue(async (machine) => {
    await catchUp(machine);
    await machine.startOver();
    useRun.setState({ runs: 0 });
    await show(machine);
  });
}

async function follow(machine: Machine): Promise<void> {
  if (!useEditor.getState().trusted) {
    await learnOutlines(machine, openDoc());
    return useRun.setState({ edges: await machine.examine(openDoc()) });
  }
  await catchUp(machine);
  if (!findNode(openDoc(), useDebug.getState().stop?.id)) dropStop();
  const { stop } = useDebug.getState();
  if (stop && !hasProblems()) {
    useRun.setState({ activity: 'Running' });
    if (isStill()) await machine.startOver();
    await machine.runUpTo(openDoc(), stop);
    await show(machine);
  } else if (isStill() && !hasProblems()) {
    await machine.startOver();
    await step(machine);
  } else if (!useRun.getState().playing) await show(machine);
}

let refreshes = 0;
let delayed: ReturnType<typeof setTimeout> | undefined;

/** Brings what is shown up to date with the document. One that may not run yet gets only its edges. */
export function refresh(): void {
  const ours = ++refreshes;
  // Of those that wait their turn together, the last does the work.
  void enqueue(async (machine) => (ours === refreshes ? follow(machine) : undefined), { needsTrust: false });
  if (delayed !== undefined) countPending(-1);
  clearTimeout(delayed);
  delayed = undefined;
}

/** Each call puts off the last one's refresh. */
export function refreshAfter(milliseconds: number): void {
  if (delayed === undefined) countPending(1);
  clearTimeout(delayed);
  delayed = setTimeout(refresh, milliseconds);
}

let viewRefreshes = 0;

/** While playing, the next frame does it. */
export function refreshViews(): void {
  if (useRun.getState().playing) return;
  const ours = ++viewRefreshes;
  void enqueue(async (machine) => (ours === viewRefreshes ? show(machine) : undefined));
}

/** What lies at a pixel of a view's picture. It neither holds up a frame nor makes the page busy. */
export async function describePixel(position: number, x: number, y: number): Promise<string | undefined> {
  const { views } = openDoc();
  let text: string | undefined;
  await enqueueFrame(async ({ gallery }) => {
    // A buffer that cannot be read has no values, and the run that left it so has said why.
    text = await gallery.describe(views, position, x, y).catch(() => undefined);
  });
  return text;
}

/** A still document answers the pointer by running again. */
export function replayIfStill(): void {
  if (isStill() && useEditor.getState().trusted && !hasProblems()) refresh();
}

export function setOptimize(optimize: boolean): void {
  useRun.setState({ optimize });
  refresh();
}

export async function readBuffer(name: string): Promise<Contents> {
  if (delayed !== undefined) refresh();
  let outcome: Contents | string = 'It has no contents yet: run the graph first.';
  await enqueue(async (machine) => {
    const buffer = machine.buffer(name);
    if (!buffer) return;
    const isCurrent = named(machine.doc!.buffers, name) === named(openDoc().buffers, name);
    outcome = isCurrent
      ? await readContents(buffer)
      : 'It still holds its old contents: mend the errors first.';
  });
  if (typeof outcome === 'string') throw new Error(outcome);
  return outcome;
}
