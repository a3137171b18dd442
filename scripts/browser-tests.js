// Runs tests/browser/*.test.js against the packed package.
//
// Usage: node scripts/browser-tests.js [options] [test files]
//   --browser NAME     chromium or firefox; both by default
//   --grep PATTERN     only the tests whose full title matches
//   --set NAME=VALUE   a field of the page's `testOptions`
//                      `device=gpu` plans as for a GPU, and `device=phone` has only the default limits too
//   --compiler         only the tests of the compiler
//   --runtime          only the others
//   --shaders DIR      write each generated shader there
//   --verbose          list the tests that pass, too
//   --gpu              Chromium on the real GPU, not on its software adapter
//   --dist             use dist/ as it is, with no build or pack
//   --bundle DIR       write DIR/tests.mjs, which needs only Node.js and Chromium, and uses the GPU unless
//                      it is given --software
import { basename } from 'node:path';
import { drive, parseOptions } from './drivers/tests.js';
import { main, ScriptError } from './lib/main.js';
import { testFilesIn } from './lib/paths.js';
import { runOrBundle, siteOptions } from './lib/site.js';

// The files whose results depend on no plan and no generated code, or that take turns at the devices themselves. All
// others count as the compiler's, so a new file runs on every kind of device.
const RUNTIME_TESTS =
  `app-buffers buffers canvases clone-and-dot compile-errors debug debug-programs devices edges encode endings
  every-call examples failure-marks finalize host-task-waits host-tasks images large-sizes lifetime limits memory misuse
  modules out-of-memory profile random random-generator recording repeated-commands runtime soak stated-limits
  stray-values submission surplus transfers tuning using`.split(/\s+/);

await main(() => {
  const extraOptions = { ...siteOptions, compiler: { type: 'boolean' }, runtime: { type: 'boolean' } };
  const options = parseOptions({ extraOptions });
  const isWanted = (file) =>
    RUNTIME_TESTS.includes(basename(file, '.test.js')) ? !options.compiler : !options.runtime;
  const all = testFilesIn('browser').filter(isWanted);
  const unknown = options.files.find((file) => !all.includes(file));
  if (unknown) throw new ScriptError(`There is no tests/browser/${unknown}.`);

  const files = options.files.length > 0 ? options.files : all;
  const loaders = files.map((file) => `'${file}': () => import('./tests/browser/${file}')`);
  const pageSource = `
    import { runTests } from './scripts/page/run-tests.js';
    export const run = (options) => runTests({ ${loaders.join(', ')} }, options);`;
  return runOrBundle({ name: 'tests', pageSource, drive, options });
});
