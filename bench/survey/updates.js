// Launching, finalizing and changing a chain of small steps that cannot fuse. A size is the number of steps.
import { withKernelgraph } from '../contenders/kernelgraph.js';
import { inRust } from '../contenders/rust.js';
import { byHand } from '../contenders/webgpu.js';
import { alternating, joined, randomFloats, readAll, times } from '../harness/data.js';
import { pingPong } from '../shared/kernels.js';
import { STEP } from './control.js';
import { feature, HAND } from './feature.js';

const STEP_COUNTS = [6, 102, 1018];
const LENGTH = 1009;

const BODY = `let n = ${LENGTH}u; ${STEP}`;
const SOURCE = `@kernel fn gather(@index i: u32, a: f32, x: array<f32>, y: array<f32>) { ${BODY} }`;

// The steps go back and forth between the first buffer and a spare one, which is the second until it is changed.
const [FIRST, SECOND, THIRD] = [0, 1, 2];

const inputs = () => times(3, (seed) => randomFloats(LENGTH, seed + 1));

// Each kind of chain has the same methods, and each method is all or part of one run.
const typeScriptChain = (count, runOf) =>
  withKernelgraph(async ({ gpu, buffer, graphOf, replay }) => {
    const step = await gpu.kernel(SOURCE);
    const buffers = inputs().map((data) => buffer(data));
    const steps = (spare, a = 1) =>
      pingPong(count, buffers[FIRST], buffers[spare], (x, y) => step({ a, x, y }, { range: LENGTH }));
    let novelties = 0;
    /** Apart from the first time, two steps have ranges that no recent graph had. */
    function newSteps() {
      const shortfalls = [novelties % 64, (novelties++ >> 6) % 64];
      return pingPong(count, buffers[FIRST], buffers[SECOND], (x, y) =>
        step({ a: 1, x, y }, { range: LENGTH - (shortfalls.pop() ?? 0) }),
      );
    }
    async function runOnce(commands) {
      const fresh = await graphOf(commands).finalize();
      gpu.submit(fresh);
      fresh.dispose();
    }
    const [graph, a] = [gpu.graph(), gpu.param(1)];
    const contender = await replay(steps(SECOND, a), buffers[FIRST], graph);
    const [{ exec }, last] = [contender, graph.nodes.at(-1)];
    const run = runOf({
      launch() {
        for (const command of steps(SECOND)) gpu.submit(command);
        gpu.flush();
      },
      submit: contender.run,
      set: (value) => exec.set(a, value),
      updateValue: (a) => exec.updateNode(last, { args: { a } }),
      updateBuffer: (source) => exec.updateNode(last, { args: { x: buffers[source] } }),
      enable: (enabled) => exec.updateNode(last, { enabled }),
      updateGraph: (spare) => exec.update(graphOf(steps(spare))),
      finalize: () => runOnce(steps(SECOND)),
      finalizeNew: () => runOnce(newSteps()),
    });
    return { ...contender, run, result: () => readAll(buffers, (buffer) => buffer.read()) };
  });

const rustChain = (count, runOf) =>
  inRust(async (gpu, defer) => {
    const chain = await gpu.chain(SOURCE, count, Float32Array.from(joined(inputs())));
    defer(() => chain.free());
    const result = () => readAll([FIRST, SECOND, THIRD], (place) => chain.read(place));
    return { run: runOf(chain), finish: () => chain.read(FIRST), result };
  });

// With no graph to keep, hand-written code makes bind groups.
const handWrittenChain = (count, runOf) =>
  byHand(async (webgpu) => {
    const access = { uniforms: { a: 'f32' }, reads: { x: 'f32' }, writes: { y: 'f32' } };
    const step = await webgpu.kernel({ ...access, range: [LENGTH], body: BODY });
    const buffers = inputs().map((data) => webgpu.buffer(data));
    const { bindings, write } = webgpu.uniforms([1, 1]);
    const steps = (spare) =>
      pingPong(count, buffers[FIRST], buffers[spare], (x, y) => step({ a: bindings[0], x, y }));
    const lastStep = (a, source) => step({ a, x: buffers[source], y: buffers[FIRST] });
    const withOwnValue = lastStep(bindings[1], SECOND);
    let dispatches = steps(SECOND);
    const last = dispatches.at(-1);
    const run = runOf({
      launch: () => webgpu.submit(steps(SECOND)),
      submit: () => webgpu.submit(dispatches),
      set: (value) => write([value]),
      updateValue(value) {
        dispatches[count - 1] = withOwnValue;
        write([value], 1);
      },
      updateBuffer: (source) => (dispatches[count - 1] = lastStep(bindings[0], source)),
      enable: (enabled) => dispatches.splice(count - 1, 1, ...(enabled ? [last] : [])),
      updateGraph: (spare) => (dispatches = steps(spare)),
      finalize: () => webgpu.submit(steps(SECOND)),
      finalizeNew: () => webgpu.submit(steps(SECOND)),
    });
    const result = () => readAll(buffers, (buffer) => webgpu.read(buffer, Float32Array));
    return { ...webgpu.reading(buffers[FIRST]), run, result };
  });

const onChain = (name, work, runOf, hasRust = true) =>
  feature(name, work, STEP_COUNTS, (count) => ({
    tolerance: { relative: 1e-5 },
    ours: { kernelgraph: typeScriptChain(count, runOf), ...(hasRust && rustChain(count, runOf)) },
    references: { [HAND]: handWrittenChain(count, runOf) },
  }));

const calling = (method) => (chain) => () => chain[method]();

/** A run that calls `method` with each of two values in turn, and then replays. */
const changing = (method, first, second) => (chain) => {
  const next = alternating(first, second);
  return () => {
    chain[method](next());
    chain.submit();
  };
};

export const UPDATE_FEATURES = [
  onChain('launches', 'submit steps one at a time', calling('launch')),
  onChain('replay', 'replay steps', calling('submit')),
  onChain('set', 'set a param that every step takes, and replay', changing('set', 2, 1)),
  onChain('update-node-value', "change one step's value, and replay", changing('updateValue', 20, 1)),
  onChain(
    'update-node-buffer',
    "change one step's buffer, and replay",
    changing('updateBuffer', THIRD, SECOND),
  ),
  onChain('update-node-enabled', 'turn one step off or on, and replay', changing('enable', false, true)),
  onChain(
    'update-graph',
    'build steps on another buffer, adopt them, and replay',
    changing('updateGraph', THIRD, SECOND),
  ),
  onChain('finalize', 'build, finalize and run steps like some before', calling('finalize')),
  onChain('finalize-new', 'the same, with sizes that need a new plan', calling('finalizeNew'), false),
];
