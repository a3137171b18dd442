import assert from 'node:assert/strict';
import { it } from 'node:test';
import { axpy } from './support/documents.js';
import { named, Playground } from './support/playground.js';

/** None of this needs a device. */
const NO_WEBGPU = 'delete Navigator.prototype.gpu;';
const REFUSABLE_WRITES = `const { put } = IDBObjectStore.prototype;
  IDBObjectStore.prototype.put = function (...args) {
    if (globalThis.isFull) throw new DOMException('The disk is full.', 'QuotaExceededError');
    return put.apply(this, args);
  };`;

export function autosaving(user) {
  const title = (visitor = user) => visitor.text('.output h2');
  const expectStatus = (status, visitor = user) => visitor.waitForText(named('Autosave'), status);
  const retitle = async (Title, visitor = user) => {
    await visitor.showTab('Data');
    await visitor.fill('Workbench', { Title });
  };
  const warnsOfLeaving = () =>
    user.page.evaluate(`!dispatchEvent(new Event('beforeunload', { cancelable: true }))`);
  const pressAndAnswer = async (button, accepts) =>
    (await Promise.all([user.answer(accepts), user.press(button)]))[0];

  it('saves text that is still in its field, and says when it cannot', async () => {
    await user.visit('#example=life', { script: NO_WEBGPU + REFUSABLE_WRITES });
    await user.showTab('Data');
    await user.typeInto('Workbench', 'Title', 'Half typ');
    await expectStatus('Autosaved');
    await user.reload();
    assert.equal(await title(), 'Half typ');

    await user.showTab('Data');
    await user.typeInto('buffer cells', 'Shape', '96,');
    await expectStatus('A field is not saved');
    assert.ok(await warnsOfLeaving());
    await user.pressKeys('Escape');
    await expectStatus('Autosaved');
    assert.ok(!(await warnsOfLeaving()));
  });

  it('knows that the open document’s entry was deleted', async () => {
    await user.press('Examples and saved work');
    await pressAndAnswer('Delete Half typ', true);
    await user.press('Close');
    await expectStatus('Not saved');
    assert.ok(await warnsOfLeaving());
    await retitle('Kept');
    await expectStatus('Autosaved');
  });

  it('asks before it discards work that could not be autosaved', async () => {
    await user.page.evaluate('isFull = true');
    await retitle('At risk');
    assert.equal(await pressAndAnswer('New', false), '"At risk" is not saved. Discard it?');
    await Promise.all([user.answer(false), user.page.evaluate(`location.hash = 'example=heat'`)]);
    await user.page.waitForFunction(`location.hash === ''`);
    assert.equal(await title(), 'At risk');
    assert.match(await user.text('.notice'), /Could not autosave.*disk is full/);

    await user.download('Save');
    await expectStatus('Saved as a file');
    await retitle('Given up');
    await pressAndAnswer('New', true);
    assert.equal(await title(), 'Untitled');

    await retitle('Late');
    await expectStatus('Not saved');
    await user.page.evaluate('isFull = false');
    await retitle('Safe');
    await expectStatus('Autosaved');
    assert.deepEqual(await user.texts('.notice'), []);
  });

  it('reopens each tab’s own document, though both began as one', async (test) => {
    const other = Object.assign(new Playground(), { page: await user.page.browser().newPage() });
    test.after(() => other.page.close());
    await other.page.evaluateOnNewDocument(NO_WEBGPU);
    await other.page.goto(user.url);
    assert.equal(await title(other), 'Safe');
    const { state } = await user.page.evaluate('({ state: history.state })');
    await retitle('Other', other);
    await expectStatus('Autosaved', other);

    await user.page.bringToFront();
    await user.page.waitForFunction(({ draftId }) => globalThis.history.state.draftId !== draftId, {}, state);
    await user.reload();
    assert.equal(await title(), 'Safe');
    await other.page.bringToFront();
    await other.reload();
    assert.equal(await title(other), 'Other');
  });

  it('reopens a new document, and a file that was never edited', async () => {
    await user.page.bringToFront();
    await user.press('New');
    await user.reload();
    assert.equal(await title(), 'Untitled');
    await user.openFile(JSON.stringify(axpy({ title: 'From a file' })));
    await expectStatus('Autosaved');
    await user.reload();
    assert.equal(await title(), 'From a file');
  });
}
