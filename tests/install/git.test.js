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
import tools from '../../tools/package.json' with { type: 'json' };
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

/** npm deletes its clone, so only its logs tell what it installed there. */
function installedAmong(names, logs) {
  const text = readdirSync(logs)
    .map((log) => readFileSync(join(logs, log), 'utf8'))
    .join('');
  return names.filter((name) => text.includes(` ADD node_modules/${name}\n`));
}

test("installing from a git URL fetches only what builds the package, and builds the tarball's very files", async () => {
  await useRust();
  const packed = hashesOfFiles(packageIn(projectWithPackage()));
  const logs = temporaryFolder();
  // The clone need not compile the crate's dependencies again.
  const app = appWith(commitWorkingTree(), { CARGO_TARGET_DIR: targetFolder(), npm_config_logs_dir: logs });
  assert.deepEqual(hashesOfFiles(packageIn(app)), packed);
  const wanted = Object.keys(tools.dependencies);
  const listed = [...wanted, ...Object.keys(tools.devDependencies)];
  assert.deepEqual(installedAmong(listed, logs), wanted);
});
