// All use of the GPU goes through this queue, so an edit never pulls a buffer from under a run or a read.

import { init, KernelGraphError } from 'kernelgraph';
import { Machine } from '../engine/machine.js';
import { messageOf } from '../engine/problems.js';
import { useEditor } from './editor.js';
import { warn } from './notices.js';
import { NOTHING_RUN, useRun } from './run-state.js';

let machine: Machine | undefined;
let tail = Promise.resolve();

async function startMachine(): Promise<Machine> {
  useRun.setState({ activity: 'Starting WebGPU' });
  const gpu = await init();
  useRun.setState({ adapter: gpu.info });
  void gpu.lost.then(() => {
    machine = undefined;
    useEditor.setState({ trusted: false });
    useRun.setState({ ...NOTHING_RUN, playing: false });
    warn('The GPU device was lost. Your document is safe; press Run to start again.');
  });
  return new Machine(gpu);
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

/** Drops the task if, by its turn, the document is another or may not use the GPU. */
export function enqueue(task: (machine: Machine) => Promise<void>, { quiet = false } = {}): Promise<void> {
  const { opening } = useEditor.getState();
  const isWanted = (): boolean => {
    const now = useEditor.getState();
    return now.trusted && now.opening === opening && !useRun.getState().unsupported;
  };
  if (!quiet) countPending(1);
  return (tail = tail.then(async () => {
    try {
      if (isWanted()) machine ??= await startMachine();
      if (isWanted()) await task(machine!);
    } catch (error) {
      fail(error);
    }
    useRun.setState({ activity: undefined });
    if (!quiet) countPending(-1);
  }));
}

/** Frees what the last document held, once the task under way has ended. */
export function clearMachine(): void {
  useRun.setState({ ...NOTHING_RUN, playing: false });
  tail = tail
    .then(() => {
      useRun.setState(NOTHING_RUN);
      machine?.clear();
    })
    .catch(fail);
}
