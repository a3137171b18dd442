import { expect } from 'chai';
import { fill } from 'kernelgraph';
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
