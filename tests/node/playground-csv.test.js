// What the playground's import makes of a CSV, which needs no browser.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { fromPlayground } from './support/playground-source.js';

const { CsvReader } = await fromPlayground('files/csv/reader.ts');
const { GRID, NO_CHOICES } = await fromPlayground('files/csv/choices.ts');
const { NO_DELIMITER, NO_HEADING } = await fromPlayground('files/csv/format.ts');
const { readNumber } = await fromPlayground('files/csv/numbers.ts');
const { toCsv } = await fromPlayground('files/csv/export.ts');
const { namesFor, shapeAfterImport, withArrivals } = await fromPlayground('document/arrivals.ts');

const FRAME = { firstLine: 0, lines: 10, firstColumn: 0, columns: 10 };

function read(contents, changes = {}, destination = {}) {
  const reader = new CsvReader(Buffer.from(contents), { room: 128, ...destination });
  const choices = { ...NO_CHOICES, ...changes };
  const preview = reader.preview(choices, FRAME);
  const taken = reader.take(choices);
  return {
    preview,
    taken,
    data: taken.map(({ data }) => data),
    types: taken.map(({ type }) => type),
    said: [preview.fault ?? [], preview.findings.map(({ text }) => text)].flat().join('\n'),
  };
}

describe('with no choice made, a table reads the same', () => {
  const SPELLINGS = {
    clean: 'x,y\n1.5,-2\n1000.25,3e2\n',
    'with no heading': '1.5,-2\n1000.25,300',
    'with semicolons and decimal commas': 'x;y\r\n1,5;-2\r\n1000,25;300\r\n',
    'with those and no heading': '1,5;-2\r\n1000,25;300\r\n',
    'with mixed line ends': 'x,y\r\r\n1.5,-2\n1000.25,300\r',
    'with a byte-order mark': '\ufeff1.5,-2\n1000.25,300\n',
    'in UTF-16': Buffer.from('\ufeffx\ty\n1.5\t-2\n1000.25\t300\n', 'utf16le'),
    'in Windows-1252': Buffer.from('Année;x;y\né;1,5;-2\nè;1\u00a0000,25;300\n', 'latin1'),
    'with a title and empty rows': 'Results; final, 2 runs\n\nx,y\n1.5,-2\n,\n1000.25,300\n\n',
    'with tabs and an empty column': 'x\t\ty\t\n1.5\t\t-2\t\n1000.25\t\t300\t\n',
    'lined up with spaces': '      x    y\n    1.5   -2\n1000.25  300\n',
    'with quoted decimal commas': 'x,y\n"1,5",-2\n"1.000,25",300\n',
    'with grouped thousands': 'x,y\n1.5,−2\n"1,000.25", 300\n',
    'as accounts': 'x,y\n$1.50,($2)\n"$1,000.25",$300\n',
    'with a column of labels': 'sep=;\nname;x;y\na;1,5;-2\nb;1\u00a0000,25;300\n',
    'with semicolons in its text': 'x,y,tags\n1.5,-2,1;2;3;4\n1000.25,300,5;6;7;8\n',
    'with a gap in a column of text': 'x,y,note\n1.5,-2,N/A\n1000.25,300,late\n',
  };
  for (const [spelling, contents] of Object.entries(SPELLINGS)) {
    it(spelling, () => {
      const { data, said } = read(contents);
      assert.deepEqual(data.flat(), [1.5, 1000.25, -2, 300]);
      assert.equal(said, '');
    });
  }
});

describe('a cell', () => {
  const NUMBERS = [
    ['12.5%', 0.125],
    ['-€3', -3],
    ['3 €', 3],
    ['7-', -7],
    ['1,23,456.5', 123456.5],
    ['１．５', 1.5],
    ['-inf', -Infinity],
    ['NaN', NaN],
    ['-9007199254740993.0', -9007199254740993n],
    ...['$', '-', '--1', '(-1)', '1.2.3', '12,34', '2²', '0x10', '1e999', '2024-01-02', '5 kg'].map(
      (cell) => [cell],
    ),
  ];
  for (const [cell, value] of NUMBERS)
    it(`${cell} is ${value}`, () => assert.equal(readNumber(cell, '.'), value));
});

