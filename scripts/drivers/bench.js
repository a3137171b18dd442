// Runs a built benchmark site row by row. It needs nothing from the checkout, so it can be bundled.
import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { GROUPS } from '../../bench/suite/goals.js';
import { outputOptions, present } from '../lib/bench-outputs.js';
import { describeRun, formatRow } from '../lib/bench-report.js';
import { ScriptError } from '../lib/main.js';
import { adapterOptions, BrowserTab, wantsGpu } from '../lib/tab.js';
import { DEVICES } from '../page/disguises.js';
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
      suite: { type: 'boolean' },
      tuning: { type: 'string' },
      'set-aside': { type: 'boolean' },
      device: { type: 'string', default: 'native' },
      list: { type: 'boolean' },
      browser: { type: 'string', default: 'chromium' },
      'no-peers': { type: 'boolean' },
      'no-against': { type: 'boolean' },
      explain: { type: 'boolean' },
      rounds: { type: 'string' },
      json: { type: 'string' },
      smoke: { type: 'boolean', default: false },
      ...adapterOptions,
      ...outputOptions,
      ...extraOptions,
    },
  });
  const pace = values.survey ? PACES.survey : PACES.benchmarks;
  const rounds = Number(values.rounds ?? (values.smoke ? 1 : pace.rounds));
  if (!Number.isInteger(rounds) || rounds < 1) throw new ScriptError('--rounds takes a whole number from 1.');
  if (!DEVICES.includes(values.device)) throw new ScriptError(`--device takes one of ${DEVICES.join(', ')}.`);
  const tuning = values.tuning === undefined ? undefined : Number(values.tuning);
  if (tuning !== undefined && !(tuning > 0))
    throw new ScriptError('--tuning takes a number of milliseconds.');
  if ([values.suite, values.survey, tuning].filter(Boolean).length > 1) {
    throw new ScriptError('Choose one of --suite, --survey and --tuning.');
  }
  const gpu = wantsGpu(values, gpuByDefault);
  const included = {
    peers: !values['no-peers'],
    otherBuild: !values['no-against'],
    setAside: values['set-aside'],
  };
  return { ...values, ...pace, ...included, rounds, tuning, gpu, patterns: positionals };
}

function selectRows(everyRow, { patterns, setAside }) {
  const rows = everyRow.filter(({ group }) => setAside || group !== GROUPS.setAside);
  if (patterns.length === 0) return rows;
  const selected = patterns.flatMap((pattern) => {
    const matches = rows.filter(
      ({ name, group }) => group === pattern || new RegExp(`^(${pattern})(-|$)`).test(name),
    );
    if (matches.length === 0)
      throw new ScriptError(`No row matches "${pattern}". --list prints their names.`);
    return matches;
  });
  return [...new Set(selected)];
}

const groupSizesOf = (rows) =>
  Object.fromEntries(
    Object.values(GROUPS).map((name) => [name, rows.filter(({ group }) => group === name).length]),
  );

export async function drive(site, options) {
  const {
    browser,
    gpu,
    survey,
    suite,
    tuning,
    smoke,
    device,
    peers,
    otherBuild,
    explain,
    rounds,
    batchMs,
    list,
    json,
  } = options;
  const limits = LIMIT_SECONDS[gpu ? 'gpu' : 'software'];
  const conditions = { survey, suite, tuning, smoke, device, rounds };
  const settings = { ...conditions, peers, otherBuild, explain, batchMs, stepLimitSeconds: limits.step };
  const open = () => BrowserTab.open(site, { browser, gpu });
  const results = { ...conditions, rows: [] };
  let tab = await open();
  try {
    results.adapter = await tab.describeAdapter({ gpu });
    const everyRow = await tab.call('listRows', settings);
    if (suite) results.groupSizes = groupSizesOf(everyRow);
    const rows = selectRows(everyRow, options);
    if (list) return console.log(rows.map(({ name }) => name).join('\n'));
    console.log(`${describeRun(results)}\n`);

    for (const { name, work, group, freshPage } of rows) {
      const start = performance.now();
      // A failure may have left the page or the GPU process in any state.
      if (results.rows.at(-1)?.failed) {
        await tab.close();
        tab = await open();
      } else if (freshPage) await tab.openFreshPage();

      const outcome = await withTimeLimit(limits.row, tab.call('runRow', name, settings)).catch((error) => ({
        contenders: [{ name: 'the page', error: error.message }],
        targets: [],
      }));
      const failed = outcome.contenders.some(({ error }) => error);
      results.rows.push({
        name,
        work,
        group,
        ...outcome,
        failed,
        seconds: (performance.now() - start) / 1000,
      });
      console.log(formatRow(results.rows.at(-1)));
      if (json) writeFileSync(json, JSON.stringify(results, null, 2));
    }
  } finally {
    await tab.close();
  }
  return present([results], options);
}
