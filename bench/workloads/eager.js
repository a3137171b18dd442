import { withKernelgraph } from '../contenders/kernelgraph.js';
import { startTensorFlow } from '../contenders/tensors.js';
import { fasterThan } from '../harness/targets.js';
import { chainOf, commandMaker, runOnCpu, TOLERANCE } from '../shared/pointwise.js';

async function tensorFlowChain({ start, steps }, defer) {
  const tf = await startTensorFlow();
  const damping = tf.scalar(0.999);
  const addends = steps.map(({ a }) => tf.scalar(a));
  let values = tf.tensor1d(start);
  defer(() => tf.dispose([values, damping, ...addends]));
  return {
    run() {
      for (const a of addends) {
        const damped = tf.mul(values, damping);
        values.dispose();
        values = tf.add(damped, a);
        damped.dispose();
      }
    },
    finish: () => values.data(),
    result: () => values.data(),
  };
}

export function eagerRows(settings) {
  const chain = chainOf(settings);
  const row = {
    name: 'eager',
    work: `${chain.work}, submitted one at a time with no graph`,
    expected: () => runOnCpu(chain.start, chain.steps),
    tolerance: TOLERANCE,
    contenders: {
      kernelgraph: withKernelgraph(async ({ gpu, buffer, reading }) => {
        const values = buffer(chain.start);
        const command = await commandMaker(gpu, chain.steps);
        return {
          ...reading(values),
          run() {
            for (const step of chain.steps) gpu.submit(command(step, values));
            gpu.flush();
          },
        };
      }),
    },
    peers: { 'TensorFlow.js': (defer) => tensorFlowChain(chain, defer) },
    targets: [fasterThan('TensorFlow.js', 4)],
  };
  return [row];
}
