// A row that times one of the library's commands beside the same call of each peer.
//
// A problem has:
//   name, work   as a row has
//   inputs       by name, each with a `type`, a `shape` and `make()`, which gives its data
//   output       its `type` and `shape`
//   valueAt      takes the inputs' data by name, and gives the function from a place in the output to its number
//   command      takes the buffers by name, with the output as `to`
//   luma, jax, tensorFlow   the peers' calls, where they have one
//   repeats      the commands of one run. Short ones take several, or the browser's submit is all that shows
import { withKernelgraph } from '../contenders/kernelgraph.js';
import { withLuma } from '../contenders/luma.js';
import { withJax, withTensorFlow } from '../contenders/tensors.js';
import { lengthOf, mapValues, randomFloats, times } from '../harness/data.js';
import { fasterThan } from '../harness/targets.js';

const SAMPLES = 61;

const numbersIn = ({ type, shape }) => lengthOf(shape) * (type === 'vec2f' ? 2 : 1);

/** An input of numbers in [0, 1). */
export function randomInput(type, shape, seed) {
  return { type, shape, make: () => randomFloats(numbersIn({ type, shape }), seed) };
}

/** jax-js has real and imaginary parts in separate tensors. */
function asTensors({ type, shape }, data) {
  if (type !== 'vec2f') return [{ shape, data }];
  const part = (first) => new Float32Array(data.length / 2).map((_, i) => data[2 * i + first]);
  return [0, 1].map((first) => ({ shape, data: part(first) }));
}

export function libraryRow({
  name,
  work,
  inputs,
  output,
  valueAt,
  command,
  luma,
  jax,
  tensorFlow,
  repeats = 1,
}) {
  let made;
  const data = () => (made ??= mapValues(inputs, ({ make }) => make()));
  const tensors = () => Object.keys(inputs).flatMap((name) => asTensors(inputs[name], data()[name]));
  const places = times(SAMPLES, (sample) => Math.round((sample * (numbersIn(output) - 1)) / (SAMPLES - 1)));

  /** The result may be in several parts, which take the places in turn. */
  const sampled = (setUp) => async (defer) => {
    const contender = await setUp(defer);
    const at = (parts, place) => parts[place % parts.length][Math.floor(place / parts.length)];
    return {
      ...contender,
      result: () => contender.result().then((parts) => places.map((place) => at(parts, place))),
    };
  };

  const kernelgraph = withKernelgraph(async ({ buffer, replay }) => {
    const buffers = mapValues(inputs, ({ type, shape }, name) => buffer(data()[name], { type, shape }));
    const to = buffer(output.type, output.shape);
    const contender = await replay([command({ ...buffers, to })], to, undefined, repeats);
    return { ...contender, result: () => to.read().then((all) => places.map((place) => all[place])) };
  });

  const inLuma = withLuma(async ({ primitives, webgpu, array, runnerOf }) => {
    const views = mapValues(
      inputs,
      (input, name) => array(name, input.type, lengthOf(input.shape), data()[name]).view,
    );
    const to = array('to', output.type, lengthOf(output.shape));
    return {
      ...webgpu.reading(to.handle),
      run: await runnerOf(luma(primitives, { ...views, to: to.view }), [], repeats),
      result: async () => [await webgpu.read(to.handle, output.type === 'u32' ? Uint32Array : Float32Array)],
    };
  });

  const peers = {
    ...(luma && { 'luma.gl': sampled(inLuma) }),
    ...(jax && { 'jax-js': sampled((defer) => withJax(tensors(), jax, repeats)(defer)) }),
    ...(tensorFlow && {
      'TensorFlow.js': sampled((defer) => withTensorFlow(tensors(), tensorFlow, repeats)(defer)),
    }),
  };
  return {
    name,
    work: repeats > 1 ? `${work}, ${repeats} times` : work,
    expected: () => places.map(valueAt(data())),
    tolerance: { relative: output.type === 'u32' ? 0 : 1e-3 },
    contenders: { kernelgraph },
    peers,
    targets: Object.keys(peers).map((peer) => fasterThan(peer, 1.5)),
    cleanUp: () => (made = undefined),
  };
}
