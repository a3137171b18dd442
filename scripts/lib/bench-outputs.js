// What can be made from results, at the end of a run or later from the saved JSON of several.
import { writeFileSync } from 'node:fs';
import { drawChart } from './bench-chart.js';
import { formatMarkdown } from './bench-markdown.js';
import { medianRun } from './bench-medians.js';
import { buildComparisons, formatBuildComparisons, formatRanking, formatSummary } from './bench-report.js';
import { formatSuite } from './bench-suite.js';
import { ScriptError } from './main.js';

/** The command-line options of `present`. */
export const outputOptions = {
  markdown: { type: 'boolean' },
  chart: { type: 'string' },
  hardware: { type: 'string' },
};

/** One run on a shared host says little. */
const RUNS_FOR_A_CHART = 3;

export function present(runs, { markdown, chart, hardware }) {
  if (chart && runs.length < RUNS_FOR_A_CHART) {
    throw new ScriptError(
      `A chart shows the medians of at least ${RUNS_FOR_A_CHART} runs; give --from for each.`,
    );
  }
  const run = { ...medianRun(runs), hardware };
  if (run.survey && !markdown) console.log(formatRanking(run.rows));
  if (run.suite && !markdown) console.log(formatSuite(run));
  const comparisons = buildComparisons(run.rows);
  if (comparisons.length > 0 && !markdown) console.log(formatBuildComparisons(comparisons));
  console.log(markdown ? formatMarkdown(run) : formatSummary(run.rows));
  if (chart) writeFileSync(chart, drawChart(run));
  return run.rows.every(({ failed }) => !failed);
}
