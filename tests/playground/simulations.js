// Checks of the examples that have one size for a GPU and another for a software adapter. Each takes the sizes from the
// buffers, and starts when its example has run once.
import assert from 'node:assert/strict';
import { assertClose, sum, tabulate } from './support/numbers.js';
import { named } from './support/playground.js';

/** Some indices below `count`, from all over. */
const samplesOf = (count, wanted = 64) =>
  tabulate(wanted, (sample) => Math.floor(((sample * 0.618034) % 1) * count));
const vectorsOf = (numbers, size) =>
  tabulate(numbers.length / size, (i) => numbers.slice(size * i, size * (i + 1)));
const moved = (vector, by, factor) => vector.map((value, axis) => value + factor * by[axis]);
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** One step of the water, in cells, with every pair tried in place of the grid. */
function stepWater(particles, side, time) {
  const near = particles.map(({ x, y }) =>
    particles.filter((other) => (x - other.x) ** 2 + (y - other.y) ** 2 < 1),
  );
  const closeness = (one, other) => 1 - Math.hypot(one.x - other.x, one.y - other.y);
  for (const [i, one] of particles.entries()) {
    one.pressure = 0.015 * Math.max(sum(near[i].map((other) => closeness(one, other) ** 2)) - 3.2, -0.6);
    one.sharpPressure = 0.015 * (sum(near[i].map((other) => closeness(one, other) ** 3)) - 1);
  }
  return particles.map((one, i) => {
    const speedAlong = (place, speed, gravity) => {
      const pushes = near[i].map((other) => {
        const q = closeness(one, other);
        const force = (one.pressure + other.pressure) * q + (one.sharpPressure + other.sharpPressure) * q * q;
        return (force * (one[place] - other[place])) / (1.001 - q) + 0.02 * q * (other[speed] - one[speed]);
      });
      const wall = 0.1 * (clamp(one[place], 2, side - 2) - one[place]);
      return clamp(one[speed] + sum(pushes) + (0.03 / side) * gravity + wall, -0.4, 0.4);
    };
    const u = speedAlong('x', 'u', 0.25 * Math.sin(1.5 * time));
    const v = speedAlong('y', 'v', 1);
    return { x: clamp(one.x + u, 1.01, side - 1.01), y: clamp(one.y + v, 1.01, side - 1.01), u, v };
  });
}

/** Rows of `x` times a matrix whose rows are those of `weights`. */
const times = (x, weights) =>
  x.map((row) => {
    const result = new Float64Array(weights[0].length);
    for (const [k, value] of row.entries())
      for (let unit = 0; unit < result.length; unit++) result[unit] += value * weights[k][unit];
    return result;
  });
const transposed = (rows) => tabulate(rows[0].length, (column) => rows.map((row) => row[column]));
const rectified = (rows, by = rows) =>
  rows.map((row, i) => row.map((value, unit) => (by[i][unit] > 0 ? value : 0)));

