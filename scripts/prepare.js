// Runs after `npm ci` and `npm install` in a checkout. The first sets the checkout up. The second builds the package, as
// that is what npm runs in its clone when a project installs this one from git.
//
// The hook is `preprepare`: npm warns whoever installs a tarball with a `prepare`, though it never runs that.
import { runNode } from './lib/commands.js';
import { main } from './lib/main.js';

await main(() => {
  if (process.env.npm_command === 'ci') return runNode(['scripts/install.js']);
  runNode(['scripts/install.js', '--build-only']);
  runNode(['scripts/build.js']);
});
