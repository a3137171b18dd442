import assert from 'node:assert/strict';
import { before, it } from 'node:test';
import { named } from './support/playground.js';

const NODE = 'Selected node';

export function composing(user) {
  const add = async (type, fields, button = 'Add command') => {
    await user.press(button);
    await user.press(type, 'dialog');
    await user.fill(NODE, fields);
  };
  const drag = async (from, to) => {
    await user.page.hover(`[data-id="${from}"] .source`);
    await user.page.mouse.down();
    const { x, y } = await (await user.page.$(`[data-id="${to}"] .target`)).clickablePoint();
    await user.page.mouse.move(x, y, { steps: 4 });
    await user.page.mouse.up();
    await user.settle();
  };
  const totalAfterRun = async () => {
    await user.press('Run');
    return (await user.numbers('total'))[0];
  };

  before(() => user.visit('#example=scenario-4-subgraphs'));

  // Each test carries on with the document that the last one left.
  it('builds a graph from nothing', async () => {
    await user.press('New');
    await user.press('Add buffer');
    await user.press('Add buffer');
    await user.fill('buffer x2', { Shape: '1', Name: 'total' });
    await user.press('Add param');
    await user.fill('param a', { Value: '3' });

    await add('fill', {});
    assert.match(await user.text(named('Problems')), /Bind 'buffer'/);
    await user.fill(NODE, { buffer: 'x', value: '1' });
    await add('kernel', {});
    await user.showTab('Code');
    await user.writeSource('@kernel fn scale(@index i: u32, by: f32, x: array<f32>) { x[i] *= by; }');
    await user.fill(NODE, { by: 'a' });
    await add('reduce', { from: 'x[0:10]', to: 'total' });

    assert.equal(await totalAfterRun(), 30);
    assert.deepEqual(await user.edges('automatic'), ['fill,kernel', 'kernel,reduce']);
  });

  it('takes a dragged edge, and refuses one that closes a cycle', async () => {
    await add('empty', {});
    await drag('reduce', 'empty');
    assert.deepEqual(await user.edges('stated'), ['reduce,empty']);
    await drag('empty', 'fill');
    assert.equal(await user.takeAlert(), 'An edge from empty to fill would close a cycle.');
    assert.deepEqual(await user.edges('stated'), ['reduce,empty']);
  });

  it('states an edge and deletes a node by keyboard', async () => {
    const pressOn = async (selector, key) => {
      await user.page.focus(selector);
      await user.page.keyboard.press(key);
      await user.settle();
    };
    await pressOn(named('Node empty'), 'Enter');
    await pressOn(`${named(NODE)} fieldset input`, 'Space');
    assert.deepEqual(await user.edges('stated'), ['fill,empty', 'reduce,empty']);
    await pressOn(named('Node empty'), 'Delete');
    assert.deepEqual(await user.texts('.card strong'), ['fill', 'wave', 'reduce']);
    assert.deepEqual(await user.edges('stated'), []);
  });

  it('nests loops and subgraphs, and undoes and redoes', async () => {
    await user.press('Node wave');
    await user.press('Wrap in repeat');
    assert.equal(await totalAfterRun(), 90);
    await add('subgraph', {}, 'Add to body');
    await add('shader', {}, 'Add to body');
    assert.equal(await totalAfterRun(), 130);
    await user.press('Undo');
    assert.equal(await totalAfterRun(), 90);
    await user.press('Redo');
    assert.equal(await totalAfterRun(), 130);
  });

  it('renames every use, and keeps what it cannot take in its field', async () => {
    await user.fill('buffer x', { Name: 'samples' });
    assert.equal(await totalAfterRun(), 130);
    await user.fill('buffer samples', { Name: 'total', Shape: '5000, 5000' });
    assert.deepEqual(await user.texts('.definition .fault'), [
      "Not changed: the name 'total' is used twice; choose another.",
      "Not changed: the buffer 'samples' passes the limit of 16,777,216 elements; make its shape smaller.",
    ]);
  });
}
