import { expect } from 'chai';
import { copy, empty, fill, reduce, repeat, scan } from 'kernelgraph';
import { appTexture } from './support/app.js';
import { expectContents, expectFailure, expectThrow } from './support/expect.js';
import { compile } from './support/graphs.js';
import { countCompiles } from './support/intercept.js';
import { buffer, gpu, ints, kernel } from './support/runtime.js';

const STEP = '@kernel fn step(@index i: u32, x: array<i32>, y: array<i32>) { y[i] = x[i] + 1; }';

describe('a param of a buffer', () => {
  it('swaps buffers between runs, with no compile', async () => {
    const [a, b, total] = [ints(0, 10), ints(0, 0), ints(0)];
    const [x, y] = [gpu.param(a), gpu.param(b)];
    const executable = await compile([(await kernel(STEP))({ x, y }, { range: x }), reduce('add', y, total)]);
    await gpu.submit(executable).done;
    const compiles = await countCompiles(async () => {
      for (const [from, to] of [
        [b, a],
        [a, b],
        [b, a],
      ]) {
        executable.set(x, from);
        executable.set(y, to);
        gpu.submit(executable);
      }
      await expectContents([a, [4, 14]], [b, [3, 13]], [total, 18]);
    });
    expect(compiles).to.equal(0);
  });

  it('may change length, and come to alias another argument', async () => {
    const [x, long] = [ints(1), ints(5, 6, 7)];
    const y = gpu.param(ints(0));
    const executable = await compile([fill(y, 2), (await kernel(STEP))({ x, y }, { range: x })]);
    for (const target of [long, x]) {
      executable.set(y, target);
      gpu.submit(executable);
    }
    await expectContents([long, [2, 2, 2]], [x, 3]);
  });

  it('gives updateNode the buffer that it was set to', async () => {
    const first = ints(1);
    const x = gpu.param(first);
    const graph = gpu.graph();
    const node = graph.add(copy(x, ints(0)));
    const executable = await graph.finalize();
    const to = ints(0, 0, 0);
    executable.set(x, ints(4, 5, 6));
    first.dispose();
    expectThrow('range', () => executable.updateNode(node, { args: { to: ints(0) } }));
    executable.updateNode(node, { args: { to } });
    gpu.submit(executable);
    await expectContents([to, [4, 5, 6]]);
  });

  it('is checked with the other new ones, whatever is updated between them', async () => {
    const [x, y, value] = [gpu.param(ints(1)), gpu.param(ints(0)), gpu.param(0)];
    const graph = gpu.graph();
    graph.add(copy(x, y));
    const node = graph.add(fill(ints(0), value));
    const executable = await graph.finalize();
    const [to, filled] = [ints(0, 0), ints(0)];
    executable.set(x, ints(4, 5));
    executable.updateNode(node, { args: { buffer: filled } });
    executable.set(value, 7);
    executable.set(y, to);
    gpu.submit(executable);
    await expectContents([to, [4, 5]], [filled, 7]);
  });

  it('orders nodes by its new buffer, where a stated edge points backward', async () => {
    const [shared, copied] = [ints(0), ints(0)];
    const target = gpu.param(ints(0));
    const graph = gpu.graph();
    const first = graph.add(empty());
    graph.add(fill(target, 7));
    graph.addEdge(graph.add(copy(shared, copied)), first);
    const executable = await graph.finalize();
    executable.set(target, shared);
    gpu.submit(executable);
    await expectContents([copied, 7]);
  });

  it('serves a primitive', async () => {
    const x = gpu.param(ints(0));
    const executable = await compile([scan('add', x, x)]);
    const other = ints(1, 2, 3);
    executable.set(x, other);
    gpu.submit(executable);
    await expectContents([other, [1, 3, 6]]);
  });

  it('takes only its own kind, and says at the submit what else does not fit', async () => {
    const y = gpu.param(ints(0, 0));
    const executable = await compile([copy(ints(1, 2), y)]);
    expectThrow(['argument', 'type'], () => executable.set(y, 1));
    expectThrow('type', () => executable.set(y, buffer('f32', 2)));
    executable.set(y, ints(0));
    await expectFailure('range', () => gpu.submit(executable).done);
    const fitting = ints(0, 0);
    executable.set(y, fitting);
    gpu.submit(executable);
    await expectContents([fitting, [1, 2]]);
  });
});

describe('a param of a texture', () => {
  it('brings its own size to a range', async () => {
    const count = await kernel(`@kernel fn count(@index p: vec2u, t: texture_2d<f32>, @reduce(add) n: f32) {
      combine(n, 1 + textureLoad(t, p, 0).r);
    }`);
    const t = gpu.param(appTexture('r32float', [2, 2]));
    const n = buffer('f32', 1);
    const executable = await compile([count({ t, n }, { range: t })]);
    executable.set(t, appTexture('r32float', [3, 5]));
    gpu.submit(executable);
    await expectContents([n, 15]);
  });
});

describe('a param as a count of repeats', () => {
  it('changes between runs, with no compile', async () => {
    const x = ints(0);
    const times = gpu.param(2);
    const executable = await compile([
      fill(x, 0),
      repeat(times, [(await kernel(STEP))({ x, y: x }, { range: 1 })]),
    ]);
    await gpu.submit(executable).done;
    const compiles = await countCompiles(async () => {
      for (const count of [0, 1, 8, 21]) {
        executable.set(times, count);
        gpu.submit(executable);
        await expectContents([x, count]);
      }
    });
    expect(compiles).to.equal(0);
    executable.set(times, 2 ** 31);
    expectThrow('limit', () => gpu.submit(executable));
  });
});
