import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, it } from 'node:test';
import { SIMULATIONS } from './simulations.js';
import { assertClose, gridReader, laplacian, sum, tabulate, tabulateGrid } from './support/numbers.js';
import { named } from './support/playground.js';

/** By file name. Each starts when its example has run once. */
const CHECKS = {
  ...SIMULATIONS,

  async 'scenario-1-update'(user) {
    const expectOnly = async (changed, valueAt, other) => {
      assert.deepEqual(await user.numbers(changed), tabulate(1024, valueAt));
      assert.deepEqual(
        await user.numbers(other),
        tabulate(1024, (i) => i + 10),
      );
    };
    await expectOnly('a', (i) => 11 * i + 330, 'b');

    await user.press('Node addTwiceIndex');
    await user.fill('Selected node', { data: 'b', 'local slots': '128', groupSize: '128' });
    assert.match(await user.text(named('Last change')), /^Updated in place \(/);
    await expectOnly('b', (i) => 11 * i + 650, 'a');
  },

  async 'scenario-2-fills'(user) {
    const values = { floats: 3.14, longs: 0x3333333355555555n, words: 888, shorts: 777, bytes: 33 };
    for (const [buffer, value] of Object.entries(values)) {
      assert.deepEqual(await user.cells(buffer), Array(1000).fill(String(value)));
    }
  },

  async 'scenario-3-blocks'(user) {
    const cases = {
      bytes: [Int8Array, 8],
      shorts: [Int16Array, 1],
      words: [Int32Array, 32],
      floats: [Float32Array, 128],
    };
    for (const [buffer, [ArrayType, VL]] of Object.entries(cases)) {
      const expected = ArrayType.from(tabulate(32 * VL, (i) => 100 * Math.floor(i / VL) + (i % VL)));
      assert.deepEqual(await user.numbers(buffer), [...expected]);
    }
  },

  async 'scenario-4-subgraphs'(user) {
    assert.deepEqual(await user.numbers('order'), [1234]);
  },

  async 'scenario-5-reductions'(user) {
    assert.deepEqual(await user.numbers('integers'), [834, 0xff00ff07 | 0, 0x7f007f07, 10, 151]);
    assert.deepEqual(await user.numbers('floats'), [-100, 1, 100, 31]);
    assert.deepEqual(await user.numbers('pairs'), [151, 151, 151, 151]);
  },

  async heat(user) {
    const before = gridReader(await user.numbers('heat'), 128);
    const burns = (x, y) => Math.hypot((x + 0.5) / 128 - 0.3, (y + 0.5) / 128 - 0.7) < 0.05;
    let heat = tabulateGrid(128, (x, y) => (burns(x, y) ? 1 : before(x, y)));
    for (let sweep = 0; sweep < 8; sweep++)
      heat = laplacian(heat, 128).map((change, i) => heat[i] + 0.1 * change);
    await user.press('Run');
    assertClose(await user.numbers('heat'), heat, 1e-5);
  },

  async fluid(user) {
    // After one run from rest, the flow is the jets' push less the slope of the pressure.
    const push = (axis) =>
      tabulateGrid(128, (x, y) =>
        sum(
          tabulate(3, (jet) => {
            const [turn, along] = [2.094 * jet, [Math.cos, Math.sin][axis]];
            const [dx, dy] = [
              (x + 0.5) / 128 - 0.5 - 0.33 * Math.cos(turn),
              (y + 0.5) / 128 - 0.5 - 0.33 * Math.sin(turn),
            ];
            return 0.4 * Math.exp(-900 * (dx * dx + dy * dy)) * along(turn + 3.5 + 0.6 * Math.sin(jet));
          }),
        ),
      );
    const [u, v] = [0, 1].map((axis) => gridReader(push(axis), 128));
    const outflow = tabulateGrid(128, (x, y) => (u(x + 1, y) - u(x - 1, y) + v(x, y + 1) - v(x, y - 1)) / 2);
    let pressure = outflow.map(() => 0);
    for (let sweep = 0; sweep < 12; sweep++) {
      pressure = laplacian(pressure, 128).map((change, i) => pressure[i] + (change - outflow[i]) / 4);
    }
    const p = gridReader(pressure, 128);
    const flow = tabulateGrid(128, (x, y) => [
      u(x, y) - (p(x + 1, y) - p(x - 1, y)) / 2,
      v(x, y) - (p(x, y + 1) - p(x, y - 1)) / 2,
    ]);
    assertClose(await user.numbers('velocity'), flow.flat(), 2e-3);
    assert.ok(new Set(await user.numbers('picture')).size > 50);
  },

  async 'conjugate-gradients'(user) {
    const rightSide = tabulateGrid(32, (x, y) => (x === 9 && y === 11) - (x === 22 && y === 19));
    assertClose(
      laplacian(await user.numbers('x'), 32).map((value) => -value),
      rightSide,
      1e-4,
    );
    const residuals = (await user.numbers('residuals')).filter(Boolean);
    assert.ok(residuals.at(-1) <= 1e-4 && residuals.at(-2) > 1e-4, 'the loop ends as soon as it converges');
  },

  async life(user) {
    const at = gridReader(await user.numbers('cells'), 96);
    const next = tabulateGrid(96, (x, y) => {
      const around =
        sum(tabulate(9, (k) => at((x + 95 + (k % 3)) % 96, (y + 95 + Math.floor(k / 3)) % 96))) - at(x, y);
      return Number(around === 3 || (around === 2 && at(x, y) === 1));
    });
    await user.press('Run');
    assert.deepEqual(await user.numbers('cells'), next);
    assert.deepEqual(await user.numbers('population'), [sum(next)]);
    assert.ok(sum(next) > 1000);
  },

  async 'image-pipeline'(user) {
    const [photo, result] = [await user.numbers('photo'), await user.numbers('result')];
    const channel = (pixel, which) => (pixel >>> (8 * which)) & 255;
    const clamp = (value, most) => Math.min(Math.max(value, 0), most);
    const red = (x, y) => channel(photo[240 * clamp(y, 159) + clamp(x, 239)], 0);
    const sharpened = photo.map((_, i) => {
      const [x, y] = [i % 240, Math.floor(i / 240)];
      return clamp(
        2 * red(x, y) - sum(tabulate(25, (k) => red(x - 2 + (k % 5), y - 2 + Math.floor(k / 5)))) / 25,
        255,
      );
    });
    assertClose(
      result.map((pixel) => channel(pixel, 0)),
      sharpened,
      1,
    );
    const bins = Array(64).fill(0);
    for (const pixel of result)
      bins[sum([54, 183, 19].map((weight, which) => weight * channel(pixel, which))) >> 10]++;
    assert.deepEqual(await user.numbers('bins'), bins);
    assert.ok(bins.filter(Boolean).length > 20);
  },

  async 'sort-and-compact'(user) {
    const sorted = (await user.numbers('samples')).sort((a, b) => a - b);
    const kept = sorted.filter((value) => value > 0.25);
    assert.ok(kept.length > 1000);
    assert.deepEqual(await user.numbers('sorted'), sorted);
    assert.deepEqual(
      await user.numbers('kept'),
      tabulate(4096, (i) => kept[i] ?? 0),
    );
    assertClose(await user.numbers('total'), [sum(kept)], 0.01);
  },
};

export function examples(user) {
  before(() => user.visit('#example=scenario-4-subgraphs'));

  for (const file of readdirSync(join(user.project, 'examples'))) {
    const { title } = JSON.parse(readFileSync(join(user.project, 'examples', file), 'utf8'));
    it(title, async () => {
      await user.openExample(title);
      assert.deepEqual(await user.texts('.banner, .fault, .view .placeholder'), []);
      await CHECKS[file.replace('.json', '')](user);
    });
  }
}
