import assert from 'node:assert/strict';
import { it } from 'node:test';
import { launchBrowser } from '../../scripts/lib/browsers.js';
import { BLACK, WHITE } from './support/colors.js';
import { PATIENCE_MILLISECONDS, Playground } from './support/playground.js';

export function inFirefox(user) {
  it('plays a picture, and draws coloured points', async (test) => {
    const firefox = await launchBrowser('firefox', { gpu: false });
    test.after(() => firefox.close());
    const visitor = Object.assign(new Playground(), { page: await firefox.newPage() });
    visitor.page.setDefaultTimeout(PATIENCE_MILLISECONDS);
    await visitor.page.goto(`${user.url}#example=life`);
    await visitor.page.waitForSelector('.picture canvas');
    await visitor.waitForMoreRuns();
    assert.deepEqual(new Set(await visitor.pixels('cells as image')), new Set([BLACK, WHITE]));
    await visitor.openExample('N-body');
    await visitor.press('Pause');
    assert.ok(new Set(await visitor.pixels('position as points3d')).size > 50);
  });
}
