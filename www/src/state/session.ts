// Running the open document.

import type { Edge } from '../document/edges.js';
import { named } from '../document/lookup.js';
import type { Doc } from '../document/schema.js';
import type { Findings } from '../engine/build.js';
import { readContents, type Contents } from '../engine/contents.js';
import type { Machine } from '../engine/machine.js';
import { measure } from '../engine/measure.js';
import { look } from '../engine/views.js';
import { useEditor } from './editor.js';
import { takePointer } from './pointer.js';
import { enqueue, enqueueFrame } from './queue.js';
import { useRun } from './run-state.js';

const CHANGES = { update: 'Updated in place', finalize: 'Finalized anew' };

const openDoc = (): Doc => useEditor.getState().doc;
const trust = (): void => useEditor.setState({ trusted: true });

async function show(machine: Machine): Promise<void> {
  useRun.setState(await look(machine, openDoc().views));
}

/** A broken node has no automatic edges. It keeps those it had, so that the drawing holds still during typing. */
function edgesToShow({ edges, problems }: Findings): Edge[] {
  const broken = new Set(problems.filter(({ about }) => about === 'node').map(({ name }) => name));
  const held = (useRun.getState().edges ?? []).filter((edge) => edge.some((id) => broken.has(id)));
  return [...new Map([...edges, ...held].map((edge) => [String(edge), edge])).values()];
}

async function adopt(machine: Machine, doc: Doc, restart: boolean): Promise<void> {
  useRun.setState({ activity: 'Compiling' });
  const start = performance.now();
  const outcome = await machine.adopt(doc, useRun.getState().optimize, restart);
  const { problems, change, restarted } = outcome;
  useRun.setState({ problems, edges: edgesToShow(outcome) });
  if (!change) return;
  useRun.setState({
    plan: machine.plan,
    measurement: undefined,
    change: `${CHANGES[change]}${restarted ? ', on fresh buffers' : ''} (${Math.ceil(performance.now() - start)} ms)`,
    ...(restarted && { runs: 0 }),
  });
}

async function catchUp(machine: Machine, restart = false): Promise<void> {
  const { optimize, problems } = useRun.getState();
  const doc = openDoc();
  if (restart || problems.length > 0 || !machine.isCurrent(doc, optimize)) await adopt(machine, doc, restart);
}

async function step(machine: Machine): Promise<void> {
  if (!machine.doc) return useRun.setState({ playing: false });
  const refused = machine.setParams(openDoc(), takePointer());
  const { problems } = useRun.getState();
  if (refused.length > 0 || problems.some(({ about }) => about === 'param')) {
    useRun.setState({ problems: [...problems.filter(({ about }) => about !== 'param'), ...refused] });
  }
  // Reads queue behind the run, so one wait for the GPU serves both.
  const [, shown] = await Promise.all([machine.run(), look(machine, openDoc().views)]);
  useRun.setState(({ runs }) => ({ ...shown, runs: runs + 1 }));
}

export function runOnce(): void {
  trust();
  void enqueue(async (machine) => {
    await catchUp(machine);
    useRun.setState({ activity: 'Running' });
    await step(machine);
  });
}

let plays = 0;

export async function play(): Promise<void> {
  const ours = ++plays;
  trust();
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
  // The page counts as busy until the frames under way have ended.
  void enqueue(() => Promise.resolve());
}

export function reset(): void {
  void enqueue(async (machine) => {
    await catchUp(machine, true);
    const { problems, edges } = useRun.getState();
    // With errors in the open document, it is the last good version that starts over.
    if (problems.length > 0 && machine.doc) {
      await adopt(machine, machine.doc, true);
      useRun.setState({ problems, edges });
    }
    await show(machine);
  });
}

async function findEdges({ builder }: Machine): Promise<void> {
  useRun.setState({ edges: edgesToShow(await builder.examine(openDoc())) });
}

/** Brings what is shown up to date with the document. One that may not run yet gets only its edges. */
export function refresh(): void {
  if (!useEditor.getState().trusted) return void enqueue(findEdges, { needsTrust: false });
  void enqueue(async (machine) => {
    const hadRun = useRun.getState().runs > 0;
    await catchUp(machine);
    // Fresh buffers would leave a still document's results blank.
    const isBlanked = hadRun && useRun.getState().runs === 0 && !openDoc().animated;
    await (isBlanked ? step(machine) : show(machine));
  });
}

export const refreshViews = (): void => void enqueue(show);

export function setOptimize(optimize: boolean): void {
  useRun.setState({ optimize });
  refresh();
}

export function measureSpeed(): void {
  void enqueue(async ({ builder, doc }) => {
    if (!doc) return;
    useRun.setState({ activity: 'Measuring' });
    useRun.setState({ measurement: await measure(builder, doc, useRun.getState().optimize) });
  });
}

export async function readBuffer(name: string): Promise<Contents> {
  let outcome: Contents | string = 'It has no contents yet: run the graph first.';
  await enqueue(async (machine) => {
    await catchUp(machine);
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

let replayQueued = false;

/** A still document answers a slider or the pointer by running once more. */
export function replayIfStill(): void {
  if (replayQueued || useRun.getState().playing || openDoc().animated) return;
  replayQueued = true;
  void enqueue(async (machine) => {
    replayQueued = false;
    await step(machine);
  }).then(() => (replayQueued = false));
}
