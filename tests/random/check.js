import { HANG_SECONDS, withTimeLimit } from '../../scripts/page/time-limit.js';
import { DEVICES, initAs } from '../browser/support/devices.js';
import { hasStrayed } from '../browser/support/stray-indices.js';
import { compileKernels } from './builder.js';
import { coverageOfPlan, coverageOfProgram } from './coverage.js';
import { firstDifferenceInBuffers } from './difference.js';
import { generate } from './generate.js';
import { inApp } from './in-app.js';
import { Indefinite } from './model/indefinite.js';
import { runOnCpu } from './model/run.js';
import { describeProgram } from './program.js';
import { withRandomRecipes } from './recipes.js';
import { runOnGpu } from './run-on-gpu.js';
import { shrink } from './shrink.js';

const SEEDS_PER_TUNING = 10;
const WRONG_RESULT = 'wrong result';
const FALSE_RACE = 'a race was reported';
const NO_REASON = 'a dispatch has no reason';
const STRAY_INDEX = 'generated code used an index out of bounds';

export const IS_FIREFOX = navigator.userAgent.includes('Firefox');
// Firefox works out both sides of a constant `&&`, against WGSL's rule, and refuses the shader.
const NOT_IN_FIREFOX = 'kernel: guardedConstantIndex';

const deviceOf = (seed) => DEVICES[seed % DEVICES.length];

/** Every graph runs with every legal pass, and in one other mode. Consecutive seeds pair each device with each mode. */
const modesOf = (seed) => [[true, true, false][Math.floor(seed / DEVICES.length) % 3], 'always'];

function firstDifference({ reads, hosted }, expected, { buffers, actions }) {
  for (const [place, read] of reads.entries()) {
    const difference = firstDifferenceInBuffers(read, expected[place], buffers);
    if (difference) return `read ${place}, ${difference}`;
  }
  const inHostMemory =
    actions.at(-1)?.kind === 'read' && firstDifferenceInBuffers(hosted, expected.at(-1), buffers);
  return inHostMemory ? `host memory, ${inHostMemory}` : undefined;
}

const isUnexplained = (plan) => plan.dispatches.slice(1).some(({ reasons }) => reasons.length === 0);

/** Runs a program in one mode. Gives what `runOnGpu` does, with any `fault` and the `kind` of that. */
async function attempt(
  program,
  expected,
  { gpu, device, isDebugging, races = [], optimize, tune, compiling = compileKernels(gpu, program) },
) {
  const run = async () => runOnGpu(program, { gpu, optimize, tune, ...(await compiling) });
  try {
    races.length = 0;
    const outcome = await withTimeLimit(HANG_SECONDS, run());
    if (races.length > 0) return { kind: FALSE_RACE, fault: `${FALSE_RACE}: ${races[0].message}` };
    if (isUnexplained(outcome.plan) && optimize && !isDebugging) return { kind: NO_REASON, fault: NO_REASON };
    if (device === 'phone' && (await hasStrayed())) return { kind: STRAY_INDEX, fault: STRAY_INDEX };
    return { ...outcome, kind: WRONG_RESULT, fault: firstDifference(outcome, expected, program) };
  } catch (error) {
    const fault = `${error.code ?? error.name}: ${error.message}`;
    // Names and numbers change as a program shrinks.
    return {
      fault,
      kind: fault.split('\n')[0].replace(/'.*?'|\d+/g, ''),
      isFatal: [undefined, 'device-lost'].includes(error.code),
    };
  }
}

