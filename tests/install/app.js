// A user's project, with no configuration, that runs the README's example in its page and in a worker.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { inRepo, temporaryFolder } from '../../scripts/lib/paths.js';
import { fencesOf, withClaims } from '../node/support/snippets.js';

const firstFence = (page, kind) => fencesOf(page).find((fence) => fence.kind === kind).text;

const example = firstFence('README.md', 'ts');
export const CLAIM_COUNT = example.split('// =>').length - 1;
const [, imports, statements] = withClaims(example).match(/^(import .*\n)([^]*)/);

/** It calls `report`, which the test provides. */
const mainScript = `${imports}${statements}
  import { claim, claims } from './claim.js';
  const worker = new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
  worker.onmessage = ({ data }) => report({ page: claims, worker: data });
  worker.onerror = ({ message }) => reportError(new Error(message ?? 'the worker did not load'));`;

/** Vite builds a worker as a classic script, which has no top-level await. */
const workerScript = (specifier) => `${imports.replace('kernelgraph', specifier)}
  import { claim, claims } from './claim.js';
  async function example() { ${statements} }
  example().then(() => postMessage(claims), reportError);`;

const scripts = (folder, main, specifier) => ({
  [`${folder}/${main}`]: mainScript,
  [`${folder}/worker.js`]: workerScript(specifier),
  [`${folder}/claim.js`]: readFileSync(inRepo('tests', 'node', 'support', 'claim.js')),
});

const FILES = {
  'package.json': '{ "private": true, "type": "module" }',
  ...scripts('src', 'index.js', 'kernelgraph'),
  'src/server.js': `export * from 'kernelgraph';`,
  'index.html': '<!doctype html><script type="module" src="/src/index.js"></script>',
  'webpack.html': '<!doctype html><script src="dist/main.js"></script>',
  // An import map does not reach workers.
  ...scripts('plain', 'main.js', '/node_modules/kernelgraph/dist/index.js'),
  'plain/index.html': firstFence('docs/guide.md', 'html'),
};

export function writeFiles(folder, files) {
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), contents);
  }
}

/** Makes the project, runs `npm install` of `source` in it, and gives its folder. npm must not warn about scripts. */
export function appWith(source, env = {}) {
  const app = temporaryFolder();
  writeFiles(app, FILES);
  const options = { cwd: app, env: { ...process.env, ...env }, encoding: 'utf8' };
  const args = ['install', '--prefer-offline', '--no-audit', '--loglevel', 'warn', source];
  const { status, stderr } = spawnSync('npm', args, options);
  assert.equal(status, 0, stderr);
  assert.doesNotMatch(stderr, /warn.*script/i);
  return app;
}
