// Tests and benchmarks get the package as a user does: unpacked into the node_modules of another project.
import { cpSync, existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as tar from 'tar';
import { run } from './commands.js';
import { ScriptError } from './main.js';
import { inRepo, temporaryFolder } from './paths.js';

/** Builds and packs, once: child processes find the same tarball through the environment. */
export function packTarball() {
  if (!process.env.KERNELGRAPH_TARBALL) {
    const folder = temporaryFolder();
    run('npm', ['pack', '--loglevel', 'warn', '--ignore-scripts=false', '--pack-destination', folder]);
    process.env.KERNELGRAPH_TARBALL = join(folder, readdirSync(folder)[0]);
  }
  return process.env.KERNELGRAPH_TARBALL;
}

export const packageIn = (project) => join(project, 'node_modules', 'kernelgraph');

/** Gives the folder of a project that has the package: the tarball, or with `dist` the last build as it is. */
export function projectWithPackage({ dist = false } = {}) {
  const project = temporaryFolder();
  const installed = packageIn(project);
  mkdirSync(installed, { recursive: true });
  if (dist) {
    if (!existsSync(inRepo('dist')))
      throw new ScriptError('There is no dist/ yet. Run `npm run build` first.');
    for (const name of ['package.json', 'dist'])
      cpSync(inRepo(name), join(installed, name), { recursive: true });
  } else {
    tar.extract({ file: packTarball(), cwd: installed, strip: 1, sync: true });
  }
  return project;
}
