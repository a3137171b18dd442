// After Rodinia's hotspot3D: the temperature of a stack of chips.
import { pingPong } from '../../shared/kernels.js';
import { clamp, floats, iterate, tabulate } from '../arrays.js';

const STACK = { cx: 0.09, cy: 0.11, cz: 0.05, cooling: 0.01, ambient: 30 };

const ADVANCE = `
  fn clamped(heat: array<f32>, place: vec3i) -> f32 {
    return heat[clamp(place, vec3i(0), vec3i(shape(&heat)) - 1)];
  }

  @kernel fn advance(@index p: vec3i, cx: f32, cy: f32, cz: f32, cooling: f32, ambient: f32,
                     power: array<f32>, heat: array<f32>, next: array<f32>) {
    let own = 1.0 - 2.0 * (cx + cy + cz) - cooling;
    next[p] = own * heat[p]
            + cx * (clamped(heat, p - vec3i(1, 0, 0)) + clamped(heat, p + vec3i(1, 0, 0)))
            + cy * (clamped(heat, p - vec3i(0, 1, 0)) + clamped(heat, p + vec3i(0, 1, 0)))
            + cz * (clamped(heat, p - vec3i(0, 0, 1)) + clamped(heat, p + vec3i(0, 0, 1)))
            + power[p] + cooling * ambient;
  }`;

export const hotspot3d = {
  name: 'hotspot-3d',
  sizes: { full: { shape: [509, 499, 9], steps: 60 }, smoke: { shape: [13, 11, 5], steps: 4 } },
  work: ({ shape, steps }) => `${steps} steps of the temperature in a stack of chips of ${shape.join(' × ')}`,
  inputs: ({ shape }) => ({ power: floats(shape, 1, 0, 1), heat: floats(shape, 2, 30, 90) }),

  async build({ kernel, buffer, temp }, { shape, steps }, inputs) {
    const advance = await kernel(ADVANCE);
    const power = buffer(inputs.power, { shape });
    const heat = buffer(inputs.heat, { shape });
    const step = (heat, next) => advance({ ...STACK, power, heat, next }, { range: shape });
    return { commands: pingPong(steps, heat, temp('f32', shape), step), outputs: { heat } };
  },

  onCpu({ shape, steps }, inputs) {
    const [width, height, depth] = shape;
    const { cx, cy, cz, cooling, ambient } = STACK;
    const at = (field, x, y, z) =>
      field[(clamp(z, depth) * height + clamp(y, height)) * width + clamp(x, width)];
    const step = (heat) =>
      tabulate(shape, (x, y, z) => {
        const here = at(heat, x, y, z);
        const bend = (dx, dy, dz) =>
          at(heat, x - dx, y - dy, z - dz) + at(heat, x + dx, y + dy, z + dz) - 2 * here;
        const conducted = cx * bend(1, 0, 0) + cy * bend(0, 1, 0) + cz * bend(0, 0, 1);
        return here + conducted + at(inputs.power, x, y, z) + cooling * (ambient - here);
      });
    return { heat: iterate(steps, inputs.heat, step) };
  },
};
