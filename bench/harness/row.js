// Runs one row: sets up its contenders, checks their results, and times them in turns.
//
// A row has:
//   name, work    its name, and a line that describes it
//   contenders    set-up functions by name. Each takes `defer`, which registers a clean-up, and gives a contender
//   peers         the same for other libraries
//   expected()    the result of one run. Without it, the others must agree with `reference`
//   reference     a contender's name; `careful` by default
//   tolerance     how far results may differ: see check.js
//   bytes         the memory traffic of one run, where bandwidth is the point
//   targets       see targets.js
//   freshPage     whether it must run in a page where nothing else has
//   group         the part of the suite that it belongs to
//   cleanUp()     frees what its contenders shared
//
// A contender has:
//   run()         starts one run, and gives a promise only if the next must wait for it
//   finish()      ends a batch by reading from the GPU
//   result()      the output, as a list of numbers or as several by name
//   unbatched     whether each run is timed alone
//   figures()     other numbers to report, asked for after timing
//   explain()     the plan, for kernelgraph
import { describeError } from '../../scripts/page/describe-error.js';
import { withTimeLimit } from '../../scripts/page/time-limit.js';
import { checkResult } from './check.js';
import { median, Stopwatch } from './timing.js';

export async function runContenders(row, { smoke, peers, explain, rounds, batchMs, stepLimitSeconds }) {
  const cleanUps = row.cleanUp ? [row.cleanUp] : [];
  const setUps = { ...row.contenders, ...(peers && row.peers) };
  const entries = Object.keys(setUps).map((name) => ({ name, report: { name, samples: [] } }));

  // A contender that fails sits out the later steps.
  async function eachInTurn(step) {
    for (const entry of entries.filter(({ report }) => !report.error)) {
      try {
        await withTimeLimit(stepLimitSeconds, step(entry));
      } catch (error) {
        entry.report.error = describeError(error);
      }
    }
  }

  await eachInTurn(async (entry) => {
    entry.contender = await setUps[entry.name]((cleanUp) => cleanUps.push(cleanUp));
    entry.stopwatch = new Stopwatch(entry.contender, smoke || entry.contender.unbatched ? 0 : batchMs);
  });
  await eachInTurn(async (entry) => {
    await entry.contender.run();
    entry.result = await entry.contender.result();
  });
  const expected =
    row.expected?.() ?? entries.find(({ name }) => name === (row.reference ?? 'careful')).result;
  await eachInTurn(async ({ result }) => checkResult(result, expected, row.tolerance));

  await eachInTurn(({ stopwatch }) => stopwatch.timePerRun()); // The warm-up.
  for (let round = 0; round < rounds; round++) {
    await eachInTurn(async ({ stopwatch, report }) => report.samples.push(await stopwatch.timePerRun()));
  }
  await eachInTurn(async ({ contender, report }) => {
    report.milliseconds = median(report.samples);
    if (row.bytes) report.gigabytesPerSecond = row.bytes / report.milliseconds / 1e6;
    report.figures = contender.figures?.();
    if (explain) report.explanation = contender.explain?.();
  });

  const reports = entries.map(({ report }) => report);
  try {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  } catch (error) {
    reports.push({ name: 'the clean-up', error: describeError(error) });
  }
  return reports;
}
