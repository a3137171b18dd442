import { expect } from 'chai';
import { hostTask, init, KernelGraphError } from 'kernelgraph';
import { HANG_SECONDS, withTimeLimit } from '../../scripts/page/time-limit.js';
import { Random } from '../random/random.js';
import { ACTIVITIES } from './support/activities.js';
import { errorOf, expectFailure, expectNoFaults, expectThrow, expectUsable } from './support/expect.js';
import { intercepting } from './support/intercept.js';
import { ownRuntime } from './support/runtime.js';

const random = new Random(testOptions.seed ?? 1);

// Between two of these, nothing that happens to the device can show.
const QUESTIONS = [
  [GPUDevice.prototype, ['popErrorScope', 'createComputePipelineAsync']],
  [GPUQueue.prototype, ['onSubmittedWorkDone']],
  [GPUBuffer.prototype, ['mapAsync']],
];

/** Runs `action`, and calls `tick` whenever the browser has been asked something and whenever it answers. */
function ticking(tick, action) {
  const wrap = (original, args) => (queueMicrotask(tick), original(...args).finally(tick));
  const nest =
    (inner, [prototype, methods]) =>
    () =>
      intercepting(prototype, methods, wrap, inner);
  return QUESTIONS.reduce(nest, action)();
}

/** A runtime that lists the buffers and executables that it makes. */
async function listingRuntime() {
  const [gpu, made] = [await ownRuntime(), []];
  const note = (resource) => (made.push(resource), resource);
  const [buffer, graph] = [gpu.buffer.bind(gpu), gpu.graph.bind(gpu)];
  gpu.buffer = (...args) => note(buffer(...args));
  gpu.graph = () => {
    const fresh = graph();
    const finalize = fresh.finalize.bind(fresh);
    return Object.assign(fresh, { finalize: (options) => finalize(options).then(note) });
  };
  return { gpu, made };
}

const runtimeEnding = (code, end) => ({
  code,
  end,
  async expectAfter(gpu) {
    expect((await gpu.lost).code).to.be.oneOf([code, 'device-lost']);
    expectThrow(code, () => gpu.buffer('i32', 1));
  },
});

const ENDINGS = {
  'the device is lost': runtimeEnding('device-lost', (gpu) => gpu.device.destroy()),
  'the runtime is disposed': runtimeEnding('disposed', (gpu) => gpu.dispose()),
  'every buffer and executable is disposed': {
    code: 'disposed',
    end: (_, made) => made.forEach((resource) => resource.dispose()),
    async expectAfter(gpu) {
      await gpu.finish();
      expect(gpu.memoryUsed).to.equal(0);
      gpu.dispose();
    },
  },
};

for (const [ending, { code, end, expectAfter }] of Object.entries(ENDINGS)) {
  /** Strikes a new runtime at that tick of the activities, and after them. Gives the ticks that there were. */
  async function endAt(moment, activities, faults) {
    const { gpu, made } = await listingRuntime();
    const starts = await Promise.all(activities.map(([, prepare]) => prepare(gpu)));
    await gpu.finish();
    let ticks = 0;
    const watch = async (start, place) => {
      const error = await errorOf(() => withTimeLimit(HANG_SECONDS, start()));
      if (error && !(error instanceof KernelGraphError && error.code === code && ticks > moment)) {
        faults.push(`${activities[place][0]}, at tick ${moment}: [${error.code}] ${error}`);
      }
    };
    await ticking(
      () => ticks++ === moment && end(gpu, made),
      () => Promise.all(starts.map(watch)),
    );
    end(gpu, made);
    await expectAfter(gpu);
    return ticks;
  }

  /** Tries the first moment and one that the seed picks, or with `--set faults=full` all of them. */
  async function sweep(activities) {
    const faults = [];
    const ticks = await endAt(Infinity, activities, faults);
    const moments = testOptions.faults === 'full' ? Array(ticks).keys() : [0, random.between(1, ticks - 1)];
    for (const moment of moments) await endAt(moment, activities, faults);
    expect(ticks).to.be.above(0);
    expectNoFaults(faults);
  }

  describe(`when ${ending}`, function () {
    this.timeout(2 * this.timeout());

    for (const activity of Object.entries(ACTIVITIES)) {
      it(`during ${activity[0]}, each promise gives the right result or '${code}'`, () => sweep([activity]));
    }

    it('during all of those at once, the same holds, and a new runtime works', async () => {
      await sweep(Object.entries(ACTIVITIES));
      await expectUsable(await ownRuntime());
    });
  });
}

describe('a device that is lost', () => {
  it('inside a host task that never ends leaves nobody waiting', async () => {
    const gpu = await ownRuntime();
    const [x, executable] = [gpu.buffer('i32', 1), await gpu.graph().finalize()];
    const task = () => (gpu.device.destroy(), new Promise(() => {}));
    const { done } = gpu.submit(hostTask(task, { writes: [x] }));
    const waits = [done, x.read(), x.map(), executable.profile(), gpu.submit(executable).done, gpu.finish()];
    const refusals = waits.map((wait) => expectFailure('device-lost', () => wait));
    await withTimeLimit(HANG_SECONDS, Promise.all(refusals));
  });

  it('before init has returned gives a runtime that says so', async () => {
    const lose = async (original, args) => {
      const device = await original(...args);
      device.destroy();
      return device;
    };
    const gpu = await intercepting(GPUAdapter.prototype, ['requestDevice'], lose, init);
    expect((await gpu.lost).code).to.equal('device-lost');
    expectThrow('device-lost', () => gpu.buffer('i32', 1));
  });

  it('before it is granted fails init, and the next one works', async () => {
    const refuse = () => Promise.reject(new DOMException('no device', 'OperationError'));
    await intercepting(GPUAdapter.prototype, ['requestDevice'], refuse, () =>
      expectFailure('no-webgpu', init),
    );
    await expectUsable(await ownRuntime());
  });
});
