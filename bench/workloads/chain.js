import { withKernelgraph } from '../contenders/kernelgraph.js';
import { startJax } from '../contenders/tensors.js';
import { byHand } from '../contenders/webgpu.js';
import { times } from '../harness/data.js';
import { fasterThan } from '../harness/targets.js';
import {
  carefulChain,
  chainOf,
  kernelgraphChain,
  OPERATIONS,
  runOnCpu,
  TOLERANCE,
} from '../shared/pointwise.js';

// jax-js fuses what stands in one `jit`, but 100 steps are more than the browser will compile.
const STEPS_PER_JIT = 20;

const JAX_OPERATIONS = {
  damp: (y, a) => y.mul(0.999).add(a),
  add: (y, a) => y.add(a),
  subtract: (y, a) => y.sub(a),
  scale: (y, a) => y.mul(0.99 + 0.02 * a),
  reflect: (y, a, np) => np.subtract(a, y),
  blend: (y, a) => y.mul(0.999).add(a * 0.001),
  cap: (y, a, np) => np.minimum(y, 90 + a),
  floor: (y, a, np) => np.maximum(y, -90 - a),
};

async function jaxChain({ start, steps }, defer) {
  const { jit, numpy: np } = await startJax();
  const pieces = times(steps.length / STEPS_PER_JIT, (piece) => {
    const own = steps.slice(piece * STEPS_PER_JIT, (piece + 1) * STEPS_PER_JIT);
    return jit((input) => own.reduce((y, { name, a }) => JAX_OPERATIONS[name](y, a, np), input));
  });
  let values = np.array(start);
  defer(() => [values, ...pieces].forEach((resource) => resource.dispose()));
  const read = () => values.ref.data();
  return {
    run() {
      for (const piece of pieces) values = piece(values);
      // jax-js is lazy, and slows as work piles up. This dispatches the work without waiting for it.
      values.ref.gpuBufferSync();
    },
    finish: read,
    result: read,
  };
}

function chainRow(name, chain, note = '') {
  return {
    name,
    work: chain.work + note,
    expected: () => runOnCpu(chain.start, chain.steps),
    tolerance: TOLERANCE,
    contenders: {
      kernelgraph: withKernelgraph((kit) => kernelgraphChain(kit, chain)),
      careful: byHand((webgpu) => carefulChain(webgpu, chain)),
    },
    peers: { 'jax-js': (defer) => jaxChain(chain, defer) },
    targets: [fasterThan('careful', 20), fasterThan('jax-js', 10)],
  };
}

export const chainRows = (settings) => [
  chainRow('chain', chainOf(settings)),
  chainRow('chain-mixed', chainOf(settings, Object.keys(OPERATIONS)), ', of 8 kinds in random order'),
];
