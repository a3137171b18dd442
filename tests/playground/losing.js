import assert from 'node:assert/strict';
import { it } from 'node:test';
import { named } from './support/playground.js';

const KEEP_DEVICE = `const { requestDevice } = GPUAdapter.prototype;
  GPUAdapter.prototype.requestDevice = async function (options) {
    return (globalThis.device = await requestDevice.call(this, options));
  };`;

/** Destroys the device as soon as the page next calls this method. */
const loseAt = (owner, method) => `{
  const original = ${owner}.prototype.${method};
  ${owner}.prototype.${method} = function (...args) {
    ${owner}.prototype.${method} = original;
    queueMicrotask(() => device.destroy());
    return original.apply(this, args);
  };
}`;

export function losing(user) {
  const MOMENTS = {
    'at rest': () => user.page.evaluate('device.destroy()'),
    async 'with a frame on its way'() {
      await user.press('Play');
      await user.waitForMoreRuns();
      await user.page.evaluate(loseAt('GPUQueue', 'submit'));
    },
    async 'in a compile'() {
      await user.showTab('Code');
      await user.page.evaluate(loseAt('GPUDevice', 'createShaderModule'));
      await user.press('New kernel');
      await user.press('Undo');
    },
  };

  for (const [moment, lose] of Object.entries(MOMENTS)) {
    it(`the device ${moment} leaves the document whole, and ready to run`, async () => {
      await user.visit('#example=scenario-4-subgraphs', { script: KEEP_DEVICE });
      await user.press('Node a');
      await user.fill('Selected node', { digit: '9' });
      const [saved, edges] = [await user.download('Save'), await user.edges('automatic')];

      await lose();
      assert.match(await user.takeAlert(), /device was lost/);
      assert.deepEqual(await user.texts('.banner h3, .fault, .state'), ['Press Run to start', 'Not running']);
      assert.deepEqual([await user.download('Save'), await user.edges('automatic')], [saved, edges]);

      await user.press('Play');
      await user.waitForMoreRuns();
      await user.press('Pause');
      assert.equal(await user.text(`${named('order as table')} td`), '1934');
      await user.press('Undo');
      await user.press('Run');
      assert.deepEqual(await user.numbers('order'), [1234]);
    });
  }

  it('the device does not keep a picture from being drawn again', async () => {
    await user.visit('#example=life', { script: KEEP_DEVICE });
    const before = await user.pixels('cells as image');
    await user.page.evaluate('device.destroy()');
    await user.takeAlert();
    await user.press('Run');
    assert.deepEqual(await user.pixels('cells as image'), before);
    assert.equal(new Set(before).size, 2);
  });
}
