import { expect } from 'chai';
import { copy, fill, KernelGraphError } from 'kernelgraph';
import { ACTIVITIES } from './support/activities.js';
import { errorOf, expectFailure, expectNoFaults, expectThrow, expectUsable } from './support/expect.js';
import { intercepting, withoutRoom } from './support/intercept.js';
import { ownRuntime } from './support/runtime.js';

const isShortage = (error) =>
  error instanceof KernelGraphError && error.code === 'gpu' && /out of memory/.test(error.message);

describe('with the GPU out of memory', () => {
  /** Refuses one allocation of the activity, and then does it again with room. Gives what is in use then. */
  async function refuseAllocation(chosen, prepare, faults) {
    const gpu = await ownRuntime();
    const start = await prepare(gpu);
    let [count, refused] = [0];
    const isRefused = (descriptor) => count++ === chosen && (refused = descriptor);
    const error = await withoutRoom(gpu.device, isRefused, () => errorOf(start));
    if (!refused) {
      expect(error).to.equal(undefined);
      return { isPastLast: true, used: gpu.memoryUsed };
    }
    const note = (text) =>
      faults.push(`allocation ${chosen} (${refused.size} bytes, usage ${refused.usage}): ${text}`);
    if (error && !isShortage(error)) note(`unnamed: [${error.code}] ${error}`);
    await errorOf(() => gpu.finish());
    const later = (await errorOf(start)) ?? (await errorOf(() => expectUsable(gpu)));
    if (later) note(`lasting: [${later.code}] ${later}`);
    return { used: gpu.memoryUsed };
  }

  for (const [activity, prepare] of Object.entries(ACTIVITIES).filter(
    ([name]) => !name.startsWith('compiling'),
  )) {
    it(`${activity} is right or fails by name at each allocation, and works once there is room`, async () => {
      const [faults, outcomes] = [[], []];
      while (!outcomes.at(-1)?.isPastLast)
        outcomes.push(await refuseAllocation(outcomes.length, prepare, faults));
      expectNoFaults(faults);
      expect(outcomes.length).to.be.above(1);
      for (const { used } of outcomes) expect(used, 'memoryUsed').to.equal(outcomes.at(-1).used);
    });
  }

  for (const [size, length] of Object.entries({ small: 2 ** 12, large: 2 ** 23 })) {
    it(`a ${size} buffer past the cap says so at each use, and its memory is counted until it is disposed`, async () => {
      const gpu = await ownRuntime();
      const [y, isPastCap] = [gpu.buffer('i32', 2), (descriptor) => descriptor.size >= 4 * length];
      const before = gpu.memoryUsed;
      const x = await withoutRoom(gpu.device, isPastCap, () => gpu.buffer('i32', length, { label: 'vast' }));
      await expectFailure('gpu', () => gpu.finish(), 'out of memory');
      await expectFailure('gpu', () => x.slice(0, 2).read(), 'vast', 'out of memory');
      await expectFailure('gpu', () => gpu.submit(copy(x.slice(0, 2), y)).done, 'out of memory');
      await expectFailure('gpu', () => gpu.submit(fill(x, 1)).done, 'out of memory');
      await expectFailure('gpu', () => x.slice(0, 2).read(), 'out of memory');
      x.dispose();
      expect(gpu.memoryUsed).to.equal(before);
      await expectUsable(gpu);
    });
  }

  it('an upload goes on if the browser cannot map memory for it', async () => {
    const gpu = await ownRuntime();
    const refuseMapped = (original, [descriptor]) => {
      if (descriptor.mappedAtCreation) throw new RangeError('the size is too large for the implementation');
      return original(descriptor);
    };
    await intercepting(
      GPUDevice.prototype,
      ['createBuffer'],
      refuseMapped,
      ACTIVITIES['a large upload'](gpu),
    );
  });
});

describe("past the adapter's limit", () => {
  it('a buffer or a temp of any type or shape is refused, and takes no memory', async () => {
    const gpu = await ownRuntime();
    const { bufferBytes } = gpu.limits;
    const sizes = [
      ['u8', bufferBytes + 1],
      ['vec3f', Math.floor(bufferBytes / 16) + 1],
      ['mat4x4f', 2 ** 26],
      ['u32', [2 ** 16, 2 ** 16]],
      ['u64', [2 ** 31, 2 ** 31, 2 ** 31]],
    ];
    for (const [type, shape] of sizes) {
      expectThrow('limit', () => gpu.buffer(type, shape));
      expectThrow('limit', () => gpu.graph().temp(type, shape));
    }
    expect(gpu.memoryUsed).to.equal(0);
    await expectUsable(gpu);
  });
});
