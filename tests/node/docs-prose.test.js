// Checks what the manual has outside its fences: tables, links and the paths that it cites.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { outputOf } from '../../scripts/lib/commands.js';
import { inRepo } from '../../scripts/lib/paths.js';
import { PAGES, proseOf } from './support/snippets.js';

const cellsOf = (row) =>
  row
    .trim()
    .split(/(?<!\\)\|/)
    .slice(1, -1);
const isRule = (row) => cellsOf(row).every((cell) => /^ *:?-+:? *$/.test(cell));

function faultsInTables(prose) {
  return [...prose.matchAll(/(?:^ *\|.*\n)+/gm)].flatMap(([table]) => {
    const [heading, rule, ...rows] = table.trimEnd().split('\n');
    if (rows.length === 0 || !isRule(rule) || rows.some(isRule)) return [`not a whole table: ${heading}`];
    const ragged = [rule, ...rows].filter((row) => cellsOf(row).length !== cellsOf(heading).length);
    return ragged.map((row) => `not as wide as its heading: ${row}`);
  });
}

const files = outputOf('git', ['ls-files', '--cached', '--others', '--exclude-standard']).split('\n');
const SOURCE_FOLDER = /^(src|js|www|tests|bench|scripts|tools|cli|docs|examples|fuzz|\.ci)\//;
const SOURCE_FILE = /^[\w-]+(\/[\w-]+)*\.(rs|wgsl)$/;

/** A path in backticks starts at the root. One of the crate's files may leave out the folders above it. */
function faultsInPaths(prose) {
  const exists = (path) =>
    files.some(
      (file) =>
        `${file}/`.startsWith(join(path, '/')) || (SOURCE_FILE.test(path) && file.endsWith(`/${path}`)),
    );
  const words = [...prose.matchAll(/`([^`\n]+)`/g)].flatMap(([, code]) => code.split(' '));
  const paths = words.filter((word) => SOURCE_FOLDER.test(word) || SOURCE_FILE.test(word));
  // Builds write these.
  return paths
    .filter((path) => !/\bdist\b/.test(path) && !exists(path))
    .map((path) => `no such path: ${path}`);
}

const anchorsOf = (markdown) =>
  [...markdown.matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

function faultsInLinks(prose, page) {
  const leadsSomewhere = (link) => {
    const [path, anchor] = link.split('#');
    const target = inRepo(path ? join(dirname(page), path) : page);
    return existsSync(target) && (!anchor || anchorsOf(readFileSync(target, 'utf8')).includes(anchor));
  };
  const links = [...prose.replace(/`[^`\n]*`/g, '').matchAll(/\]\((?!https:)([^)]+)\)/g)].map(
    ([, link]) => link,
  );
  return links.filter((link) => !leadsSomewhere(link)).map((link) => `leads nowhere: ${link}`);
}

const faultsIn = (prose, page) =>
  [faultsInTables, faultsInPaths, faultsInLinks].flatMap((find) => find(prose, page));

for (const page of PAGES) {
  test(`${page} has whole tables, and cites only what exists`, () =>
    assert.deepEqual(faultsIn(proseOf(page), page), []));
}

test('each kind of fault is found', () => {
  for (const prose of [
    '| A | B |\n\n| A | B |\n| - | - |\n| 1 | 2 |\n',
    '| A | B |\n| - | - |\n| 1 | 2 | 3 |\n',
    '`src/nothing/`',
    '`kernel/nothing.rs`',
    '[a](docs/nothing.md)',
    '[a](docs/guide.md#nothing)',
  ]) {
    assert.equal(faultsIn(prose, 'README.md').length, 1, prose);
  }
});
