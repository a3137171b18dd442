import { expect } from 'chai';
import { copy, fill, reduce } from 'kernelgraph';
import { expectContents, expectElements, expectFailure } from './support/expect.js';
import { compile, run } from './support/graphs.js';
import { withBrokenPipelines } from './support/intercept.js';
import { addValue, affine } from './support/kernels.js';
import { buffer, gpu, ints, kernel, ownRuntime } from './support/runtime.js';

// A constant that no other launch has used makes a kernel compile when it is submitted.
const STAMP = `
  override STAMP: i32;
  @kernel fn stamp(@index i: u32, x: array<i32>, y: array<i32>) { y[i] = x[i] + STAMP; }`;
let stamps = 0;

/** Submits a command from `x` to `y` that fails on the GPU, then calls `meanwhile` with no wait. */
async function failToWrite(y, { x = buffer('i32', y.length), meanwhile } = {}) {
  const command = (await kernel(STAMP))({ x, y }, { range: y.length, constants: { STAMP: ++stamps } });
  await withBrokenPipelines(async () => {
    const { done } = gpu.submit(command);
    await Promise.all([expectFailure(['gpu', 'compile'], () => done), meanwhile?.()]);
  });
}

const expectMarked = (...buffers) =>
  Promise.all(buffers.map((marked) => expectFailure('gpu', () => marked.read())));

describe('a failure on the GPU', () => {
  it('marks what should have been written, and not what was read', async () => {
    const [x, y] = [ints(1, 2), buffer('i32', 2, { label: 'spoiled' })];
    await failToWrite(y, { x });
    await expectFailure('gpu', () => y.read(), 'spoiled');
    await expectFailure('gpu', () => y.map());
    await expectContents([x, [1, 2]]);
  });

  it('rejects a read that was asked for before it was known', async () => {
    const y = ints(1, 2);
    await failToWrite(y, { meanwhile: () => expectMarked(y) });
  });

  it('never lets other work of the same batch give stale data', async () => {
    const [y, other] = [ints(1, 2), ints(0)];
    const executable = await compile([addValue(other, 5)]);
    await failToWrite(y, { meanwhile: () => Promise.allSettled([gpu.submit(executable).done]) });
    const [outcome] = await Promise.allSettled([other.read()]);
    if (outcome.status === 'fulfilled') expectElements(outcome.value, [5]);
    else expect(outcome.reason.code).to.equal('gpu');
  });

  it('follows the data through kernels, copies, values and executables', async () => {
    const [y, computed, copied, scaled, total] = [ints(0), ints(0), ints(0), ints(0), ints(0)];
    const executable = await compile([copy(computed, copied), reduce('add', copied, total)]);
    await failToWrite(y);
    const commands = [affine(y, computed, 2), executable, addValue(scaled, total)];
    await Promise.allSettled(commands.map((command) => gpu.submit(command).done));
    await expectMarked(computed, copied, total, scaled);
  });

  it('stays after a partial overwrite, and after a kernel that reads the old value', async () => {
    const y = ints(0, 0);
    await failToWrite(y);
    y.slice(0, 1).write(Int32Array.of(1));
    await Promise.allSettled([gpu.submit(addValue(y, 1)).done]);
    await expectMarked(y);
  });

  const OVERWRITES = {
    write: (y) => y.write(Int32Array.of(3, 3)),
    fill: (y) => gpu.submit(fill(y, 3)),
    copy: (y) => gpu.submit(copy(ints(3, 3), y)),
    kernel: (y) => gpu.submit(affine(ints(1, 1), y, 3)),
    graph: (y) => run([fill(y, 1), addValue(y, 2)]),
  };
  for (const [way, overwrite] of Object.entries(OVERWRITES)) {
    it(`is cleared when a ${way} overwrites the whole buffer`, async () => {
      const y = ints(0, 0);
      await failToWrite(y);
      await overwrite(y);
      await expectContents([y, 3]);
    });
  }

  it('is reported when a GPUBuffer is destroyed under a submission', async () => {
    const own = await ownRuntime();
    const [x, y] = [own.buffer('i32', 2 ** 20), own.buffer('i32', 2 ** 20)];
    x.gpuBuffer.destroy();
    await expectFailure('gpu', () => own.submit(copy(x, y)).done);
    await expectMarked(y);
  });
});
