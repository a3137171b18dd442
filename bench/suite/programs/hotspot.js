// After Rodinia's hotspot: the temperature of a chip, from the power that each cell draws.
import { pingPong } from '../../shared/kernels.js';
import { clamp, floats, iterate, tabulate } from '../arrays.js';

const CHIP = { across: 0.12, down: 0.1, upward: 0.01, ambient: 20 };

const ADVANCE = `
  @kernel fn advance(@index p: vec2i, width: i32, height: i32, across: f32, down: f32, upward: f32, ambient: f32,
                     power: array<f32>, heat: array<f32>, next: array<f32>) {
    let i = p.y * width + p.x;
    let west = heat[p.y * width + max(p.x - 1, 0)];
    let east = heat[p.y * width + min(p.x + 1, width - 1)];
    let north = heat[max(p.y - 1, 0) * width + p.x];
    let south = heat[min(p.y + 1, height - 1) * width + p.x];
    let here = heat[i];
    next[i] = here + power[i] + across * (west + east - 2 * here) + down * (north + south - 2 * here)
            + upward * (ambient - here);
  }`;

export const hotspot = {
  name: 'hotspot',
  sizes: { full: { width: 1200, height: 900, steps: 60 }, smoke: { width: 23, height: 17, steps: 4 } },
  work: ({ width, height, steps }) => `${steps} steps of a chip's temperature on ${width} × ${height}`,
  inputs: ({ width, height }) => ({
    power: floats([width, height], 1, 0, 1),
    heat: floats([width, height], 2, 20, 80),
  }),

  async build({ kernel, buffer }, { width, height, steps }, inputs) {
    const advance = await kernel(ADVANCE);
    const power = buffer(inputs.power);
    const heat = buffer(inputs.heat);
    const step = (heat, next) =>
      advance({ width, height, ...CHIP, power, heat, next }, { range: [width, height] });
    return { commands: pingPong(steps, heat, buffer('f32', width * height), step), outputs: { heat } };
  },

  onCpu({ width, height, steps }, inputs) {
    const step = (heat) =>
      tabulate([width, height], (x, y) => {
        const here = heat[y * width + x];
        const rise = (dx, dy) => heat[clamp(y + dy, height) * width + clamp(x + dx, width)] - here;
        const conducted = CHIP.across * (rise(-1, 0) + rise(1, 0)) + CHIP.down * (rise(0, -1) + rise(0, 1));
        return here + inputs.power[y * width + x] + conducted + CHIP.upward * (CHIP.ambient - here);
      });
    return { heat: iterate(steps, inputs.heat, step) };
  },
};
