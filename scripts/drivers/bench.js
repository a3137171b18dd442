// Runs a built benchmark site row by row. It needs nothing from the checkout, so it can be bundled.
import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { formatRanking, formatRow, formatSummary } from '../lib/bench-report.js';
import { ScriptError } from '../lib/main.js';
import { adapterOptions, BrowserTab, wantsGpu } from '../lib/tab.js';
import { withTimeLimit } from '../page/time-limit.js';

// The page gives up on one step of a contender after `step`. `row` is for a page that has frozen.
const LIMIT_SECONDS = { gpu: { step: 20, row: 60 }, software: { step: 300, row: 1200 } };

// The survey has several times as many rows, and only has to tell the slow from the rest.
const PACES = { benchmarks: { rounds: 5, batchMs: 50 }, survey: { rounds: 3, batchMs: 15 } };

export function parseOptions({ gpuByDefault, extraOptions = {} }) {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      survey: { type: 'boolean' },
      list: { type: 'boolean' },
      browser: { type: 'string', default: 'chromium' },
      'no-peers': { type: 'boolean' },
      explain: { type: 'boolean' },
      rounds: { type: 'string' },
      json: { type: 'string' },
      smoke: { type: 'boolean', default: false },
      ...adapterOptions,
      ...extraOptions,
    },
  });
  const pace = values.survey ? PACES.survey : PACES.benchmarks;
  const rounds = Number(values.rounds ?? (values.smoke ? 1 : pace.rounds));
  if (!Number.isInteger(rounds) || rounds < 1) throw new ScriptError('--rounds takes a whole number from 1.');
  const gpu = wantsGpu(values, gpuByDefault);
  return { ...values, ...pace, rounds, gpu, peers: !values['no-peers'], patterns: positionals };
}

function selectRows(rows, patterns) {
  if (patterns.length === 0) return rows;
  const selected = patterns.flatMap((pattern) => {
    const matches = rows.filter(({ name }) => new RegExp(`^(${pattern})(-|$)`).test(name));
    if (matches.length === 0)
      throw new ScriptError(`No row matches "${pattern}". --list prints their names.`);
    return matches;
  });
  return [...new Set(selected)];
}

export async function drive(site, options) {
  const { browser, gpu, survey, smoke, peers, explain, rounds, batchMs, patterns, list, json } = options;
  const start = performance.now();
  const limits = LIMIT_SECONDS[gpu ? 'gpu' : 'software'];
  const settings = { survey, smoke, peers, explain, rounds, batchMs, stepLimitSeconds: limits.step };
  const open = () => BrowserTab.open(site, { browser, gpu });
  const results = [];
  let tab = await open();
  try {
    const adapter = await tab.describeAdapter({ gpu });
    const rows = selectRows(await tab.call('listRows', settings), patterns);
    if (list) return console.log(rows.map(({ name }) => name).join('\n'));
    console.log(`${adapter}${smoke ? ', at tiny sizes' : ''}\n`);

    for (const { name, work, freshPage } of rows) {
      // A failure may have left the page or the GPU process in any state.
      if (results.at(-1)?.failed) {
        await tab.close();
        tab = await open();
      } else if (freshPage) await tab.openFreshPage();

      const outcome = await withTimeLimit(limits.row, tab.call('runRow', name, settings)).catch((error) => ({
        contenders: [{ name: 'the page', error: error.message }],
        targets: [],
      }));
      results.push({ name, work, ...outcome, failed: outcome.contenders.some(({ error }) => error) });
      console.log(formatRow(results.at(-1)));
      if (json)
        writeFileSync(json, JSON.stringify({ adapter, survey, smoke, rounds, rows: results }, null, 2));
    }
  } finally {
    await tab.close();
  }
  if (survey) console.log(formatRanking(results));
  console.log(formatSummary(results, (performance.now() - start) / 1000));
  return results.every(({ failed }) => !failed);
}
