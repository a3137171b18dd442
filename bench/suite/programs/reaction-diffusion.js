import { pingPong } from '../../shared/kernels.js';
import { floats, iterate, tabulate, wrap } from '../arrays.js';

const RATES = { feed: 0.055, kill: 0.062 };

// Gray and Scott's model.
const REACT = `
  fn wrapped(field: array<vec2f>, p: vec2i, size: vec2i) -> vec2f {
    return field[(p + size) % size];
  }

  @kernel fn react(@index p: vec2i, @range size: vec2i, feed: f32, kill: f32, field: array<vec2f>, next: array<vec2f>) {
    let here = field[p];
    let laplacian = wrapped(field, p + vec2i(1, 0), size) + wrapped(field, p - vec2i(1, 0), size)
                  + wrapped(field, p + vec2i(0, 1), size) + wrapped(field, p - vec2i(0, 1), size) - 4 * here;
    let reaction = here.x * here.y * here.y;
    let change = vec2f(feed * (1 - here.x) - reaction, reaction - (feed + kill) * here.y);
    next[p] = here + vec2f(0.16, 0.08) * laplacian + change;
  }`;

export const reactionDiffusion = {
  name: 'reaction-diffusion',
  target: 2,
  sizes: { full: { n: 1024, steps: 100 }, smoke: { n: 21, steps: 4 } },
  work: ({ n, steps }) => `${steps} steps of reaction and diffusion, with vec2f on a torus of ${n}²`,
  inputs: ({ n }) => ({ field: floats([2, n, n], 1, 0.2, 0.6) }),

  async build({ kernel, buffer, temp }, { n, steps }, inputs) {
    const react = await kernel(REACT);
    const shape = [n, n];
    const field = buffer(inputs.field, { type: 'vec2f', shape });
    const step = (field, next) => react({ ...RATES, field, next }, { range: shape });
    return { commands: pingPong(steps, field, temp('vec2f', shape), step), outputs: { field } };
  },

  onCpu({ n, steps }, inputs) {
    const { feed, kill } = RATES;
    const step = (field) =>
      tabulate([2, n, n], (species, x, y) => {
        const near = (dx, dy) => field[2 * (wrap(y + dy, n) * n + wrap(x + dx, n)) + species];
        const laplacian = near(1, 0) + near(-1, 0) + near(0, 1) + near(0, -1) - 4 * near(0, 0);
        const [u, v] = field.subarray(2 * (y * n + x));
        if (species === 0) return u + 0.16 * laplacian + feed * (1 - u) - u * v * v;
        return v + 0.08 * laplacian + u * v * v - (feed + kill) * v;
      });
    return { field: iterate(steps, inputs.field, step) };
  },
};
