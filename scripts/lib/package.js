// Tests and benchmarks get the package as a user does: unpacked into the node_modules of another project.
import { cpSync, existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import * as tar from 'tar';
import manifest from '../../package.json' with { type: 'json' };
import { run } from './commands.js';
import { ScriptError } from './main.js';
import { inRepo, temporaryFolder } from './paths.js';

/** Tells child processes where the tarball will be, and gives the command that builds and packs it there. */
export function promiseTarball() {
  const folder = temporaryFolder();
  process.env.KERNELGRAPH_TARBALL = join(folder, `${manifest.name}-${manifest.version}.tgz`);
  return ['npm', 'pack', '--loglevel', 'warn', '--ignore-scripts=false', '--pack-destination', folder];
}

/** Builds and packs, unless this process or a parent has. */
export function packTarball() {
  if (!process.env.KERNELGRAPH_TARBALL) {
    const [program, ...args] = promiseTarball();
    run(program, args);
  }
  return process.env.KERNELGRAPH_TARBALL;
}

export const packageIn = (project) => join(project, 'node_modules', 'kernelgraph');

function emptyProject() {
  const project = temporaryFolder();
  mkdirSync(packageIn(project), { recursive: true });
  return project;
}

/** Gives the folder of a project whose package has the build in the folder `dist`. */
export function projectWithBuild(dist) {
  if (!existsSync(join(dist, 'index.js')))
    throw new ScriptError(`There is no build in ${dist}. \`npm run build\` writes one to dist/.`);
  const project = emptyProject();
  cpSync(inRepo('package.json'), join(packageIn(project), 'package.json'));
  cpSync(dist, join(packageIn(project), 'dist'), { recursive: true, dereference: true });
  return project;
}

/** Gives the folder of a project that has the package: the tarball, or with `dist` the last build as it is. */
export function projectWithPackage({ dist = false } = {}) {
  if (dist) return projectWithBuild(inRepo('dist'));
  const project = emptyProject();
  tar.extract({ file: packTarball(), cwd: packageIn(project), strip: 1, sync: true });
  return project;
}
