// After PolyBench's jacobi-2d.
import { pingPong } from '../../shared/kernels.js';
import { floats, isOnEdge, iterate, tabulate } from '../arrays.js';

const RELAX = `
  override N: u32;

  @kernel fn relax(@index p: vec2u, a: array<f32>, b: array<f32>) {
    let i = p.y + 1;
    let j = p.x + 1;
    b[i * N + j] = 0.2 * (a[i * N + j] + a[i * N + j - 1] + a[i * N + j + 1] + a[(i + 1) * N + j] + a[(i - 1) * N + j]);
  }`;

export const jacobi2d = {
  name: 'jacobi-2d',
  sizes: { full: { n: 1303, sweeps: 100 }, smoke: { n: 21, sweeps: 4 } },
  work: ({ n, sweeps }) => `${sweeps} five-point Jacobi sweeps of the inside of ${n}²`,
  inputs: ({ n }) => ({ start: floats([n, n], 1) }),

  async build({ kernel, buffer }, { n, sweeps }, { start }) {
    const relax = await kernel(RELAX);
    const grid = buffer(start);
    const sweep = (a, b) => relax({ a, b }, { range: [n - 2, n - 2], constants: { N: n } });
    return { commands: pingPong(sweeps, grid, buffer(start), sweep), outputs: { grid } };
  },

  onCpu({ n, sweeps }, { start }) {
    const sweep = (a) =>
      tabulate([n, n], (x, y) => {
        const i = y * n + x;
        return isOnEdge([x, y], [n, n]) ? a[i] : (a[i] + a[i - 1] + a[i + 1] + a[i - n] + a[i + n]) / 5;
      });
    return { grid: iterate(sweeps, start, sweep) };
  },
};
