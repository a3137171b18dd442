// Builds the package, and serves the playground.
//
// Usage: npm start -- [--dev]
//   --dev   build the package quickly, and serve the playground's sources as they change, which runs much slower
import { runNode, runTool } from './lib/commands.js';
import { main } from './lib/main.js';

await main(() => {
  const options = process.argv.slice(2);
  runNode(['scripts/build.js', ...options]);
  if (options.includes('--dev')) return runTool('vite', ['www', '--clearScreen', 'false']);
  runTool('vite', ['build', 'www', '--logLevel', 'warn']);
  runTool('vite', ['preview', 'www', '--port', '5173']);
});
