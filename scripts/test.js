// Runs every test: the crate natively and in both browsers, then the packed package in Node.js and both browsers.
import { run, runNode } from './lib/commands.js';
import { installBrowsers } from './lib/install-browsers.js';
import { announce, main } from './lib/main.js';
import { packTarball } from './lib/package.js';
import { inRepo, temporaryFolder, testFilesIn } from './lib/paths.js';
import { useProgram, useRust, useWasmBindgen } from './lib/rust.js';

// The default of 20 s covers a whole test file, which is too little on a software adapter.
process.env.WASM_BINDGEN_TEST_TIMEOUT ??= '600';

function runInNode(folder) {
  const files = testFilesIn(folder).map((file) => inRepo('tests', folder, file));
  runNode(['--test', '--test-reporter=spec', ...files]);
}

await main(async () => {
  installBrowsers();
  await useRust();
  await useWasmBindgen();
  await useProgram('wasm-pack');
  await useProgram('geckodriver');

  announce('Rust tests, native');
  run('cargo', ['test', '--locked']);
  announce('Rust tests in Chrome and Firefox');
  run('wasm-pack', ['test', '--mode', 'no-install', '--headless', '--chrome', '--firefox']);

  packTarball();
  announce('Package tests in Node.js');
  runInNode('node');
  announce('Installing the package');
  runInNode('install');
  announce('Package tests in Chromium and Firefox');
  const shaders = temporaryFolder();
  runNode(['scripts/browser-tests.js', '--shaders', shaders]);
  for (const device of ['gpu', 'phone']) {
    announce(`Compiler tests in Chromium, planned for a ${device}`);
    const options = ['--browser', 'chromium', '--set', `device=${device}`, '--shaders', shaders];
    runNode(['scripts/browser-tests.js', '--compiler', ...options]);
  }
  announce("Their shaders against WGSL's limits");
  run('cargo', ['test', '--locked', '--lib', '--', '--ignored', 'browser_tests_keep_the_limits'], {
    env: { ...process.env, KERNELGRAPH_SHADERS: shaders },
  });
});
