import { expect } from 'chai';
import { fill, hostTask, when } from 'kernelgraph';
import { WIDE, tabulate } from './support/data.js';
import { expectContents } from './support/expect.js';
import { compile, graphOf, itInEveryMode, replay, run } from './support/graphs.js';
import { addInto, addValue, affine } from './support/kernels.js';
import { buffer, gpu, ints, kernel, word } from './support/runtime.js';

// Each kind of fault runs at its smallest size, which fits one workgroup, and at one that does not,
// because different passes take the two.

describe('traps for a graph compiler', () => {
  function trap(title, smallest, body) {
    for (const n of [smallest, WIDE])
      itInEveryMode(`${title}, on ${n} items`, (optimize) => body(n, optimize));
  }
  const fromOne = (n) => buffer(tabulate(Int32Array, n, (i) => i + 1));

  trap('a store that may not happen leaves the old value', 4, async (n, optimize) => {
    const setEven = await kernel(
      '@kernel fn setEven(@index i: u32, t: array<i32>) { if (i % 2u == 1u) { return; } t[i] = 1; }',
    );
    const [t, y] = [buffer(new Int32Array(n).fill(9)), buffer('i32', n)];
    await run([setEven({ t }, { range: n }), affine(t, y, 1)], optimize);
    await expectContents([y, (i) => (i % 2 ? 9 : 1)]);
  });

  trap('the same index in another slice is another element', 3, async (n, optimize) => {
    const [a, y] = [fromOne(n + 1), buffer('i32', n)];
    await run([affine(a.slice(0, n), a.slice(0, n), 2), affine(a.slice(1, n + 1), y, 1)], optimize);
    await expectContents([y, (i) => (i < n - 1 ? 2 * (i + 2) : n + 1)]);
  });

  trap('a forwarded value wraps', 1, async (n, optimize) => {
    const store = await kernel('@kernel fn store(@index i: u32, t: array<u8>) { t[i] = 300; }');
    const widen = await kernel(
      '@kernel fn widen(@index i: u32, t: array<u8>, y: array<u32>) { y[i] = t[i]; }',
    );
    const [t, y] = [buffer('u8', n), buffer('u32', n)];
    await run([store({ t }, { range: n }), widen({ t, y }, { range: n })], optimize);
    await expectContents([y, 44], [t, 44]);
  });

  trap('private state belongs to a node', 4, async (n, optimize) => {
    const count = await kernel(`
      var<private> n: i32;
      @kernel fn count(@index i: u32, y: array<i32>) { n += 1; y[i] += n; }`);
    const y = buffer('i32', n);
    await run([count({ y }, { range: n }), count({ y }, { range: n })], optimize);
    await expectContents([y, 2]);
  });

  trap('workgroup state belongs to a node', 1, async (n, optimize) => {
    const count = await kernel(`
      var<workgroup> arrived: atomic<i32>;
      @kernel fn count(@index i: u32, y: array<i32>) {
        atomicAdd(&arrived, 1);
        workgroupBarrier();
        y[i] += atomicLoad(&arrived);
      }`);
    const y = buffer('i32', 4 * n);
    const command = count({ y }, { range: y.length, groupSize: 4 });
    await run([command, command], optimize);
    await expectContents([y, 8]);
  });

  trap('arguments alias', 3, async (n, optimize) => {
    const a = fromOne(n);
    await run([addInto(a, a), addInto(a, a)], optimize);
    await expectContents([a, (i) => 4 * (i + 1)]);
  });

  itInEveryMode('a one-item kernel before a wide one runs once', async (optimize) => {
    const bump = await kernel('@kernel fn bump(c: array<i32>) { c[0] += 1; }');
    const [c, y] = [ints(0), buffer('i32', 100_000)];
    await run([bump({ c }), addValue(y, c)], optimize, 3);
    await expectContents([c, [3]], [y, 6]);
  });

  trap('a body clears its own flag', 4, async (n, optimize) => {
    const [flag, y] = [word(1), buffer('i32', n)];
    await run([when(flag, [fill(flag, 0), fill(y, 7)])], optimize);
    await expectContents([y, 7], [flag, [0]]);
  });

  itInEveryMode('calls keep their order behind a host task', async (optimize) => {
    const a = ints(0);
    const slowly = async (array) => {
      await new Promise((resolve) => setTimeout(resolve, 20));
      array[0] = 1;
    };
    const [slow, triple] = await Promise.all(
      [hostTask(slowly, { writes: [a] }), affine(a, a, 3)].map((command) => compile([command], optimize)),
    );
    gpu.submit(slow);
    const first = a.read();
    a.write([5]);
    gpu.submit(triple);
    const second = a.read();
    expect([...(await first), ...(await second)]).to.deep.equal([1, 15]);
  });

  trap('outside stays zero through several sweeps', 100, async (n, optimize) => {
    const sweep = await kernel(
      '@kernel fn sweep(@index i: i32, a: array<i32>, b: array<i32>) { b[i] = a[i - 1] + a[i] + a[i + 1]; }',
    );
    const [a, b] = [buffer(new Int32Array(n).fill(1)), buffer('i32', n)];
    const pair = [sweep({ a, b }, { range: n }), sweep({ a: b, b: a }, { range: n })];
    await run([...pair, ...pair], optimize);
    const fromEdge = (i) => Math.min(i, n - 1 - i);
    await expectContents(
      [a, (i) => [35, 61, 75, 80][fromEdge(i)] ?? 81],
      [b, (i) => [13, 22, 26][fromEdge(i)] ?? 27],
    );
  });

  trap('an update undoes a fusion', 4, async (n, optimize) => {
    const [x, t, y] = [fromOne(n), buffer('i32', n), buffer('i32', n)];
    const reading = (s) => [affine(x, t, 2), affine(s, y, 1)];
    const executable = await compile(reading(t), optimize);
    executable.update(graphOf(reading(buffer(new Int32Array(n).fill(5)))));
    replay(executable);
    await expectContents([y, 5], [t, (i) => 2 * (i + 1)]);
  });

  trap('names clash between kernels', 4, async (n, optimize) => {
    const variant = (fields, amount, operator) =>
      kernel(`
        struct Item { ${fields} }
        const AMOUNT = ${amount};
        fn apply(v: i32) -> i32 { var item: Item; item.value = v ${operator} AMOUNT; return item.value; }
        @kernel fn main(@index i: u32, y: array<i32>) { y[i] = apply(y[i]); }`);
    const variants = await Promise.all([
      variant('value: i32', 3, '+'),
      variant('pad: f32, value: i32', 5, '*'),
    ]);
    const y = fromOne(n);
    await run(
      variants.map((main) => main({ y }, { range: n })),
      optimize,
    );
    await expectContents([y, (i) => 5 * (i + 4)]);
  });

  trap('items and commands share a word', 5, async (n, optimize) => {
    const add = await kernel('@kernel fn add(@index i: u32, a: u32, y: array<u8>) { y[i] += a + i; }');
    const bytes = buffer('u8', 2 * n + 2);
    const on = (start, a) => add({ a, y: bytes.slice(start, start + n) }, { range: n });
    await run([on(1, 10), on(n + 1, 20)], optimize);
    const half = (a) => tabulate(Uint8Array, n, (i) => a + i);
    await expectContents([bytes, [0, ...half(10), ...half(20), 0]]);
  });

  trap('a reduction with no identity and nothing combined feeds on its old value', 4, async (n, optimize) => {
    const largestNegative = await kernel(`
      fn larger(p: i32, q: i32) -> i32 { return max(p, q); }
      @kernel fn largestNegative(@index i: u32, x: array<i32>, @reduce(larger) best: i32) {
        if (x[i] < 0) { combine(best, x[i]); }
      }`);
    const [x, best] = [fromOne(n), ints(-7)];
    await run([largestNegative({ x, best }, { range: n }), addValue(x, best)], optimize);
    await expectContents([best, [-7]], [x, (i) => i - 6]);
  });

  trap('a value is read before the command that overwrites it', 4, async (n, optimize) => {
    const y = fromOne(n);
    await run([addValue(y, 1), addValue(y, y.slice(0, 1)), addValue(y, y.slice(1, 2))], optimize);
    await expectContents([y, (i) => i + 1 + 1 + 2 + 5]);
  });
});
