// Conjugate gradients on a Poisson problem, with zero all round the grid.
import { copy, fill } from 'kernelgraph';
import { withKernelgraph } from '../contenders/kernelgraph.js';
import { twoPassReduction } from '../contenders/reduction.js';
import { byHand } from '../contenders/webgpu.js';
import { randomFloats, times } from '../harness/data.js';
import { fasterThan, ourFigure } from '../harness/targets.js';
import { kernelsOver } from '../shared/kernels.js';

const GRID_KERNELS = {
  laplacian: `
    @kernel fn laplacian(@index p: vec2i, d: array<f32>, q: array<f32>) {
      q[p] = 4.0 * d[p] - d[p - vec2i(1, 0)] - d[p + vec2i(1, 0)] - d[p - vec2i(0, 1)] - d[p + vec2i(0, 1)];
    }`,
  product: `
    @kernel fn product(@index p: vec2i, u: array<f32>, v: array<f32>, @reduce(add) total: f32) {
      combine(total, u[p] * v[p]);
    }`,
  advance: `
    @kernel fn advance(@index p: vec2i, alpha: f32, d: array<f32>, x: array<f32>) {
      x[p] += alpha * d[p];
    }`,
  correct: `
    @kernel fn correct(@index p: vec2i, alpha: f32, q: array<f32>, r: array<f32>) {
      r[p] -= alpha * q[p];
    }`,
  turn: `
    @kernel fn turn(@index p: vec2i, beta: f32, r: array<f32>, d: array<f32>) {
      d[p] = r[p] + beta * d[p];
    }`,
};

const STEP_SIZE = `
  @kernel fn step_size(rr: f32, dq: f32, alpha: array<f32>) {
    alpha[0] = rr / dq;
  }`;

const TURN_SIZE = `
  @kernel fn turn_size(latest: f32, rr: array<f32>, beta: array<f32>) {
    beta[0] = latest / rr[0];
    rr[0] = latest;
  }`;

/** The solver, for either kind of kernels. Every run starts again from x = 0. */
function solver({ kernels, makeField, makeScalar, b, iterations }) {
  const [x, r, d, q] = times(4, makeField);
  const [rr, latest, dq, alpha, beta] = times(5, makeScalar);
  const iteration = () => [
    kernels.laplacian({ d, q }),
    kernels.product({ u: d, v: q, total: dq }),
    kernels.stepSize({ rr, dq, alpha }),
    kernels.advance({ alpha, d, x }),
    kernels.correct({ alpha, q, r }),
    kernels.product({ u: r, v: r, total: latest }),
    kernels.turnSize({ latest, rr, beta }),
    kernels.turn({ beta, r, d }),
  ];
  const start = [...kernels.restart({ b, x, r, d }), kernels.product({ u: r, v: r, total: rr })];
  return [[...start, ...times(iterations, iteration).flat()], x];
}

async function carefulKernels(webgpu, side) {
  const f32s = (...names) => Object.fromEntries(names.map((name) => [name, 'f32']));
  const kernel = (range, reads, writes, body, declarations) =>
    webgpu.kernel({ reads: f32s(...reads), writes: f32s(...writes), range, body, declarations });
  const all = [side * side];
  const restart = await kernel(all, ['b'], ['x', 'r', 'd'], 'x[i] = 0.0; r[i] = b[i]; d[i] = b[i];');
  return {
    restart: (args) => [restart(args)],
    laplacian: await kernel(
      [side, side],
      ['d'],
      ['q'],
      'q[i] = 4.0 * d[i] - near(p - vec2i(1, 0)) - near(p + vec2i(1, 0)) - near(p - vec2i(0, 1)) - near(p + vec2i(0, 1));',
      `fn near(p: vec2i) -> f32 { return select(0.0, d[at(p)], all(vec2u(p) < vec2u(${side}))); }`,
    ),
    product: await twoPassReduction(webgpu, {
      reads: f32s('u', 'v'),
      term: 'u[k] * v[k]',
      count: side * side,
    }),
    stepSize: await kernel([1], ['rr', 'dq'], ['alpha'], 'alpha[0] = rr[0] / dq[0];'),
    advance: await kernel(all, ['alpha', 'd'], ['x'], 'x[i] += alpha[0] * d[i];'),
    correct: await kernel(all, ['alpha', 'q'], ['r'], 'r[i] -= alpha[0] * q[i];'),
    turnSize: await kernel(
      [1],
      ['latest'],
      ['rr', 'beta'],
      'beta[0] = latest[0] / rr[0]; rr[0] = latest[0];',
    ),
    turn: await kernel(all, ['beta', 'r'], ['d'], 'd[i] = r[i] + beta[0] * d[i];'),
  };
}

export function cgRows({ smoke }) {
  const [side, iterations] = smoke ? [32, 5] : [256, 200];
  const shape = [side, side];
  const rightSide = () => randomFloats(side * side, 7);
  const row = {
    name: 'cg',
    work: `${iterations} conjugate-gradient iterations on a ${side}² Poisson problem`,
    // The order of a sum changes its rounding, and the iteration magnifies that.
    tolerance: { relative: 5e-3 },
    contenders: {
      kernelgraph: withKernelgraph(async ({ gpu, buffer, replay }) => {
        const kernels = {
          ...(await kernelsOver(gpu, shape, GRID_KERNELS)),
          stepSize: await gpu.kernel(STEP_SIZE),
          turnSize: await gpu.kernel(TURN_SIZE),
          restart: ({ b, x, r, d }) => [fill(x, 0), copy(b, r), copy(b, d)],
        };
        const [makeField, makeScalar] = [() => buffer('f32', shape), () => buffer('f32', 1)];
        return replay(
          ...solver({ kernels, makeField, makeScalar, b: buffer(rightSide(), { shape }), iterations }),
        );
      }),
      careful: byHand(async (webgpu) => {
        const kernels = await carefulKernels(webgpu, side);
        const [makeField, makeScalar] = [() => webgpu.buffer(side * side), () => webgpu.buffer(1)];
        return webgpu.replay(
          ...solver({ kernels, makeField, makeScalar, b: webgpu.buffer(rightSide()), iterations }),
        );
      }),
    },
    targets: [
      fasterThan('careful', 2),
      // Rounded to tenths, so that the few dispatches at the start do not count.
      ourFigure(
        'dispatches an iteration',
        ({ figures }) => Math.round((10 * figures.dispatches) / iterations) / 10,
        { atMost: 3 },
      ),
    ],
  };
  return [row];
}
