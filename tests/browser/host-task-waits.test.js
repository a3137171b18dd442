import { expect } from 'chai';
import { fill, hostTask } from 'kernelgraph';
import { expectContents, expectFailure, expectMentions } from './support/expect.js';
import { compile } from './support/graphs.js';
import { intercepting } from './support/intercept.js';
import { gpu, ints, ownRuntime, word } from './support/runtime.js';

const pause = () => new Promise((resolve) => setTimeout(resolve, 1));

/** Runs `action` with a clock for the timers of a second or more. `pass(seconds)` moves it, and gives the warnings. */
function withClock(action) {
  const [timers, warnings] = [new Set(), []];
  const { setTimeout: realSet, clearTimeout: realClear } = globalThis;
  let now = 0;
  const standIns = {
    setTimeout(callback, time, ...rest) {
      if (!(time >= 1000)) return realSet(callback, time, ...rest);
      const timer = { callback, due: now + time };
      timers.add(timer);
      return timer;
    },
    clearTimeout: (timer) => timers.delete(timer) || realClear(timer),
  };
  async function pass(seconds) {
    now += 1000 * seconds;
    for (const timer of timers) if (timer.due <= now && timers.delete(timer)) timer.callback();
    await pause();
    return warnings.splice(0);
  }
  const useStandIn = (_, args, name) => standIns[name](...args);
  const noteWarning = (_, [text]) => warnings.push(text);
  return intercepting(globalThis, Object.keys(standIns), useStandIn, () =>
    intercepting(console, ['warn'], noteWarning, () => action(pass)),
  );
}

function slowTask() {
  const [start, end] = [Promise.withResolvers(), Promise.withResolvers()];
  const fetchTiles = () => (start.resolve(), end.promise);
  return { command: hostTask(fetchTiles), started: start.promise, end: end.resolve };
}

describe('a host task that waits for its runtime', () => {
  it('after an await is named in a warning, by its source if it has no name', async () => {
    const [own, hasWaited] = [await ownRuntime(), Promise.withResolvers()];
    const x = own.buffer('i32', 1);
    await withClock(async (pass) => {
      own.submit(hostTask(() => pause().then(() => (hasWaited.resolve(), x.read()))));
      await hasWaited.promise;
      const warnings = await pass(10);
      expect(warnings).to.have.length(1);
      expectMentions(warnings[0], 'host task', /\(\) => pause/, 'reads');
    });
    own.device.destroy();
  });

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
  const WAITS = {
    read: ({ x }) => x.read(),
    'a read up to a count': ({ x }) => x.slice(0, word(1)).read(),
    map: ({ x }) => x.map(),
    finish: () => gpu.finish(),
    'a later event': ({ x }) => gpu.submit(fill(x, 7)).done,
    "the task's event": ({ event }) => event.done,
    profile: ({ executable }) => executable.profile(),
  };
  for (const [name, wait] of Object.entries(WAITS)) {
    it(`logs one warning after 10 s, and goes on: ${name}`, async () => {
      const [x, task] = [ints(7), slowTask()];
      const executable = await compile([fill(x, 7)]);
      await withClock(async (pass) => {
        const event = gpu.submit(task.command);
        await task.started;
        expect(await pass(60)).to.deep.equal([]);
        const waiting = wait({ x, event, executable });
        expect(await pass(9)).to.deep.equal([]);
        const warnings = await pass(1);
        expect(warnings).to.have.length(1);
        expectMentions(warnings[0], 'fetchTiles', '10 s');
        expect(await pass(3600)).to.deep.equal([]);
        task.end();
        await waiting;
      });
      await expectContents([x, [7]]);
    });
  }

  it('has a time of its own, which starts again with each task', async () => {
    const [x, quick, slow, last] = [ints(5), slowTask(), slowTask(), slowTask()];
    const graph = gpu.graph();
    graph.add(quick.command);
    graph.add(slow.command, { label: 'loader' });
    graph.add(last.command);
    await withClock(async (pass) => {
      const earlier = gpu.submit(fill(x, 5));
      gpu.submit(graph);
      const reads = [x.read()];
      await quick.started;
      expect(await pass(9)).to.deep.equal([]);
      quick.end();
      await slow.started;
      expect(await pass(6)).to.deep.equal([]);
      reads.push(x.read());
      await earlier.done;
      for (const seconds of [4, 6]) {
        const warnings = await pass(seconds);
        expect(warnings).to.have.length(1);
        expectMentions(warnings[0], 'loader');
      }
      slow.end();
      await last.started;
      expect(await pass(60)).to.deep.equal([]);
      last.end();
      for (const read of reads) expect([...(await read)]).to.deep.equal([5]);
    });
  });
});
