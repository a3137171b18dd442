import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import * as esbuild from 'esbuild';
import { WASM_FILE } from '../../scripts/lib/build.js';
import { packageIn } from '../../scripts/lib/package.js';
import { typeErrors } from '../node/support/type-check.js';
import { altered, VERSION_1 } from './support/fixtures.js';

/** What one run of the version 1 fixture leaves in its buffers. */
const RESULTS = {
  y: [22, 42, 62, 82],
  sums: [0, 22, 64, 126],
  kept: [-22, -62, 0, 0],
  bins: [3, 1],
  marks: [2, 1, 3, 2, 2, 2, 11, 0],
  wide: [0x3333333355555555n],
  spots: [-1, -1, 0, 0, 1, 2, 3, 4],
  cube: [0, 0, 0, 0, 7, 7, 7, 7],
  pixels: [0xff0000ff, 0xffff0000],
};

const HOSTILE = '"\'`${globalThis.ran = 1}`\\ */ </script><img src=x onerror="globalThis.ran = 1">';

// Runs in the page.
async function runModule(url, names) {
  const { create, title } = await import(url);
  const { run, buffers, graph, gpu } = await create();
  await run();
  const contents = await Promise.all(
    names.map(async (name) => Array.from(await buffers[name].read(), String)),
  );
  const { label } = graph.nodes[0];
  gpu.dispose();
  return { title, label, contents };
}

export function exporting(user) {
  const exportModule = async (name) => {
    await user.press('Export');
    const code = String(await user.download('Download'));
    assert.equal(typeErrors(user.project, { [`${name}.ts`]: code }), '');
    await user.press('Close');
    await esbuild.build({
      entryPoints: [join(user.project, `${name}.ts`)],
      outdir: user.project,
      bundle: true,
      format: 'esm',
      tsconfigRaw: {},
    });
    cpSync(join(packageIn(user.project), 'dist', WASM_FILE), join(user.project, WASM_FILE));
  };
  const expected = Object.values(RESULTS).map((values) => values.map(String));

  it('opens version 1, and gets the right results from every kind of command', async () => {
    await user.visit('#example=scenario-4-subgraphs');
    await user.openFile(VERSION_1);
    await user.waitForText('.banner', 'Press Run');
    await user.press('Run');
    assert.deepEqual(await user.texts('.banner'), []);
    for (const [name, values] of Object.entries(RESULTS))
      assert.deepEqual(await user.cells(name), values.map(String), name);
  });

  it('exports a module that type-checks, and gives the same results from the package', async () => {
    await exportModule('fixture');
    const { contents } = await user.page.evaluate(runModule, '/fixture.js', Object.keys(RESULTS));
    assert.deepEqual(contents, expected);
  });

  it('keeps titles, labels and sources as text, in the page and in the module', async () => {
    const text = `${HOSTILE}\nglobalThis.ran = 1`;
    await user.openFile(
      altered((doc) => {
        doc.title = doc.description = text;
        doc.kernels[2].source += `// ${HOSTILE}\n`;
        doc.graph = [
          {
            id: 'constructor',
            type: 'kernel',
            kernel: 'negate',
            label: text,
            args: { y: 'class' },
            range: [1],
          },
        ];
        doc.buffers.push({ name: 'class', type: 'f32', shape: [1], data: [5] });
      }),
    );
    await user.waitForText('.banner', 'Press Run');
    await user.press('Run');
    assert.deepEqual(await user.texts('.output h2, .card strong'), [text, text]);
    await exportModule('hostile');
    const result = await user.page.evaluate(runModule, '/hostile.js', ['class']);
    assert.deepEqual(result, { title: text, label: text, contents: [['-5']] });
    assert.equal(await user.page.evaluate('globalThis.ran'), undefined);
  });
}
