import assert from 'node:assert/strict';
import { before, it } from 'node:test';
import { LIBRARY, MODULES, PARTS, TEXTURES } from './support/composed.js';
import { documentWith, kernel } from './support/documents.js';
import { rounded } from './support/numbers.js';
import { named } from './support/playground.js';

const NODE = 'Selected node';

export function binding(user) {
  const expectResults = async (results) => {
    assert.deepEqual(await user.texts('.banner, .fault'), []);
    for (const [name, values] of Object.entries(results)) {
      assert.deepEqual(rounded(await user.table(name)), values, name);
    }
  };
  const run = async ({ doc, results }) => {
    await user.runDocument(doc);
    await expectResults(results);
  };
  // The graph may be too small to click in, or lie partly out of sight.
  const select = async (id) => {
    await user.page.$eval(`[data-id="${id}"] button`, (card) => card.click());
    await user.settle();
  };
  const card = (id) => user.texts(`[data-id="${id}"] small`);
  const tick = (label, within = '') => user.click(`${within} label.check::-p-text(${label})`);
  const labels = () => user.texts(`${named(NODE)} .fields:first-child .field > label`);
  const saved = async () => JSON.parse(await user.download('Save'));

  before(() => user.visit('#example=scenario-4-subgraphs'));

  it("runs the library's commands, names their arguments, and takes their options from the form", async () => {
    await run(LIBRARY);
    assert.deepEqual(await card('matmul'), ['a: matrix, b: matrix', 'to: square, transposeB']);
    await select('fft');
    await tick('inverse');
    await user.fill(NODE, { axes: '' });
    await select('compact');
    await user.fill(NODE, { from: 'keys[0:4], running[2:6]' });
    await expectResults({ signal: [10, 0, -2, 2, -2, 0, -2, -2], keptTags: [3, 12, 18, 0] });
  });

  it('takes regions, views and lists as they are shown, and renames inside them', async () => {
    await run(PARTS);
    await user.showTab('Data');
    const typed = {
      box: ['buffer', 'grid[1:3, 0:2]'],
      halves: ['buffer', 'words[0:2].view(u16)'],
      corner: ['buffer', 'words.view(u32, 2, 2)[1:2, 1:2]'],
      vector: ['value', '[a, 0.5]'],
    };
    for (const [id, [field, text]] of Object.entries(typed)) {
      await select(id);
      assert.equal(await user.valueOf(NODE, field), text);
      await user.fill(NODE, { [field]: text.replace(/([,:])/g, '$1 ').concat(' ') });
    }
    assert.deepEqual((await saved()).graph, PARTS.doc.graph);

    await user.fill('param a', { Name: 'b' });
    await user.fill('buffer words', { Name: 'w' });
    await expectResults({ w: PARTS.results.words, spot: [9, 0.5] });
    await select('box');
    await user.fill(NODE, { buffer: 'grid[2:1, 0:2]' });
    assert.match(await user.text(`${named(NODE)} .fault`), /does not end before it starts/);
    await user.pressKeys('Escape');
  });

  it('shares modules, runs their kernels, and shows an error in the module where it lies', async () => {
    await run(MODULES);
    await select('drift');
    await user.choose(`${named(NODE)} select${named('Source')}`, 'motion.boost');
    await expectResults({ pairs: [6, 2, 18, 4] });

    await user.showTab('Code');
    await user.showTab('common');
    assert.deepEqual(await user.texts('.imports label'), [], 'motion would close a cycle');
    await user.writeSource('struct Pair { a: f32, b: f32 }\nconst GAIN = ;');
    assert.match(await user.text('.code > .fault'), /line 2/);
    assert.ok((await labels()).includes('pairs'));
    await user.writeSource('struct Pair { a: f32, b: f32 }\nconst GAIN = 10.0;');
    await user.fill('Workbench', { 'Kernel name': 'shared' });
    await expectResults({ pairs: [20, 2, 60, 4], x: [10, 20] });

    await user.showTab('scale');
    await tick('motion', '.imports');
    assert.match(await user.text('.code > .fault'), /GAIN/);
    await tick('shared', '.imports');
    await expectResults({ x: [10, 20] });
  });

  it("fills a form from the runtime's reading of the source", async () => {
    const source = `alias Row = array<f32>;
      /* @kernel fn decoy(/* nested */ wrong: f32) */
      override BIAS: f32 = 1;
      @kernel fn bump(@index i: u32, by: array<f32, (4 >> 1)>, x: Row) { x[i] += BIAS + by[1]; }`;
    await user.runDocument(
      documentWith({
        kernels: [kernel('bump', source)],
        buffers: [{ name: 'x', type: 'f32', shape: [2] }],
        views: [{ buffer: 'x', kind: 'table' }],
      }),
    );
    await user.press('Add command');
    await user.press('kernel', 'dialog');
    assert.deepEqual(await labels(), ['Label', 'by', 'x', 'range', 'groupSize', 'BIAS']);
    await user.fill(NODE, { by: '1, 2', BIAS: '5' });
    assert.equal(await user.valueOf(NODE, 'range'), 'shape(x)');
    await expectResults({ x: [7, 7] });
  });

  it('samples and stores textures, by level and layer, and clears them at a reset', async () => {
    await run(TEXTURES);
    assert.deepEqual(await user.edges('automatic'), ['count,collect', 'shrink,download']);
    await user.press('Run');
    await expectResults(TEXTURES.results);

    await user.showTab('Data');
    await user.fill('texture picture', { Levels: '3' });
    assert.match(await user.text('.definition .fault'), /at most 2/);
    await user.fill('texture picture', { Levels: '2', Name: 'photo' });
    await user.choose(`select${named('Filter')}`, 'nearest');
    await select('count');
    await user.fill(NODE, { visits: 'visits.layer(1).level(0)' });
    await expectResults({ mean: [40], tally: [0, 0] });
  });

  it('refuses a file whose imports are unsound', async () => {
    const withImports = (imports) => {
      const kernels = MODULES.doc.kernels.map((source) =>
        source.name === 'common' ? { ...source, imports } : source,
      );
      return JSON.stringify({ ...MODULES.doc, kernels });
    };
    await user.openFile(withImports(['motion']));
    assert.match(await user.takeAlert(), /the imports of 'motion' lead back to it/);
    await user.openFile(withImports(['absent']));
    assert.match(await user.takeAlert(), /'common' imports 'absent', which is not a module/);
  });
}
