import assert from 'node:assert/strict';
import { it } from 'node:test';
import { migrated, RELEASED, RESULTS } from './support/fixtures.js';

export function migrating(user) {
  const expectWhole = async (text) => {
    const doc = migrated(text);
    await user.waitForText('.output h2', doc.title);
    assert.deepEqual(JSON.parse(await user.download('Save')), doc);
  };

  it('opens a link of version 1 whole, and gets the right results from every kind of command', async () => {
    await user.visit(RELEASED.link);
    await expectWhole(RELEASED.file);
    await user.press('Run');
    assert.deepEqual(await user.texts('.banner, .view .placeholder'), []);
    for (const [name, values] of Object.entries({ ...RESULTS, rain: [1, 0.5, 2, 12.25, 3, 7] }))
      assert.deepEqual(await user.cells(name), values.map(String), name);
  });

  it('restores autosaves of version 1 whole', async () => {
    for (const { isBlob, ...draft } of RELEASED.autosaves) {
      await user.press('New');
      await user.storeDraft(draft, { isBlob });
      await user.press('Examples and saved work');
      await user.press(`Restore ${draft.title}`);
      await expectWhole(draft.text);
    }
  });

  it('opens a file of version 1 whole', async () => {
    await user.press('New');
    await user.openFile(RELEASED.file);
    await expectWhole(RELEASED.file);
  });
}
