// What can be made from a run's results, at its end or later from its saved JSON.
import { writeFileSync } from 'node:fs';
import { drawChart } from './bench-chart.js';
import { formatMarkdown } from './bench-markdown.js';
import { formatRanking, formatSummary } from './bench-report.js';

/** The command-line options of `present`. */
export const outputOptions = {
  markdown: { type: 'boolean' },
  chart: { type: 'string' },
  hardware: { type: 'string' },
};

export function present(results, { markdown, chart, hardware }) {
  const run = { ...results, hardware };
  if (run.survey && !markdown) console.log(formatRanking(run.rows));
  console.log(markdown ? formatMarkdown(run) : formatSummary(run.rows));
  if (chart) writeFileSync(chart, drawChart(run));
  return run.rows.every(({ failed }) => !failed);
}
