import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as esbuild from 'esbuild';
import { run, runTool } from './commands.js';
import { announce } from './main.js';
import { inRepo } from './paths.js';
import { shippingEnvironment, targetFolder, useRust, useWasmBindgen, WASM_TARGET } from './rust.js';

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

// The two passes left out take bytes from the file, and add to its gzipped size.
const FEWER_PASSES = ['--one-caller-inline-max-function-size', '0', '--skip-pass', 'local-cse'];
// Functions with like names have like code, which compresses better side by side.
const WASM_PASSES = [...FEWER_PASSES, '-Oz', '--reorder-functions-by-name'];

// The declarations need these, and a user's tsconfig.json seldom lists them.
const LIBRARIES = ['esnext.disposable', 'esnext.float16'].map((name) => `/// <reference lib="${name}" />\n`);

/** Compiles the crate, and writes its wasm and bindings into js/wasm. */
export async function buildBindings({ dev }) {
  await useRust();
  await useWasmBindgen();
  const profile = dev ? 'quick' : 'release';
  announce(`Compiling the crate (${profile})`);
  // Link-time optimization applies only when the library is built as nothing else.
  const library = ['--lib', '--crate-type', 'cdylib', '--features', 'bindings'];
  run('cargo', ['rustc', '--profile', profile, '--target', WASM_TARGET, ...library], {
    env: shippingEnvironment(),
  });
  const compiled = join(targetFolder(), WASM_TARGET, profile, 'kernelgraph.wasm');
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
  });
  await esbuild.build({
    entryPoints: [inRepo('cli', 'main.js')],
    outfile: inRepo('dist', 'cli.js'),
    bundle: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    minify: true,
  });
  const [from, to] = [inRepo('js', 'wasm', WASM_FILE), inRepo('dist', WASM_FILE)];
  const features = WASM_FEATURES.map((feature) => `--enable-${feature}`);
  if (dev) cpSync(from, to);
  else runTool('wasm-opt', [...WASM_PASSES, ...features, from, '-o', to]);
  runTool('tsc', ['--project', 'tsconfig.build.json']);
  const declarations = inRepo('dist', 'index.d.ts');
  writeFileSync(declarations, LIBRARIES.join('') + readFileSync(declarations, 'utf8'));
}
