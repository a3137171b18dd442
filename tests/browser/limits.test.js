import { reduce } from 'kernelgraph';
import { WIDE, sumTo, tabulate } from './support/data.js';
import { expectContents, expectFailure, expectThrow } from './support/expect.js';
import { itInEveryMode, run } from './support/graphs.js';
import { ADD_VALUE, addInto, addValue, numbered, sumOfBuffers } from './support/kernels.js';
import { buffer, gpu, ints, kernel, launch } from './support/runtime.js';

describe('device limits', () => {
  const filled = (count) => Array.from({ length: count }, (_, k) => buffer(new Int32Array(WIDE).fill(k + 1)));

  it('refuses a buffer larger than the device can bind', () => {
    const { bufferBytes } = gpu.limits;
    expectThrow('limit', () => buffer('u32', Math.floor(bufferBytes / 4) + 1), bufferBytes);
  });

  it('refuses a group larger than the limit', async () => {
    const { groupSize } = gpu.limits;
    const size = groupSize + 1;
    const submit = () =>
      launch(ADD_VALUE, { a: 1, y: buffer('i32', size) }, { range: size, groupSize: size });
    await expectFailure('limit', submit, groupSize);
  });

  it('refuses a kernel with more buffers than the device can bind', async () => {
    const { buffersPerKernel } = gpu.limits;
    const args = { ...numbered(filled(buffersPerKernel)), y: buffer('i32', WIDE) };
    const submit = () => launch(sumOfBuffers(buffersPerKernel), args, { range: WIDE });
    await expectFailure('limit', submit, 'sumOfMany', buffersPerKernel);
  });

  itInEveryMode('runs a chain of kernels that each bind all that they may', async (optimize) => {
    const inputs = gpu.limits.buffersPerKernel - 1;
    const sumOfMany = await kernel(sumOfBuffers(inputs));
    const [y, total] = [buffer('i32', WIDE), ints(0)];
    const addInputs = () => sumOfMany({ ...numbered(filled(inputs)), y }, { range: WIDE });
    await run([addInputs(), addInputs(), reduce('add', y, total)], optimize);
    const each = 2 * sumTo(inputs + 1);
    await expectContents([y, each], [total, [each * WIDE]]);
  });

  itInEveryMode('runs a chain through more buffers than one dispatch can bind', async (optimize) => {
    const stages = filled(2 * gpu.limits.buffersPerKernel + 1);
    await run(
      stages.slice(1).map((y, k) => addInto(stages[k], y)),
      optimize,
    );
    await expectContents(...stages.map((y, k) => [y, sumTo(k + 2)]));
  });

  itInEveryMode('runs more independent commands than one dispatch can bind', async (optimize) => {
    const outputs = Array.from({ length: 2 * gpu.limits.buffersPerKernel + 1 }, (_, k) =>
      buffer('i32', 50 + k),
    );
    await run(
      outputs.map((y, k) => addValue(y, k)),
      optimize,
    );
    await expectContents(...outputs.map((y, k) => [y, k]));
  });

  itInEveryMode('runs neighbours that each use all of the local memory', async (optimize) => {
    const useAll = await kernel(`
      @kernel fn useAll(@index i: u32, last: u32, @local tile: array<i32>, y: array<i32>) {
        tile[last - i] = i32(i);
        workgroupBarrier();
        y[i] += tile[last - 7u + i];
      }`);
    const tile = gpu.limits.localMemoryBytes / 4;
    const [a, b] = [buffer('i32', 8), buffer('i32', 8)];
    const on = (y) => useAll({ last: tile - 1, y }, { range: 8, groupSize: 8, local: { tile } });
    await run([on(a), on(b), on(a)], optimize);
    await expectContents([a, (i) => 2 * (7 - i)], [b, (i) => 7 - i]);
  });

  it('fuses a chain whose values would overflow one uniform binding', async () => {
    const addCorner = await kernel(
      '@kernel fn addCorner(@index i: u32, m: mat4x4f, y: array<f32>) { y[i] += m[3][3] + m[0][0]; }',
    );
    const y = buffer('f32', 1100);
    const steps = 1500;
    await run(
      tabulate(Array, steps, (k) => addCorner({ m: Array(16).fill(k), y }, { range: y.length })),
      'always',
    );
    await expectContents([y, 2 * sumTo(steps)]);
  });
});
