// Imports run one way.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import * as esbuild from 'esbuild';
import { inRepo, root } from '../../scripts/lib/paths.js';

const read = (...path) => readFileSync(inRepo(...path), 'utf8');
const firstGroups = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

/** The first name of each path in a `use` tree: `a` and `D` for `{a::{b, c}, D}`. */
const headsOf = (tree) => tree.replace(/::\s*\{[^]*?\}(?=\s*[,}])|::\w+/g, '').match(/\w+/g);

test('a Rust module uses only those above it in the table of docs/architecture.md', () => {
  const layers = firstGroups(read('docs', 'architecture.md'), /^\| `src\/(\w+)/gm);
  const exporters = new Map(
    [...read('src', 'lib.rs').matchAll(/pub use (\w+)::([^;]+);/g)].flatMap(([, module, names]) =>
      headsOf(names).map((name) => [name, module]),
    ),
  );
  const uses = readdirSync(inRepo('src'), { recursive: true })
    .filter((file) => file.endsWith('.rs') && !/\btests\b/.test(file))
    .flatMap((file) => {
      const code = read('src', file).replace(/\/\/.*/g, '');
      const names = firstGroups(code, /crate::(\{[^;]+|\w+)/g).flatMap(headsOf);
      return names.map((name) => ({
        file,
        name,
        from: file.match(/^\w+/)[0],
        to: exporters.get(name) ?? name,
      }));
    })
    .filter(({ from, to }) => layers.includes(from) && layers.includes(to));
  assert.ok(uses.length > 0);
  const backward = uses.filter(({ from, to }) => layers.indexOf(to) > layers.indexOf(from));
  assert.deepEqual(
    backward.map(({ file, name }) => `src/${file} uses crate::${name}`),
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
  const cleared = new Set();
  function visit(file, trail) {
    assert.ok(!trail.includes(file), [...trail.slice(trail.indexOf(file)), file].join(' imports '));
    if (cleared.has(file)) return;
    for (const { path, external } of metafile.inputs[file].imports) {
      if (!external) visit(path, [...trail, file]);
    }
    cleared.add(file);
  }
  for (const file of Object.keys(metafile.inputs)) visit(file, []);
});
