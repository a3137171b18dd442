import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { projectWithPackage } from '../../scripts/lib/package.js';
import { inRepo } from '../../scripts/lib/paths.js';
import { typeErrors } from './support/type-check.js';

test("the package's types read a kernel's arguments from a literal source", () => {
  const source = readFileSync(inRepo('tests', 'types', 'signature.ts'), 'utf8');
  assert.equal(typeErrors(projectWithPackage(), { 'signature.ts': source }), '');
});
