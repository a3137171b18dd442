// Prints what a page downloads for the package in dist/, and fails if that has grown past its ceiling.
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { WASM_FILE } from './lib/build.js';
import { main, ScriptError } from './lib/main.js';
import { inRepo } from './lib/paths.js';

// The goal is 400 KB. This keeps the package from moving further away from it unnoticed.
const CEILING_KB = 675;

const gzippedKb = (file) => gzipSync(readFileSync(inRepo('dist', file)), { level: 9 }).length / 1000;

await main(() => {
  const [js, wasm] = ['index.js', WASM_FILE].map(gzippedKb);
  const parts = `JS ${js.toFixed(1)}, wasm ${wasm.toFixed(1)}`;
  console.log(`Package, gzipped: ${(js + wasm).toFixed(1)} KB (${parts}). The ceiling is ${CEILING_KB} KB.`);
  if (js + wasm > CEILING_KB) throw new ScriptError(`The package has grown past ${CEILING_KB} KB.`);
});
