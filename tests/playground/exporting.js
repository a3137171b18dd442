import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import * as esbuild from 'esbuild';
import { WASM_FILE } from '../../scripts/lib/build.js';
import { packageIn } from '../../scripts/lib/package.js';
import { typeErrors } from '../node/support/type-check.js';
import { allComposed } from './support/composed.js';
import { altered, RESULTS, VERSION_1 } from './support/fixtures.js';
import { rounded } from './support/numbers.js';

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

  it('exports a module that type-checks, and gives the same results from the package', async () => {
    await user.visit('#example=scenario-4-subgraphs');
    await user.openFile(VERSION_1);
    await user.waitForText('.banner', 'Press Run');
    await exportModule('fixture');
    const { contents } = await user.page.evaluate(runModule, '/fixture.js', Object.keys(RESULTS));
    assert.deepEqual(contents, expected);
  });

  it('exports the library, modules, parts of buffers, and textures', async () => {
    const { doc, results } = allComposed();
    await user.openFile(JSON.stringify(doc));
    await user.waitForText('.output h2', doc.title);
    await exportModule('composed');
    const { contents } = await user.page.evaluate(runModule, '/composed.js', Object.keys(results));
    assert.deepEqual(contents.map(rounded), Object.values(results));
  });

  it('keeps titles, labels and sources as text, in the page and in the module', async () => {
    const text = `${HOSTILE}\nglobalThis.ran = 1`;
    await user.openFile(
      altered((doc) => {
        doc.title = doc.description = text;
        doc.kernels[2].source += `// ${HOSTILE}\n`;
        doc.kernels.push({ name: 'await', type: 'module', source: `// ${HOSTILE}\n` });
        doc.kernels[2].imports = ['await'];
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