async function report(failure, runtime) {
  const { seed, isInApp, program, optimize } = failure;
  const run = (candidate, mode = optimize) =>
    attempt(candidate, runOnCpu(candidate), { ...runtime, optimize: mode });
  async function failsAlike(candidate) {
    try {
      const { kind, fault } = await run(candidate);
      return Boolean(fault) && kind === failure.kind;
    } catch (error) {
      if (!(error instanceof Indefinite)) throw error;
    }
  }
  const settings = [
    `seed=${seed}`,
    'graphs=1',
    failure.hasRecipes && 'recipes=1',
    runtime.isDebugging && 'debug=on',
    isInApp && 'app=1',
  ];
  const lines = [
    `Seed ${seed} fails on the device '${runtime.device}' with optimize: ${optimize}; ${failure.fault}`,
    `To repeat it: --set ${settings.filter(Boolean).join(' --set ')}`,
  ];
  // A device that hangs or is lost can shrink nothing, and a smaller graph would have no recipe.
  if (failure.isFatal || failure.hasRecipes) return [...lines, describeProgram(program)].join('\n');
  const shrunk = await shrink(program, failsAlike);
  for (const mode of new Set([optimize, false])) {
    lines.push(
      `Shrunk, with optimize: ${mode}, it gives: ${(await run(shrunk, mode)).fault ?? 'the right result'}`,
    );
  }
  return [...lines, describeProgram(shrunk)].join('\n');
}

/**
 * Checks the graphs of these seeds against the CPU model. Each device takes its seeds in turn, beside the others.
 * Gives each seed's coverage, or throws once `mostFailures` have failed. It starts no graph after `seconds`.
 * With `hasRecipes`, each graph is planned by stored tuning that asks for random candidates.
 * With `isDebugging` they run in debug mode, which must give the same results and report no race.
 */
export async function checkRandomGraphs(
  seeds,
  { mostFailures = 1, seconds = Infinity, hasRecipes, isDebugging, isInApp } = {},
) {
  const coverage = new Map();
  const reports = [];
  const deadline = performance.now() + 1000 * seconds;
  let failures = 0;

  async function checkSeed(seed, runtime) {
    const generated = generate(seed);
    const {
      program,
      reached = [],
      expected = runOnCpu(program),
    } = isInApp ? inApp(generated.program, seed) : generated;
    const covered = [...coverageOfProgram(generated), ...reached];
    if (IS_FIREFOX && covered.includes(NOT_IN_FIREFOX)) return undefined;
    const compiling = compileKernels(runtime.gpu, program);
    for (const optimize of hasRecipes || isDebugging ? [true] : modesOf(seed)) {
      const outcome = await attempt(program, expected, { ...runtime, optimize, compiling });
      if (outcome.fault) {
        failures += 1;
        const failure = { seed, program, optimize, ...outcome, hasRecipes, isInApp };
        return reports.push(await report(failure, runtime));
      }
      covered.push(...coverageOfPlan(program, outcome));
      if (outcome.plan.tuned && runtime.tune === undefined) covered.push('tuned');
    }
    coverage.set(seed, new Set(covered));
  }

  async function checkAll(some, runtime) {
    for (const seed of some) {
      if (failures < mostFailures && performance.now() < deadline) await checkSeed(seed, runtime);
    }
  }

  async function checkWithRecipes(some, device) {
    // Tuning for no time rehearses each graph, and stores its fingerprint.
    using gpu = await initAs(device);
    await checkAll(some, { gpu, device, tune: 0 });
    some.forEach((seed) => coverage.delete(seed));
    const learned = JSON.parse(gpu.tuning);
    const tuning = JSON.stringify({ ...learned, graphs: withRandomRecipes(learned.graphs) });
    using tuned = await initAs(device, { tuning });
    await checkAll(some, { gpu: tuned, device });
  }

  async function checkOn(device) {
    const own = seeds.filter((seed) => deviceOf(seed) === device);
    if (!hasRecipes) {
      const races = [];
      const noteRace = (report) => report.kind === 'race' && races.push(report);
      using gpu = await initAs(device, { debug: isDebugging && noteRace });
      return await checkAll(own, { gpu, device, isDebugging, races });
    }
    while (own.length > 0 && performance.now() < deadline)
      await checkWithRecipes(own.splice(0, SEEDS_PER_TUNING), device);
  }

  await Promise.all(DEVICES.map(checkOn));
  if (reports.length > 0) throw new Error(reports.join('\n\n'));
  return coverage;
}
