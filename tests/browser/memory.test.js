import { expect } from 'chai';
import { fill, hostTask } from 'kernelgraph';
import { WIDE, ramp } from './support/data.js';
import { expectContents, expectElements, expectFailure, expectThrow } from './support/expect.js';
import { compile, itInEveryMode, replay, run } from './support/graphs.js';
import { addInto, addValue, appendDigit } from './support/kernels.js';
import { buffer, gpu, ints } from './support/runtime.js';

describe('shared memory', () => {
  it('shows the contents, and the next GPU use takes the changes and detaches the array', async () => {
    const y = ints(1, 2, 3);
    gpu.submit(addValue(y, 10));
    const mapped = await y.map();
    expectElements(mapped, [11, 12, 13]);
    mapped[1] = 0;
    gpu.submit(addValue(y, 100));
    expect(mapped).to.have.length(0);
    expectElements(await y.map(), [111, 100, 113]);
  });

  it('is taken back by an executable that only reads it', async () => {
    const [x, y] = [ints(0, 0), ints(0, 0)];
    const executable = await compile([addInto(x, y)]);
    (await x.map()).set([4, 5]);
    replay(executable);
    await expectContents([y, [4, 5]]);
  });

  it('shows its changes to read', async () => {
    const y = ints(1, 2);
    (await y.map())[0] = 7;
    await expectContents([y, [7, 2]]);
  });

  it('maps a slice of bytes alone', async () => {
    const bytes = buffer(ramp(7, Uint8Array));
    const mapped = await bytes.slice(1, 4).map();
    expectElements(mapped, [1, 2, 3]);
    mapped.fill(9);
    gpu.submit(fill(bytes.slice(6, 7), 8));
    await expectContents([bytes, [0, 9, 9, 9, 4, 5, 8]]);
  });
});

describe('host memory', () => {
  const hosted = (array) => buffer(array, { memory: 'host' });

  it('is current when the work is done, and the caller may change it between runs', async () => {
    const array = Int32Array.of(1, 2);
    const executable = await compile([addValue(hosted(array), 10)]);
    await gpu.submit(executable).done;
    expectElements(array, [11, 12]);
    array[0] = 100;
    await gpu.submit(executable).done;
    expectElements(array, [110, 22]);
  });

  it('carries results from one submission to the next with no await', async () => {
    const array = Int32Array.of(0);
    const v = hosted(array);
    gpu.submit(appendDigit(v, 1));
    gpu.flush();
    gpu.submit(appendDigit(v, 2));
    await gpu.finish();
    expectElements(array, [12]);
  });

  it('shows changes made after the buffer was, to kernels and to read', async () => {
    const array = Int32Array.of(1);
    const [x, y] = [hosted(array), ints(0)];
    array[0] = 5;
    await expectContents([x, [5]]);
    array[0] = 6;
    gpu.submit(addValue(y, x));
    await expectContents([y, [6]]);
  });

  it('changes only the slice that was written, within a subarray', async () => {
    const backing = new Uint8Array(8).fill(9);
    await gpu.submit(fill(hosted(backing.subarray(1, 6)).slice(1, 3), 1)).done;
    expectElements(backing, [9, 9, 1, 1, 9, 9, 9, 9]);
  });

  /** Each calls `then` as soon as it shows that the work before it is over. */
  const SIGNS = {
    'a read': (x, then) => x.read().then(then),
    'a read of a part': (x, then) => x.region([1, 0], [1, 2]).read().then(then),
    'a read of another buffer': (_, then) => ints(0).read().then(then),
    'the first of two reads': (x, then) => Promise.all([x.read().then(then), ints(0).read()]),
    'a mapping': (x, then) => x.map().then(then),
    'a host task': (_, then) => gpu.submit(hostTask(then)).done,
    'a host task that reads it': (x, then) => gpu.submit(hostTask(then, { reads: [x] })).done,
  };
  for (const [sign, after] of Object.entries(SIGNS)) {
    it(`is current, and the caller's to change, after ${sign}`, async () => {
      const array = new Int32Array(4);
      const x = buffer(array, { memory: 'host', shape: [2, 2] });
      for (let round = 0; round < 4; round++) {
        array.fill(0);
        gpu.submit(addValue(x, 1));
        await after(x, () => {
          expectElements(array, 1);
          array.fill(100);
          gpu.submit(addValue(x, 1));
        });
        await gpu.finish();
        expectElements(array, 101);
      }
    });
  }

  it('keeps what is changed in the array and what is changed in a mapping', async () => {
    const array = ramp(12, Float32Array);
    const points = buffer(array, { type: 'vec3f', shape: [2, 2], memory: 'host' });
    const mapped = await points.region([1, 0], [1, 2]).map();
    mapped[4] = -1;
    array.set([20, 30], 2);
    array[9] = 90;
    const expected = [0, 1, 20, 30, 4, 5, 6, 7, 8, 90, -1, 11];
    await expectContents([points, expected]);
    expectElements(array, expected);
  });

  it('shows changes made after a submit that was refused', async () => {
    const [array, detached] = [Int32Array.of(1), Int32Array.of(0)];
    const [x, broken, y] = [hosted(array), hosted(detached), ints(0)];
    detached.buffer.transfer();
    expectThrow('argument', () => gpu.submit(addInto(x, broken)), 'detached');
    array[0] = 7;
    gpu.submit(addInto(x, y));
    await expectContents([y, [7]]);
  });

  it('keeps what is written beside a part that failed', async () => {
    const array = Int32Array.of(1, 2);
    const x = hosted(array);
    const failing = hostTask(() => Promise.reject(new Error('no')), { writes: [x.slice(0, 1)] });
    await expectFailure('host-task', () => gpu.submit(failing).done);
    await gpu.submit(fill(x.slice(1, 2), 7)).done;
    expect(array[1]).to.equal(7);
    await expectContents([x.slice(1, 2), [7]]);
    await expectFailure('host-task', () => x.read());
  });

  it('fails the work whose results cannot go back, and no other', async () => {
    const array = Int32Array.of(1);
    const [lost, other] = [gpu.submit(addValue(hosted(array), 1)), gpu.submit(addValue(ints(0), 1))];
    array.buffer.transfer();
    await expectFailure('argument', () => lost.done, 'detached');
    await other.done;
  });
});

describe('temps', () => {
  itInEveryMode('are zero at the start of each run', async (optimize) => {
    const y = buffer('i32', WIDE);
    const commands = (graph) => {
      const t = graph.temp('i32', WIDE);
      return [addValue(t.slice(0, 10), 1), addValue(t, 2), addInto(t, y)];
    };
    await run(commands, optimize, 3);
    await expectContents([y, (i) => (i < 10 ? 9 : 6)]);
  });

  it('have no contents outside a run', async () => {
    const t = gpu.graph().temp('i32', 1);
    const refused = ['argument', 'foreign'];
    await expectFailure(refused, () => t.read());
    expectThrow(refused, () => t.write(Int32Array.of(1)));
    expectThrow(refused, () => gpu.submit(fill(t, 1)));
  });
});
