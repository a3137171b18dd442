import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { build } from 'vite';
import { packageIn, projectWithPackage } from '../../scripts/lib/package.js';
import { inRepo, temporaryFolder } from '../../scripts/lib/paths.js';
import { BrowserTab } from '../../scripts/lib/tab.js';

let tab;

before(async () => {
  const site = temporaryFolder();
  await build({
    root: inRepo('www'),
    logLevel: 'warn',
    resolve: { alias: { kernelgraph: packageIn(projectWithPackage()) } },
    build: { outDir: site, emptyOutDir: true },
  });
  tab = await BrowserTab.open(site, { browser: 'chromium', gpu: false });
});

after(() => tab?.close());

const textOf = (selector) => tab.page.$eval(selector, (element) => element.innerText);
const settled = () => tab.page.waitForSelector('main[aria-busy="false"]');

test('the page runs its graph, and shows the results and the plan', async () => {
  await settled();
  assert.equal(await textOf('#problem'), '');
  assert.equal(await textOf('#results'), 'a = 2: total = 15\na = 10: total = 63');
  assert.match(await textOf('#plan'), /dispatch/);
});

test('the page says what to do where WebGPU is missing', async () => {
  await tab.page.evaluateOnNewDocument('delete Navigator.prototype.gpu');
  await tab.page.reload();
  await settled();
  assert.match(await textOf('#problem'), /needs WebGPU/);
});
