import assert from 'node:assert/strict';
import { before, it } from 'node:test';
import { axpy, AXPY_LINES, kernel } from './support/documents.js';
import { named } from './support/playground.js';

export function typing(user) {
  const lines = () => user.texts('.code .cm-line');
  const names = () =>
    user.page.$$eval('.buffers .field:first-child input', (all) => all.map(({ value }) => value));
  const faults = () => user.texts('.field + .fault');
  const withControl = async (key) => {
    await user.pressWithControl(key);
    await user.settle();
  };
  const open = async (tab, parts) => {
    await user.runDocument(axpy(parts));
    await user.showTab(tab);
  };
  const goToEndOfLine = async (number) => {
    await user.page.click(`.code .cm-line:nth-child(${number})`);
    await user.pressKeys('End');
  };

  before(() => user.visit('#example=scenario-4-subgraphs'));

  it('has one history for the toolbar and the source editor', async () => {
    await open('Code');
    await user.fill('Workbench', { 'Kernel name': 'scaled' });
    await goToEndOfLine(3);
    await withControl('x');
    const cut = AXPY_LINES.toSpliced(2, 1);
    assert.deepEqual(await lines(), cut);
    await user.press('Undo');
    await user.page.focus('.code .cm-content');
    await withControl('z');
    assert.deepEqual([await lines(), await user.texts('.chips button')], [AXPY_LINES, ['axpy']]);
    await withControl('y');
    await withControl('y');
    assert.deepEqual([await lines(), await user.texts('.chips button')], [cut, ['scaled']]);
  });

  it('undoes typing a stretch at a time, and shows the kernel that it changes', async () => {
    await open('Code', { kernels: [...axpy().kernels, kernel('idle', '@kernel fn idle() {}')] });
    for (const number of [2, 3]) {
      await goToEndOfLine(number);
      await user.page.keyboard.sendCharacter(' // note');
    }
    await user.showTab('idle');
    await user.showTab('Data');
    await withControl('z');
    assert.deepEqual(await lines(), AXPY_LINES.with(1, `${AXPY_LINES[1]} // note`));
  });

  it('takes back a paste that passes the limit', async () => {
    const source = await lines();
    await user.page.$eval('.code .cm-content', (editor) => {
      const clipboardData = new globalThis.DataTransfer();
      clipboardData.setData('text/plain', 'x\n'.repeat(100_000));
      editor.dispatchEvent(new globalThis.ClipboardEvent('paste', { clipboardData }));
    });
    assert.match(await user.takeAlert(), /source of the kernel 'axpy'.*200,000 characters/);
    assert.deepEqual(await lines(), source);
  });

  it('completes nothing in a comment, and takes Enter only for a chosen suggestion', async () => {
    const typeForSuggestion = async (text) => {
      await user.page.keyboard.type(text);
      await user.page.waitForSelector('.cm-tooltip-autocomplete:not(.cm-tooltip-autocomplete-disabled)');
      // The list ignores keys that come too soon to be an answer to it.
      await user.page.evaluate('new Promise((resolve) => setTimeout(resolve, 100))');
    };
    await user.writeSource('// scale by ');
    await user.page.keyboard.type('a');
    await withControl('Space');
    await user.pressKeys('ArrowDown', 'Enter');
    await typeForSuggestion('smooth');
    await user.pressKeys('Enter');
    await typeForSuggestion('norma');
    await user.pressKeys('ArrowDown', 'Enter', 'Enter');
    await typeForSuggestion('transp');
    await user.pressKeys('Tab');
    assert.deepEqual(await lines(), ['// scale by a', 'smooth', 'normalize', 'transpose']);
  });

  it('undoes from a field: first its text, then the edits', async () => {
    await open('Data');
    await user.fill('buffer y', { Name: 'sum' });
    await user.fill('buffer sum', { Name: 'x' });
    await withControl('z');
    assert.deepEqual([await names(), await faults()], [['x', 'sum', 'z'], []]);
    await withControl('z');
    assert.deepEqual(await names(), ['x', 'y', 'z']);
    assert.deepEqual(await user.table('y'), [12, 24]);
    await user.typeInto('buffer y', 'Name', 'unentered');
    await withControl('z');
    assert.deepEqual(await names(), ['x', 'y', 'z']);
    await withControl('y');
    assert.deepEqual(await names(), ['x', 'unentered', 'z']);
  });

  it('keeps refused text in its own row, for as long as it is refused', async () => {
    await open('Data');
    await user.fill('buffer y', { Shape: 'wide', Name: 'x' });
    await user.press('Delete x');
    assert.deepEqual(await names(), ['y', 'z']);
    assert.deepEqual(
      [await user.valueOf('buffer y', 'Shape'), await user.valueOf('buffer z', 'Shape')],
      ['wide', '3'],
    );
    assert.equal((await faults()).length, 1);
  });

  it('names the field and the mend', async () => {
    await open('Data');
    await user.fill('buffer x', { Name: '2x', Type: ' ', Shape: '-1' });
    await user.fill('param a', { Value: 'two', min: '10', max: ' ', step: '0' });
    await user.press('Node axpy');
    await user.fill('Selected node', { a: 'shape(x)' });
    const expected = [
      /the name of a buffer .* starts with a letter\.$/,
      /the type of the buffer 'x' .* must not be empty\.$/,
      /the shape of the buffer 'x' .* at least 0\.$/,
      /the value of the param 'a' .* a number, true or false/,
      /min must be less than max\.$/,
      /'max' of the param 'a' .* must be a number\.$/,
      /'step' of the param 'a' .* more than 0\.$/,
      /'a' of the node 'axpy' .* a name, a part of a buffer/,
    ];
    const found = await faults();
    assert.equal(found.length, expected.length);
    for (const [position, pattern] of expected.entries()) assert.match(found[position], pattern);
  });

  it('gives a param a slider that holds its value', async () => {
    const slider = () =>
      user.page.$eval(`input${named('a')}`, ({ min, value, max }) => [min, value, max].map(Number));
    await open('Data');
    for (const expected of [
      [0, 2.5, 10],
      [-0.01, -0.00125, 0.01],
      [0, 640, 1000],
    ]) {
      await user.choose(named('Control'), 'none');
      await user.fill('param a', { Value: String(expected[1]) });
      await user.choose(named('Control'), 'slider');
      assert.deepEqual(await slider(), expected);
    }
    await user.fill('param a', { Value: '2000' });
    assert.deepEqual(await slider(), [0, 2000, 2000]);
  });

  it('deletes one buffer, or closes one view, at a double click', async () => {
    await open('Data', { graph: [], views: ['y', 'z'].map((buffer) => ({ buffer, kind: 'table' })) });
    for (const button of ['Delete x', 'Close the view']) await user.page.click(named(button), { count: 2 });
    await user.settle();
    assert.deepEqual(await names(), ['y', 'z']);
    assert.equal((await user.texts('.view')).length, 1);
  });
}
