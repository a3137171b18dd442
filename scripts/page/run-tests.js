// Runs mocha in the page. The driver provides `globalThis.deliver`, which takes a list of reports as JSON.
import 'mocha/mocha.js';
import { describeError } from './describe-error.js';
import { HANG_SECONDS } from './time-limit.js';

const { mocha, Mocha } = globalThis;

function describeFailure(error) {
  const diff = error.showDiff
    ? [`actual: ${Mocha.utils.stringify(error.actual)}`, `expected: ${Mocha.utils.stringify(error.expected)}`]
    : [];
  // Mocha's own frames say nothing about the failure.
  const description = describeError(error).replace(/\n.*\bpage\.js:\d+.*/g, '');
  return [description, ...diff.map((text) => text.replace(/\s+/g, ' '))].join('\n');
}

/** Calls `keep` with each shader that the runtime generates, once, if the browser accepts it. */
function watchShaders(keep) {
  const seen = new Set();
  const { createShaderModule } = GPUDevice.prototype;
  GPUDevice.prototype.createShaderModule = function ({ code, ...rest }) {
    const module = createShaderModule.call(this, { code, ...rest });
    if (code.includes('kg_table') && !seen.has(code)) {
      seen.add(code);
      // Chromium may leave a second request about one module unanswered, so the runtime gets this answer too.
      const info = module.getCompilationInfo();
      module.getCompilationInfo = () => info;
      info.then(({ messages }) => messages.some(({ type }) => type === 'error') || keep(code));
    }
    return module;
  };
}

/** Runs the files named in `files`, or all if there are none. `loaders` maps each name to its import. */
export async function runTests(loaders, { files, grep, testOptions, keepsShaders }) {
  // A chain, so that reports arrive in order and before the run ends. Each call is slow in Firefox, so it takes all
  // that have gathered.
  let reported = Promise.resolve();
  const unsent = [];
  function send(entry) {
    if (unsent.push(entry) > 1) return;
    reported = reported.then(() => globalThis.deliver(JSON.stringify(unsent.splice(0))));
  }
  const report = (event, test, details) =>
    send({ event, title: test.fullTitle(), milliseconds: test.duration, details });
  let latestTitle = 'the start';
  function Reporter(runner) {
    runner.on('test', (test) => (latestTitle = test.fullTitle()));
    for (const event of ['test', 'pass', 'pending']) runner.on(event, (test) => report(event, test));
    runner.on('fail', (test, error) => report('fail', test, describeFailure(error)));
  }

  // Mocha sees uncaught exceptions by itself, but not these.
  addEventListener('unhandledrejection', ({ reason }) =>
    report('fail', { fullTitle: () => `an unhandled rejection near: ${latestTitle}` }, describeError(reason)),
  );
  if (keepsShaders) watchShaders((code) => send({ event: 'shader', title: latestTitle, code }));
  globalThis.testOptions = testOptions;
  mocha.setup({ ui: 'bdd', reporter: Reporter, timeout: 1000 * HANG_SECONDS });
  if (grep) mocha.grep(new RegExp(grep));
  for (const file of files.length > 0 ? files : Object.keys(loaders)) {
    try {
      if (!loaders[file]) throw new Error('There is no such test file.');
      await loaders[file]();
    } catch (error) {
      report('fail', { fullTitle: () => `loading ${file}` }, describeError(error));
    }
  }
  await new Promise((resolve) => mocha.run(resolve));
  await reported;
}
