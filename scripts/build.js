// Builds the package into dist/. Usage: node scripts/build.js [--dev]
import { parseArgs } from 'node:util';
import { buildPackage } from './lib/build.js';
import { main } from './lib/main.js';

await main(() => buildPackage(parseArgs({ options: { dev: { type: 'boolean' } } }).values));
