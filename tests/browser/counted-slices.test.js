import { expect } from 'chai';
import { copy, fill, hostTask, loop, memset, reduce } from 'kernelgraph';
import { WIDE, ramp, sumTo } from './support/data.js';
import { expectContents, expectNodes, expectThrow } from './support/expect.js';
import { compile, graphOf, itEagerlyAndInGraphs, itInEveryMode, replay } from './support/graphs.js';
import { addInto, addValue, reverse } from './support/kernels.js';
import { buffer, gpu, ints, kernel, word } from './support/runtime.js';

const MARK = '@kernel fn mark(@index i: u32, @range n: u32, y: array<u32>) { y[i] += n; }';

describe('a slice that ends at a count on the GPU', () => {
  itInEveryMode('follows the count from run to run, within its buffer', async (optimize) => {
    const mark = await kernel(MARK);
    const [x, marks, total, count] = [buffer(ramp(WIDE)), buffer('u32', WIDE), ints(0), word(0)];
    const part = x.slice(3, count);
    const commands = [fill(marks, 0), mark({ y: marks }, { range: part }), reduce('add', part, total)];
    const executable = await compile(commands, optimize);
    const checks = [4001, 0, 2, 4, WIDE, 2 ** 32 - 1].map((end) => {
      count.write([end]);
      replay(executable);
      const length = Math.max(Math.min(end, WIDE) - 3, 0);
      return expectContents([marks, (i) => (i < length ? length : 0)], [total, [sumTo(length + 3) - 3]]);
    });
    await Promise.all(checks);
  });

  itEagerlyAndInGraphs(
    'has the count as its length, reads zero past it and drops stores',
    async (perform) => {
      const [x, y, z, count] = [ints(1, 2, 3, 4, 5), buffer('i32', 5), buffer('i32', 5), word(0)];
      await perform([
        fill(count, 3),
        reverse(x.slice(0, count), y),
        addValue(z.slice(0, count), 7),
        addInto(x, z),
      ]);
      await expectContents([y, [3, 2, 1, 0, 0]], [z, [8, 9, 10, 4, 5]]);
    },
  );

  itEagerlyAndInGraphs('is filled and copied only up to the count', async (perform) => {
    const [bytes, shorts, x, y, z] = [
      buffer('u8', 9),
      buffer('u16', 7),
      buffer(ramp(7)),
      buffer('i32', 7),
      buffer('i32', 7),
    ];
    const count = word(5);
    await perform([
      fill(bytes.slice(1, count), 7),
      memset(shorts.slice(0, count), 1),
      copy(x.slice(2, count), y),
      copy(x, z.slice(1, count)),
      copy(x.slice(0, count), x.slice(1)),
    ]);
    await expectContents(
      [bytes, [0, 7, 7, 7, 7, 0, 0, 0, 0]],
      [shorts, [257, 257, 257, 257, 257, 0, 0]],
      [y, [2, 3, 4, 0, 0, 0, 0]],
      [z, [0, 0, 1, 2, 3, 0, 0]],
      [x, [0, 0, 1, 2, 3, 4, 6]],
    );
  });

  itEagerlyAndInGraphs('reads its count before the command that overwrites it', async (perform) => {
    const x = buffer(ramp(WIDE, Uint32Array).fill(4000, 0, 1));
    await perform([fill(x.slice(0, x.slice(0, 1)), 1)]);
    await expectContents([x, (i) => (i < 4000 ? 1 : i)]);
  });

  itEagerlyAndInGraphs('shrinks from pass to pass of a loop', async (perform) => {
    const [mark, halve] = await Promise.all(
      [MARK, '@kernel fn halve(c: array<u32>) { c[0] /= 2u; }'].map(kernel),
    );
    const [y, count] = [buffer('u32', 6), word(5)];
    await perform([
      loop({ while: count, max: 6 }, [mark({ y }, { range: y.slice(0, count) }), halve({ c: count })]),
    ]);
    await expectContents([y, [8, 7, 5, 5, 5, 0]]);
  });

  it('is read up to the count', async () => {
    const count = word(0);
    gpu.submit(fill(count, 3));
    expect([...(await ints(1, 2, 3, 4).slice(1, count).read())]).to.deep.equal([2, 3]);
  });

  it('follows the node that writes its count, as an argument and as a range', async () => {
    const [mark, count] = [await kernel(MARK), word(0)];
    const part = () => buffer('u32', 4).slice(0, count);
    const { nodes } = graphOf([
      fill(count, 2),
      fill(part(), 1),
      mark({ y: buffer('u32', 4) }, { range: part() }),
    ]);
    expectNodes(nodes[0].successors, nodes.slice(1));
  });

  it('is refused where a fixed length is needed', () => {
    const part = buffer('u32', 8).slice(0, word(4));
    expectThrow('range', () => gpu.submit(hostTask(() => {}, { reads: [part] })), 'count');
    expectThrow('range', () => part.slice(1), 'count');
    expectThrow('range', () => part.view('f32'), 'count');
    expectThrow('range', () => part.write([1, 2, 3, 4]), 'count');
  });

  it('needs a count that is one u32', () => {
    const y = buffer('u32', 8);
    expectThrow('type', () => y.slice(0, buffer('f32', 1)), 'u32');
    expectThrow('range', () => y.slice(0, y), 8);
  });
});
