import { expect } from 'chai';
import { fill, hostTask, init, KernelGraphError } from 'kernelgraph';
import { attempt, callsOn, placesIn, thingsOf } from './support/calls.js';
import { errorOf, expectContents, expectFailure, expectNoFaults, expectUsable } from './support/expect.js';
import { ownRuntime } from './support/runtime.js';

const codeOf = (error) => (error instanceof KernelGraphError ? error.code : `${error ?? 'no error'}`);

/** The ways to use a command that a call makes. */
const usesOn = (runtime) => [(command) => runtime.submit(command), (command) => runtime.graph().add(command)];

describe('every call', () => {
  it("refuses another runtime's things, in every place", async () => {
    const [ours, theirs] = await Promise.all([thingsOf(await ownRuntime()), thingsOf(await ownRuntime())]);
    const twins = new Map(Object.keys(ours).map((name) => [ours[name], theirs[name]]));
    twins.set(ours.recorded.node, theirs.recorded.node);
    // Only the GPU can tell whose a GPUBuffer or a GPUTexture is, so those fail later.
    for (const plain of [ours.step, ours.sizes, ours.theirs, ours.picture]) twins.delete(plain);
    const [faults, calls] = [[], callsOn(ours)];
    let tried = 0;
    async function check(entry, args, description, runtime = ours.gpu) {
      for (const use of usesOn(runtime)) {
        const code = codeOf(await errorOf(() => attempt(entry, use, args)));
        if (code !== 'foreign') faults.push(`${entry.name} with ${description}: ${code}`);
        tried++;
      }
    }
    for (const entry of calls) {
      for (const { path, value, put } of placesIn(entry.args)) {
        if (twins.has(value)) await check(entry, put(twins.get(value)), `theirs at ${path}`);
      }
      if (entry.makesCommand && entry.name !== 'empty') {
        await check(entry, entry.args, 'their runtime', theirs.gpu);
      }
    }
    expectNoFaults(faults);
    expect(tried).to.be.above(100);
    await Promise.all([ours.gpu, theirs.gpu].map(expectUsable));
  });

  it('refuses a disposed buffer or executable, in every place', async () => {
    const things = await thingsOf(await ownRuntime());
    const faults = [];
    for (const entry of callsOn(things)) {
      for (const { path, value, put } of placesIn(entry.args)) {
        if (!value?.dispose) continue;
        const gone = value.shape ? things.gpu.buffer(value.type, value.shape) : await things.graph.finalize();
        gone.dispose();
        // A graph or a slice may hold it, so long as nothing runs.
        const use = async () => {
          const result = await attempt(entry, (command) => things.gpu.submit(command), put(gone));
          await result?.read?.();
          if (entry.name.startsWith('executable')) things.gpu.submit(things.executable);
        };
        const code = codeOf(await errorOf(use));
        if (code !== 'disposed') faults.push(`${entry.name} at ${path}: ${code}`);
      }
    }
    expectNoFaults(faults);
    await expectUsable(things.gpu);
  });

  const ENDINGS = {
    'device-lost': (runtime) => (runtime.device.destroy(), runtime.lost),
    disposed: (runtime) => runtime.dispose(),
  };
  // These only describe, and need no device.
  const HARMLESS =
    /^(node\.|gpu\.(memoryUsed|tuning|graph|param)|\w+\.(slice|view|region|add|addEdge|temp|clone|toDot|nodes|roots|leaves)$)/;
  for (const [expected, end] of Object.entries(ENDINGS)) {
    it(`that needs the device throws '${expected}' once it is`, async () => {
      const things = await thingsOf(await ownRuntime());
      const [faults, calls] = [[], callsOn(things)];
      await end(things.gpu);
      for (const entry of calls) {
        const error = await errorOf(() => attempt(entry, usesOn(things.gpu)[0]));
        if (codeOf(error) !== expected && (error || !HARMLESS.test(entry.name))) {
          faults.push(`${entry.name}: ${codeOf(error)}`);
        }
      }
      expectNoFaults(faults);
      for (const resource of [things.x, things.executable, things.gpu]) resource.dispose();
    });
  }
});

describe('inside a host task', () => {
  const WAITS = /\.(read|map|finish|done|profile)$/;
  const moments = {
    'that is synchronous': (act) => act,
    'before its first await': (act) => async () => void (await act()),
    'after its first await': (act) => async () => void (await null, await act()),
  };
  let gpu, things;

  before(async () => {
    gpu = await init();
    things = await thingsOf(gpu);
  });

  after(() => gpu.dispose());

  it('a wait that is refused leaves the event fit to be waited for', async () => {
    gpu.submit(hostTask(() => errorOf(() => later.done)));
    const later = gpu.submit(fill(things.y, 3));
    await gpu.finish();
    await later.done;
    await expectContents([things.y, 3]);
  });

  for (const [moment, taskOf] of Object.entries(moments)) {
    it(`${moment}, every call works or is refused`, async () => {
      const faults = [];
      const isLate = moment.startsWith('after');
      for (const entry of callsOn(things).filter(({ name }) => !(isLate && WAITS.test(name)))) {
        const task = taskOf(() => attempt(entry, usesOn(gpu)[0]));
        const buffers = { reads: [things.y], writes: [things.x] };
        const error = await errorOf(() => gpu.submit(hostTask(task, buffers)).done);
        const isRefusal = error?.cause instanceof KernelGraphError && /host task/.test(error.cause.message);
        const mayRefuse = WAITS.test(entry.name) || entry.name.endsWith('.write');
        if (error ? !(isRefusal && mayRefuse) : WAITS.test(entry.name))
          faults.push(`${entry.name}: ${error}`);
        await errorOf(() => gpu.finish());
        for (const marked of [things.x, things.y]) marked.write([0, 0, 0, 0]);
      }
      expectNoFaults(faults);
    });

    it(`${moment}, its own buffers, executable and runtime may be disposed`, async () => {
      const own = await ownRuntime();
      const [x, graph] = [own.buffer('i32', 2), own.graph()];
      const dispose = taskOf(() => [x, executable, own].forEach((resource) => resource.dispose()));
      graph.add(fill(x, 1));
      graph.add(hostTask((array) => (array[1]++, dispose()), { writes: [x] }));
      graph.add(fill(x.slice(0, 1), 5));
      const executable = await graph.finalize();
      await Promise.all([own.submit(executable).done, expectContents([x, [5, 2]]), own.lost]);
      await expectFailure('disposed', () => x.read());
    });

    it(`${moment}, another runtime may be waited for`, async () => {
      const other = await ownRuntime();
      await gpu.submit(hostTask(taskOf(() => expectUsable(other)))).done;
    });
  }
});
