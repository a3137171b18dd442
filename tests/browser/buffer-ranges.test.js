import { expectContents, expectThrow } from './support/expect.js';
import { buffer, forThisTest, gpu, kernel } from './support/runtime.js';

const NUMBER = '@kernel fn number(@index i: u32, @range n: u32, y: array<u32>) { y[i] = 100 * n + i; }';

describe('a buffer as the range of a one-dimensional index', () => {
  it('stands for its length, whatever its shape', async () => {
    const number = await kernel(NUMBER);
    const box = buffer('u32', [2, 3, 2]);
    const grid = buffer('u32', [3, 2]);
    const part = grid.region([1, 0], [2, 2]);
    gpu.submit([number({ y: box }, { range: box, groupSize: 4 }), number({ y: part }, { range: part })]);
    await expectContents([box, (i) => 1200 + i], [grid, [0, 400, 401, 0, 402, 403]]);
  });

  it('stays so through updates, where a list is still refused', async () => {
    const number = await kernel(NUMBER);
    const [first, second, third] = [
      [2, 2],
      [2, 2],
      [3, 2],
    ].map((shape) => buffer('u32', shape));
    const graph = gpu.graph();
    const node = graph.add(number({ y: first }, { range: first }));
    const executable = forThisTest(await graph.finalize());
    executable.updateNode(node, { args: { y: second } });
    gpu.submit(executable);
    executable.updateNode(node, { args: { y: third }, range: third });
    gpu.submit(executable);
    await expectContents([second, (i) => 400 + i], [third, (i) => 600 + i]);
    expectThrow('range', () => executable.updateNode(node, { range: [3, 2] }), 'dimensions');
  });
});
