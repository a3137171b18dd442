// Making and changing executables, on a chain of small steps that cannot fuse. A size is the number of steps.
import { withKernelgraph } from '../contenders/kernelgraph.js';
import { byHand } from '../contenders/webgpu.js';
import { alternating, randomFloats, times } from '../harness/data.js';
import { pingPong } from '../shared/ping-pong.js';
import { STEP } from './control.js';
import { feature, HAND } from './feature.js';

const STEP_COUNTS = [6, 102, 1018];
const LENGTH = 1009;

const SOURCE = `@kernel fn gather(@index i: u32, a: f32, x: array<f32>, y: array<f32>) { let n = ${LENGTH}u; ${STEP} }`;

const inputs = () => times(3, (seed) => randomFloats(LENGTH, seed + 1));

/** `ours` and `hand` get a chain that has been made ready, and give what one run does. */
const onChain = (name, work, ours, hand) =>
  feature(name, work, STEP_COUNTS, (count) => ({
    tolerance: { relative: 1e-5 },
    ours: {
      graph: withKernelgraph(async ({ gpu, buffer, graphOf, replay }) => {
        const step = await gpu.kernel(SOURCE);
        const [first, second, other] = inputs().map((data) => buffer(data));
        const steps = (spare, a = 1) =>
          pingPong(count, first, spare, (x, y) => step({ a, x, y }, { range: LENGTH }));
        const [graph, a] = [gpu.graph(), gpu.param(1)];
        const { run: submit, ...contender } = await replay(steps(second, a), first, graph);
        const chain = {
          gpu,
          graphOf,
          steps,
          second,
          other,
          a,
          submit,
          exec: contender.exec,
          last: graph.nodes.at(-1),
        };
        return { ...contender, run: ours(chain) };
      }),
    },
    references: {
      [HAND]: byHand(async (webgpu) => {
        const step = await webgpu.kernel({
          uniforms: { a: 'f32' },
          reads: { x: 'f32' },
          writes: { y: 'f32' },
          range: [LENGTH],
          declarations: `const n = ${LENGTH}u;`,
          body: STEP,
        });
        const [first, second, other] = inputs().map((data) => webgpu.buffer(data));
        const { bindings, write } = webgpu.uniforms([1, 1]);
        const steps = (spare) => pingPong(count, first, spare, (x, y) => step({ a: bindings[0], x, y }));
        const dispatches = steps(second);
        const replaceLast = (changes) =>
          (dispatches[count - 1] = step({ a: bindings[0], x: second, y: first, ...changes }));
        const submit = (some = dispatches) => webgpu.submit(some);
        const run = hand({ steps, dispatches, second, other, bindings, write, replaceLast, submit });
        return { ...webgpu.reading(first), run };
      }),
    },
  }));

/** A run that makes one of two changes in turn, and then replays. */
function changing({ submit }, choices, change) {
  const next = alternating(...choices);
  return () => {
    change(next());
    submit();
  };
}

export const UPDATE_FEATURES = [
  onChain(
    'replay',
    'replay steps',
    ({ submit }) => submit,
    ({ submit }) => submit,
  ),
  onChain(
    'set',
    'set a param that every step takes, and replay',
    (chain) => changing(chain, [2, 1], (value) => chain.exec.set(chain.a, value)),
    (chain) => changing(chain, [2, 1], (value) => chain.write([value])),
  ),
  onChain(
    'update-node-value',
    "change one step's value, and replay",
    (chain) => changing(chain, [20, 1], (a) => chain.exec.updateNode(chain.last, { args: { a } })),
    (chain) => {
      chain.replaceLast({ a: chain.bindings[1] });
      return changing(chain, [20, 1], (value) => chain.write([value], 1));
    },
  ),
  onChain(
    'update-node-buffer',
    "change one step's buffer, and replay",
    (chain) =>
      changing(chain, [chain.other, chain.second], (x) => chain.exec.updateNode(chain.last, { args: { x } })),
    (chain) => changing(chain, [chain.other, chain.second], (x) => chain.replaceLast({ x })),
  ),
  onChain(
    'update-node-enabled',
    'turn one step off or on, and replay',
    (chain) => changing(chain, [false, true], (enabled) => chain.exec.updateNode(chain.last, { enabled })),
    ({ dispatches, submit }) => {
      const next = alternating(dispatches.slice(0, -1), dispatches);
      return () => submit(next());
    },
  ),
  onChain(
    'update-graph',
    'build the steps on another buffer, adopt them, and replay; by hand, new bind groups',
    (chain) =>
      changing(chain, [chain.other, chain.second], (spare) =>
        chain.exec.update(chain.graphOf(chain.steps(spare))),
      ),
    ({ other, second, steps, submit }) => {
      const next = alternating(other, second);
      return () => submit(steps(next()));
    },
  ),
  onChain(
    'finalize',
    'build, finalize and run steps whose shader is compiled; by hand, new bind groups',
    ({ gpu, graphOf, steps, second }) =>
      async () => {
        const exec = await graphOf(steps(second)).finalize();
        gpu.submit(exec);
        exec.dispose();
      },
    ({ steps, second, submit }) =>
      () =>
        submit(steps(second)),
  ),
];
