import { expect } from 'chai';
import { fill } from 'kernelgraph';
import { WIDE } from './support/data.js';
import { expectContents, expectThrow } from './support/expect.js';
import { compile, finalize, graphOf, itInEveryMode, replay, run } from './support/graphs.js';
import { countCompiles } from './support/intercept.js';
import { appendDigit, reverse } from './support/kernels.js';
import { buffer, gpu, ints } from './support/runtime.js';

describe('params', () => {
  itInEveryMode('never reach a run already submitted', async (optimize) => {
    const [v, first, second] = [ints(0), gpu.param(1), gpu.param(2)];
    const executable = await run([appendDigit(v, first), appendDigit(v, second)], optimize);
    executable.set(first, 3);
    executable.set(second, 4);
    replay(executable);
    await expectContents([v, [1234]]);
  });

  it('reach every use, subgraphs included, and leave the others alone', async () => {
    const [v, changing, steady] = [ints(0), gpu.param(1), gpu.param(2)];
    const child = graphOf([appendDigit(v, changing), appendDigit(v, steady)]);
    const executable = await compile([appendDigit(v, changing), child]);
    executable.set(changing, 7);
    replay(executable);
    await expectContents([v, [772]]);
  });

  it('belong to each executable apart', async () => {
    const [v, k] = [ints(0), gpu.param(1)];
    const graph = graphOf([appendDigit(v, k)]);
    const [changed, untouched] = await Promise.all([finalize(graph), finalize(graph)]);
    changed.set(k, 2);
    gpu.submit([changed, untouched]);
    await expectContents([v, [21]]);
  });

  itInEveryMode('take their type from each use, and change with no compile', async (optimize) => {
    const level = gpu.param(1);
    const [floats, bytes, x, y] = ['f32', 'u8', 'i32', 'i32'].map((type) => buffer(type, WIDE));
    const executable = await run(
      [fill(floats, level), fill(bytes, level), fill(x, level), reverse(x, y)],
      optimize,
    );
    await gpu.finish();
    const compiles = await countCompiles(() => {
      executable.set(level, 200);
      return gpu.submit(executable).done;
    });
    expect(compiles).to.equal(0);
    await expectContents([floats, 200], [bytes, 200], [y, 200]);
  });

  it('refuse a value that does not fit every use, and keep the old one', async () => {
    const [v, byte, k] = [ints(0), buffer('u8', 1), gpu.param(1)];
    const executable = await compile([appendDigit(v, k), fill(byte, k)]);
    expectThrow('argument', () => executable.set(k, 256), 'u8');
    for (const value of [1.5, [1, 2], 'two']) expectThrow('argument', () => executable.set(k, value));
    expectThrow(['argument', 'foreign'], () => executable.set(gpu.param(1), 2));
    replay(executable);
    await expectContents([v, [1]], [byte, [1]]);
  });
});
