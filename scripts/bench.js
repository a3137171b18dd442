// Runs the benchmarks of bench/ in a browser, against the packed package.
//
// Usage: npm run bench -- [options] [rows]
//   rows           patterns for the start of a row's name: `chain` also runs chain-mixed, and `chain$` does not
//   --survey       the survey's rows instead: every feature at three sizes, ranked against a reference
//   --suite        the suite's rows instead: plain programs and whole applications, each against its careful twin.
//                  `programs`, `applications` and `set-aside` are patterns too
//   --tuning MS    the suite's programs instead, each tuned for so long: from the device's preset, and from a wrong one
//   --set-aside    with the programs that are set aside, which makes the suite whole
//   --device KIND  `phone` has only WebGPU's default limits and no subgroups; `gpu` lets software pass for a GPU
//   --browser NAME chromium, the default, or firefox
//   --list         only print the names of the rows
//   --against DIR  time the build in DIR, a dist folder, beside ours: its contenders' names begin with "other"
//   --no-against   leave out that build, in a bundle that has one
//   --no-peers     leave out the other libraries
//   --no-rust      leave out the survey's Rust contenders, and their build
//   --explain      print kernelgraph's plan for each row
//   --rounds N     how many batches each median is taken from
//   --json FILE    also write the results there
//   --markdown     end with the results as Markdown tables
//   --chart FILE   draw the headline rows or the whole suite there, as SVG, from at least three saved runs
//   --hardware GPU name the GPU in both, since a browser gives only its family
//   --from FILE    run nothing, and take the results from a file that --json wrote; of several, their medians
//   --smoke        tiny sizes: checks the results, and judges no speed
//   --software     use the software adapter, not the GPU
//   --dist         use dist/ as it is, with no build or pack
//   --bundle DIR   write DIR/bench.mjs, which needs only Node.js and Chromium
import { readFileSync } from 'node:fs';
import { drive, parseOptions } from './drivers/bench.js';
import { present } from './lib/bench-outputs.js';
import { buildRustContenders } from './lib/bench-rust.js';
import { main } from './lib/main.js';
import { projectWithBuild } from './lib/package.js';
import { runOrBundle, siteOptions } from './lib/site.js';

const PAGE = `export * from './bench/page.js';`;

const OTHER_BUILD = `
  import { provideOtherBuild } from './bench/harness/other-build.js';
  provideOtherBuild(() => import(new URL('other/page.js', import.meta.url).href));`;

const otherSite = (dist) => ({ folder: 'other', pageSource: PAGE, project: projectWithBuild(dist) });

await main(async () => {
  const options = parseOptions({
    gpuByDefault: true,
    extraOptions: {
      ...siteOptions,
      from: { type: 'string', multiple: true },
      against: { type: 'string' },
      'no-rust': { type: 'boolean' },
    },
  });
  const savedRuns = options.from?.map((file) => JSON.parse(readFileSync(file, 'utf8')));
  if (savedRuns) return present(savedRuns, options);
  const rust = options.survey && !options['no-rust'] ? await buildRustContenders(options) : '';
  return runOrBundle({
    name: 'bench',
    pageSource: `${rust} ${options.against ? OTHER_BUILD : ''} ${PAGE}`,
    subsites: options.against ? [otherSite(options.against)] : [],
    drive,
    options,
  });
});
