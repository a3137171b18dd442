// Runs a built test site in browsers, and reports. It needs nothing from the checkout, so it can be bundled.
import { hash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { ScriptError } from '../lib/main.js';
import { adapterOptions, BrowserTab, wantsGpu } from '../lib/tab.js';
import { HANG_SECONDS, withTimeLimit } from '../page/time-limit.js';

const SLOW_TEST_MS = 10_000;

function parseSetting(setting) {
  const [, name, value] = setting.match(/^([^=]+)=(.*)$/) ?? [];
  if (!name) throw new ScriptError(`--set takes name=value, not "${setting}".`);
  return [name, value !== '' && Number.isFinite(Number(value)) ? Number(value) : value];
}

export function parseOptions({ gpuByDefault = false, extraOptions = {} }) {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      browser: { type: 'string', multiple: true },
      grep: { type: 'string' },
      set: { type: 'string', multiple: true, default: [] },
      verbose: { type: 'boolean' },
      shaders: { type: 'string' },
      ...adapterOptions,
      ...extraOptions,
    },
  });
  const gpu = wantsGpu(values, gpuByDefault);
  return {
    ...values,
    gpu,
    browsers: values.browser ?? (gpu || gpuByDefault ? ['chromium'] : ['chromium', 'firefox']),
    files: positionals.map((file) => `${basename(file, '.test.js')}.test.js`),
    testOptions: Object.fromEntries(values.set.map(parseSetting)),
  };
}

/** Rejects when the page stops answering. Mocha's own time limit cannot end a loop that never yields. */
async function watchForFreeze(page) {
  while (!page.isClosed()) {
    await withTimeLimit(
      HANG_SECONDS,
      page.evaluate(() => {}),
    );
    await sleep(5000, undefined, { ref: false });
  }
}

/** Runs that go side by side may share the folder, so only the first to meet a shader writes it. */
function keepShader(folder, title, code) {
  const file = join(folder, `${hash('sha1', code)}.wgsl`);
  try {
    writeFileSync(file, `// ${JSON.stringify(title)}\n${code}`, { flag: 'wx' });
  } catch (error) {
    if (error.code !== 'EEXIST') throw error;
  }
}

async function runIn(browser, site, { gpu, files, grep, testOptions, verbose, shaders }) {
  const counts = { pass: 0, fail: 0, pending: 0 };
  let running = 'starting up';
  const report = ({ event, title, milliseconds, details, code }) => {
    if (event === 'shader') return keepShader(shaders, title, code);
    if (event === 'test') return void (running = title);
    counts[event] += 1;
    if (event === 'fail') console.log(`\nFAIL [${browser}] ${title}\n${details.replace(/^/gm, '  ')}\n`);
    else if (event === 'pending') console.log(`skip ${title}`);
    else if (verbose || milliseconds > SLOW_TEST_MS) console.log(`ok   ${title} (${milliseconds} ms)`);
  };

  let tab;
  try {
    tab = await BrowserTab.open(site, { browser, gpu });
    console.log(await tab.describeAdapter({ gpu }));
    await tab.page.exposeFunction('deliver', (entries) => JSON.parse(entries).forEach(report));
    const settings = { files, grep, testOptions, keepsShaders: shaders !== undefined };
    await Promise.race([tab.call('run', settings), watchForFreeze(tab.page)]);
    if (counts.pass + counts.fail === 0) throw new Error('No test ran.');
  } catch (error) {
    report({ event: 'fail', title: running, details: error.message });
  } finally {
    await tab?.close();
  }
  return counts;
}

export async function drive(site, options) {
  let [passed, failed] = [0, 0];
  for (const browser of options.browsers) {
    const start = performance.now();
    const { pass, fail, pending } = await runIn(browser, site, options);
    const seconds = ((performance.now() - start) / 1000).toFixed(0);
    console.log(`${browser} took ${seconds} s: ${pass} passed, ${fail} failed, ${pending} skipped`);
    passed += pass;
    failed += fail;
  }
  console.log(`${passed} passed, ${failed} failed`);
  return failed === 0;
}
