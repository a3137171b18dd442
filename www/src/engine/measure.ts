import {
  memset,
  type Command,
  type Executable,
  type FinalizeOptions,
  type Profile,
  type Runtime,
} from 'kernelgraph';
import type { Doc } from '../document/schema.js';
import { disposeBuffers, type Builder } from './build.js';

interface Side {
  readonly milliseconds: number;
  /** Counting each pass of a loop. */
  readonly dispatches: number;
}

export interface Measurement {
  readonly optimized: Side;
  readonly plain: Side;
  /** Of the side that is switched on. */
  readonly profile: Profile;
}

/** The milliseconds of a run. */
export interface Tuning {
  readonly before: number;
  readonly after: number;
}

const ROUNDS = 3;
const MIN_BATCH_MILLISECONDS = 40;
/** A batch must drown the wait for the GPU. */
const WAITS_PER_BATCH = 6;
const MAX_BATCH = 1024;

async function timePerRun(gpu: Runtime, command: Command, runs: number): Promise<number> {
  const start = performance.now();
  for (let run = 0; run < runs; run++) gpu.submit(command);
  await gpu.finish();
  return (performance.now() - start) / runs;
}

async function batchSize(gpu: Runtime, executable: Executable): Promise<number> {
  const word = gpu.buffer('u32', 1);
  const waitOnce = (): Promise<number> => timePerRun(gpu, memset(word, 1), 1);
  // The first may compile.
  const wait = Math.min(await waitOnce(), await waitOnce());
  word.dispose();
  const wanted = Math.max(MIN_BATCH_MILLISECONDS, WAITS_PER_BATCH * wait);
  let runs = 1;
  while (runs < MAX_BATCH && runs * (await timePerRun(gpu, executable, runs)) < wanted) runs *= 2;
  return runs;
}

/** The best time of a run for each, taken in turns. The batches are sized for the last. */
async function timeInTurns(gpu: Runtime, executables: readonly Executable[]): Promise<number[]> {
  for (const executable of executables) await timePerRun(gpu, executable, 1);
  const runs = await batchSize(gpu, executables.at(-1)!);
  const best = executables.map(() => Infinity);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [side, executable] of executables.entries()) {
      best[side] = Math.min(best[side], await timePerRun(gpu, executable, runs));
    }
  }
  return best;
}

/** Finalizes the graph in each way, in order, on buffers of its own so that the user's do not move on. */
async function withExecutables<T>(
  builder: Builder,
  doc: Doc,
  ways: readonly FinalizeOptions[],
  use: (executables: readonly Executable[]) => Promise<T>,
): Promise<T> {
  const build = await builder.build(doc);
  const executables: Executable[] = [];
  try {
    await builder.gpu.submit(build.setup).done;
    for (const options of ways) executables.push(await build.graph.finalize(options));
    return await use(executables);
  } finally {
    for (const executable of executables) executable.dispose();
    disposeBuffers(build);
  }
}

/** Times the graph with and without `optimize`. */
export const measure = (builder: Builder, doc: Doc, optimize: boolean): Promise<Measurement> =>
  withExecutables(builder, doc, [{ optimize: true }, { optimize: false }], async (executables) => {
    const best = await timeInTurns(builder.gpu, executables);
    const profiles = [await executables[0].profile(), await executables[1].profile()];
    const [optimized, plain] = profiles.map(({ dispatches }, side) => ({
      milliseconds: best[side],
      dispatches: dispatches.reduce((count, { passes }) => count + passes, 0),
    }));
    return { optimized, plain, profile: profiles[optimize ? 0 : 1] };
  });

/** The runtime keeps what it finds, for each later `finalize` of this graph. */
export const tune = (builder: Builder, doc: Doc): Promise<Tuning> =>
  withExecutables(builder, doc, [{}, { tune: true }], async (executables) => {
    const [before, after] = await timeInTurns(builder.gpu, executables);
    return { before, after };
  });
