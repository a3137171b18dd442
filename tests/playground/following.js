import assert from 'node:assert/strict';
import { before, it } from 'node:test';
import { axpy, digit, digits, documentWith, slider } from './support/documents.js';
import { named } from './support/playground.js';

export function following(user) {
  const marks = () => user.texts('.view-mark');
  const expectY = async (values, ...expectedMarks) =>
    assert.deepEqual([await user.table('y'), await marks()], [values, expectedMarks]);
  const slide = async (...keys) => {
    await user.page.focus(`input${named('a')}`);
    await user.pressKeys(...keys);
  };
  const editNode = async (fields) => {
    await user.press('Node axpy');
    await user.fill('Selected node', fields);
  };
  const filling = (stage, type, param) =>
    documentWith({
      buffers: [{ name: 'y', type, shape: [1] }],
      params: [param],
      [stage]: [{ id: 'fill', type: 'fill', args: { buffer: 'y', value: 'a' } }],
      views: [{ buffer: 'y', kind: 'table' }],
    });

  before(() => user.visit('#example=scenario-4-subgraphs'));

  it('shows one run of a still document after a drag, an edit, Undo or Run', async () => {
    await user.runDocument(axpy());
    const { createShaderModule } = await user.gpuCalls();
    await slide('End', 'ArrowLeft', 'ArrowLeft');
    await expectY([18, 36]);
    assert.equal((await user.gpuCalls()).createShaderModule, createShaderModule);
    await editNode({ a: '-1' });
    await expectY([9, 18]);
    await user.press('Undo');
    await expectY([18, 36]);
    await user.press('Run');
    await expectY([18, 36]);
  });

  it('says when a still document shows more runs than one, or none', async () => {
    await user.press('Play');
    await user.waitForMoreRuns();
    await user.press('Pause');
    const [first] = await user.table('y');
    assert.deepEqual(await marks(), [`After ${(first - 10) / 8} runs in a row`]);
    await user.press('Reset');
    await expectY([10, 20], 'Before the first run');
  });

  it('marks the views that an error or a pause leaves out of date', async () => {
    await user.runDocument(axpy({ animated: true }));
    await editNode({ x: 'typo' });
    await expectY([12, 24], 'Out of date: there is an error');
    await user.press('Undo');
    await expectY([12, 24]);
    await slide('ArrowRight');
    await expectY([12, 24], 'Out of date: not run since the last edit');
    await user.press('Run');
    await expectY([15, 30]);
    await user.showTab('Data');
    await user.click('.check::-p-text(Animated)');
    await expectY([13, 26]);
  });

  it('starts over when a slider that Setup uses moves', async () => {
    for (const animated of [false, true]) {
      await user.runDocument({ ...filling('setup', 'f32', slider('a', 2, 1)), animated });
      const { createShaderModule } = await user.gpuCalls();
      await slide('ArrowRight');
      await expectY([3]);
      assert.equal((await user.gpuCalls()).createShaderModule, createShaderModule);
    }
  });

  it('has an error for just as long as a slider’s value does not suit', async () => {
    await user.runDocument(filling('graph', 'u32', slider('a', 2.5, 0.5)));
    for (const value of [3, 4]) {
      assert.match(await user.text(named('Problems')), /does not fit u32/);
      await slide('ArrowRight');
      assert.deepEqual(await user.texts('.banner'), []);
      await expectY([value]);
      await slide('ArrowRight');
    }
    await expectY([4], 'Out of date: there is an error');
  });

  it('says that optimize is off, gives each dispatch its own colour, and starts the next document optimized', async () => {
    const colours = () =>
      user.page.$$eval('.card', (cards) =>
        cards.map((card) => globalThis.getComputedStyle(card).borderColor),
      );
    await user.runDocument(digits(Array.from({ length: 18 }, (_, index) => digit(0, { id: `n${index}` }))));
    await user.showTab('Compiler');
    await user.click(named('Optimize'));
    assert.match(await user.text('.status'), /Optimize is off/);
    assert.equal(new Set(await colours()).size, 18);
    await user.runDocument(axpy());
    assert.doesNotMatch(await user.text('.status'), /Optimize/);
    assert.ok(await user.page.$(`${named('Optimize')}:checked`));
  });
}
