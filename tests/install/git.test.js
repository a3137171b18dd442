import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { run } from '../../scripts/lib/commands.js';
import { packageIn, projectWithPackage } from '../../scripts/lib/package.js';
import { root, temporaryFolder } from '../../scripts/lib/paths.js';
import { targetFolder, useRust } from '../../scripts/lib/rust.js';
import { appWith } from './app.js';

/** A repository whose one commit is the working tree, as the tarball has uncommitted changes too. */
function commitWorkingTree() {
  const repository = temporaryFolder();
  const author = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid'];
  const git = (...args) => run('git', ['--git-dir', repository, '--work-tree', root, ...author, ...args]);
  run('git', ['init', '--quiet', '--bare', repository]);
  git('add', '--all');
  git('commit', '--quiet', '--no-gpg-sign', '--message', 'The working tree');
  return `git+${pathToFileURL(repository)}`;
}

function hashesOfFiles(folder) {
  const hash = (name) => createHash('sha256').update(readFileSync(join(folder, name)));
  const names = readdirSync(folder, { recursive: true }).filter((name) =>
    statSync(join(folder, name)).isFile(),
  );
  return Object.fromEntries(names.map((name) => [name, hash(name).digest('hex')]));
}

test("installing from a git URL builds the tarball's very files, so what runs from one runs from the other", async () => {
  await useRust();
  const packed = hashesOfFiles(packageIn(projectWithPackage()));
  // The clone need not compile the crate's dependencies again.
  const app = appWith(commitWorkingTree(), { CARGO_TARGET_DIR: targetFolder() });
  assert.deepEqual(hashesOfFiles(packageIn(app)), packed);
});
