// Times the built playground in Chromium, as a user drives it.
//
// Usage: npm run bench:playground -- [options] [scenes]
//   scenes         any of load, examples, chain, wide, import and typing; all by default
//   --json FILE    also write the results there
//   --profile DIR  write a CPU profile of each row there, from a build that keeps its names
//   --smoke        tiny sizes: checks that every step works
//   --software     use the software adapter, not the GPU
//   --dist         use dist/ as it is, with no build or pack
//   --bundle DIR   write DIR/playground.mjs, which needs only Node.js and Chromium
import { cpSync, renameSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { buildPlayground } from '../www/build.js';
import { drive, parseOptions } from './drivers/playground.js';
import { main } from './lib/main.js';
import { packageIn, projectWithPackage } from './lib/package.js';
import { inRepo, temporaryFolder } from './lib/paths.js';
import { runOrBundle, siteOptions } from './lib/site.js';

async function addPlayground(site, options) {
  const built = temporaryFolder();
  await buildPlayground(packageIn(projectWithPackage(options)), built, { minify: !options.profile });
  // The site's own index is blank, so that opening a tab warms nothing.
  renameSync(join(built, 'index.html'), join(built, 'playground.html'));
  cpSync(built, site, { recursive: true });
  cpSync(inRepo('www', 'examples'), join(site, 'examples'), { recursive: true });
}

await main(async () => {
  const options = parseOptions({ gpuByDefault: true, extraOptions: siteOptions });
  const passed = await runOrBundle({
    name: 'playground',
    pageSource: `export * from './bench/playground/page.js';`,
    drive: (site) => addPlayground(site, options).then(() => drive(site, options)),
    options,
  });
  if (options.bundle) await addPlayground(resolve(options.bundle, 'playground-site'), options);
  return passed;
});
