import { expect } from 'chai';
import { fill, hostTask } from 'kernelgraph';
import { expectContents, expectFailure } from './support/expect.js';
import { compile } from './support/graphs.js';
import { intercepting } from './support/intercept.js';
import { gpu, ints } from './support/runtime.js';

const pause = () => new Promise((resolve) => setTimeout(resolve, 1));

/** Runs `action` with a hand on the runtime's patience: `runOut()` ends each wait of 30 s that has begun. */
function withPatience(action) {
  const timers = [];
  const hold = (original, [callback, time]) =>
    time === 30_000 ? timers.push(callback) : original(callback, time);
  async function runOut() {
    await pause();
    for (const fire of timers.splice(0)) fire();
  }
  const { setTimeout } = globalThis;
  const wrap = (_, args) => hold(setTimeout.bind(globalThis), args);
  return intercepting(globalThis, ['setTimeout'], wrap, () => action(runOut));
}

describe('a host task that waits for its runtime after an await', () => {
  const WAITS = {
    read: ({ x }) => x.read(),
    map: ({ x }) => x.map(),
    finish: () => gpu.finish(),
    'a later event': ({ x }) => gpu.submit(fill(x, 7)).done,
    profile: ({ executable }) => executable.profile(),
  };
  const WAYS = {
    directly: (wait) => pause().then(wait),
    'through a timer': (wait) => new Promise((resolve) => setTimeout(() => resolve(wait()))),
  };
  for (const [name, wait] of Object.entries(WAITS)) {
    for (const [way, later] of Object.entries(WAYS)) {
      it(`fails, and does not hang: ${name}, ${way}`, async () => {
        const [x, hasWaited] = [ints(7), Promise.withResolvers()];
        const things = { x, executable: await compile([fill(x, 7)]) };
        await withPatience(async (runOut) => {
          const task = hostTask(() => later(() => (hasWaited.resolve(), wait(things))));
          const failure = expectFailure('host-task', () => gpu.submit(task).done, 'host task');
          await hasWaited.promise.then(runOut);
          await failure;
        });
        await expectContents([x, [7]]);
      });
    }
  }

  if (globalThis.chrome) {
    it('is refused at once where the stack shows the task', async () => {
      const x = ints(7);
      async function helper() {
        await pause();
        return await x.read();
      }
      const error = await expectFailure('host-task', () => gpu.submit(hostTask(helper)).done, 'cannot read');
      expect(error.cause.code).to.equal('argument');
    });
  }

  it('is refused its own event, though someone else is waiting for that', async () => {
    const event = gpu.submit(hostTask(() => event.done));
    await expectFailure('host-task', () => event.done, 'cannot read');
  });

  it('may wait for an event from before it', async () => {
    const x = ints(0);
    const earlier = gpu.submit(fill(x, 1));
    async function task(values) {
      await pause();
      await earlier.done;
      values[0] += 1;
    }
    await gpu.submit(hostTask(task, { writes: [x] })).done;
    await expectContents([x, [2]]);
  });
});

describe('a wait behind a slow host task', () => {
  it('is given up only if it began while the task ran, and the work goes on', async () => {
    const [x, start, end] = [ints(0), Promise.withResolvers(), Promise.withResolvers()];
    await withPatience(async (runOut) => {
      const early = gpu.submit(hostTask(() => (start.resolve(), end.promise))).done;
      await start.promise;
      const event = gpu.submit(fill(x, 5));
      await Promise.all([expectFailure('host-task', () => event.done, 30), runOut()]);
      end.resolve();
      await Promise.all([early, event.done]);
    });
    await expectContents([x, [5]]);
  });
});
