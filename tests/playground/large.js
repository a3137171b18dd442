import assert from 'node:assert/strict';
import { it } from 'node:test';
import { chain, wide } from '../../bench/playground/documents.js';
import { named } from './support/playground.js';

export function large(user) {
  const selected = () =>
    user.page.$eval('.card [aria-pressed="true"]', (card) => card.closest('[data-id]').dataset.id);
  const expectFewInPage = async () => {
    const count = (await user.page.$$('.react-flow__node, .react-flow__edge')).length;
    assert.ok(count > 20 && count < 120, `${count} nodes and edges`);
  };

  it('draws the part of a chain that is in sight, and walks it by keyboard', async () => {
    await user.visit('#example=scenario-4-subgraphs');
    await user.openFile(JSON.stringify(chain(499)));
    await user.page.waitForSelector('[data-id="n0,n1"]');
    await expectFewInPage();

    await user.press('Add command');
    await user.press('copy', 'dialog');
    await user.fill('Selected node', { from: 'total', to: 'x[0:1]' });
    await user.page.focus('.card [aria-pressed="true"]');
    for (let step = 0; step < 30; step++) await user.page.keyboard.press('ArrowUp');
    await user.page.waitForSelector('[data-id="n468"] [aria-pressed="true"]');
    await expectFewInPage();
  });

  it('wraps a wide rank, and draws a long automatic edge for the selected node', async () => {
    await user.openFile(JSON.stringify(wide(500)));
    await user.page.waitForSelector('[data-id="first,n2"]');
    await expectFewInPage();
    const nearest = ['first,n0', 'first,n1', 'first,n2'];
    assert.deepEqual(await user.edges('automatic'), nearest);
    await user.click('[data-id="n9"] button');
    assert.equal(await selected(), 'n9');
    assert.deepEqual(await user.edges('automatic'), [...nearest, 'first,n9', 'n9,last']);
  });

  it('states an edge from a list of all the nodes, and runs', async () => {
    await user.choose(named('Also run after'), 'n2');
    assert.deepEqual(await user.edges('stated'), ['n2,n9']);
    assert.deepEqual(await user.texts('.inspector .check'), ['nudge (n2)']);
    await user.page.focus(`input${named('rate')}`);
    for (let step = 0; step < 24; step++) await user.page.keyboard.press('ArrowRight');
    await user.press('Run');
    // At a rate of a quarter, each slice of 256 repeats 0, 0.25, 0.5 and 0.75.
    assert.deepEqual(await user.numbers('total'), [498 * 64 * 1.5]);
  });
}
