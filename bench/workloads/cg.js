// Conjugate gradients on a Poisson problem, with zero all round the grid.
import { copy, fill, loop } from 'kernelgraph';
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

const RESIDUAL = 1e-3;

const JUDGE = `
  @kernel fn judge(rr: f32, enough: f32, going: array<u32>) {
    going[0] = u32(rr > enough);
  }`;

/** The solver's steps, for either kind of kernels. Every run starts again from x = 0. */
function solver({ kernels, makeField, makeScalar, b }) {
  const [x, r, d, q] = times(4, makeField);
  const [rr, latest, dq, alpha, beta] = times(5, makeScalar);
  const iteration = [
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
  return { start, iteration, x, rr };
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

const rightSide = (side) => randomFloats(side * side, 7);

async function ourSolver({ gpu, buffer }, side) {
  const shape = [side, side];
  const kernels = {
    ...(await kernelsOver(gpu, shape, GRID_KERNELS)),
    stepSize: await gpu.kernel(STEP_SIZE),
    turnSize: await gpu.kernel(TURN_SIZE),
    restart: ({ b, x, r, d }) => [fill(x, 0), copy(b, r), copy(b, d)],
  };
  const [makeField, makeScalar] = [() => buffer('f32', shape), () => buffer('f32', 1)];
  return solver({ kernels, makeField, makeScalar, b: buffer(rightSide(side), { shape }) });
}

async function carefulSolver(webgpu, side) {
  const kernels = await carefulKernels(webgpu, side);
  const [makeField, makeScalar] = [() => webgpu.buffer(side * side), () => webgpu.buffer(1)];
  return solver({ kernels, makeField, makeScalar, b: webgpu.buffer(rightSide(side)) });
}

// The order of a sum changes its rounding, and the iteration magnifies that.
const tolerance = { relative: 5e-3 };

function fixedRow(side, iterations) {
  const unrolled = ({ start, iteration, x }) => [[...start, ...times(iterations, () => iteration).flat()], x];
  return {
    name: 'cg',
    work: `${iterations} conjugate-gradient iterations on a ${side}² Poisson problem`,
    tolerance,
    contenders: {
      kernelgraph: withKernelgraph(async (kit) => kit.replay(...unrolled(await ourSolver(kit, side)))),
      careful: byHand(async (webgpu) => webgpu.replay(...unrolled(await carefulSolver(webgpu, side)))),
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
}

function loopRow(side, max) {
  const enough = () => RESIDUAL ** 2 * rightSide(side).reduce((total, value) => total + value * value, 0);
  return {
    name: 'cg-loop',
    work: `conjugate gradients on a ${side}² Poisson problem, to a relative residual of ${RESIDUAL} (at most ${max} iterations)`,
    tolerance,
    reference: 'read-back',
    contenders: {
      kernelgraph: withKernelgraph(async (kit) => {
        const { start, iteration, x, rr } = await ourSolver(kit, side);
        const going = kit.buffer('u32', 1);
        const judge = (await kit.gpu.kernel(JUDGE))({ rr, enough: enough(), going });
        return kit.replay([...start, judge, loop({ while: going, max }, [...iteration, judge])], x);
      }),
      'read-back': byHand(async (webgpu) => {
        const { start, iteration, x, rr } = await carefulSolver(webgpu, side);
        const [first, next, limit] = [start.flat(), iteration.flat(), enough()];
        const { finish: readResidual } = webgpu.reading(rr);
        const isGoing = async () => new Float32Array(await readResidual())[0] > limit;
        let iterations;
        return {
          ...webgpu.reading(x),
          async run() {
            webgpu.submit(first);
            for (iterations = 0; iterations < max && (await isGoing()); iterations++) webgpu.submit(next);
          },
          figures: () => ({ iterations }),
        };
      }),
    },
    targets: [fasterThan('read-back', 5)],
  };
}

export const cgRows = ({ smoke }) =>
  smoke ? [fixedRow(32, 5), loopRow(16, 50)] : [fixedRow(256, 200), loopRow(256, 500)];
