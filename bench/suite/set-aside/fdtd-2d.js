// After PolyBench's fdtd-2d: a transverse electric wave, driven along the first row.
import { mapValues, times } from '../../harness/data.js';
import { floats, iterate, tabulate } from '../arrays.js';

const UPDATE_EY = `
  @kernel fn update_ey(@index p: vec2u, t: u32, drive: array<f32>, hz: array<f32>, ey: array<f32>) {
    if (p.y == 0) {
      ey[p] = drive[t];
    } else {
      ey[p] -= 0.5 * (hz[p] - hz[vec2u(p.x, p.y - 1)]);
    }
  }`;

const UPDATE_EX = `
  @kernel fn update_ex(@index p: vec2u, hz: array<f32>, ex: array<f32>) {
    if (p.x > 0) {
      ex[p] -= 0.5 * (hz[p] - hz[vec2u(p.x - 1, p.y)]);
    }
  }`;

const UPDATE_HZ = `
  @kernel fn update_hz(@index p: vec2u, ex: array<f32>, ey: array<f32>, hz: array<f32>) {
    hz[p] -= 0.7 * (ex[p + vec2u(1, 0)] - ex[p] + ey[p + vec2u(0, 1)] - ey[p]);
  }`;

export const fdtd2d = {
  name: 'fdtd-2d',
  sizes: { full: { width: 1201, height: 997, steps: 50 }, smoke: { width: 23, height: 19, steps: 3 } },
  work: ({ width, height, steps }) => `${steps} steps of an electromagnetic wave on ${width} × ${height}`,
  inputs: ({ width, height, steps }) => ({
    fields: mapValues({ ex: 1, ey: 2, hz: 3 }, (seed) => floats([width, height], seed)),
    drive: floats(steps, 4),
  }),

  async build({ kernel, buffer }, { width, height, steps }, inputs) {
    const [updateEy, updateEx, updateHz] = await Promise.all([UPDATE_EY, UPDATE_EX, UPDATE_HZ].map(kernel));
    const { ex, ey, hz } = mapValues(inputs.fields, (field) => buffer(field, { shape: [width, height] }));
    const drive = buffer(inputs.drive);
    const step = (t) => [
      updateEy({ t, drive, hz, ey }, { range: ey }),
      updateEx({ hz, ex }, { range: ex }),
      updateHz({ ex, ey, hz }, { range: [width - 1, height - 1] }),
    ];
    return { commands: times(steps, step), outputs: { ex, ey, hz } };
  },

  onCpu({ width, height, steps }, { fields, drive }) {
    const field = (valueAt) => tabulate([width, height], (x, y) => valueAt(y * width + x, x, y));
    function step(old, t) {
      const ey = field((i, x, y) => (y === 0 ? drive[t] : old.ey[i] - (old.hz[i] - old.hz[i - width]) / 2));
      const ex = field((i, x) => (x === 0 ? old.ex[i] : old.ex[i] - (old.hz[i] - old.hz[i - 1]) / 2));
      const curl = (i) => ex[i + 1] - ex[i] + ey[i + width] - ey[i];
      const hz = field((i, x, y) => old.hz[i] - (x < width - 1 && y < height - 1 ? 0.7 * curl(i) : 0));
      return { ex, ey, hz };
    }
    return iterate(steps, fields, step);
  },
};
