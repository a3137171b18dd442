// Builds the package when another project installs it from git or from a folder. npm also runs this script for
// `npm ci` and `npm pack` in the checkout, where the first needs no build and `prepack` has made the second's.
import { join, sep } from 'node:path';
import { runNode } from './lib/commands.js';
import { main } from './lib/main.js';
import { root } from './lib/paths.js';

await main(() => {
  if (!join(process.env.INIT_CWD, sep).startsWith(root)) runNode(['scripts/build.js']);
});
