import { pingPong } from '../../shared/kernels.js';
import { floats, isOnEdge, iterate, tabulate } from '../arrays.js';

const RATE = 0.125;

const DIFFUSE = `
  @kernel fn diffuse(@index p: vec3i, @range size: vec3i, rate: f32, u: array<f32>, next: array<f32>) {
    if (any(p == vec3i(0)) || any(p == size - 1)) {
      next[p] = u[p];
      return;
    }
    let around = u[p + vec3i(1, 0, 0)] + u[p - vec3i(1, 0, 0)]
               + u[p + vec3i(0, 1, 0)] + u[p - vec3i(0, 1, 0)]
               + u[p + vec3i(0, 0, 1)] + u[p - vec3i(0, 0, 1)];
    next[p] = u[p] + rate * (around - 6 * u[p]);
  }`;

export const heat = {
  name: 'heat',
  target: 1.3,
  sizes: { full: { n: 256, steps: 20 }, smoke: { n: 11, steps: 4 } },
  work: ({ n, steps }) => `${steps} steps of seven-point heat in ${n}³`,
  inputs: ({ n }) => ({ u: floats([n, n, n], 1) }),

  async build({ kernel, buffer, temp }, { n, steps }, inputs) {
    const diffuse = await kernel(DIFFUSE);
    const shape = [n, n, n];
    const u = buffer(inputs.u, { shape });
    const step = (u, next) => diffuse({ rate: RATE, u, next }, { range: shape });
    return { commands: pingPong(steps, u, temp('f32', shape), step), outputs: { u } };
  },

  onCpu({ n, steps }, inputs) {
    const shape = [n, n, n];
    const step = (u) =>
      tabulate(shape, (x, y, z) => {
        const i = (z * n + y) * n + x;
        if (isOnEdge([x, y, z], shape)) return u[i];
        return (
          u[i] + RATE * (u[i - 1] + u[i + 1] + u[i - n] + u[i + n] + u[i - n * n] + u[i + n * n] - 6 * u[i])
        );
      });
    return { u: iterate(steps, inputs.u, step) };
  },
};
