// Contenders and data for the rows in which the host takes part.
import { withKernelgraph } from '../contenders/kernelgraph.js';
import { inRust } from '../contenders/rust.js';
import { byHand } from '../contenders/webgpu.js';
import { lengthOf } from '../harness/data.js';
import { HAND } from './feature.js';
import { ourBuffer, plainBuffer, sample, sampleOurs, samplePlaces } from './memory.js';

// A smaller upload is not waited for, because the wait would be all that is timed.
export const isAwaited = (length) => length >= 10_000;

export const sampled = (array) => samplePlaces(array.length).map((place) => array[place]);

export function ramp(length) {
  const data = new Float32Array(length);
  for (let i = 0; i < length; i++) data[i] = 1 + (i % 65521);
  return data;
}

/** A contender whose run gives its result. */
export function returning(run, numbers = sampled) {
  let latest;
  return { run: async () => (latest = await run()), finish() {}, result: () => numbers(latest) };
}

/** `ours(buffer, kit)` and `hand(buffer, webgpu)` get a seeded buffer, and give a function that reads it. */
export const reads = (layout, ours, hand, numbers) => ({
  ours: {
    kernelgraph: withKernelgraph(async (kit) =>
      returning(await ours(await ourBuffer(kit, layout), kit), numbers),
    ),
  },
  references: {
    [HAND]: byHand(async (webgpu) =>
      returning(await hand(await plainBuffer(webgpu, layout), webgpu), numbers),
    ),
  },
});

/** The same for functions that write the buffer. */
export function writes(layout, ours, hand, awaited = isAwaited(lengthOf(layout.shape))) {
  const running = (write, wait) => () => write() ?? (awaited ? wait() : undefined);
  const kernelgraph = withKernelgraph(async (kit) => {
    const buffer = await ourBuffer(kit, layout);
    const run = running(await ours(buffer, kit), () => kit.gpu.finish());
    return { ...kit.reading(buffer), run, result: () => sampleOurs(kit, buffer, layout) };
  });
  const handWritten = byHand(async (webgpu, defer) => {
    const buffer = await plainBuffer(webgpu, layout);
    const run = running(await hand(buffer, webgpu, defer), () => webgpu.device.queue.onSubmittedWorkDone());
    return { ...webgpu.reading(buffer), run, result: () => sample(webgpu, buffer, layout) };
  });
  return { ours: { kernelgraph }, references: { [HAND]: handWritten } };
}

/** Adds a Rust contender, which holds `makeData()` and a buffer. `contenderOf(floats, gpu)` gives its `run`. */
export function withRust(row, length, makeData, contenderOf) {
  const rust = inRust((gpu, defer) => {
    const floats = gpu.floats(makeData());
    defer(() => floats.dispose());
    async function result() {
      await floats.read();
      return samplePlaces(length).map((place) => floats.at(place));
    }
    return { finish: () => gpu.finish(), ...contenderOf(floats, gpu), result };
  });
  return { ...row, ours: { ...row.ours, ...rust } };
}
