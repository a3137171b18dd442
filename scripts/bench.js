// Runs the benchmarks of bench/ in a browser, against the packed package.
//
// Usage: npm run bench -- [options] [rows]
//   rows           patterns for the start of a row's name: `chain` also runs chain-mixed, and `chain$` does not
//   --survey       the survey's rows instead: every feature at three sizes, ranked against a reference
//   --browser NAME chromium, the default, or firefox
//   --list         only print the names of the rows
//   --no-peers     leave out the other libraries
//   --explain      print kernelgraph's plan for each row
//   --rounds N     how many batches each median is taken from
//   --json FILE    also write the results there
//   --smoke        tiny sizes: checks the results, and judges no speed
//   --software     use the software adapter, not the GPU
//   --dist         use dist/ as it is, with no build or pack
//   --bundle DIR   write DIR/bench.mjs, which needs only Node.js and Chromium
import { drive, parseOptions } from './drivers/bench.js';
import { main } from './lib/main.js';
import { runOrBundle, siteOptions } from './lib/site.js';

await main(() => {
  const options = parseOptions({ gpuByDefault: true, extraOptions: siteOptions });
  return runOrBundle({ name: 'bench', pageSource: `export * from './bench/page.js';`, drive, options });
});
