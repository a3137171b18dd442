// Checks tests/types/ against the packed declarations, as other projects are set up.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { projectWithPackage } from '../../scripts/lib/package.js';
import { inRepo } from '../../scripts/lib/paths.js';
import { typeErrors } from './support/type-check.js';

const PROJECTS = {
  'a bundler, and an older standard library': { target: 'es2022', module: 'esnext' },
  "Node.js's resolution": { module: 'nodenext', moduleResolution: 'nodenext' },
};

const sources = Object.fromEntries(
  readdirSync(inRepo('tests', 'types')).map((name) => [
    name.replace(/\.ts$/, '.mts'),
    readFileSync(inRepo('tests', 'types', name), 'utf8'),
  ]),
);

for (const [name, settings] of Object.entries(PROJECTS)) {
  test(`the types of kernel arguments, arrays and \`using\` hold with ${name}`, () => {
    const strictly = { skipLibCheck: false, skipDefaultLibCheck: true, ...settings };
    assert.equal(typeErrors(projectWithPackage(), sources, strictly), '');
  });
}
