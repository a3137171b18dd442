import assert from 'node:assert/strict';
import { before, it } from 'node:test';
import { openAndRun, openBuffers, Preview } from './support/data.js';
import { tabulate } from './support/numbers.js';
import { named } from './support/playground.js';

const lines = (...rows) => `${rows.join('\r\n')}\r\n`;

export function importing(user) {
  const preview = new Preview(user);
  const savedCsv = async (buffer) => String(await user.download(`Download ${buffer} as CSV`));
  const tableOf = (buffer) => user.texts(`${named(`${buffer} as table`)} :is(thead th, td)`);
  const previewAnew = async (name, contents) => {
    await user.press('New');
    await preview.open(name, contents);
  };
  const photo = async (width, height) => {
    const draw = async (width, height) => {
      const context = new globalThis.OffscreenCanvas(width, height).getContext('2d', {
        willReadFrequently: true,
      });
      context.fillStyle = '#f00';
      context.fillRect(0, 0, width, height);
      context.fillStyle = '#00f';
      context.fillRect(width / 2, 0, width, height);
      return (await context.canvas.convertToBlob()).bytes().then((bytes) => bytes.toBase64());
    };
    return Buffer.from(await user.page.evaluate(draw, width, height), 'base64');
  };

  before(() => user.visit('#example=scenario-4-subgraphs'));

  it('makes an exact buffer of each column of numbers, which keeps its heading through saving', async () => {
    await previewAnew(
      'orders.csv',
      lines(
        'Order no,Sizes,Price,Serial,Notes',
        '30000001,1;2;3;4,19.99,9007199254740993,N/A',
        '30000003,5;6;7;8,5.5,18446744073709551615,late',
      ),
    );
    assert.equal(await preview.findings(), '');
    assert.match(await preview.finish(), /Imported Order_no, Price, and Serial\./);
    assert.deepEqual(await tableOf('Order_no'), ['index', 'Order no', '30000001', '30000003']);

    await user.openFile(await user.download('Save'));
    await user.waitForText('.banner', 'Press Run');
    await user.press('Run');
    await user.showTab('Data');
    assert.equal(await savedCsv('Price'), 'Price\n19.99\n5.5\n');
    assert.equal(await savedCsv('Serial'), 'Serial\n9007199254740993\n18446744073709551615\n');
  });

  it('shows a bad cell and what rounds in place, and holds back only the bad cell’s column', async () => {
    const csv = lines('Shop,Stock,Takings', 'North,,654321.01', 'South,8,2.5');
    await previewAnew('shops.csv', csv);
    assert.deepEqual(await preview.texts('td.bad, td.rounded'), ['empty', '654321.01 → 654321']);
    assert.match(await preview.findings(), /Stock: row 2 is empty[^]*Takings: f32 rounds 1 number/);
    assert.match(await preview.finish(), /Imported Takings, without Stock\./);

    await preview.open('shops.csv', csv);
    await preview.click('Import Takings');
    await preview.press('Read as NaN');
    await preview.finish();
    assert.deepEqual(await tableOf('Stock'), ['index', 'Stock', 'NaN', '8']);
  });

  it('points out a total, and leaves out the rows that it is told to', async () => {
    await previewAnew('days.csv', lines('Day,Item,Sold', 'Mon,tea,4', 'Tue,tea,5', 'Wed,tea,6', ',Total,15'));
    assert.match(await preview.findings(), /Row 5 looks like a total/);
    assert.equal(await preview.canImport(), false);
    await preview.press('Leave out rows');
    await preview.click('Import row 3');
    assert.deepEqual(await preview.texts('td.left-out'), ['5', '15']);
    await preview.choose('Type of Sold', 'u8');
    assert.equal(await user.text(named('Result')), 'Makes Sold (2 of u8).');
    await preview.finish();
    assert.deepEqual(await tableOf('Sold'), ['index', 'Sold', '4', '6']);
  });

  it('starts on the likely format, follows each choice, and can make one grid', async () => {
    await previewAnew(
      'run 1.csv',
      Buffer.from(lines('Région;2030;2031', 'Est;1\u00a0000,25;2', 'Sud;3;4,5'), 'latin1'),
    );
    const format = await user.page.$$eval('.import-format select', (all) => all.map(({ value }) => value));
    assert.deepEqual(format, [';', ',', 'windows-1252', '0', 'columns']);
    const headings = () => preview.texts('th[data-column] label');
    assert.deepEqual(await headings(), ['Région', '2030', '2031']);
    await preview.choose('Encoding', 'windows-1251');
    assert.equal((await headings())[0], 'Rйgion');
    await preview.choose('Delimiter', '\t');
    assert.match(await preview.findings(), /No column holds numbers/);
    await preview.choose('Delimiter', ';');
    await preview.choose('Headings', '-1');
    assert.deepEqual(await headings(), ['Column 1', 'Column 2', 'Column 3']);
    await preview.choose('Headings', '0');
    await preview.choose('Decimal mark', '.');
    assert.match(await preview.findings(), /has the other decimal mark/);
    await preview.choose('Decimal mark', ',');
    await preview.choose('Import as', 'grid');
    await preview.finish();
    assert.equal(await savedCsv('run_1'), '2030,2031\n1000.25,2\n3,4.5\n');
  });

  it('reads UTF-8 that holds a replacement character as UTF-8', async () => {
    await previewAnew('prices.csv', lines('Shop,Größe', 'Caf\ufffd,€3', 'Inn,€4.5'));
    await preview.finish();
    assert.deepEqual(await tableOf('Größe'), ['index', 'Größe', '3', '4.5']);
  });

  it('imports into a buffer only what its type takes', async () => {
    await openBuffers(user, [{ name: 'x', type: 'i32', shape: [2], data: [7, 8] }]);
    await preview.open('x.csv', lines('count', '1.5', '2', '9'), 'x');
    assert.match(await preview.findings(), /row 2 holds 1.5, which does not fit in i32/);
    assert.equal(await preview.canImport(), false);
    await preview.press('Leave out rows');
    await preview.finish();
    assert.equal(await savedCsv('x'), 'count\n2\n9\n');
    await user.press('Undo');
    assert.equal(await savedCsv('x'), 'value\n7\n8\n');
  });

  it('says that Setup may change an import, even if it takes only a slice', async () => {
    const setup = [
      { id: 'fill', type: 'fill', args: { buffer: { buffer: 'x', start: 0, end: 1 }, value: 0 } },
    ];
    await openAndRun(user, { buffers: [{ name: 'x', type: 'f32', shape: [2] }], setup, views: [] });
    await preview.open('x.csv', lines('x', '3', '4'), 'x');
    assert.match(await user.text(named('Result')), /Setup uses x/);
    await user.press('Cancel');
  });

  it('finds a bad cell far down a long table, and far along a wide one', async () => {
    const row = (bad) => tabulate(40, (column) => (column === bad ? 'oops' : column)).join();
    await previewAnew('long.csv', tabulate(2500, (line) => row(line === 2000 ? 35 : -1)).join('\n'));
    assert.equal((await preview.texts('td')).length, 10 * 30);
    await preview.press('Show');
    const cell = await user.page.waitForSelector('dialog td.bad::-p-text(oops)');
    await user.page.waitForFunction(
      (cell) => {
        const { x, y, width, height } = cell.getBoundingClientRect();
        return globalThis.document.elementFromPoint(x + width / 2, y + height / 2) === cell;
      },
      {},
      cell,
    );
    await preview.press('Leave out rows');
    assert.equal(await user.text(named('Result')), 'Makes long (40 × 2,499 of f32).');
    await user.press('Cancel');
  });

  it('offers to scale down a photo that is too large', async () => {
    await previewAnew('photo.png', await photo(4032, 3024));
    assert.match(await preview.findings(), /4032 × 3024 it is too large.* scaled down to 2364 × 1773/);
    await preview.choose('Size', '256 × 192');
    assert.match(await preview.finish(), /256 × 192 pixels/);
    const pixels = await user.pixels('photo as image');
    assert.deepEqual([pixels.length, pixels[0], pixels.at(-1)], [256 * 192, 0xff0000ff, 0xffff0000]);
  });

  it('offers each size once', async () => {
    await previewAnew('square.png', await photo(2058, 2058));
    assert.deepEqual(await preview.texts('option'), ['2048 × 2048', '1024 × 1024', '512 × 512', '256 × 256']);
    await user.press('Cancel');
  });

  it('takes a saved PNG into the image pipeline, and says why it cannot take a damaged one', async () => {
    await openAndRun(user, {});
    const png = await user.download('Save pixels as PNG');
    await user.openExample('Image pipeline');
    await preview.open('photo.png', png.subarray(0, 20), 'photo');
    assert.match(await preview.findings(), /cannot read the image/);
    await user.press('Close', 'dialog');
    await preview.open('photo.png', png, 'photo');
    await preview.finish();
    for (const buffer of ['photo', 'result'])
      assert.deepEqual(await user.numbers(buffer), [0xff0000ff, 0xffff0000]);
  });

  it('drops a slow import when another document is opened', async () => {
    await previewAnew('late.png', await photo(2, 2));
    await user.page.evaluate(`{
      const { readAsDataURL } = FileReader.prototype;
      FileReader.prototype.readAsDataURL = function (blob) {
        FileReader.prototype.readAsDataURL = readAsDataURL;
        globalThis.release = () => new Promise((resolve) => {
          this.onloadend = () => setTimeout(resolve);
          readAsDataURL.call(this, blob);
        });
      };
    }`);
    await user.press('Import', 'dialog');
    await user.page.evaluate(`location.hash = '#example=sort-and-compact'`);
    await user.waitForText('.output h2', 'Sort and compact');
    await user.page.evaluate('release()');
    await user.settle();
    assert.deepEqual(await user.texts(`dialog, ${named('View of late')}`), []);
  });
}
