import { spawnSync } from 'node:child_process';
import { delimiter } from 'node:path';
import { ScriptError } from './main.js';
import { inRepo, root } from './paths.js';

/** Runs a program in the repository's root, and throws if it fails. */
export function run(program, args, options = {}) {
  const { status, signal, error, stdout } = spawnSync(program, args, {
    cwd: root,
    stdio: 'inherit',
    encoding: 'utf8',
    ...options,
  });
  if (status !== 0) {
    const cause = error?.message ?? signal ?? `exit code ${status}`;
    throw new ScriptError(`\`${[program, ...args].join(' ')}\` failed (${cause}).`);
  }
  return stdout;
}

export const outputOf = (program, args) =>
  run(program, args, { stdio: ['ignore', 'pipe', 'inherit'], maxBuffer: Infinity }).trim();

export const runNode = (args) => run(process.execPath, args);

/** Runs a program from the packages of tools/package.json. */
export const runTool = (name, args) => run(inRepo('node_modules', '.bin', name), args);

export function prependToPath(folder) {
  process.env.PATH = `${folder}${delimiter}${process.env.PATH}`;
}
