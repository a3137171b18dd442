import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import sirv from 'sirv';
import { temporaryFolder } from '../../scripts/lib/paths.js';
import { manualFiles } from './pages.js';

const FOLDER = 'manual';

async function writeManual(folder) {
  const files = await manualFiles();
  rmSync(folder, { recursive: true, force: true });
  for (const [path, contents] of files) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), contents);
  }
}

/** Has Vite build the manual into the site, or serve it as it is when the server starts. */
export const manual = () => ({
  name: 'manual',
  writeBundle: ({ dir }) => writeManual(join(dir, FOLDER)),
  async configureServer(server) {
    const folder = temporaryFolder();
    await writeManual(folder);
    server.middlewares.use(`/${FOLDER}`, sirv(folder, { dev: true }));
  },
});
