// Installs the npm packages of tools/package.json when node_modules lacks them. It runs before the other scripts, so it
// imports no package.
//
// They are listed there because npm installs all of the root's devDependencies for a project that takes this one from
// git. They end up in the root's node_modules, where every folder finds them.
//
// Usage: node scripts/install.js [--build-only]
//   --build-only   only those that build the package
import { existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { run } from './lib/commands.js';
import { announce, main } from './lib/main.js';
import { inRepo } from './lib/paths.js';

// The npm that runs this script hands its own settings down, and these must not follow them.
const SETTINGS = ['--ignore-scripts', '--no-dry-run', '--no-global', '--include=optional'];

const packagesIn = (lockfile) =>
  existsSync(lockfile) ? JSON.parse(readFileSync(lockfile, 'utf8')).packages : {};

await main(() => {
  const isForBuild = parseArgs({ options: { 'build-only': { type: 'boolean' } } }).values['build-only'];
  const installed = packagesIn(inRepo('node_modules', '.package-lock.json'));
  const isMissing = ([path, { version, optional, dev, devOptional }]) => {
    const isNeeded = path && !optional && !(isForBuild && (dev || devOptional));
    return isNeeded && installed[path]?.version !== version;
  };
  if (!Object.entries(packagesIn(inRepo('tools', 'package-lock.json'))).some(isMissing)) return;
  announce('Installing the npm packages');
  // Standard output is left to `npm pack`.
  const options = { cwd: inRepo('tools'), stdio: ['ignore', process.stderr, 'inherit'] };
  run('npm', ['ci', ...SETTINGS, isForBuild ? '--omit=dev' : '--include=dev'], options);
  rmSync(inRepo('node_modules'), { recursive: true, force: true });
  renameSync(inRepo('tools', 'node_modules'), inRepo('node_modules'));
});
