import assert from 'node:assert/strict';
import { test } from 'node:test';
import { medianRun } from '../../scripts/lib/bench-medians.js';
import { present } from '../../scripts/lib/bench-outputs.js';

const runWith = (milliseconds) => ({
  rows: [
    {
      name: 'row',
      contenders: [{ name: 'kernelgraph', milliseconds }],
      targets: [{ label: 'speed', atLeast: 4, value: 12 / milliseconds, met: milliseconds <= 3 }],
    },
  ],
});

test('published figures are medians, and one lucky run meets no target', () => {
  const [{ contenders, targets }] = medianRun([1, 6, 4].map(runWith)).rows;
  assert.equal(contenders[0].milliseconds, 4);
  assert.deepEqual(targets, [{ label: 'speed', atLeast: 4, value: 3, spread: [2, 12], met: false }]);
});

test('a chart of fewer than three runs is refused', () => {
  assert.throws(() => present([1, 2].map(runWith), { chart: 'unused.svg' }), /at least 3 runs/);
});
