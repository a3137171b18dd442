import type { Executable, Profile, Runtime } from 'kernelgraph';
import type { Doc } from '../document/schema.js';
import { disposeBuffers, type Builder } from './build.js';

export interface Side {
  readonly milliseconds: number;
  readonly dispatches: number;
}

export interface Measurement {
  readonly optimized: Side;
  readonly plain: Side;
  /** Of the side that is switched on. */
  readonly profile: Profile;
}

const ROUNDS = 3;
/** Long enough to drown the wait for the GPU, and short enough not to hold up the picture. */
const BATCH_MILLISECONDS = 40;
const MAX_BATCH = 256;

async function timePerRun(gpu: Runtime, executable: Executable, runs: number): Promise<number> {
  const start = performance.now();
  for (let run = 0; run < runs; run++) gpu.submit(executable);
  await gpu.finish();
  return (performance.now() - start) / runs;
}

/** Times the graph with and without `optimize`, in turns, on buffers of its own so that the user's do not move on. */
export async function measure(builder: Builder, doc: Doc, optimize: boolean): Promise<Measurement> {
  const { gpu } = builder;
  const build = await builder.build(doc);
  const executables: Executable[] = [];
  try {
    await gpu.submit(build.setup).done;
    for (const level of [true, false]) executables.push(await build.graph.finalize({ optimize: level }));
    for (const executable of executables) await timePerRun(gpu, executable, 1);
    let runs = 1;
    while (runs < MAX_BATCH && runs * (await timePerRun(gpu, executables[1], runs)) < BATCH_MILLISECONDS)
      runs *= 2;

    const best = [Infinity, Infinity];
    for (let round = 0; round < ROUNDS; round++) {
      for (const [side, executable] of executables.entries()) {
        best[side] = Math.min(best[side], await timePerRun(gpu, executable, runs));
      }
    }
    const [optimized, plain] = executables.map(({ plan }, side) => ({
      milliseconds: best[side],
      dispatches: plan.dispatches.length,
    }));
    return { optimized, plain, profile: await executables[optimize ? 0 : 1].profile() };
  } finally {
    for (const executable of executables) executable.dispose();
    disposeBuffers(build);
  }
}
