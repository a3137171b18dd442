import assert from 'node:assert/strict';
import { it } from 'node:test';
import { BLACK, WHITE } from './support/colors.js';
import { named } from './support/playground.js';

const HOLD_READS = `const { mapAsync } = GPUBuffer.prototype;
  const released = new Promise((resolve) => (globalThis.release = resolve));
  globalThis.held = 0;
  GPUBuffer.prototype.mapAsync = function (...args) {
    held++;
    return mapAsync.apply(this, args).then(() => released);
  };`;

export function running(user) {
  it('opens on an example that plays, with its graph, code and picture in sight', async () => {
    await user.visit('', { animate: true });
    await user.waitForMoreRuns();
    await user.press('Pause');
    for (const selector of [named('Node stir'), '.cm-editor', named('picture as image')]) {
      assert.ok(await (await user.page.$(selector)).isIntersectingViewport({ threshold: 0.9 }), selector);
    }
    for (const name of ['Run', 'Share', 'Export'])
      assert.ok(await user.page.$(`::-p-aria(${name}[role="button"])`));
    await user.press('Reset');
    assert.equal(await user.runs(), 0);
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
    assert.equal((await user.edges('automatic')).length, 1, 'the drawing holds still');
    await user.waitForMoreRuns();
    assert.deepEqual(await user.numbers('order'), [1234]);

    await user.showTab('Code');
    await user.writeSource(kernel('digit'));
    assert.match(await user.text(named('Last change')), /^Finalized anew/);
    await user.waitForMoreRuns();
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

    await user.click(named('Optimize'));
    await user.waitForText(named('Explanation'), 'optimize is off');
    // The histogram takes more than one dispatch, and those that zero a temp belong to no node.
    assert.deepEqual(await user.texts('.card .badge'), ['2', '4', '5', '7', '8+']);
  });

  it('draws an image of pixels with no read-back, and one of bytes in grey', async () => {
    const expectPicture = async (view, buffer, toPixel) =>
      assert.deepEqual(await user.pixels(view), (await user.numbers(buffer)).map(toPixel));
    const blackOrWhite = (alive) => (alive ? WHITE : BLACK);
    await user.visit('#example=fluid');
    assert.equal((await user.gpuCalls()).mapAsync, undefined);
    await expectPicture('picture as image', 'picture', (pixel) => pixel);

    await user.openExample('Game of life');
    await expectPicture('cells as image', 'cells', blackOrWhite);
    await user.press('Scale', named('View of cells'));
    await user.fill('View of cells', { max: ' ' });
    await expectPicture('cells as image', 'cells', blackOrWhite);
  });

  it('plays one frame ahead of a slow read and no further, and lets none outlive a reset', async () => {
    await user.visit('#example=scenario-4-subgraphs');
    await user.page.evaluate(HOLD_READS);
    await user.press('Play');
    await user.page.waitForFunction('held === 2');
    for (let frame = 0; frame < 5; frame++) await user.page.evaluate('new Promise(requestAnimationFrame)');
    assert.equal(await user.page.evaluate('held'), 2);
    for (const button of ['Pause', 'Reset']) await user.page.click(named(button));
    await user.page.evaluate('release()');
    await user.settle();
    assert.equal(await user.runs(), 0);
    assert.equal(await user.text(`${named('order as table')} td`), '0');
  });

  it('runs on a phone, with nothing off the side', async () => {
    await user.visit('#example=scenario-4-subgraphs', { viewport: { width: 360, height: 700 } });
    await user.press('Run');
    assert.equal(await user.runs(), 2);
    assert.equal(await user.text(`${named('order as table')} td`), '1234');
    assert.equal(await user.page.evaluate('document.documentElement.scrollWidth'), 360);
  });

  for (const [lack, script] of Object.entries({
    WebGPU: 'delete Navigator.prototype.gpu',
    'an adapter': 'GPU.prototype.requestAdapter = async () => null',
  })) {
    it(`says what to do without ${lack}, and still shows the graph`, async () => {
      await user.visit('#example=life', { script, animate: true });
      assert.equal(await user.text('.state'), 'Not running');
      assert.match(await user.text('.banner'), /needs WebGPU.*enable-unsafe-webgpu/);
      assert.deepEqual(await user.texts('.card strong'), ['evolve', 'copy', 'reduce']);
    });
  }
}
