import assert from 'node:assert/strict';
import { before, it } from 'node:test';
import { COLDEST, HOTTEST, NOT_FINITE } from './support/colors.js';
import { openAndRun, openBuffers } from './support/data.js';
import { tabulate } from './support/numbers.js';
import { named } from './support/playground.js';

/** Of the light theme. */
const [FIRST_SERIES, BAD] = [0xffd9564f, 0xff2626c2];

const list = (name, data, type = 'f32') => ({ name, type, shape: [data.length], data });
const NARROW = list(
  'narrow',
  tabulate(11, (index) => 123450 + index),
);

export function views(user) {
  const card = (buffer) => named(`View of ${buffer}`);
  const axisOf = (buffer) =>
    user.page.$eval(named(`${buffer} as plot`), (plot) => plot.getAttribute('aria-description'));
  const isDrawn = async (buffer, color = FIRST_SERIES) =>
    (await user.pixels(`${buffer} as plot`)).includes(color);

  before(() => user.visit('#example=scenario-4-subgraphs'));

  it('plots spans that are huge, empty or far from zero, and limits that were saved the wrong way', async () => {
    const buffers = [
      list('tiny', [1, 1e-10, 1e-25, 0]),
      list('longs', ['3689348815314572629', '3689348815314572629'], 'u64'),
      list('vast', [-3e38, 3e38]),
      list('single', [7]),
      list('equal', [1, 2]),
      list('reversed', [1, 2]),
    ];
    const limits = { tiny: { log: true }, equal: { min: 5, max: 5 }, reversed: { min: 3, max: 0 } };
    await openBuffers(
      user,
      buffers,
      buffers.map(({ name }) => ({ buffer: name, kind: 'plot', ...limits[name] })),
    );
    for (const { name } of buffers) assert.ok(await isDrawn(name), name);
    assert.match(await axisOf('tiny'), /1e-25, 1e-20, .*, 1$/);
    assert.match(await axisOf('longs'), /reads 3689348815314572629$/);
    assert.deepEqual(await user.texts('.remarks li'), [
      'Not drawn: 1 at or below 0',
      'Min and max are equal, so neither is used',
    ]);
  });

  it('gives a plot distinct ticks and exact values, also when zoomed', async () => {
    await openBuffers(user, [NARROW], [{ buffer: 'narrow', kind: 'plot' }]);
    assert.match(await axisOf('narrow'), /123450, 123452, 123454, 123456, 123458, 123460$/);
    await user.moveTo('.u-over', 0.31);
    await user.waitForText('.u-value', '123453');
    await user.page.mouse.down();
    await user.moveTo('.u-over', 0.49);
    await user.page.mouse.up();
    await user.waitForText('.remarks', 'Show all rows');
    assert.match(await axisOf('narrow'), /reads 123453, 123454, 123455$/);
    await user.moveTo('.u-over', 0.95);
    await user.waitForText('.u-value', '123455');
    await user.click('.remarks button');
    assert.match(await axisOf('narrow'), /123460$/);
  });

  it('refuses a min that is not below the max', async () => {
    await openBuffers(user, [NARROW], [{ buffer: 'narrow', kind: 'plot', max: 123456 }]);
    await user.press('Scale');
    for (const min of ['123457', '123456']) {
      await user.fill('View of narrow', { min });
      assert.match(await user.text(`${card('narrow')} .fault`), /The min must be below the max, 123456/);
      assert.match(await axisOf('narrow'), /reads 123450, .*123456$/);
    }
    await user.fill('View of narrow', { min: '123455' });
    assert.match(await axisOf('narrow'), /reads 123455, 123456$/);
  });

  it('gives heat maps and grey images their true ends, and the value under the pointer', async () => {
    const bytes = { name: 'bytes', type: 'u8', shape: [2, 1], data: [1, 2] };
    await openBuffers(
      user,
      [NARROW, bytes],
      [
        { buffer: 'narrow', kind: 'heatmap' },
        { buffer: 'narrow', kind: 'image', max: 123455 },
        { buffer: 'bytes', kind: 'image', min: 0, max: 9 },
      ],
    );
    assert.deepEqual(await user.texts('.scale span'), ['123450', '123460', '123450', '≥ 123455', '0', '9']);
    await user.moveTo(named('narrow as heatmap'), 0.3);
    await user.waitForText('.picture output', '[5] = 123455');
  });

  it('marks NaN in every kind of drawing', async () => {
    const gaps = { name: 'gaps', type: 'f32', shape: [3, 1], data: [0, 'NaN', 1] };
    const colors = { name: 'colors', type: 'vec3f', shape: [2], data: [1, 0, 0, 0, 'NaN', 0] };
    await openBuffers(
      user,
      [gaps, colors, list('line', [0, 'NaN', 1, 'Infinity', 2]), list('none', ['NaN', 'NaN'])],
      [
        { buffer: 'none', kind: 'plot' },
        { buffer: 'line', kind: 'plot' },
        { buffer: 'gaps', kind: 'heatmap' },
        { buffer: 'gaps', kind: 'image', min: 0, max: 1 },
        { buffer: 'colors', kind: 'image' },
        { buffer: 'colors', kind: 'points' },
      ],
    );
    assert.ok(await isDrawn('none', BAD));
    assert.ok(await isDrawn('line', BAD));
    assert.ok(await isDrawn('line'));
    assert.deepEqual(await user.pixels('gaps as heatmap'), [COLDEST, NOT_FINITE, HOTTEST]);
    assert.deepEqual(await user.pixels('gaps as image'), [0xff000000, NOT_FINITE, 0xffffffff]);
    assert.deepEqual(await user.pixels('colors as image'), [0xff0000ff, NOT_FINITE]);
    assert.deepEqual(await user.texts('.remarks li'), [
      '2 NaN',
      '1 NaN, 1 infinite',
      '1 NaN',
      '1 NaN',
      '1 NaN',
      'Not drawn: 1 NaN',
    ]);
  });

  it('plots a long series in which every other value is missing', async () => {
    const source = '@kernel fn k(@index i: u32, x: array<f32>) { x[i] = f32(i % 2u * (i % 7u + 1u)); }';
    await openAndRun(user, {
      kernels: [{ name: 'k', type: 'kernel', source }],
      buffers: [{ name: 'x', type: 'f32', shape: [1e6] }],
      setup: [{ id: 'k', type: 'kernel', kernel: 'k', args: { x: 'x' }, range: 'x' }],
      views: [{ buffer: 'x', kind: 'plot', log: true }],
    });
    assert.equal(await user.text('.remarks'), 'Not drawn: 500,000 at or below 0');
    assert.ok(await isDrawn('x'));
  });

  it('gives points an axis each, and the values of the one under the pointer', async () => {
    const data = [2000, 0, 2010, 0.25, 2020, 0.5];
    await openBuffers(
      user,
      [{ name: 'p', type: 'f32', shape: [2, 3], data, headings: ['Year', 'Share'] }],
      [{ buffer: 'p', kind: 'points' }],
    );
    assert.deepEqual(await user.texts('.across span'), ['2000', '2005', '2010', '2015', '2020']);
    assert.deepEqual(await user.texts('.down span'), ['0', '0.1', '0.2', '0.3', '0.4', '0.5']);
    assert.equal(await user.text('.axes p'), 'Year across, Share down');
    assert.notEqual((await user.pixels('p as points'))[257 * 512 + 257], COLDEST);
    await user.moveTo(named('p as points'), 0.5);
    await user.waitForText('.picture output', '[1] = 2010, 0.25');
  });

  it('shows the sum that Sort and compact describes', async () => {
    await user.openExample('Sort and compact');
    assert.deepEqual(await user.texts(`${named('total as table')} td`), await user.cells('total'));
  });

  it('shows the slices of a volume', async () => {
    await openAndRun(user, {});
    assert.equal((await user.pixels('cube as heatmap'))[0], COLDEST);
    await user.page.focus(`input${named('Slice')}`);
    await user.page.keyboard.press('End');
    await user.waitForText('output', 'z = 1');
    await user.settle();
    assert.equal((await user.pixels('cube as heatmap'))[0], HOTTEST);
  });

  it('scrolls a table of a million rows, with few of them in the page', async () => {
    await openAndRun(user, {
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
