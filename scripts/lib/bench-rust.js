import { join } from 'node:path';
import { run } from './commands.js';
import { announce } from './main.js';
import { temporaryFolder } from './paths.js';
import { shippingEnvironment, targetFolder, useRust, useWasmBindgen, WASM_TARGET } from './rust.js';

/** Compiles bench/rust, and gives the source that hands it to the page. A smoke run shares the tests' build. */
export async function buildRustContenders({ smoke }) {
  await useRust();
  await useWasmBindgen();
  announce('Compiling the Rust contenders');
  run('cargo', ['build', '--example', 'survey', '--target', WASM_TARGET, ...(smoke ? [] : ['--release'])], {
    env: smoke ? process.env : shippingEnvironment(),
  });
  const compiled = join(targetFolder(), WASM_TARGET, smoke ? 'debug' : 'release', 'examples');
  const folder = temporaryFolder();
  run('wasm-bindgen', ['--target', 'web', '--out-dir', folder, join(compiled, 'survey.wasm')]);
  const [bindings, wasm] = ['survey.js', 'survey_bg.wasm'].map((file) => JSON.stringify(join(folder, file)));
  return `
    import { provideRust } from './bench/contenders/rust.js';
    provideRust(() => Promise.all([import(${bindings}), import(${wasm}, { with: { type: 'bytes' } })]));`;
}
