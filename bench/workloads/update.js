import { withKernelgraph } from '../contenders/kernelgraph.js';
import { byHand } from '../contenders/webgpu.js';
import { alternating } from '../harness/data.js';
import { pipelinesMadeBy } from '../harness/probes.js';
import { fasterThan } from '../harness/targets.js';
import { carefulChain, chainOf, kernelgraphChain, runOnCpu, TOLERANCE } from '../shared/pointwise.js';

/** Makes a contender call `update` before each run, and fail if anything is compiled from now on. */
function updating(contender, device, update) {
  const before = pipelinesMadeBy(device);
  return {
    ...contender,
    run() {
      update();
      contender.run();
    },
    figures() {
      const compiled = pipelinesMadeBy(device) - before;
      if (compiled > 0) throw new Error(`The updates compiled ${compiled} pipelines.`);
      return { ...contender.figures(), compiled };
    },
  };
}

const updateRow = (name, work, expected, contenders) => ({
  name: `update-${name}`,
  work,
  expected,
  tolerance: TOLERANCE,
  contenders,
  targets: [fasterThan('careful', 2)],
});

/** A row that changes the values of `count` steps, from `first` on. */
function valuesRow(name, { start, steps, work }, first, count) {
  const original = steps.slice(first, first + count);
  const changed = original.map((step) => ({ ...step, a: step.a + 100 }));
  const newValues = () => alternating(...[changed, original].map((some) => some.map(({ a }) => a)));
  const expected = () => runOnCpu(start, steps.toSpliced(first, count, ...changed));
  return updateRow(name, `change ${name} of the values of ${work}, then replay`, expected, {
    kernelgraph: withKernelgraph(async (kit) => {
      const withParams = steps.map(({ name, a }) => ({ name, a: kit.gpu.param(a) }));
      const contender = await kernelgraphChain(kit, { start, steps: withParams });
      const next = newValues();
      return updating(contender, kit.gpu.device, () =>
        next().forEach((value, index) => contender.exec.set(withParams[first + index].a, value)),
      );
    }),
    careful: byHand(async (webgpu) => {
      const contender = await carefulChain(webgpu, { start, steps });
      const next = newValues();
      return updating(contender, webgpu.device, () => contender.uniforms.write(next(), first));
    }),
  });
}

function buffersRow(chain) {
  const otherStart = chain.start.toReversed();
  return updateRow(
    'buffers',
    `swap the buffer of ${chain.work}, then replay`,
    () => runOnCpu(otherStart, chain.steps),
    {
      kernelgraph: withKernelgraph(async (kit) => {
        const contender = await kernelgraphChain(kit, chain);
        const buffers = [kit.buffer(otherStart), kit.buffer(chain.start)];
        const next = alternating(...buffers.map((values) => kit.graphOf(contender.commandsOn(values))));
        const onOther = { ...contender, ...kit.reading(buffers[0]) };
        return updating(onOther, kit.gpu.device, () => contender.exec.update(next()));
      }),
      // With bind groups made ahead for both buffers, a swap costs nothing.
      careful: byHand(async (webgpu) => {
        const { dispatchesOn, figures } = await carefulChain(webgpu, chain);
        const buffers = [webgpu.buffer(otherStart), webgpu.buffer(chain.start)];
        const next = alternating(...buffers.map((values) => dispatchesOn(() => values)));
        return { ...webgpu.reading(buffers[0]), run: () => webgpu.submit(next()), figures };
      }),
    },
  );
}

export function updateRows(settings) {
  const chain = chainOf(settings);
  const count = chain.steps.length;
  return [valuesRow('one', chain, count / 2, 1), valuesRow('all', chain, 0, count), buffersRow(chain)];
}
