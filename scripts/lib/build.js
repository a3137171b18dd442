import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as esbuild from 'esbuild';
import { outputOf, run, runTool } from './commands.js';
import { announce } from './main.js';
import { inRepo } from './paths.js';
import { useRust, useWasmBindgen, WASM_TARGET } from './rust.js';

export const WASM_FILE = 'kernelgraph_bg.wasm';

// What rustc emits by default. wasm-opt must be told when the binary is stripped of its own list.
const WASM_FEATURES = [
  'bulk-memory',
  'multivalue',
  'mutable-globals',
  'nontrapping-float-to-int',
  'reference-types',
  'sign-ext',
];

/** Compiles the crate, and writes its wasm and bindings into js/wasm. */
export async function buildBindings({ dev }) {
  await useRust();
  await useWasmBindgen();
  const profile = dev ? 'quick' : 'release';
  announce(`Compiling the crate (${profile})`);
  run('cargo', ['build', '--profile', profile, '--target', WASM_TARGET, '--features', 'bindings']);
  const metadata = JSON.parse(outputOf('cargo', ['metadata', '--no-deps', '--format-version', '1']));
  const compiled = join(metadata.target_directory, WASM_TARGET, profile, 'kernelgraph.wasm');
  run('wasm-bindgen', ['--target', 'web', '--out-dir', 'js/wasm', compiled]);
}

/** Writes dist/. A `dev` build is quicker to make, and larger. */
export async function buildPackage({ dev }) {
  await buildBindings({ dev });
  announce('Writing dist/');
  rmSync(inRepo('dist'), { recursive: true, force: true });
  await esbuild.build({
    entryPoints: [inRepo('js', 'index.ts')],
    outfile: inRepo('dist', 'index.js'),
    bundle: true,
    format: 'esm',
    target: 'es2022',
    minify: true,
    keepNames: true,
  });
  const [from, to] = [inRepo('js', 'wasm', WASM_FILE), inRepo('dist', WASM_FILE)];
  if (dev) cpSync(from, to);
  else runTool('wasm-opt', ['-Oz', ...WASM_FEATURES.map((feature) => `--enable-${feature}`), from, '-o', to]);
  runTool('tsc', ['--project', 'tsconfig.build.json']);
  // The declarations may refer to the generated ones, which tsc does not copy.
  cpSync(inRepo('js', 'wasm', 'kernelgraph.d.ts'), inRepo('dist', 'wasm', 'kernelgraph.d.ts'));
}
