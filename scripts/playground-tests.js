// Runs the playground's tests in Chromium, but for those of exporting and of Firefox, which `npm test` adds.
//
// Usage: node scripts/playground-tests.js [options] [suites]
//   suites         any of those in tests/playground/suites.js; all by default
//   --gpu          use the GPU, not the software adapter
//   --dist         use dist/ as it is, with no build or pack
//   --bundle DIR   write DIR/playground-tests.mjs, which needs only Node.js and Chromium, and uses the GPU
import { rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { buildSite } from '../tests/playground/support/site.js';
import { drive, parseOptions } from './drivers/playground-tests.js';
import { main } from './lib/main.js';
import { projectWithPackage } from './lib/package.js';
import { temporaryFolder } from './lib/paths.js';
import { bundleDriver, siteOptions } from './lib/site.js';

await main(async () => {
  const options = parseOptions({ gpuByDefault: false, extraOptions: siteOptions });
  const folder = options.bundle ?? temporaryFolder();
  const site = resolve(folder, 'playground-tests-site');
  rmSync(site, { recursive: true, force: true });
  await buildSite(site, projectWithPackage(options));
  return options.bundle ? bundleDriver('playground-tests', folder) : drive(site, options);
});
