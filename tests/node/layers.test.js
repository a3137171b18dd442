// Imports run one way.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import * as esbuild from 'esbuild';
import { inRepo, root } from '../../scripts/lib/paths.js';
import { readCrate } from './support/rust-imports.js';

const crate = readCrate();
const firstGroups = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

/** The imports that lead from a layer to a later one. */
function backwardImports(layers, layerOf) {
  const rank = (module) => layers.indexOf(layerOf(module));
  const imports = crate
    .filter((from) => rank(from) >= 0)
    .flatMap((from) => [...from.imports].map((to) => ({ from, to })));
  assert.ok(imports.some(({ from, to }) => rank(to) >= 0 && rank(to) < rank(from)));
  return imports
    .filter(({ from, to }) => rank(to) > rank(from))
    .map(({ from, to }) => `src/${from.file} uses src/${to.file}`);
}

/** `importsOf` gives the files that a file imports. */
function cyclesAmong(files, importsOf) {
  const cycles = [];
  const cleared = new Set();
  function visit(file, trail) {
    if (trail.includes(file)) {
      cycles.push([...trail.slice(trail.indexOf(file)), file].join(' imports '));
    } else if (!cleared.has(file)) {
      for (const imported of importsOf(file)) visit(imported, [...trail, file]);
      cleared.add(file);
    }
  }
  for (const file of files) visit(file, []);
  return cycles;
}

test('a Rust module uses only those above it in the table of docs/architecture.md', () => {
  const layers = firstGroups(readFileSync(inRepo('docs', 'architecture.md'), 'utf8'), /^\| `src\/(\w+)/gm);
  assert.deepEqual(
    backwardImports(layers, (module) => module.name.split('/')[0]),
    [],
  );
});

test('a folder of src/device uses only those above it in the list at its head', () => {
  const layers = firstGroups(
    readFileSync(inRepo('src', 'device', 'mod.rs'), 'utf8'),
    /^\/\/! - \[`(\w+)`\]/gm,
  );
  assert.deepEqual(
    backwardImports(layers, (module) => module.name.match(/^device\/(\w+)/)?.[1]),
    [],
  );
});

test('src/ has no cycle of imports between files', () => {
  // Expressions, statements and functions hold each other's handles, so their files count as one.
  const unitOf = ({ file }) => file.replace(/^ir\/(expression|statement)\.rs$/, 'ir/kernel.rs');
  const importsOf = (unit) =>
    crate
      .filter((module) => unitOf(module) === unit)
      .flatMap((module) => [...module.imports].map(unitOf))
      .filter((imported) => imported !== unit);
  assert.deepEqual(cyclesAmong(crate.map(unitOf), importsOf), []);
});

test('no Rust value hides its type from the layers as `dyn Any`', () => {
  const hiding = crate.filter(({ code }) => /\bdyn (\w+::)*Any\b/.test(code));
  assert.deepEqual(
    hiding.map(({ file }) => file),
    [],
  );
});

test('js/ has no cycle of imports, but for types', async () => {
  const { metafile } = await esbuild.build({
    absWorkingDir: root,
    entryPoints: ['js/index.ts'],
    external: ['./wasm/*'],
    bundle: true,
    format: 'esm',
    metafile: true,
    write: false,
  });
  const importsOf = (file) =>
    metafile.inputs[file].imports.filter(({ external }) => !external).map(({ path }) => path);
  assert.deepEqual(cyclesAmong(Object.keys(metafile.inputs), importsOf), []);
});
