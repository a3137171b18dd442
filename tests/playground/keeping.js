import assert from 'node:assert/strict';
import { it } from 'node:test';
import { altered, migrated, VERSION_1 } from './support/fixtures.js';
import { named } from './support/playground.js';

export function keeping(user) {
  let fragment;
  const title = () => user.text('.output h2');
  const expectIdleUntilRun = async () => {
    await user.showTab('Compiler');
    await user.press('Node a');
    assert.match(await user.text('.banner'), /Press Run/);
    const { createBuffer = 0, ...calls } = await user.gpuCalls();
    assert.deepEqual(
      Object.keys(calls).filter((call) => call !== 'createShaderModule'),
      [],
    );
    assert.ok(createBuffer <= 1, 'only the one that a runtime starts with');
    assert.equal((await user.edges('automatic')).length, 1);
    await user.showTab('Code');
    await user.press('Run');
    assert.deepEqual(await user.numbers('order'), [1934]);
  };

  it('shares a link that shows its edges, but runs and allocates nothing until Run', async () => {
    await user.visit('#example=scenario-4-subgraphs');
    await user.press('Node a');
    await user.fill('Selected node', { digit: '9' });
    await user.showTab('Data');
    await user.fill('Workbench', { Title: 'Mine' });
    await user.waitForText(named('Autosave'), 'Autosaved');
    await user.press('Share');
    fragment = new URL(await user.page.$eval(named('Link'), (input) => input.value)).hash;

    await user.visit(fragment);
    await expectIdleUntilRun();
  });

  it('restores the autosave in place of a damaged link, and runs nothing until Run', async () => {
    await user.visit(fragment.slice(0, -20));
    assert.match(await user.takeAlert(), /Could not open the link.*cut short/);
    assert.equal(await title(), 'Mine');
    await expectIdleUntilRun();
  });

  it('keeps the open work when a file is damaged or newer', async () => {
    await user.openFile(VERSION_1.slice(0, 500));
    assert.match(await user.takeAlert(), /Could not open document.json. It is damaged/);
    await user.openFile(altered((doc) => (doc.version = 3)));
    assert.match(await user.takeAlert(), /newer playground/);
    assert.equal(await title(), 'Mine');
  });

  it('saves a file and opens it, which stops what was playing', async () => {
    const saved = await user.download('Save');
    await user.openExample('Subgraphs');
    await user.press('Play');
    await user.openFile(saved);
    await user.waitForText('.output h2', 'Mine');
    await user.settle();
    await user.page.evaluate('gpuCalls = {}');
    await expectIdleUntilRun();
  });

  it('leaves a newer autosave as it is, and older work within reach', async () => {
    const text = altered((doc) => (doc.version = 3));
    await user.storeDraft({ id: 'later', title: 'Later', savedAt: Date.now(), text });
    await user.visit('', { script: 'delete Navigator.prototype.gpu' });
    assert.match(await user.takeAlert(), /Could not restore "Later".*newer playground/);
    await user.press('Add view');
    await user.waitForText(named('Autosave'), 'Autosaved');
    await user.press('Examples and saved work');
    assert.equal(String(await user.download('Download Later')), text);
    await user.press('Restore Mine');
    assert.equal(await title(), 'Mine');
  });

  it('restores the data of buffers, and the edges that a run finds', async () => {
    await user.visit('#example=scenario-4-subgraphs');
    await user.openFile(VERSION_1);
    await user.waitForText('.banner', 'Press Run');
    await user.showTab('Data');
    await user.fill('Workbench', { Title: 'With data' });
    await user.waitForText(named('Autosave'), 'Autosaved');
    await user.visit();
    assert.deepEqual(JSON.parse(await user.download('Save')), {
      ...migrated(VERSION_1),
      title: 'With data',
    });
    const edges = await user.edges('automatic');
    await user.press('Run');
    assert.deepEqual(await user.edges('automatic'), edges);
    assert.ok(edges.length > 5);
  });
}
