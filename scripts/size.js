// Prints what a page downloads for the package in dist/.
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { WASM_FILE } from './lib/build.js';
import { inRepo } from './lib/paths.js';

const BUDGET_KB = 175;

const gzippedKb = (file) => gzipSync(readFileSync(inRepo('dist', file)), { level: 9 }).length / 1000;

const [js, wasm] = ['index.js', WASM_FILE].map(gzippedKb);
console.log(
  `Package, gzipped: ${(js + wasm).toFixed(1)} KB of ${BUDGET_KB} KB (JS ${js.toFixed(1)}, wasm ${wasm.toFixed(1)})`,
);
