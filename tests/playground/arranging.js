import assert from 'node:assert/strict';
import { before, it } from 'node:test';
import { axpy, digit, digits, kernel } from './support/documents.js';
import { named } from './support/playground.js';

const NODE = 'Selected node';

export function arranging(user) {
  const order = async () => (await user.table('order'))[0];
  const wrapped = (fields) => ({ id: 'group', type: 'subgraph', label: 'group', ...fields });
  const runAfter = (title) => user.click(`${named(NODE)} .check::-p-text(${title})`);
  const moveInto = async (node, caption) => {
    await user.press(`Node ${node}`);
    const captions = await user.texts(`${named('Inside')} option`);
    await user.choose(named('Inside'), String(captions.indexOf(caption)));
  };
  const boxOf = async (selector) => (await user.page.$(selector)).boundingBox();

  before(() => user.visit('#example=scenario-4-subgraphs'));

  it('keeps a node’s turn when it leaves or enters a wrapper', async () => {
    await user.runDocument(
      digits([digit(1), wrapped({ bodies: [[digit(2), digit(3), digit(4)]] }), digit(5)]),
    );
    for (const [node, place] of [
      ['d2', 'Each run'],
      ['d4', 'Each run'],
      ['d2', 'group: body'],
      ['d4', 'group: body'],
      ['d1', 'Setup'],
      ['d1', 'Each run'],
    ]) {
      await moveInto(node, place);
      assert.equal(await order(), 12345, `${node} into ${place}`);
    }
  });

  it('unwraps in place, and hands the wrapper’s edges on', async () => {
    const group = wrapped({ after: ['d1'], bodies: [[digit(2), digit(3, { after: ['d2'] })]] });
    await user.runDocument(digits([digit(1), group, digit(4, { after: ['group'] })]));
    const expectChain = async () => {
      assert.deepEqual(await user.texts('.card strong'), ['d1', 'd2', 'd3', 'd4']);
      assert.deepEqual([await order(), await user.edges('stated')], [1234, ['d1,d2', 'd2,d3', 'd3,d4']]);
    };
    await user.press('Node group');
    await user.press('Unwrap');
    await expectChain();
    await user.press('Wrap in repeat');
    assert.equal(await order(), 12234);
    await user.press('Unwrap');
    await expectChain();
    await user.press('Move later');
    assert.match(await user.takeAlert(), /a stated edge keeps 'd3' after 'd2'/);
  });

  it('keeps the edges of a wrapper through an error, and lets no cycle in', async () => {
    const expectEdges = async (wrapper) => {
      assert.match(await user.text(named('Problems')), /last good version/);
      assert.deepEqual(await user.edges('automatic'), [`d1,${wrapper}`, 'd2,d3', `${wrapper},d4`].sort());
      await user.press('Node d1');
      await runAfter(wrapper);
      assert.match(await user.takeAlert(), /would close a cycle/);
    };
    const repeat = { id: 'repeat', type: 'repeat', args: { count: 2 }, bodies: [[digit(2), digit(3)]] };
    await user.runDocument(digits([digit(1), repeat, digit(4)]));
    for (const node of ['d2', 'd3']) {
      await user.press(`Node ${node}`);
      await user.fill(NODE, { order: 'typo' });
    }
    await expectEdges('repeat');
    await user.press('Undo');
    await user.press('Undo');
    await user.press('Node repeat');
    await user.press('Wrap in when');
    await expectEdges('when');
  });

  it('moves a filled-in range to the buffer that is bound, and leaves any other', async () => {
    const ones = kernel('ones', '@kernel fn ones(@index i: u32, out: array<f32>) { out[i] = 1.0; }');
    const node = { id: 'ones', type: 'kernel', kernel: 'ones', args: { out: 'x' }, range: { shapeOf: 'x' } };
    await user.runDocument(axpy({ kernels: [ones], graph: [node], views: [{ buffer: 'z', kind: 'table' }] }));
    await user.press('Node ones');
    for (const [out, range] of [
      ['z[0:2]', 'z[0:2]'],
      [' ', ''],
      ['y', 'shape(y)'],
      ['z', 'shape(z)'],
    ]) {
      await user.fill(NODE, { out });
      assert.equal(await user.valueOf(NODE, 'range'), range);
    }
    assert.deepEqual(await user.table('z'), [1, 1, 1]);
    await user.fill(NODE, { range: '1', out: 'x' });
    assert.equal(await user.valueOf(NODE, 'range'), '1');
  });

  it('enters a field’s text when the graph is clicked', async () => {
    await user.runDocument(digits([digit(1), digit(2)]));
    await user.press('Node d1');
    await user.typeInto(NODE, 'digit', '7');
    const { x, y } = await boxOf('.canvas');
    await user.page.mouse.click(x + 5, y + 5);
    await user.settle();
    assert.equal(await order(), 72);
  });

  it('shows a tapped node with its form on a phone, and a notice that covers neither', async () => {
    await user.visit('#example=scenario-4-subgraphs', {
      viewport: { width: 360, height: 700, hasTouch: true },
    });
    await user.page.tap(named('Node first'));
    await user.page.waitForSelector(named(NODE));
    for (const selector of [named('Node first'), named(NODE)])
      assert.ok(await (await user.page.$(selector)).isIntersectingViewport({ threshold: 0.99 }), selector);

    await runAfter('last');
    const [main, notice, status] = await Promise.all(['main', '.notice', '.status'].map(boxOf));
    assert.ok(main.y + main.height <= notice.y && notice.y + notice.height <= status.y && status.y < 700);
    await user.fill(NODE, { digit: '5' });
    assert.deepEqual(await user.texts('.notice'), [], 'it goes at the next edit');
  });
}
