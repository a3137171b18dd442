// Runs `npm ci` when node_modules is missing or stale. It runs before the other scripts, so it imports no package.
import { existsSync, readFileSync } from 'node:fs';
import { run } from './lib/commands.js';
import { announce, main } from './lib/main.js';
import { inRepo } from './lib/paths.js';

const packagesIn = (lockfile) =>
  existsSync(lockfile) ? JSON.parse(readFileSync(lockfile, 'utf8')).packages : {};

await main(() => {
  const installed = packagesIn(inRepo('node_modules', '.package-lock.json'));
  const stale = Object.entries(packagesIn(inRepo('package-lock.json'))).some(
    ([path, { version, optional }]) => path && !optional && installed[path]?.version !== version,
  );
  if (!stale) return;
  announce('Installing the npm packages');
  run('npm', ['ci', '--include=dev', '--ignore-scripts']);
});
