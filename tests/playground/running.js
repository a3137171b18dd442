import assert from 'node:assert/strict';
import { it } from 'node:test';
import { named } from './support/playground.js';

const runsOf = async (user) => parseInt((await user.text(named('Runs'))).replaceAll(',', ''));

async function waitForMoreRuns(user) {
  await user.page.waitForFunction(
    (runs, counter) => parseInt(counter.textContent.replaceAll(',', '')) > runs + 1,
    {},
    await runsOf(user),
    await user.page.$(named('Runs')),
  );
}

export function running(user) {
  it('opens on an example that plays, with its graph, code and picture in sight', async () => {
    await user.visit('', { animate: true });
    await waitForMoreRuns(user);
    await user.press('Pause');
    for (const selector of [named('Node stir'), '.cm-editor', named('picture as image')]) {
      assert.ok(await (await user.page.$(selector)).isIntersectingViewport({ threshold: 0.9 }), selector);
    }
    for (const name of ['Run', 'Share', 'Export'])
      assert.ok(await user.page.$(`::-p-aria(${name}[role="button"])`));
    await user.press('Reset');
    assert.equal(await runsOf(user), 0);
    assert.deepEqual(await user.numbers('time'), [0]);
  });

  it('follows a slider and the pointer with no compile', async () => {
    await user.visit('#example=heat');
    const before = await user.numbers('heat');
    const { createShaderModule } = await user.gpuCalls();
    await user.page.focus(`input${named('rate')}`);
    await user.page.keyboard.press('Home');
    const { x, y, width, height } = await (await user.page.$(named('heat as heatmap'))).boundingBox();
    await user.page.mouse.move(x + 0.125 * width, y + 0.125 * height);
    await user.pressWithControl('Enter');
    await user.settle();

    const after = await user.numbers('heat');
    assert.deepEqual([before[16 * 128 + 16], after[16 * 128 + 16]], [0, 1]);
    assert.deepEqual(
      after.slice(32 * 128, 64 * 128),
      before.slice(32 * 128, 64 * 128),
      'a rate of 0 spreads nothing',
    );
    assert.equal((await user.gpuCalls()).createShaderModule, createShaderModule);
    assert.match(await user.text(named('Last change')), /no compile/);
  });

  it('marks the line of an error while the last good kernel keeps running', async () => {
    await user.openExample('Subgraphs');
    await user.showTab('Code');
    await user.press('Play');
    const kernel = (value) =>
      `@kernel fn append(digit: i32, order: array<i32>) {\n  let a = 1;\n  order[0] += ${value};\n}`;
    await user.writeSource(kernel('missing'));
    assert.equal(await user.text('.cm-line:has(.cm-lintRange-error)'), '  order[0] += missing;');
    assert.equal((await user.page.$$('.react-flow__edge.automatic')).length, 1, 'the drawing holds still');
    await waitForMoreRuns(user);
    assert.deepEqual(await user.numbers('order'), [1234]);

    await user.showTab('Code');
    await user.writeSource(kernel('digit'));
    assert.match(await user.text(named('Last change')), /^Finalized anew/);
    await waitForMoreRuns(user);
    await user.press('Pause');
    assert.deepEqual(await user.numbers('order'), [10]);
  });

  it('completes and highlights', async () => {
    await user.showTab('Code');
    await user.writeSource('fn f() {}\n');
    await user.page.keyboard.type('workgroupB');
    await user.waitForText('.cm-tooltip-autocomplete', 'arrier');
    assert.deepEqual(await user.texts('.token-keyword'), ['fn']);
  });

  it('shows what the compiler did, with and without optimize', async () => {
    await user.openExample('Image pipeline');
    await user.showTab('Compiler');
    assert.match(await user.text(named('Speed-up')), /^\d+\.\d\d× speed-up/);
    const optimized = await user.texts('.dispatches time');
    assert.ok(optimized.length < 5 && optimized.every((time) => /\d (µs|ms)$/.test(time)), String(optimized));
    await user.click('.dispatches button');
    assert.match(await user.text(named('WGSL of dispatch 1')), /\bfn |@group/);

    await user.click('[role="switch"]');
    await user.waitForText(named('Explanation'), 'optimize is off');
    // The histogram takes more than one dispatch.
    assert.deepEqual(await user.texts('.card .badge'), ['1', '2', '3', '4', '5+']);
  });

  it('carries on after the device is lost', async () => {
    const script = `const { createCommandEncoder } = GPUDevice.prototype;
      GPUDevice.prototype.createCommandEncoder = function (options) {
        globalThis.device = this;
        return createCommandEncoder.call(this, options);
      };`;
    await user.visit('#example=scenario-4-subgraphs', { script });
    await user.page.evaluate('device.destroy()');
    assert.match(await user.takeAlert(), /device was lost/);
    await user.press('Run');
    assert.deepEqual(await user.numbers('order'), [1234]);
  });

  it('runs on a phone, with nothing off the side', async () => {
    await user.visit('#example=scenario-4-subgraphs', { viewport: { width: 360, height: 700 } });
    await user.press('Run');
    assert.equal(await runsOf(user), 2);
    assert.equal(await user.text(`${named('order as table')} td`), '1234');
    assert.equal(await user.page.evaluate('document.documentElement.scrollWidth'), 360);
  });

  for (const [lack, script] of Object.entries({
    WebGPU: 'delete Navigator.prototype.gpu',
    'an adapter': 'GPU.prototype.requestAdapter = async () => null',
  })) {
    it(`says what to do without ${lack}, and still shows the graph`, async () => {
      await user.visit('#example=life', { script });
      assert.match(await user.text('.banner'), /needs WebGPU.*enable-unsafe-webgpu/);
      assert.deepEqual(await user.texts('.card strong'), ['evolve', 'copy', 'reduce']);
    });
  }
}
