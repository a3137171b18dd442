import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

export const inRepo = (...parts) => join(root, ...parts);

export const testFilesIn = (folder) =>
  readdirSync(inRepo('tests', folder)).filter((file) => file.endsWith('.test.js'));

/** Tools live outside the checkout, so that a fresh clone does not build them again. */
export const inCache = (...parts) =>
  join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'kernelgraph', ...parts);

/** Makes a folder that lasts until this process ends. */
export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'kernelgraph-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
