// The `ts` fences of a page make one module, which must type-check and run. In it, a line that ends in `; // => value`
// must give that value, with typed arrays written as plain ones.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { projectWithPackage } from '../../scripts/lib/package.js';
import { inRepo, temporaryFolder } from '../../scripts/lib/paths.js';
import { runOrBundle } from '../../scripts/lib/site.js';
import { BrowserTab } from '../../scripts/lib/tab.js';
import { typeErrors } from './support/type-check.js';

/** Blanks all but the snippets, so that line numbers stay those of the page. */
function moduleOf(page) {
  let inSnippet = false;
  const keep = (line) => {
    if (!line.trimStart().startsWith('```')) return inSnippet ? line : '';
    inSnippet = line.trim() === '```ts';
    return '';
  };
  return readFileSync(inRepo(page), 'utf8').split('\n').map(keep).join('\n');
}

const withClaims = (code) =>
  code
    .split('\n')
    .map((line, place) => line.replace(/^(.+); \/\/ => (.+)$/, `claim(${place + 1}, $1, $2);`))
    .join('\n');

const pages = ['README.md', ...readdirSync(inRepo('docs')).map((name) => `docs/${name}`)];
const modules = pages
  .filter((page) => page.endsWith('.md'))
  .map((page) => [`${basename(page)}.ts`, moduleOf(page)])
  .filter(([, code]) => code.trim() !== '');

test('the snippets of the docs type-check', () => {
  assert.ok(modules.length > 0);
  assert.equal(typeErrors(projectWithPackage(), Object.fromEntries(modules)), '');
});

test('the snippets of the docs run, and give what they say', { timeout: 300_000 }, async (context) => {
  const folder = temporaryFolder();
  const loaders = modules.map(([name, code]) => {
    writeFileSync(join(folder, name), withClaims(code));
    return `'${name}': () => import(${JSON.stringify(join(folder, name))})`;
  });
  const pageSource = `
    const plain = (_, value) =>
      ArrayBuffer.isView(value) ? [...value] : typeof value === 'bigint' ? value + 'n' : value;
    export async function run(name) {
      const claims = [];
      globalThis.claim = (line, ...sides) => claims.push([line, ...sides.map((side) => JSON.stringify(side, plain))]);
      document.body.innerHTML = '<canvas></canvas>';
      await { ${loaders.join(', ')} }[name]();
      return claims;
    }`;

  async function drive(site) {
    const tab = await BrowserTab.open(site, { browser: 'chromium', gpu: false });
    context.after(() => tab.close());
    for (const [name] of modules) {
      await context.test(name, async () => {
        for (const [line, actual, stated] of await tab.call('run', name)) {
          assert.equal(actual, stated, `line ${line} gives ${actual}, not ${stated}`);
        }
      });
    }
  }
  await runOrBundle({ name: 'docs', pageSource, drive, options: {} });
});
