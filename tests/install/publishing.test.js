// Each tool fails the test by its exit code.
import { test } from 'node:test';
import { run, runTool } from '../../scripts/lib/commands.js';
import { packTarball } from '../../scripts/lib/package.js';
import { useRust, WASM_TARGET } from '../../scripts/lib/rust.js';

test('publint has no error or warning for the tarball', () => {
  runTool('publint', ['run', '--strict', packTarball()]);
});

test("arethetypeswrong finds the tarball's types right for every way to import an ES module", () => {
  runTool('attw', ['--format', 'ascii', '--no-summary', packTarball()]);
});

test('the packaged crate compiles', async () => {
  await useRust();
  run('cargo', ['package', '--quiet', '--locked', '--allow-dirty', '--target', WASM_TARGET]);
});
