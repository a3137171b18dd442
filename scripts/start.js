// Builds the package and serves www. Usage: npm start -- [--dev]
import { runNode, runTool } from './lib/commands.js';
import { main } from './lib/main.js';

await main(() => {
  runNode(['scripts/build.js', ...process.argv.slice(2)]);
  runTool('vite', ['www', '--clearScreen', 'false']);
});
