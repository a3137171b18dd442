import assert from 'node:assert/strict';
import { it } from 'node:test';
import { TEXTURES } from './support/composed.js';
import { digit, digits, documentWith, kernel } from './support/documents.js';
import { named } from './support/playground.js';

const SHIFT = `@kernel fn shift(@index i: u32, x: array<f32>, y: array<f32>) {
  y[i] = x[i + 1];
  if (i == 1) { print("moved {}", y[i]); }
}`;

const COUNT = `@kernel fn count(total: array<u32>) {
  total[0] += 1;
  assert(total[0] < 3);
}`;

const shift = (id, x, y, length) => ({
  id,
  type: 'kernel',
  kernel: 'shift',
  label: id,
  args: { x, y },
  range: [length],
});

/** The first node stays inside `x`, and the second reads past the end of the temp. */
const SHIFTS = documentWith({
  kernels: [kernel('other', '@kernel fn other() {}'), kernel('shift', SHIFT)],
  buffers: [
    { name: 'x', type: 'f32', shape: [4], data: [1, 2, 4, 8] },
    { name: 'between', type: 'f32', shape: [3], temp: true },
    { name: 'y', type: 'f32', shape: [3] },
  ],
  graph: [shift('first', 'x', 'between', 3), shift('second', 'between', 'y', 3)],
  views: [{ buffer: 'y', kind: 'table' }],
});

export function debugging(user) {
  const reports = () => user.texts(`${named('Reports')} li`);
  const printed = () => user.texts('.console samp');
  const shown = async (within) => (await user.texts(`${within} td`)).map(Number);
  const watched = () => shown(named('Watched buffer'));
  const viewed = (buffer) => shown(named(`View of ${buffer}`));
  const runUpTo = (id) => user.choose(named('Run up to'), id);
  const stopInPass = async (loop, pass) => {
    await user.page.focus(named(`Pass of ${loop}`));
    await user.overtype(String(pass));
    await user.settle();
  };

  it('puts a report on its node and line, with the item, and prints to the console', async () => {
    await user.visit('#example=scenario-2-fills');
    await user.runDocument(SHIFTS);
    await user.click(named('Debug'));
    const [report, ...others] = await reports();
    assert.match(report, /^Out of boundssecondline 2in run 1item 2 loads index 3 of 'x'/);
    assert.deepEqual(others, []);
    assert.deepEqual(await user.texts('.card:has(.report-mark) strong'), ['second']);
    assert.deepEqual(await printed(), ['moved 4', 'moved 8']);
    assert.match(await user.text('.console'), /shift:3, item 1/);

    await user.press('Go to line 2 of shift');
    assert.equal(await user.text('.cm-line.noted'), '  y[i] = x[i + 1];');
    assert.match(await user.text('.noted + .line-note'), /^Out of bounds: item 2 loads/);
    assert.equal(await user.page.evaluate('String(getSelection())'), '  y[i] = x[i + 1];');
  });

  it('runs up to a node, and shows a temp and the views there', async () => {
    await user.press('Node first');
    await user.press('Run to here');
    assert.deepEqual(await watched(), [2, 4, 8]);
    assert.deepEqual(await viewed('y'), [0, 0, 0]);
    assert.equal(await user.text('.view-mark'), 'Stopped after first');
    assert.deepEqual([await reports(), await printed()], [[], ['moved 4']]);

    await user.press('Stop a node later');
    assert.deepEqual(await viewed('y'), [4, 8, 0]);
    assert.equal((await reports()).length, 1);
  });

  it('drops a report once its line is mended, and all of them with the switch', async () => {
    await user.writeSource(SHIFT.replace('i + 1', 'i'));
    assert.deepEqual([await reports(), await user.texts('.line-note')], [[], []]);
    assert.deepEqual(await watched(), [1, 2, 4]);
    await user.press('Run');
    assert.deepEqual([await watched(), await user.texts('.view-mark')], [[1, 2, 4], []]);

    await user.click(named('Debug'));
    assert.deepEqual(await user.texts('.debugger, .notice'), []);
    assert.deepEqual(await viewed('y'), [1, 2, 4]);
  });

  it('stops in a chosen pass, in the order of the edges, and leaves an animation as it was', async () => {
    const loop = { id: 'twice', type: 'repeat', args: { count: 2 }, bodies: [[digit(2), digit(3)]] };
    const clear = { id: 'clear', type: 'fill', args: { buffer: 'spare', value: 7 } };
    const doc = digits([digit(1, { after: ['clear'] }), loop, clear]);
    const buffers = [...doc.buffers, { name: 'spare', type: 'i32', shape: [1] }];
    await user.runDocument({ ...doc, buffers, setup: [digit(5), digit(6)], animated: true });
    await user.press('Node d2');
    await user.press('Run to here');
    assert.deepEqual(await viewed('order'), [5612]);
    await stopInPass('repeat', 2);
    assert.deepEqual(await viewed('order'), [561232]);
    await user.choose(named('Look at'), 'spare');
    await runUpTo('d1');
    assert.deepEqual([await viewed('order'), await watched()], [[561], [7]]);
    await runUpTo('d5');
    assert.deepEqual([await viewed('order'), await watched()], [[5], [0]]);

    await user.press('Run');
    assert.deepEqual(await viewed('order'), [5612323]);
  });

  it('takes back what a partial run did to a texture', async () => {
    await user.runDocument({ ...TEXTURES.doc, animated: true });
    await user.click(named('Debug'));
    await runUpTo('collect');
    const [stopped] = await viewed('tally');
    await user.press('Run');
    assert.deepEqual(await viewed('tally'), [stopped, stopped]);
  });

  it('stops where a loop on a flag has ended, and pauses at a failed assert', async () => {
    const count = { id: 'count', type: 'kernel', kernel: 'count', args: { total: 'total' } };
    const set = (id, value) => ({ id, type: 'fill', args: { buffer: 'going', value } });
    const once = {
      id: 'once',
      type: 'loop',
      args: { while: 'going', max: 2 },
      bodies: [[count, set('end', 0)]],
    };
    await user.runDocument(
      documentWith({
        animated: true,
        kernels: [kernel('count', COUNT)],
        buffers: ['total', 'going'].map((name) => ({ name, type: 'u32', shape: [1] })),
        graph: [set('begin', 1), once],
      }),
    );
    assert.deepEqual(await user.texts('.debugger'), [], 'a document opens with Debug off');
    await user.press('Node count');
    await user.press('Run to here');
    await stopInPass('loop', 2);
    assert.deepEqual(await watched(), [1]);

    await user.press('Play');
    await user.waitForText(named('Reports'), 'Failed assert');
    await user.page.waitForSelector(`button${named('Play')}`);
    assert.match((await reports())[0], /countline 3in run 3/);
    assert.ok((await watched())[0] >= 3);
    await user.press('Reset');
    assert.deepEqual([await reports(), await watched()], [[], [0]]);
  });
}