export const SIMULATIONS = {
  async particles(user) {
    const before = vectorsOf(await user.numbers('position'), 3);
    assert.equal(before.length, user.gpu ? 1e6 : 50_000);
    await user.press('Run');
    const after = vectorsOf(await user.numbers('position'), 3);
    const wind = (p) => p.map((value, axis) => Math.sin(p[(axis + 1) % 3]) - 0.19 * value);
    for (const i of samplesOf(before.length))
      assertClose(after[i], moved(before[i], wind(moved(before[i], wind(before[i]), 0.025)), 0.05), 1e-4);
    assert.ok(new Set(await user.pixels('position as points3d')).size > 100);
  },

  async 'n-body'(user) {
    const state = async () => ({
      position: vectorsOf(await user.numbers('position'), 3),
      velocity: vectorsOf(await user.numbers('velocity'), 3),
    });
    const { position, velocity } = await state();
    await user.press('Run');
    const after = await state();
    for (const i of samplesOf(position.length)) {
      const faster = position.reduce((speed, other) => {
        const d = moved(other, position[i], -1);
        return moved(speed, d, 0.01 / position.length / (Math.hypot(...d) ** 2 + 0.01) ** 1.5);
      }, velocity[i]);
      assertClose(after.velocity[i], faster, 1e-5);
      assertClose(after.position[i], moved(position[i], faster, 0.01), 1e-5);
    }
  },

  async 'matrix-product'(user) {
    assert.match(await user.text(`${named('Output')} ${named('Speed-up')}`), /^\d+\.\d\d× speed-up/);
    const [a, b, product] = [await user.numbers('a'), await user.numbers('b'), await user.numbers('product')];
    const side = Math.sqrt(a.length);
    const entry = (i) => sum(tabulate(side, (k) => a[i - (i % side) + k] * b[k * side + (i % side)]));
    const samples = samplesOf(product.length, 1000);
    assertClose(
      samples.map((i) => product[i]),
      samples.map(entry),
      1e-5,
    );
    assert.ok(samples.some((i) => product[i] > 0.1));
  },

  async sph(user) {
    await user.press('Play');
    await user.waitForMoreRuns(20);
    await user.press('Pause');
    const side = Math.sqrt((await user.numbers('counts')).length);
    const [time] = await user.numbers('time');
    const velocity = vectorsOf(await user.numbers('velocity'), 2);
    let particles = vectorsOf(await user.numbers('position'), 2).map(([x, y], i) => {
      const [u, v] = velocity[i];
      return { x: side * x, y: side * y, u, v };
    });
    for (let step = 0; step < 8; step++) particles = stepWater(particles, side, time);
    await user.press('Run');
    assertClose(
      await user.numbers('velocity'),
      particles.flatMap(({ u, v }) => [u, v]),
      1e-3,
    );
    assertClose(
      await user.numbers('position'),
      particles.flatMap(({ x, y }) => [x / side, y / side]),
      1e-4,
    );
  },

  async network(user) {
    const wanted = vectorsOf(await user.numbers('wanted'), 3);
    const inputs = await user.numbers('features');
    const units = inputs.length / wanted.length;
    const features = vectorsOf(inputs, units);
    const first = vectorsOf(await user.numbers('weights1'), units);
    const second = vectorsOf(await user.numbers('weights2'), units);
    const third = vectorsOf(await user.numbers('weights3'), 3);
    const moments = vectorsOf(await user.numbers('moments1'), 2);

    // The first layer's step depends on every product, there and back.
    const hidden1 = rectified(times(features, first));
    const hidden2 = rectified(times(hidden1, second));
    const error3 = times(hidden2, third).map((color, i) =>
      color.map((value, c) => 0.5 + value - wanted[i][c]),
    );
    const error2 = rectified(times(error3, transposed(third)), hidden2);
    const error1 = rectified(times(error2, transposed(second)), hidden1);
    const slopes = times(transposed(features), error1).flatMap((row) =>
      [...row].map((total) => total / wanted.length),
    );
    const loss = sum(error3.map((miss) => Math.hypot(...miss) ** 2)) / wanted.length;
    const stepped = first.flat().map((weight, i) => {
      const mean = (0.9 * moments[i][0] + 0.1 * slopes[i]) / (1 - 0.9 ** 2);
      const square = (0.99 * moments[i][1] + 0.01 * slopes[i] ** 2) / (1 - 0.99 ** 2);
      return weight - (0.006 * mean) / (Math.sqrt(square) + 1e-8);
    });
    await user.press('Run');
    assertClose(await user.numbers('loss'), [loss], 1e-4);
    assertClose(await user.numbers('weights1'), stepped, 3e-4);

    await user.press('Play');
    await user.waitForMoreRuns(30);
    await user.press('Pause');
    assert.ok((await user.numbers('loss'))[0] < loss / 5);
  },

  async ocean(user) {
    const before = vectorsOf(await user.numbers('spectrum'), 2);
    await user.press('Run');
    const spectrum = vectorsOf(await user.numbers('spectrum'), 2);
    const sea = vectorsOf(await user.numbers('sea'), 2);
    const side = Math.sqrt(sea.length);
    const placeOf = (i) => [i % side, Math.floor(i / side)];
    const turned = ([re, im], angle) => [
      re * Math.cos(angle) - im * Math.sin(angle),
      re * Math.sin(angle) + im * Math.cos(angle),
    ];

    for (const i of samplesOf(sea.length)) {
      const wave = placeOf(i).map(
        (index) => ((2 * Math.PI) / 48) * (index < side / 2 ? index : index - side),
      );
      const speed = Math.sqrt(9.81 * Math.hypot(...wave));
      assertClose(spectrum[i], turned(before[i], -speed / 60), 2e-3 * Math.hypot(...before[i]) + 1e-9);
    }
    for (const i of samplesOf(sea.length, 16)) {
      const [x, y] = placeOf(i);
      const height = spectrum.reduce(
        (total, wave, k) => {
          const [across, down] = placeOf(k);
          return moved(total, turned(wave, (2 * Math.PI * (across * x + down * y)) / side), 1 / sea.length);
        },
        [0, 0],
      );
      assertClose(sea[i], height, 1e-4);
    }
    assert.ok(sea.some(([height]) => height > 0.3));
    assert.ok(new Set(await user.pixels('picture as image')).size > 1000);
  },
};
