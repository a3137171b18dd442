import { expect } from 'chai';
import { copy, fill, hostTask, loop, repeat, when } from 'kernelgraph';
import { WIDE, ramp, sum } from './support/data.js';
import { expectContents, expectFailure, expectNodes, expectThrow } from './support/expect.js';
import { compile, graphOf, itEagerlyAndInGraphs, itInEveryMode, replay, run } from './support/graphs.js';
import { addInto, addValue, affine, appendDigit } from './support/kernels.js';
import { buffer, gpu, ints, kernel, ownRuntime } from './support/runtime.js';

const appendOnHost = (v, k) => hostTask((array) => void (array[0] = 10 * array[0] + k), { writes: [v] });

/** A task that has `started`, and stays unfinished until `release()`. */
function heldTask(writes = []) {
  const [start, end] = [Promise.withResolvers(), Promise.withResolvers()];
  const command = hostTask(() => (start.resolve(), end.promise), { writes });
  return { command, started: start.promise, release: end.resolve };
}

describe('host tasks', () => {
  itEagerlyAndInGraphs(
    'take their reads and then their writes, with the contents so far',
    async (perform) => {
      const [x, bytes, y] = [buffer(ramp(WIDE)), buffer(Uint8Array.of(1, 2, 3)), ints(5, 6)];
      const task = async (xs, small, ys) => {
        await null;
        ys[1] = xs.at(-1) + sum(small);
        xs.fill(0);
      };
      await perform([addValue(x, 1), hostTask(task, { reads: [x, bytes], writes: [y] }), addValue(y, 1)]);
      await expectContents([y, [6, WIDE + 7]], [x, (i) => i + 1]);
    },
  );

  itEagerlyAndInGraphs('work on regions, odd slices, vectors and structs', async (perform) => {
    const { types } = await kernel(
      'struct Body { at: vec3f, tag: u8 } @kernel fn tag(b: array<Body>) { b[0].tag = 1; }',
    );
    const [grid, bytes] = [buffer(ramp(12), { shape: [4, 3] }), buffer(ramp(7, Uint8Array))];
    const [points, bodies] = [buffer('vec3f', 2), buffer([{ at: [1, 2, 3], tag: 4 }], { type: types.Body })];
    const task = (box, odd, vectors, objects) => {
      box.reverse();
      odd.fill(9);
      vectors.set(objects[0].at, 3);
      objects[0].tag++;
    };
    await perform([
      hostTask(task, { writes: [grid.region([1, 1], [2, 2]), bytes.slice(1, 6), points, bodies] }),
    ]);
    await expectContents(
      [grid, [0, 1, 2, 3, 4, 10, 9, 7, 8, 6, 5, 11]],
      [bytes, [0, 9, 9, 9, 9, 9, 6]],
      [points, [0, 0, 0, 1, 2, 3]],
      [bodies, [{ at: [1, 2, 3], tag: 5 }]],
    );
  });

  itEagerlyAndInGraphs('leave host memory current when they are done', async (perform) => {
    const mine = Int32Array.of(0);
    const v = buffer(mine, { memory: 'host' });
    mine[0] = 1;
    const event = await perform([appendOnHost(v, 2), appendDigit(v, 3), appendOnHost(v, 4)]);
    await event.done;
    expect(mine[0]).to.equal(1234);
  });

  itEagerlyAndInGraphs('run in each pass of a loop, and only where a param says so', async (perform) => {
    const [v, on, off] = [ints(0), gpu.param(1), gpu.param(0)];
    await perform([
      repeat(2, [appendDigit(v, 1), appendOnHost(v, 2)]),
      when(off, appendOnHost(v, 9), appendOnHost(v, 3)),
      loop({ while: on, max: 2 }, [appendOnHost(v, 4), appendDigit(v, 5)]),
    ]);
    await expectContents([v, [121234545]]);
  });

  itInEveryMode('read and write temps, which start each run at zero', async (optimize) => {
    const [x, y] = [buffer(ramp(WIDE)), buffer('i32', WIDE)];
    const addFirst = (from, to) => to.forEach((old, i) => (to[i] = old + from[i] + 1));
    const commands = (graph) => {
      const [doubled, summed] = [graph.temp('i32', WIDE), graph.temp('i32', WIDE)];
      return [
        affine(x, doubled, 2),
        hostTask(addFirst, { reads: [doubled], writes: [summed] }),
        addInto(summed, y),
        addValue(summed, 7),
      ];
    };
    await run(commands, optimize, 2);
    await expectContents([y, (i) => 4 * i + 2]);
  });

  itInEveryMode('keep the values and buffers of a run that waits, whatever is updated', async (optimize) => {
    const [v, other, k, on, held] = [ints(0), ints(0), gpu.param(1), gpu.param(1), heldTask()];
    const commands = (target) => [held.command, when(on, appendDigit(target, k)), appendOnHost(target, 5)];
    const executable = await run(commands(v), optimize);
    await held.started;
    executable.set(k, 2);
    replay(executable).set(on, 0);
    replay(executable).update(graphOf(commands(other)));
    replay(executable).dispose();
    const check = expectContents([v, [15255]], [other, [5]]);
    v.dispose();
    held.release();
    await check;
  });

  it('hold back later work, whose data is taken at the call', async () => {
    const [v, data, order] = [ints(0), Int32Array.of(4), []];
    const held = heldTask([v]);
    gpu.submit(held.command);
    v.write(data);
    data[0] = 9;
    const later = gpu.submit(hostTask(() => order.push('later')));
    await held.started;
    order.push('released');
    held.release();
    await later.done;
    expect(order).to.deep.equal(['released', 'later']);
    await expectContents([v, [4]]);
  });

  it('get edges from their reads and writes', () => {
    const [x, y] = [ints(0), ints(0)];
    const { nodes } = graphOf([
      fill(x, 1),
      hostTask(() => {}, { reads: [x], writes: [y] }),
      copy(x, ints(0)),
      copy(y, ints(0)),
    ]);
    expect(nodes[1].type).to.equal('hostTask');
    expectNodes(nodes[1].predecessors, [nodes[0]]);
    expectNodes(nodes[1].successors, [nodes[3]]);
  });

  it('take a new function from update', async () => {
    const v = ints(0);
    const executable = await run([appendOnHost(v, 1)]);
    executable.update(graphOf([appendOnHost(v, 2)]));
    replay(executable);
    await expectContents([v, [12]]);
  });

  it('may submit work, which follows all that is already submitted', async () => {
    const v = ints(0);
    await gpu.submit([hostTask(() => void gpu.submit(appendDigit(v, 2))), appendDigit(v, 1)]).done;
    await expectContents([v, [12]]);
  });

  it('go on while a graph records', async () => {
    const [v, held, graph] = [ints(0), heldTask(), gpu.graph()];
    gpu.submit([appendOnHost(v, 1), held.command]);
    const check = expectContents([v, [1]]);
    graph.beginRecording();
    await held.started;
    held.release();
    await check.finally(() => graph.endRecording());
    expect(graph.nodes).to.deep.equal([]);
  });

  const thrown = { reason: 'any value' };
  const failures = {
    throws() {
      throw thrown;
    },
    rejects: () => Promise.reject(thrown),
  };
  for (const [fails, task] of Object.entries(failures)) {
    itEagerlyAndInGraphs(
      `one that ${fails} fails its event and marks what follows from it`,
      async (perform) => {
        const [x, y, z, apart] = [ints(1), ints(2), ints(3), ints(4)];
        const event = await perform([
          [hostTask(task, { reads: [x], writes: [y] }), addInto(y, z), addValue(apart, 1)],
        ]);
        expect((await expectFailure('host-task', () => event.done)).cause).to.equal(thrown);
        for (const marked of [y, z]) await expectFailure('host-task', () => marked.read());
        gpu.submit(fill(y, 7));
        await expectContents([x, [1]], [y, [7]], [apart, [5]]);
      },
    );
  }

  it('are not called on data that a failure has marked', async () => {
    const [y, z, calls] = [ints(0), ints(0), []];
    const failed = gpu.submit(hostTask(failures.throws, { writes: [y] }));
    const next = gpu.submit(hostTask(() => calls.push('called'), { reads: [y], writes: [z] }));
    for (const action of [() => failed.done, () => next.done, () => z.read()])
      await expectFailure('host-task', action);
    expect(calls).to.deep.equal([]);
  });

  it('do not clear a mark on old contents that they are given', async () => {
    const y = ints(1, 2);
    await expectFailure('host-task', () => gpu.submit(hostTask(failures.throws, { writes: [y] })).done);
    await expectFailure('host-task', () => gpu.submit(appendOnHost(y, 1)).done);
    await expectFailure('host-task', () => y.read());
  });

  it('leave an executable fit to run again after a failure', async () => {
    const [v, outcomes] = [ints(0), [failures.throws, (array) => array.fill(3)]];
    const executable = await compile([
      fill(v, 1),
      hostTask((array) => outcomes.shift()(array), { writes: [v] }),
    ]);
    await expectFailure('host-task', () => gpu.submit(executable).done);
    await gpu.submit(executable).done;
    await expectContents([v, [3]]);
  });

  it('fail, and do not hang, if they wait for later work', async () => {
    const v = ints(0);
    for (const wait of [() => v.read(), () => v.map(), () => gpu.finish()]) {
      await expectFailure('host-task', () => gpu.submit(hostTask(wait)).done, 'host task');
    }
  });

  it('fail if they leave an array that does not fit', async () => {
    const v = ints(0);
    const event = gpu.submit(hostTask((array) => array.buffer.transfer(), { writes: [v] }));
    await expectFailure('host-task', () => event.done, 'detached');
  });

  it('do not leave waiters hanging when the device is lost', async () => {
    const [own, held] = [await ownRuntime(), heldTask()];
    const { done } = own.submit(held.command);
    const read = own.buffer('i32', 1).read();
    await held.started;
    own.device.destroy();
    await Promise.all([done, read].map((wait) => expectFailure('device-lost', () => wait)));
  });

  it('refuse what is not a function or a list of buffers', () => {
    expectThrow('argument', () => hostTask(3), 'function');
    expectThrow('argument', () => hostTask(() => {}, { reads: ints(0) }), 'reads');
    expectThrow('argument', () => hostTask(() => {}, { writes: [[1]] }), 'writes');
    expectThrow('argument', () => hostTask(() => {}, { write: [] }), 'write');
  });
});
