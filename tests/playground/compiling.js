import assert from 'node:assert/strict';
import { it } from 'node:test';
import { axpy, documentWith, kernel } from './support/documents.js';
import { named } from './support/playground.js';

const DECAY = `@kernel fn decay(@index i: u32, x: array<f32>, y: array<f32>) {
  var s = 0.0;
  for (var k = 0u; k < 64; k++) {
    s = 0.5 * s + x[k];
  }
  y[i] = s;
}`;

const SHUFFLE = `@kernel fn shuffle(@index i: u32, y: array<f32>, x: array<f32>) {
  x[i] = y[u32(y[i]) % 8];
}`;

/** So many that one workgroup does not take both kernels. */
const LENGTH = 20_000;

const launch = (name) => ({
  id: name,
  type: 'kernel',
  kernel: name,
  args: { x: 'x', y: 'y' },
  range: [LENGTH],
});

const LOOPED = documentWith({
  kernels: [kernel('decay', DECAY), kernel('shuffle', SHUFFLE)],
  buffers: ['x', 'y'].map((name) => ({ name, type: 'f32', shape: [LENGTH] })),
  graph: [{ id: 'loop', type: 'repeat', args: { count: 12 }, bodies: [['decay', 'shuffle'].map(launch)] }],
});

export function compiling(user) {
  const selection = () => user.page.evaluate('String(getSelection()).trim()');

  it("lists a loop's body once, with reasons and loops that lead to their lines", async () => {
    await user.visit('#example=scenario-2-fills');
    await user.runDocument(LOOPED);
    await user.showTab('Compiler');
    assert.deepEqual(await user.texts('.loop-heading'), ['repeat 12 passes']);
    const times = await user.texts('.dispatches time');
    assert.deepEqual(times.map(parseFloat), [12, 12]);
    assert.match(await user.text('.loop-note'), /^Loop as writtenline 3because ofline 4/);
    const reason = '.dispatches li:last-child .reason';
    assert.deepEqual(await user.texts(`${reason} .node-link`), ['decay', 'shuffle']);

    await user.press('Select decay', reason);
    assert.equal(await user.text('.inspector h2'), 'decay');
    await user.press('Go to line 2 of shuffle', reason);
    assert.equal(await selection(), 'x[i] = y[u32(y[i]) % 8];');
  });

  it('tunes without moving the buffers on, and keeps that for the next visit', async () => {
    await user.runDocument(axpy({ animated: true }));
    await user.showTab('Compiler');
    assert.deepEqual(await user.texts(named('Tuning')), []);
    await user.press('Tune');
    assert.match(await user.text(named('Tuning')), /\d (µs|ms) a run before, and [\d.]+ (µs|ms) after/);
    assert.match(await user.text(named('Explanation')), /was tuned/);
    await user.press('Run');
    assert.deepEqual(await user.table('y'), [14, 28]);

    await user.reload();
    await user.press('Run');
    await user.showTab('Compiler');
    assert.match(await user.text(named('Tuning')), /earlier tuning/);
    await user.page.evaluate('localStorage.removeItem("kernelgraph-playground-tuning")');
  });
}
