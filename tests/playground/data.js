import assert from 'node:assert/strict';
import { it } from 'node:test';
import { altered } from './support/fixtures.js';
import { named } from './support/playground.js';

const IMPORT = 'Import a CSV or image';
const [COLDEST, HOTTEST] = [0xff040000, 0xffa4fffc];

export function data(user) {
  const importAnew = async (name, contents) => {
    await user.press('New');
    await user.upload(IMPORT, name, contents);
    await user.waitForText('.notice', 'Imported');
    await user.press('Dismiss');
  };
  const firstPixel = async (view) => (await user.pixels(view))[0];
  const openAndRun = async (change) => {
    await user.openFile(altered((doc) => Object.assign(doc, { graph: [] }, change)));
    await user.waitForText('.banner', 'Press Run');
    await user.press('Run');
  };

  it('reads a CSV as a spreadsheet saves it, and writes a clean one', async () => {
    await user.visit('#example=scenario-4-subgraphs');
    await importAnew(
      'run 1.csv',
      Buffer.from('\ufeffMessung\r\n\r\nx;y\r\n1,5;-2\r\n;\r\n1.000,25;0,1\r\n', 'utf16le'),
    );
    assert.equal(String(await user.download('Save run_1 as CSV')), 'x=0,x=1\n1.5,-2\n1000.25,0.1\n');
  });

  it('shows the slices of a volume, and saves a PNG that the image pipeline takes in', async () => {
    await openAndRun({});
    assert.equal(await firstPixel('cube as heatmap'), COLDEST);
    await user.page.focus(`input${named('Slice')}`);
    await user.page.keyboard.press('End');
    await user.waitForText('output', 'z = 1');
    assert.equal(await firstPixel('cube as heatmap'), HOTTEST);
    assert.notEqual(await firstPixel('spots as points'), COLDEST);

    const png = await user.download('Save pixels as PNG');
    await user.openExample('Image pipeline');
    await user.upload('Import into photo', 'photo.png', png);
    await user.waitForText('.notice', 'Imported 2 × 1 pixels');
    await user.press('Dismiss');
    for (const buffer of ['photo', 'result'])
      assert.deepEqual(await user.numbers(buffer), [0xff0000ff, 0xffff0000]);
  });

  it('scrolls a table of a million rows, with few of them in the page', async () => {
    await openAndRun({
      kernels: [
        {
          name: 'k',
          type: 'kernel',
          source: '@kernel fn k(@index i: u32, x: array<u32>) { x[i] = 2u * i; }',
        },
      ],
      buffers: [{ name: 'x', type: 'u32', shape: [1e6] }],
      setup: [{ id: 'k', type: 'kernel', kernel: 'k', args: { x: 'x' }, range: 'x' }],
      views: [{ buffer: 'x', kind: 'table' }],
    });
    const table = named('x as table');
    await user.page.type(named('Go to row'), '654321');
    await user.waitForText(`${table} tbody tr:first-child td`, '1308642');
    await user.page.focus(table);
    await user.page.keyboard.press('End');
    await user.waitForText(`${table} tbody tr:last-child td`, '1999998');
    assert.equal((await user.texts(`${table} td`)).length, 10);
  });
}
