import { expect } from 'chai';
import { fill, matmul } from 'kernelgraph';
import { ramp } from './support/data.js';
import { expectContents } from './support/expect.js';
import { expectDispatches, expectRefused, run, runWithPass } from './support/graphs.js';
import { productProblem } from './support/library.js';
import { checkAll, combinations, expectAllSolved } from './support/problems.js';
import { buffer, gpu, ints, kernel, word } from './support/runtime.js';

const RAGGED = { m: 19, k: 23, n: 21 };

const expectProducts = (list) =>
  expectAllSolved(list.map((settings) => productProblem({ ...RAGGED, ...settings })));

describe('matmul', () => {
  it('takes a matrix of m rows and n columns as [n, m]', async () => {
    const a = buffer(Float32Array.of(1, 2, 3, 4, 5, 6), { shape: [3, 2] });
    const b = buffer(Float32Array.of(1, 10, 100, 1000, 0, -1), { shape: [2, 3] });
    const to = buffer('f32', [2, 2]);
    gpu.submit(matmul(a, b, to));
    await expectContents([to, [201, 2007, 504, 5034]]);
  });

  it('takes any size from 0', () =>
    expectProducts(combinations({ m: [0, 1, 3], k: [0, 1, 5], n: [0, 1, 2] })));

  it('transposes either factor', () =>
    expectProducts(combinations({ transposeA: [false, true], transposeB: [false, true], n: [1, 21] })));

  it('takes a line as a row on the left, and as a column on the right', () =>
    expectProducts([
      { n: 1, lines: ['b', 'to'] },
      { m: 1, lines: ['a', 'to'] },
      { m: 1, n: 1, lines: ['a', 'b', 'to'] },
      { k: 1, lines: ['a', 'b'], transposeA: true, transposeB: true },
    ]));

  it('takes batches, and one matrix for a whole batch', () =>
    expectProducts([{ depths: [3, 3] }, { depths: [1, 3] }, { depths: [3, 1] }, { depths: [3, 3], n: 1 }]));

  it('accumulates, and touches nothing around regions', () =>
    expectProducts([
      { accumulates: true, inRegion: true, depths: [2, 2] },
      { inRegion: true, n: 1 },
      { accumulates: true, k: 0 },
    ]));

  it('takes floats and narrow integers, and sums in a wider target', () =>
    expectProducts([
      { type: 'f32' },
      { type: 'u8' },
      { type: 'u8', rightType: 'i8', target: 'i32' },
      ...(gpu.info.f16 ? [{ type: 'f16' }, { type: 'f16', rightType: 'f32', target: 'f32' }] : []),
    ]));

  it('sums f16 in f32', async function () {
    if (!gpu.info.f16) this.skip();
    // In f16 the sum would stop at 2,048.
    const [ones, total] = [buffer('f16', 3000), buffer('f16', 1)];
    gpu.submit([fill(ones, 1), matmul(ones, ones, total)]);
    await expectContents([total, [3000]]);
  });

  it('takes a long sum', () => expectProducts([{ m: 2, n: 2, k: 70_001 }]));

  it('ends lines at counts', async () => {
    const [count, total] = [word(3), buffer('i32', 1)];
    gpu.submit(matmul(buffer(ramp(70_000)).slice(0, count), ints(1, 10, 100, 1000), total));
    await expectContents([total, [210]]);
  });

  it('may replace a factor', async () => {
    const a = buffer(Int32Array.of(1, 1, 1, 0), { shape: [2, 2] });
    gpu.submit([matmul(a, a, a), matmul(a, a, a)]);
    await expectContents([a, [5, 3, 3, 2]]);
  });

  for (const [pass, settings] of [
    ['block', { m: 37, k: 29, n: 41, transposeB: true, accumulates: true }],
    ['block', { m: 18, k: 17, n: 5, depths: [2, 1] }],
    ['split', { m: 70, k: 50, n: 1 }],
    ['spread', { m: 3, k: 3000, n: 2 }],
  ]) {
    it(`gets the pass ${pass} for ${settings.m} × ${settings.k} × ${settings.n}`, async () => {
      const problem = productProblem(settings);
      await runWithPass(pass, [problem.command]);
      await checkAll([problem]);
    });
  }

  it('fuses with the kernels before and after it', async () => {
    const add = await kernel(
      '@kernel fn add(@index i: u32, term: i32, x: array<i32>, y: array<i32>) { y[i] = x[i] + term; }',
    );
    const adding = (term, x, y) => add({ term, x, y }, { range: x.length });
    const { args, check } = productProblem({ m: 300, k: 40, n: 1 });
    // Each kernel of the graph is undone outside it, so that neither can be lost unseen.
    const lowered = buffer('i32', args.a.shape);
    gpu.submit(adding(-3, args.a, lowered));
    const executable = await run((graph) => {
      const [a, product] = [graph.temp('i32', args.a.shape), graph.temp('i32', 300)];
      return [adding(3, lowered, a), matmul(a, args.b, product), adding(5, product, args.to)];
    }, 'always');
    gpu.submit(adding(-5, args.to, args.to));
    expectDispatches(executable, 1);
    expect(executable.plan.passes).to.include.members(['recompute', 'fuse']);
    await check();
  });

  it('refuses shapes that do not fit, and gives both', () => {
    const matrix = (...shape) => buffer('f32', shape);
    expectRefused('range', () => matmul(matrix(3, 2), matrix(5, 4), matrix(5, 2)), '[3, 2]', '[5, 4]');
    expectRefused('range', () => matmul(matrix(3, 2), matrix(5, 3), matrix(2, 5)), '[5, 2]', '[2, 5]');
    expectRefused(
      'range',
      () => matmul(matrix(2, 2, 3), matrix(2, 2, 4), matrix(2, 2, 4)),
      '[2, 2, 3]',
      '[2, 2, 4]',
    );
  });

  it('refuses other misuse', () => {
    const x = buffer('f32', [2, 2]);
    expectRefused('type', () => matmul(x, x, buffer('i32', [2, 2])), 'f32', 'i32');
    expectRefused('type', () => matmul(x, x, buffer('vec2f', [2, 2])), 'vec2f');
    expectRefused('argument', () => matmul(x, x, x, { transpose: true }), 'transpose');
    expectRefused('argument', () => matmul(x, x, x, { transposeA: 1 }), 'transposeA');
    expectRefused('argument', () => matmul(x, 2, x), 'b');
  });
});
