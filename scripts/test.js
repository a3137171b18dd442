// Runs every test: the crate natively and in both browsers, and the packed package in Node.js and both browsers.
//
// Usage: npm test -- [options]
//   --all       also the lints, the benchmarks' checks of their results, and the ceiling on the package's size
//   --lanes N   how many stages run side by side; by default one for each core, and at most 4
import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';
import { installBrowsers } from './lib/install-browsers.js';
import { main, ScriptError } from './lib/main.js';
import { promiseTarball } from './lib/package.js';
import { inRepo, temporaryFolder, testFilesIn } from './lib/paths.js';
import { useProgram, useRust, useWasmBindgen } from './lib/rust.js';
import { runStages } from './lib/stages.js';

// The default of 20 s covers a whole test file, which is too little on a software adapter.
process.env.WASM_BINDGEN_TEST_TIMEOUT ??= '600';

const MOST_LANES = 4;

const node = (...args) => [process.execPath, ...args];

function nodeTests(folder, isWanted) {
  const files = testFilesIn(folder).filter(isWanted);
  return node('--test', '--test-reporter=spec', ...files.map((file) => inRepo('tests', folder, file)));
}

/** The longest come first, so that the lanes end together. */
function listStages({ all }) {
  const pack = { title: 'Building and packing', command: promiseTarball() };
  const onPackage = (title, command) => ({ title, command, after: [pack] });

  // Cargo locks a profile's folder while it builds, so stages that share one follow each other.
  const native = { title: 'Rust tests, native', command: ['cargo', 'test', '--locked'] };
  const wasm = {
    title: 'Rust tests in Chrome and Firefox',
    command: ['wasm-pack', 'test', '--mode', 'no-install', '--headless', '--chrome', '--firefox'],
    after: [native],
  };
  const lint = { title: 'Lints', command: node('scripts/lint.js'), after: [pack, wasm] };

  const shaders = temporaryFolder();
  const browserTests = (browser, ...options) =>
    node('scripts/browser-tests.js', '--browser', browser, '--shaders', shaders, ...options);
  const plannedFor = (device) => browserTests('chromium', '--compiler', '--set', `device=${device}`);
  // Firefox runs the compiler's tests as planned for a software adapter.
  const inBrowsers = [
    onPackage('Package tests in Firefox', browserTests('firefox')),
    onPackage('Runtime tests in Chromium', browserTests('chromium', '--runtime')),
    onPackage('Compiler tests in Chromium, planned for a GPU', plannedFor('gpu')),
    onPackage('Compiler tests in Chromium, planned for a phone', plannedFor('phone')),
  ];
  const limits = {
    title: "The browser tests' shaders against WGSL's limits",
    command: ['cargo', 'test', '--locked', '--lib', '--', '--ignored', 'browser_tests_keep_the_limits'],
    env: { KERNELGRAPH_SHADERS: shaders },
    after: [native, ...inBrowsers],
  };

  const isGit = (file) => file === 'git.test.js';
  const isPlayground = (file) => file === 'playground.test.js';
  const smoke = node('scripts/bench.js', '--dist', '--smoke', '--software');
  const otherChecks = [
    lint,
    onPackage("The suite's results", [...smoke, '--suite', '--set-aside']),
    onPackage("The benchmarks' results", smoke),
    { title: "The survey's results", command: [...smoke, '--survey'], after: [lint] },
    onPackage("The package's size", node('scripts/size.js')),
  ];
  return [
    pack,
    native,
    wasm,
    ...inBrowsers,
    onPackage('Installing from git', nodeTests('install', isGit)),
    onPackage('The playground', nodeTests('node', isPlayground)),
    onPackage(
      'Installing from the tarball',
      nodeTests('install', (file) => !isGit(file)),
    ),
    onPackage(
      'Package tests in Node.js',
      nodeTests('node', (file) => !isPlayground(file)),
    ),
    ...(all ? otherChecks : []),
    limits,
  ];
}

await main(async () => {
  const { values } = parseArgs({ options: { all: { type: 'boolean' }, lanes: { type: 'string' } } });
  const lanes = Number(values.lanes ?? Math.min(availableParallelism(), MOST_LANES));
  if (!Number.isInteger(lanes) || lanes < 1) {
    throw new ScriptError(`--lanes takes a positive whole number, not "${values.lanes}".`);
  }
  installBrowsers();
  await useRust();
  await useWasmBindgen();
  await useProgram('wasm-pack');
  await useProgram('geckodriver');
  return runStages(listStages(values), { lanes });
});
