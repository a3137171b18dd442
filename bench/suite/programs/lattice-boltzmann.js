import { times } from '../../harness/data.js';
import { floats, iterate, sumOf, tabulate, wrap } from '../arrays.js';

const OMEGA = 1.2;
const EAST = [0, 1, 0, -1, 0, 1, -1, -1, 1];
const NORTH = [0, 0, 1, 0, -1, 1, 1, -1, -1];
const WEIGHTS = [4 / 9, ...Array(4).fill(1 / 9), ...Array(4).fill(1 / 36)];

const DIRECTIONS = `const DIRECTIONS = array(${times(9, (q) => `vec2i(${EAST[q]}, ${NORTH[q]})`)});`;

const COLLIDE = `
  ${DIRECTIONS}
  const WEIGHTS = array<f32, 9>(${WEIGHTS});

  @kernel fn collide(@index p: vec2i, omega: f32, f: array<f32>, relaxed: array<f32>) {
    var density = 0.0;
    var momentum = vec2f(0);
    for (var q = 0; q < 9; q++) {
      let share = f[vec3i(p, q)];
      density += share;
      momentum += share * vec2f(DIRECTIONS[q]);
    }
    let u = momentum / density;
    for (var q = 0; q < 9; q++) {
      let along = dot(vec2f(DIRECTIONS[q]), u);
      let equilibrium = WEIGHTS[q] * density * (1 + 3 * along + 4.5 * along * along - 1.5 * dot(u, u));
      relaxed[vec3i(p, q)] = f[vec3i(p, q)] + omega * (equilibrium - f[vec3i(p, q)]);
    }
  }`;

const STREAM = `
  ${DIRECTIONS}

  @kernel fn stream(@index p: vec2i, @range size: vec2i, relaxed: array<f32>, f: array<f32>) {
    for (var q = 0; q < 9; q++) {
      let upwind = (p - DIRECTIONS[q] + size) % size;
      f[vec3i(p, q)] = relaxed[vec3i(upwind, q)];
    }
  }`;

export const latticeBoltzmann = {
  name: 'lattice-boltzmann',
  target: 1.6,
  sizes: { full: { n: 1024, steps: 20 }, smoke: { n: 19, steps: 2 } },
  work: ({ n, steps }) =>
    `${steps} steps of D2Q9 lattice Boltzmann on ${n}², planes on z: collide, then stream`,

  inputs({ n }) {
    const f = floats([n, n, 9], 1, 0.9, 1.1);
    for (let i = 0; i < f.length; i++) f[i] *= WEIGHTS[Math.floor(i / (n * n))];
    return { f };
  },

  async build({ kernel, buffer, temp }, { n, steps }, inputs) {
    const collide = await kernel(COLLIDE);
    const stream = await kernel(STREAM);
    const f = buffer(inputs.f, { shape: [n, n, 9] });
    const relaxed = temp('f32', [n, n, 9]);
    const range = [n, n];
    const step = [collide({ omega: OMEGA, f, relaxed }, { range }), stream({ relaxed, f }, { range })];
    return { commands: times(steps, () => step), outputs: { f } };
  },

  onCpu({ n, steps }, inputs) {
    function relaxed(f, x, y, q) {
      const share = (direction) => f[(direction * n + y) * n + x];
      const density = sumOf(9, share);
      const [u, v] = [EAST, NORTH].map((axis) => sumOf(9, (k) => axis[k] * share(k)) / density);
      const along = EAST[q] * u + NORTH[q] * v;
      const equilibrium = WEIGHTS[q] * density * (1 + 3 * along + 4.5 * along ** 2 - 1.5 * (u * u + v * v));
      return share(q) + OMEGA * (equilibrium - share(q));
    }
    const step = (f) =>
      tabulate([n, n, 9], (x, y, q) => relaxed(f, wrap(x - EAST[q], n), wrap(y - NORTH[q], n), q));
    return { f: iterate(steps, inputs.f, step) };
  },
};
