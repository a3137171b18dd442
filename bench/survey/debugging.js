// What debug mode costs, against the same commands with `optimize: false`.
import { init } from 'kernelgraph';
import { randomFloats, times } from '../harness/data.js';
import { withinTimeOf } from '../harness/targets.js';
import { feature, GRIDS } from './feature.js';

const ALLOWANCE = 20;
const STEPS = 8;
const DEBUG = 'debug mode';
const PLAIN = 'optimize: false';

const AROUND = '(x[p - vec2i(1, 0)] + x[p + vec2i(1, 0)] + x[p - vec2i(0, 1)] + x[p + vec2i(0, 1)]) / 4';
const IS_INNER = 'all(p > vec2i(0)) && all(p < n - 1)';

const contender = (body, shape, debug) => async (defer) => {
  const gpu = await init({ debug });
  defer(() => gpu.dispose());
  const sweep = await gpu.kernel(`
    @kernel fn sweep(@index p: vec2i, @range n: vec2i, step: i32, x: array<f32>, y: array<f32>) { ${body} }`);
  const [x, y] = times(2, (seed) => gpu.buffer(randomFloats(shape[0] * shape[1], seed + 1), { shape }));
  const graph = gpu.graph();
  for (let step = 0; step < STEPS; step++) {
    graph.add(sweep(step % 2 ? { step, x: y, y: x } : { step, x, y }, { range: shape }));
  }
  const exec = await graph.finalize({ optimize: false });
  return {
    run() {
      gpu.submit(exec);
      gpu.flush();
    },
    finish: () => x.region([0, 0], [1, 1]).read(),
    result: () => x.read(),
  };
};

function fail({ message }) {
  throw new Error(message);
}

const checked = (name, work, body) =>
  feature(name, `${STEPS} ${work}`, GRIDS, (shape) => ({
    ours: { [DEBUG]: contender(body, shape, fail) },
    references: { [PLAIN]: contender(body, shape, false) },
    targets: [withinTimeOf(PLAIN, ALLOWANCE, DEBUG)],
  }));

export const DEBUG_FEATURES = [
  checked('debug-pointwise', 'pointwise steps', 'y[p] = (x[p] + y[p]) / 2;'),
  checked('debug-stencil', 'sweeps from one grid to another', `if (${IS_INNER}) { y[p] = ${AROUND}; }`),
  checked(
    'debug-in-place',
    'red or black sweeps in place, watched for races',
    `if (${IS_INNER} && (p.x + p.y + step / 2) % 2 == 0) { x[p] = ${AROUND}; }`,
  ),
];