describe('a file that could mean two things says so, and takes the answer:', () => {
  const DOUBTS = [
    ['1,5\n2,25', /“1,5” is split at its comma/, { delimiter: NO_DELIMITER }, [[1.5, 2.25]]],
    ['x;y\n1.234;5', /“1.234” could be 1.234 or 1234/, { decimalMark: '.' }, [[1.234], [5]]],
    ['a,2031\nb,7', /Row 1 is taken for the headings/, { headingRow: NO_HEADING }, [[2031, 7]]],
  ];
  for (const [text, doubt, format, data] of DOUBTS) {
    it(JSON.stringify(text), () => {
      assert.match(read(text).said, doubt);
      const answered = read(text, { format });
      assert.deepEqual([answered.data, answered.said], [data, '']);
    });
  }

  it('unless its heading tells', () => {
    assert.deepEqual(read('x,y\n1,5\n2,25').data, [
      [1, 2],
      [5, 25],
    ]);
    assert.deepEqual(read('x\n1,5\n2,25').data, [[1.5, 2.25]]);
  });
});

describe('types', () => {
  it('hold each column exactly', () => {
    const { types, data, said } = read(
      'a,b,c,d,e\n19.99,16777217,4000000001,-9007199254740993,18446744073709551615\n2,2,2,2,2',
    );
    assert.deepEqual(types, ['f32', 'i32', 'u32', 'i64', 'u64']);
    assert.deepEqual(
      data.map(([first]) => first),
      [19.99, 16777217, 4000000001, '-9007199254740993', '18446744073709551615'],
    );
    assert.equal(said, '');
  });

  it('or say what they round', () => {
    assert.match(read('a\n654321.01\n1').said, /a: f32 rounds 1 number\. 654321.01 becomes 654321\./);
    assert.match(read('a\n1e-60').said, /1e-60 becomes 0/);
    assert.match(read('a\n18446744073709551617').said, /f32 rounds/);
    assert.match(read('a,b\n16777217,0.5', { asGrid: true }).said, /16777217 becomes 16777216/);
    assert.match(read('a,b\n16777217,1\n,1', { remedies: { 'cells 0': 'nan' } }).said, /becomes 16777216/);
  });

  it('refuse what does not fit', () => {
    assert.match(read('a\n1e39').said, /holds 1e39, which does not fit in f32/);
    assert.deepEqual(read('a\n255\n256', { types: { 0: 'u8' } }).data, []);
    assert.deepEqual(read('a,b\n-1,1', { asGrid: true, types: { [GRID]: 'u32' } }).data, []);
  });
});

describe('a bad cell', () => {
  const GAP = 'name,a,b\np,,1\nq,20,2\nr,30,4';

  it('blocks only its own column', () => {
    const { data, said, preview } = read(GAP);
    assert.deepEqual([data, said], [[[1, 2, 4]], 'a: row 2 is empty.']);
    assert.deepEqual(
      preview.rows[0].cells.map(({ mark }) => mark),
      ['unused', 'bad', undefined],
    );
  });

  const REMEDIES = {
    leaveRows: [
      [20, 30],
      [2, 4],
    ],
    leaveCells: [
      [20, 30],
      [1, 2, 4],
    ],
    nan: [
      ['NaN', 20, 30],
      [1, 2, 4],
    ],
  };
  for (const [remedy, data] of Object.entries(REMEDIES)) {
    it(`takes the remedy ${remedy}`, () =>
      assert.deepEqual(read(GAP, { remedies: { 'cells 1': remedy } }).data, data));
  }

  it('is no longer one when its row is gone', () => {
    assert.equal(read(GAP, { rows: { 1: false } }).said, '');
    assert.deepEqual(read('a,b\n?,?\n1,2', { remedies: { 'cells 0': 'leaveRows' } }).data, [[1], [2]]);
  });
});

