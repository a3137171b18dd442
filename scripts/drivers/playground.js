// Runs the playground's benchmark scene by scene. It needs nothing from the checkout, so it can be bundled.
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { SCENES } from '../../bench/playground/scenes.js';
import { Visitor } from '../../bench/playground/visitor.js';
import { describeRun } from '../lib/bench-report.js';
import { ScriptError } from '../lib/main.js';
import { adapterOptions, BrowserTab, wantsGpu } from '../lib/tab.js';
import { withTimeLimit } from '../page/time-limit.js';

const SCENE_LIMIT_SECONDS = { gpu: 90, software: 900 };

export function parseOptions({ gpuByDefault, extraOptions = {} }) {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      json: { type: 'string' },
      profile: { type: 'string' },
      smoke: { type: 'boolean', default: false },
      ...adapterOptions,
      ...extraOptions,
    },
  });
  const names = Object.keys(SCENES);
  const unknown = positionals.find((name) => !names.includes(name));
  if (unknown) throw new ScriptError(`There is no scene "${unknown}". Choose from ${names.join(', ')}.`);
  const scenes = positionals.length > 0 ? positionals : names;
  return { ...values, gpu: wantsGpu(values, gpuByDefault), scenes };
}

function formatRow(name, figures) {
  const columns = Object.entries(figures).map(([label, value]) =>
    `${label} ${value.toFixed(value < 10 ? 1 : 0)}`.padEnd(label.length + 7),
  );
  return `  ${name.padEnd(32)}${columns.join(' ')}`.trimEnd();
}

export async function drive(site, { gpu, smoke, scenes, json, profile }) {
  const start = performance.now();
  const examples = readdirSync(join(site, 'examples')).map((file) => basename(file, '.json'));
  const visitor = new Visitor(() => BrowserTab.open(site, { browser: 'chromium', gpu }), Boolean(profile));
  const rows = [];
  if (profile) mkdirSync(profile, { recursive: true });
  try {
    await visitor.restart();
    const adapter = await visitor.tab.describeAdapter({ gpu });
    console.log(`${describeRun({ adapter, smoke })}. Times are in milliseconds.`);
    for (const scene of scenes) {
      const report = (name, { cpuProfile, ...figures }) => {
        rows.push({ scene, name, ...figures });
        console.log(formatRow(name, figures));
        const file = `${scene} ${name}.cpuprofile`.replace(/[\s,:]+/g, '-');
        if (cpuProfile) writeFileSync(join(profile, file), JSON.stringify(cpuProfile));
      };
      console.log(`\n${scene}`);
      try {
        const running = SCENES[scene](visitor, report, { smoke, examples });
        await withTimeLimit(SCENE_LIMIT_SECONDS[gpu ? 'gpu' : 'software'], running);
      } catch (error) {
        rows.push({ scene, error: error.message });
        console.log(`  FAILED: ${error.message}`);
        await visitor.restart();
      }
      if (json) writeFileSync(json, JSON.stringify({ adapter, smoke, rows }, null, 2));
    }
  } finally {
    await visitor.tab?.close();
  }
  console.log(`\nRan in ${((performance.now() - start) / 1000).toFixed(0)} s.`);
  return rows.every(({ error }) => !error);
}
