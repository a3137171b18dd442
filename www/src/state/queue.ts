// All use of the GPU goes through this queue, so an edit never pulls a buffer from under a run or a read.

import { init, KernelGraphError } from 'kernelgraph';
import { Journal } from '../engine/journal.js';
import { Machine } from '../engine/machine.js';
import { messageOf } from '../engine/problems.js';
import { storedTuning } from '../files/tuning.js';
import { useDebug } from './debug-state.js';
import { useEditor } from './editor.js';
import { warn } from './notices.js';
import { NOTHING_RUN, useRun } from './run-state.js';

type Task = (machine: Machine) => Promise<void>;

let starting: Promise<Machine> | undefined;
/** Those whose device was given up on purpose. */
const retired = new WeakSet<Machine>();
/** The end of all that was queued, and of all but the latest frames. */
let [tail, lastTask] = [Promise.resolve(), Promise.resolve()];

const append = (work: () => unknown): Promise<void> =>
  (lastTask = tail = tail.then(work).then(() => {}, fail));

async function startMachine(): Promise<Machine> {
  useRun.setState({ activity: 'Starting WebGPU' });
  try {
    const journal = useDebug.getState().isOn ? new Journal() : undefined;
    const gpu = await init({ debug: journal?.reporter, tuning: storedTuning() });
    const machine = new Machine(gpu, journal);
    useRun.setState({ adapter: gpu.info });
    void gpu.lost.then(() => {
      if (retired.has(machine)) return;
      starting = undefined;
      useEditor.setState({ trusted: false });
      clearMachine({ keepsDrawing: true });
      warn('The GPU device was lost. Your document is safe; press Run to start again.', 'device');
    });
    return machine;
  } catch (error) {
    starting = undefined;
    throw error;
  }
}

const startedMachine = (): Promise<Machine> => (starting ??= startMachine());

/** Asks for the device ahead of the first task. */
export const warmUp = (): void => void append(() => useRun.getState().unsupported ?? startedMachine());

export async function isSoftware(): Promise<boolean> {
  if (!useRun.getState().adapter) await enqueue(() => Promise.resolve(), { needsTrust: false });
  return useRun.getState().adapter?.software ?? false;
}

function fail(error: unknown): void {
  const message = messageOf(error);
  if (error instanceof KernelGraphError && error.code === 'no-webgpu')
    useRun.setState({ unsupported: message });
  else useRun.setState({ problems: [{ about: 'graph', name: '', message }] });
  useRun.setState({ playing: false });
}

export const countPending = (by: 1 | -1): void =>
  useRun.setState(({ pending }) => ({ pending: pending + by }));

/** The task does nothing if, by its turn, the document is another or may not run. */
function ifStillWanted(task: Task, needsTrust: boolean): () => Promise<void> {
  const { opening } = useEditor.getState();
  const isWanted = (): boolean => {
    const now = useEditor.getState();
    return (now.trusted || !needsTrust) && now.opening === opening && !useRun.getState().unsupported;
  };
  return async () => {
    const machine = isWanted() && (await startedMachine());
    if (machine && isWanted()) await task(machine);
  };
}

export function enqueue(task: Task, { needsTrust = true } = {}): Promise<void> {
  countPending(1);
  void append(ifStillWanted(task, needsTrust));
  return append(() => {
    useRun.setState({ activity: undefined });
    countPending(-1);
  });
}

/** Frames overlap each other, but no other task, and do not make the page busy. */
export function enqueueFrame(task: Task): Promise<void> {
  const frame = lastTask.then(ifStillWanted(task, true)).catch(fail);
  tail = tail.then(() => frame);
  return frame;
}

/** Frees what the document held, once the task under way has ended. The graph's drawing may stay in sight. */
export function clearMachine({ keepsDrawing = false } = {}): void {
  const { edges, outlines } = useRun.getState();
  const cleared = keepsDrawing ? { ...NOTHING_RUN, edges, outlines } : NOTHING_RUN;
  useRun.setState({ ...cleared, playing: false });
  void append(async () => {
    useRun.setState(cleared);
    (await starting)?.clear();
  });
}

/** Gives up the device, once the task under way has ended. The next task starts another. */
export function replaceMachine(): void {
  clearMachine({ keepsDrawing: true });
  void append(async () => {
    const machine = await starting;
    if (!machine) return;
    starting = undefined;
    retired.add(machine);
    machine.gpu.dispose();
  });
}
