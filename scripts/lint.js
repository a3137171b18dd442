// Checks formatting, lints and types. With --fix it only reformats.
import { existsSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { buildBindings } from './lib/build.js';
import { run, runTool } from './lib/commands.js';
import { announce, main } from './lib/main.js';
import { inRepo } from './lib/paths.js';
import { useRust, WASM_TARGET } from './lib/rust.js';

await main(async () => {
  const { fix } = parseArgs({ options: { fix: { type: 'boolean' } } }).values;
  await useRust();
  announce('rustfmt and Prettier');
  run('cargo', ['fmt', '--all', ...(fix ? [] : ['--check'])]);
  runTool('prettier', [fix ? '--write' : '--check', '--log-level', 'warn', '.']);
  if (fix) return;

  announce('Clippy');
  for (const target of [[], ['--target', WASM_TARGET, '--features', 'bindings']]) {
    run('cargo', ['clippy', '--all-targets', ...target, '--', '-D', 'warnings']);
  }
  const fuzzTarget = ['--package', 'kernelgraph-fuzz', '--no-default-features'];
  run('cargo', ['clippy', ...fuzzTarget, '--', '-D', 'warnings', '--cfg', 'fuzzing']);
  if (!existsSync(inRepo('js', 'wasm'))) await buildBindings({ dev: true });
  announce('tsc and ESLint');
  runTool('tsc', []);
  runTool('eslint', ['--max-warnings', '0']);
});
