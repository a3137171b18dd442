// Running the open document, and following its edits.

import type { Doc } from '../document/schema.js';
import { buildsAlike } from '../engine/build.js';
import type { Contents } from '../engine/contents.js';
import type { Machine } from '../engine/machine.js';
import { measure } from '../engine/measure.js';
import { problemWith } from '../engine/problems.js';
import { useEditor } from './editor.js';
import { takePointer } from './pointer.js';
import { clearMachine, countPending, enqueue } from './queue.js';
import { useRun } from './run-state.js';

/** Long enough that a word is not compiled letter by letter. */
const TYPING_MILLISECONDS = 250;
const CHANGES = { update: 'Updated in place', finalize: 'Finalized anew' };

const openDoc = (): Doc => useEditor.getState().doc;
const trust = (): void => useEditor.setState({ trusted: true });

async function show(machine: Machine): Promise<void> {
  const names = [...new Set(openDoc().views.map(({ buffer }) => buffer))];
  const read = await Promise.all(names.map(async (name) => [name, await machine.read(name)] as const));
  useRun.setState({ contents: new Map(read) });
}

async function adopt(machine: Machine, doc: Doc, restart: boolean): Promise<void> {
  useRun.setState({ activity: 'Compiling' });
  const start = performance.now();
  const { problems, edges, change, restarted } = await machine.adopt(
    doc,
    useRun.getState().optimize,
    restart,
  );
  // A broken node has no automatic edges. It keeps those it had, so that the drawing holds still during typing.
  const held = (useRun.getState().edges ?? []).filter((edge) =>
    edge.some((id) => problemWith(problems, 'node', id)),
  );
  useRun.setState({
    problems,
    edges: [...new Map([...edges, ...held].map((edge) => [String(edge), edge])).values()],
  });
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
  const { problems, runs } = useRun.getState();
  if (refused.length > 0 || problems.some(({ about }) => about === 'param')) {
    useRun.setState({ problems: [...problems.filter(({ about }) => about !== 'param'), ...refused] });
  }
  // Reads queue behind the run, so one wait for the GPU serves both.
  await Promise.all([machine.run(), show(machine)]);
  useRun.setState({ runs: runs + 1 });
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
  while (useRun.getState().playing && plays === ours) {
    await Promise.all([enqueue(step, { quiet: true }), new Promise(requestAnimationFrame)]);
  }
}

export function pause(): void {
  useRun.setState({ playing: false });
  // The page counts as busy until the frame under way has ended.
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

function refresh(): Promise<void> {
  return enqueue(async (machine) => {
    const hadRun = useRun.getState().runs > 0;
    await catchUp(machine);
    // Fresh buffers would leave a still document's results blank.
    const isBlanked = hadRun && useRun.getState().runs === 0 && !openDoc().animated;
    await (isBlanked ? step(machine) : show(machine));
  });
}

export function setOptimize(optimize: boolean): void {
  useRun.setState({ optimize });
  void refresh();
}

export function measureSpeed(): void {
  void enqueue(async ({ builder, doc }) => {
    if (!doc) return;
    useRun.setState({ activity: 'Measuring' });
    useRun.setState({ measurement: await measure(builder, doc, useRun.getState().optimize) });
  });
}

export async function readBuffer(name: string): Promise<Contents> {
  let contents: Contents | undefined;
  await enqueue(async (machine) => void (contents = await machine.read(name)));
  if (!contents) throw new Error('It has no contents yet: run the graph first.');
  return contents;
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

let typing: ReturnType<typeof setTimeout> | undefined;

function refreshSoon(): void {
  if (typing === undefined) countPending(1);
  clearTimeout(typing);
  typing = setTimeout(() => {
    typing = undefined;
    void refresh();
    countPending(-1);
  }, TYPING_MILLISECONDS);
}

export function followEdits(): void {
  useEditor.subscribe(({ doc, opening }, before) => {
    if (opening !== before.opening) return clearMachine();
    if (!buildsAlike(doc, before.doc)) return refreshSoon();
    if (doc.views !== before.doc.views) void enqueue(show);
    if (doc.params === before.doc.params || !useRun.getState().plan) return;
    useRun.setState({ change: 'Param set, with no compile' });
    replayIfStill();
  });
}
