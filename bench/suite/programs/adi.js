// After PolyBench's adi: the heat equation, implicit along one axis at a time, with edges held at zero.
import { times } from '../../harness/data.js';
import { floats, iterate, tabulate } from '../arrays.js';

const RATE = 0.4;

// An item solves the tridiagonal system of one line. `place` spells the index of a line's element.
const sweep = (place) => `
  override N: i32;

  fn cell(line: i32, k: i32) -> i32 { return ${place}; }

  @kernel fn sweep(@index item: i32, r: f32, u: array<f32>, slopes: array<f32>, offsets: array<f32>, v: array<f32>) {
    let line = item + 1;
    var slope = 0.0;
    var offset = 0.0;
    for (var k = 1; k < N - 1; k++) {
      let known = r * u[cell(line - 1, k)] + (1 - 2 * r) * u[cell(line, k)] + r * u[cell(line + 1, k)];
      let pivot = 1 + 2 * r - r * slope;
      slope = r / pivot;
      offset = (known + r * offset) / pivot;
      slopes[cell(line, k)] = slope;
      offsets[cell(line, k)] = offset;
    }
    var after = 0.0;
    for (var k = N - 2; k >= 1; k--) {
      after = slopes[cell(line, k)] * after + offsets[cell(line, k)];
      v[cell(line, k)] = after;
    }
  }`;

export const adi = {
  name: 'adi',
  sizes: { full: { n: 1000, steps: 4 }, smoke: { n: 14, steps: 2 } },
  work: ({ n, steps }) => `${steps} alternating-direction implicit steps on ${n}², an item for each line`,

  inputs({ n }) {
    const noise = floats([n, n], 1);
    const isInside = (k) => k > 0 && k < n - 1;
    return {
      u: tabulate([n, n], (x, y) => (isInside(x) && isInside(y) ? noise[y * n + x] : 0), Float32Array),
    };
  },

  async build({ kernel, buffer, temp }, { n, steps }, inputs) {
    const sweepColumns = await kernel(sweep('k * N + line'));
    const sweepRows = await kernel(sweep('line * N + k'));
    const u = buffer(inputs.u);
    const v = buffer('f32', n * n);
    const common = { r: RATE, slopes: temp('f32', n * n), offsets: temp('f32', n * n) };
    const launch = { range: n - 2, constants: { N: n } };
    const step = [sweepColumns({ ...common, u, v }, launch), sweepRows({ ...common, u: v, v: u }, launch)];
    return { commands: times(steps, () => step), outputs: { u } };
  },

  // Each half step relaxes the implicit equations until they hold, and transposes.
  onCpu({ n, steps }, inputs) {
    const inside = (valueAt) =>
      tabulate([n, n], (x, y) => (x % (n - 1) === 0 || y % (n - 1) === 0 ? 0 : valueAt(y * n + x)));
    function halfStep(u) {
      const known = inside((i) => RATE * (u[i - 1] + u[i + 1]) + (1 - 2 * RATE) * u[i]);
      const v = iterate(40, known, (v) =>
        inside((i) => (known[i] + RATE * (v[i - n] + v[i + n])) / (1 + 2 * RATE)),
      );
      return tabulate([n, n], (x, y) => v[x * n + y]);
    }
    return { u: iterate(2 * steps, inputs.u, halfStep) };
  },
};
