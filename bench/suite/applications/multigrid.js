// V-cycles for Poisson's equation on the unit square, with red-black Gauss-Seidel as the smoother.
import { times } from '../../harness/data.js';
import { floats, isOnEdge, iterate, sumOf, tabulate } from '../arrays.js';

const COARSEST_SIDE = 9;
const SWEEPS = 2;
const COARSEST_SWEEPS = 10;

const HELPERS = `
  fn on_edge(p: vec2i, size: vec2i) -> bool { return any(p == vec2i(0)) || any(p == size - 1); }`;

const AROUND = `
  fn around(u: array<f32>, p: vec2i) -> f32 {
    return u[p + vec2i(1, 0)] + u[p - vec2i(1, 0)] + u[p + vec2i(0, 1)] + u[p - vec2i(0, 1)];
  }`;

const RELAX = `${HELPERS} ${AROUND}
  @kernel fn relax(@index p: vec2i, @range size: vec2i, colour: i32, h2: f32, f: array<f32>, u: array<f32>) {
    if (!on_edge(p, size) && (p.x + p.y) % 2 == colour) {
      u[p] = 0.25 * (around(u, p) + h2 * f[p]);
    }
  }`;

const RESIDUAL = `${HELPERS} ${AROUND}
  @kernel fn find_residual(@index p: vec2i, @range size: vec2i, h2: f32, f: array<f32>, u: array<f32>, r: array<f32>) {
    var residual = 0.0;
    if (!on_edge(p, size)) {
      residual = f[p] - (4 * u[p] - around(u, p)) / h2;
    }
    r[p] = residual;
  }`;

const COARSEN = `${HELPERS}
  @kernel fn coarsen(@index p: vec2i, @range size: vec2i, fine: array<f32>, coarse: array<f32>) {
    var sum = 0.0;
    if (!on_edge(p, size)) {
      for (var dy = -1; dy <= 1; dy++) {
        for (var dx = -1; dx <= 1; dx++) {
          sum += f32((2 - abs(dx)) * (2 - abs(dy))) * fine[2 * p + vec2i(dx, dy)];
        }
      }
    }
    coarse[p] = sum / 16;
  }`;

const CORRECT = `
  @kernel fn correct(@index p: vec2i, coarse: array<f32>, fine: array<f32>) {
    let low = p / 2;
    let high = (p + 1) / 2;
    fine[p] += 0.25 * (coarse[low] + coarse[vec2i(high.x, low.y)] + coarse[vec2i(low.x, high.y)] + coarse[high]);
  }`;

const coarserSide = (side) => (side + 1) / 2;

const squaredSpacing = (side) => 1 / (side - 1) ** 2;

function cycleOnCpu(side, f, start) {
  const h2 = squaredSpacing(side);
  const inside = (n, valueAt) =>
    tabulate([n, n], (x, y) => (isOnEdge([x, y], [n, n]) ? 0 : valueAt(y * n + x, x, y)));
  const around = (u, i) => u[i - 1] + u[i + 1] + u[i - side] + u[i + side];
  const halfSweep = (u, pass) =>
    inside(side, (i, x, y) => ((x + y) % 2 === pass % 2 ? (around(u, i) + h2 * f[i]) / 4 : u[i]));
  if (side === COARSEST_SIDE) return iterate(2 * COARSEST_SWEEPS, start, halfSweep);

  const u = iterate(2 * SWEEPS, start, halfSweep);
  const r = inside(side, (i) => f[i] - (4 * u[i] - around(u, i)) / h2);
  const n = coarserSide(side);
  // How much a coarse point and a fine one have to do with each other.
  const tent = (coarse, fine) => Math.max(0, 1 - Math.abs(2 * coarse - fine) / 2);
  const weight = (c, i) => tent(c % n, i % side) * tent(Math.floor(c / n), Math.floor(i / side));
  const coarseF = inside(n, (c) => sumOf(r.length, (i) => weight(c, i) * r[i]) / 4);
  const error = cycleOnCpu(n, coarseF, new Float64Array(n * n));
  const corrected = u.map((value, i) => value + sumOf(error.length, (c) => weight(c, i) * error[c]));
  return iterate(2 * SWEEPS, corrected, halfSweep);
}

export const multigrid = {
  name: 'multigrid',
  // A residual is a small difference of large numbers.
  tolerance: 1e-3,
  sizes: { full: { side: 1025, cycles: 3 }, smoke: { side: 17, cycles: 1 } },
  work: ({ side, cycles }) => `${cycles} V-cycles for Poisson's equation on ${side}², with red-black sweeps`,
  inputs: ({ side }) => ({ f: floats([side, side], 1) }),

  async build({ kernel, buffer, temp, fill }, { side, cycles }, inputs) {
    const [relax, findResidual, coarsen, correct] = await Promise.all(
      [RELAX, RESIDUAL, COARSEN, CORRECT].map(kernel),
    );

    function cycle(n, f, u) {
      const h2 = squaredSpacing(n);
      const sweeps = (count) =>
        times(2 * count, (pass) => relax({ colour: pass % 2, h2, f, u }, { range: u }));
      if (n === COARSEST_SIDE) return sweeps(COARSEST_SWEEPS);
      const coarseShape = [coarserSide(n), coarserSide(n)];
      const r = temp('f32', [n, n]);
      const coarseF = temp('f32', coarseShape);
      const error = temp('f32', coarseShape);
      return [
        sweeps(SWEEPS),
        findResidual({ h2, f, u, r }, { range: r }),
        coarsen({ fine: r, coarse: coarseF }, { range: coarseF }),
        fill(error, 0),
        cycle(coarserSide(n), coarseF, error),
        correct({ coarse: error, fine: u }, { range: u }),
        sweeps(SWEEPS),
      ];
    }

    const u = buffer('f32', [side, side]);
    const oneCycle = cycle(side, buffer(inputs.f, { shape: [side, side] }), u);
    return { commands: times(cycles, () => oneCycle), outputs: { u } };
  },

  onCpu: ({ side, cycles }, { f }) => ({
    u: iterate(cycles, new Float64Array(side * side), (u) => cycleOnCpu(side, f, u)),
  }),
};
