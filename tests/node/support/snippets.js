// Reads the manual's fenced snippets. In one, a line that ends in `; // => value` claims to give that value.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inRepo } from '../../../scripts/lib/paths.js';

export const PAGES = ['.', 'docs']
  .flatMap((folder) => readdirSync(inRepo(folder)).map((name) => join(folder, name)))
  .filter((path) => path.endsWith('.md'));

const FENCE = /^[ >]*(`{3,}|~{3,})(.*)\n([^]*?)^[ >]*\1$/gm;

export const proseOf = (page) => readFileSync(inRepo(page), 'utf8').replace(FENCE, '');

/** Gives each fence's `kind`, its `text`, and the `line` of the page on which that starts. */
export function fencesOf(page) {
  const markdown = readFileSync(inRepo(page), 'utf8');
  return [...markdown.matchAll(FENCE)].map((match) => ({
    kind: match[2],
    text: match[3],
    line: markdown.slice(0, match.index).split('\n').length + 1,
  }));
}

/** Turns the claims into calls of `claim`, from claim.js. */
export function withClaims(code) {
  const rewrite = (line, place) => line.replace(/^(.+); \/\/ => (.+)$/, `claim(${place + 1}, $1, $2);`);
  const rewritten = code.split('\n').map(rewrite).join('\n');
  assert.doesNotMatch(rewritten, /\/\/ ?=>/, 'a claim must follow a statement on its own line');
  return rewritten;
}

export function assertClaims(claims) {
  for (const { line, actual, stated } of claims) {
    assert.equal(actual, stated, `line ${line} gives ${actual}, not ${stated}`);
  }
}
