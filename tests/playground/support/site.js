import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { packageIn } from '../../../scripts/lib/package.js';
import { inRepo } from '../../../scripts/lib/paths.js';
import { buildPlayground } from '../../../www/build.js';
import { PATH } from './playground.js';

/** Puts what the tests need into the folder `site`: the playground, on the package of `project`, and its examples. */
export async function buildSite(site, project) {
  await buildPlayground(packageIn(project), join(site, PATH));
  cpSync(inRepo('www', 'examples'), join(site, 'examples'), { recursive: true });
}