describe('nothing is imported unasked from', () => {
  const STOPS = [
    ['', /no rows of data/],
    ['a,b\nc,d', /No column holds numbers/],
    ['x\n#DIV/0!\n2', /row 2 holds “#DIV\/0!”/],
    ['#N/A\n2', /row 1 holds “#N\/A”/],
    ['x\n\n2', /row 2 is empty/],
    ['x;y\na;1.5\nb;2.5\nc;2,5', /“2,5”, which has the other decimal mark/],
    ['day,item,y\nMon,a,5\nTue,b,6\n,Total,11', /Row 4 looks like a total/],
    ['item,y\na,5\nNorth Total,5\nb,1\nSouth Total,1', /Row 3 and 1 more look like totals/],
    ['item,y\na,5\nb,6\n,11', /Row 4 looks like a total/],
    ['y\n0.1\n0.2\n0.4\n0.7', /Row 5 looks like a total/],
    ['item,y\na,1,234\nb,5', /Row 2 has more cells than there are headings/],
    ['x,y\n1,"2\n3,4', /Row 2 opens a quote/],
    ['PK\x03\x04\0\0', /Save a workbook as CSV/],
  ];
  for (const [text, message] of STOPS) {
    it(JSON.stringify(text), () => {
      const { data, said } = read(text);
      assert.match(said, message);
      assert.deepEqual(data, []);
    });
  }

  it('too many cells', () =>
    assert.match(read('1;2\n'.repeat(2 ** 21 + 2)).said, /limit of 4,194,304 cells/));

  it('too many columns for the document', () =>
    assert.match(read('a,b\n1,2', { asGrid: false }, { room: 1 }).said, /room for 1 more/));
});

it('a total can be left out, read as NaN or kept', () => {
  const withRemedy = (total) => read('item,y\na,5\nTotal,6', { remedies: { total } }).data[0];
  assert.deepEqual(['leaveRows', 'nan', 'keep'].map(withRemedy), [[5], [5, 'NaN'], [5, 6]]);
});

it('a wide table with no headings starts as one grid, and a lone row as a list', () => {
  const row = Array.from({ length: 20 }, (_, column) => column).join();
  assert.deepEqual(read(`${row}\n${row}`).taken[0].shape, [20, 2]);
  assert.deepEqual(read(row).taken[0].shape, [20]);
});

describe('a buffer that is filled', () => {
  const into = (type, text) => read(text, {}, { target: { name: 'b', type } });

  it('takes the column of its name', () => assert.deepEqual(into('u8', 'a,b\n1,2').data, [[2]]));

  it('takes a column for each number of an element', () => {
    for (const type of ['vec4f', 'vec4<u8>', 'mat2x2f', 'array<i32, 4>', 'array<vec2f, 2>'])
      assert.deepEqual(into(type, 'a,b,c,d\n1,2,3,4').taken[0].shape, [1]);
    assert.match(into('vec3f', 'x,y\n1,2').said, /tick 3 columns/);
    assert.throws(() => into({ kernel: 'k', struct: 'S' }, '1'), /structs/);
  });

  it('keeps its shape if that keeps the rows whole', () => {
    const after = (shape, arriving) => shapeAfterImport({ buffers: [] }, { shape }, arriving);
    assert.deepEqual(after([2, 2, 2], [2, 4]), [2, 2, 2]);
    assert.deepEqual(after([2, 3], [6]), [2, 3]);
    assert.deepEqual(after([2, 3], [3, 2]), [3, 2]);
    assert.deepEqual(after({ shapeOf: 'gone' }, [5]), [5]);
  });
});

it('headings become names that are valid and free', () => {
  const doc = { buffers: [{ name: 'x' }], params: [] };
  assert.deepEqual(namesFor(doc, ['Price (€)', 'x', '2030', '2030', '%', 'true', '__proto__', 'Größe']), [
    'Price',
    'x2',
    '_2030',
    '_2030_',
    'data',
    '_true',
    'proto',
    'Größe',
  ]);
});

it('an import is refused if the document could then not be saved', () => {
  const contents = { type: 'u32', shape: [2048, 2048], data: { rgba: 'A'.repeat(22_369_624) } };
  const add = (doc) => withArrivals(doc, [{ name: 'photo', contents, view: 'image' }], false);
  const withTwo = add(add({ buffers: [], params: [], views: [] }));
  assert.throws(() => add(withTwo), /would pass 64 MiB/);
});

it('a saved CSV has its headings as text, and reads back the same', async () => {
  const values = Float32Array.of(0.1, NaN, -Infinity, 6.02e23);
  const blob = await toCsv({ shape: [2, 2], lanes: ['value'], values, headings: ['=1+1', 'é, "b"'] });
  const bytes = Buffer.from(await blob.arrayBuffer());
  assert.equal(String(bytes), '\ufeff"\'=1+1","é, ""b"""\n0.1,NaN\n-Infinity,6.02e+23\n');
  assert.deepEqual(read(bytes, { asGrid: true }).data, [[0.1, 'NaN', '-Infinity', 6.02e23]]);
});
