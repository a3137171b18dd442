import { firstDifferenceInReads } from './difference.js';
import { generate } from './generate.js';
import { describeProgram } from './program.js';
import { runOnCpu } from './run-on-cpu.js';
import { runOnGpu } from './run-on-gpu.js';
import { shrink } from './shrink.js';

const MODES = [false, true, 'always'];

/** Runs a program in one mode. Gives the passes that fired and, if it went wrong, the `fault`. */
async function checkMode(program, expected, options) {
  try {
    const { reads, passes } = await runOnGpu(program, options);
    return { passes, fault: firstDifferenceInReads(reads, expected) };
  } catch (error) {
    return { passes: [], fault: `${error.code ?? error.name}: ${error.message}` };
  }
}

async function report({ seed, optimize, fault }, runtime) {
  const faultOf = async (program) =>
    (await checkMode(program, runOnCpu(program), { ...runtime, optimize })).fault;
  const shrunk = await shrink(generate(seed), faultOf);
  return [
    `Seed ${seed} fails with optimize: ${optimize}; ${fault}`,
    `Shrunk, it gives: ${(await faultOf(shrunk)) ?? 'no fault this time'}`,
    describeProgram(shrunk),
  ].join('\n');
}

/**
 * Checks the graphs of `count` seeds, several at a time so that pipelines compile in parallel.
 * Every mode must equal the CPU model, and so `optimize: false`, which is blamed first.
 * Gives the number of graphs in which each pass fired, or throws at the first failure.
 */
export async function checkRandomGraphs({ firstSeed, count, concurrency, ...runtime }) {
  const fired = {};
  const failures = [];
  let nextSeed = firstSeed;

  async function checkSeed(seed) {
    const program = generate(seed);
    const expected = runOnCpu(program);
    const outcomes = await Promise.all(
      MODES.map((optimize) => checkMode(program, expected, { ...runtime, optimize })),
    );
    const failed = outcomes.findIndex(({ fault }) => fault);
    if (failed >= 0) failures.push({ seed, optimize: MODES[failed], ...outcomes[failed] });
    for (const pass of new Set(outcomes.flatMap(({ passes }) => passes))) {
      fired[pass] = (fired[pass] ?? 0) + 1;
    }
  }

  async function work() {
    while (nextSeed < firstSeed + count && failures.length === 0) await checkSeed(nextSeed++);
  }

  await Promise.all(Array.from({ length: concurrency }, work));
  if (failures.length > 0) throw new Error(await report(failures[0], runtime));
  return fired;
}
