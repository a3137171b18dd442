// A kernel means what its WGSL says, however it is rewritten and joined with others.
import { expect } from 'chai';
import { WIDE, ramp, tabulate } from './support/data.js';
import { expectContents, expectFailure } from './support/expect.js';
import { itEagerlyAndInGraphs, itInEveryMode, run } from './support/graphs.js';
import { buffer, gpu, ints, kernel, shader } from './support/runtime.js';

const floats = (...values) => buffer(Float32Array.from(values));

describe('the meaning of a kernel', () => {
  itEagerlyAndInGraphs('a variable with no initializer is zero at each pass of a loop', async (perform) => {
    const parts = await kernel(`
      struct Pair { a: f32, b: array<f32, 2> }
      @kernel fn parts(n: u32, x: array<f32>, y: array<f32>) {
        for (var k = 0u; k < n; k++) { var part: f32; part += x[k]; y[k] = part; }
        var k = 0u;
        while (k < n) { var pair: Pair; pair.b[k % 2] += x[k]; y[k] += pair.b[0] + pair.b[1]; k++; }
      }`);
    const y = buffer('f32', 6);
    await perform([parts({ n: 6, x: floats(1, 2, 3, 4, 5, 6), y })]);
    await expectContents([y, [2, 4, 6, 8, 10, 12]]);
  });

  itEagerlyAndInGraphs(
    "a helper that takes a shader's variable by value sees the old one",
    async (perform) => {
      const main = await shader(`
      struct State { a: i32, b: i32 }
      @group(0) @binding(0) var<storage, read_write> state: State;
      @group(0) @binding(1) var<storage, read_write> list: array<i32, 2>;
      @group(0) @binding(2) var<storage, read_write> total: i32;
      fn ofState(old: State) -> i32 { state.a = 100; return old.a; }
      fn ofList(old: array<i32, 2>) -> i32 { list[0] = 200; return old[0]; }
      fn ofTotal(old: i32) -> i32 { total = 300; return old; }
      @compute @workgroup_size(1) fn main() {
        state.b = ofState(state);
        list[1] = ofList((list));
        let old = ofTotal(*&total);
        total += old;
      }`);
      const [state, list, total] = [ints(1, 0), ints(2, 0), ints(3)];
      await perform([main({ state, list, total }, { groups: 1 })]);
      await expectContents([state, [100, 1]], [list, [200, 2]], [total, [303]]);
    },
  );

  itEagerlyAndInGraphs('an override has a concrete type', async (perform) => {
    const round = await kernel(`
      override S = 16777216.0;
      override NEXT = S + 1.0;
      override ONE = 1;
      @kernel fn round(y: array<f32>) { y[0] = S + 1.0 - S; y[1] = NEXT - S; y[2] = f32((ONE << 30) >> 30); }`);
    const y = floats(9, 9, 9);
    await perform([round({ y })]);
    await expectContents([y, [0, 0, 1]]);
  });

  itEagerlyAndInGraphs("a loop's end behind a pointer is tested at each pass", async (perform) => {
    const walk = await kernel(`
      alias Cursor = ptr<function, u32>;
      alias Left = Cursor;
      fn walk(left: Left, x: array<i32>) -> i32 {
        var sum = 0;
        for (var k = 0u; k < *left; k++) { sum += x[k]; *left -= 1; }
        return sum;
      }
      @kernel fn main(n: u32, x: array<i32>, y: array<i32>) { var left = n; y[0] = walk(&left, x); }`);
    const y = ints(0);
    await perform([walk({ n: 6, x: ints(1, 10, 100, 1000, 10000, 100000), y })]);
    await expectContents([y, [111]]);
  });

  for (const lineBreak of ['\n', '\v', '\f', '\r', '\r\n', '\u0085', '\u2028', '\u2029']) {
    it(`a comment and a line end at ${encodeURIComponent(lineBreak)}`, async () => {
      const source = (last) => ['@kernel fn two(y: array<i32>) { // first', 'y[0] = 1; // second', last, '}'];
      const y = ints(0, 0);
      gpu.submit((await kernel(source('y[1] = 2;').join(lineBreak)))({ y }));
      await expectContents([y, [1, 2]]);
      const broken = source('y[1] = missing;').join(lineBreak);
      const { message } = await expectFailure('compile', () => gpu.kernel(broken), 'line 3');
      expect(message).not.to.include('second');
    });
  }

  it('a constant keeps the sign of zero', async () => {
    const put = await kernel('override Z: f32; @kernel fn put(y: array<f32>) { y[0] = Z; }');
    const y = floats(9, 9);
    gpu.submit(put({ y: y.slice(0, 1) }, { constants: { Z: 0 } }));
    gpu.submit(put({ y: y.slice(1, 2) }, { constants: { Z: -0 } }));
    await expectContents([y.view('u32'), [0, 0x80000000]]);
  });

  itInEveryMode('kernels with different diagnostic filters compile together', async (optimize) => {
    const filtered = (severity) =>
      kernel(`diagnostic(${severity}, derivative_uniformity);
        @kernel fn add(@index i: u32, y: array<i32>) { y[i] += 1; }`);
    const y = buffer('i32', WIDE);
    const kernels = await Promise.all(['off', 'warning'].map(filtered));
    await run(
      kernels.map((add) => add({ y }, { range: y })),
      optimize,
    );
    await expectContents([y, 2]);
  });

  itInEveryMode("a user's subgroup functions work, or the device is named", async (optimize) => {
    const source = `enable subgroups;
      diagnostic(off, subgroup_uniformity);
      @kernel fn share(@index i: u32, @builtin(subgroup_invocation_id) lane: u32, x: array<u32>,
                       firsts: array<u32>, @reduce(add) total: u32) {
        let sum = subgroupAdd(x[i]);
        if (subgroupElect()) { combine(total, sum); }
        if (x[i] < 0xffff) { firsts[i] = subgroupExclusiveAdd(1u) - lane; }
      }`;
    if (!gpu.info.subgroups) return expectFailure('feature', () => gpu.kernel(source), 'subgroups');
    const [x, firsts, total] = [
      buffer(ramp(512, Uint32Array)),
      buffer(new Uint32Array(512).fill(9)),
      buffer('u32', 1),
    ];
    const share = await kernel(source);
    await run([share({ x, firsts, total }, { range: 512, groupSize: 128 })], optimize);
    await expectContents([total, [(511 * 512) / 2]], [firsts, 0]);
  });
});

describe('the meaning of a sweep', () => {
  const SHAPE = [64, 64];
  const COUNT = 64 * 64;

  /** Four sweeps between two grids of ones. `extra` gives what `body` adds to each cell, by its coordinates. */
  async function checkSweeps(optimize, { head = '', body, extra }) {
    const sweep = await kernel(`${head}
      @kernel fn sweep(@index p: vec2u, a: array<i32>, b: array<i32>) {
        var extra = 0;
        ${body}
        b[p] = a[p] + a[p + vec2u(1, 0)] + a[p - vec2u(0, 1)] + extra;
      }`);
    const grids = [0, 1].map(() => buffer(new Int32Array(COUNT).fill(1), { shape: SHAPE }));
    const sweeps = [0, 1, 0, 1].map((from) =>
      sweep({ a: grids[from], b: grids[1 - from] }, { range: SHAPE }),
    );
    const executable = await run(sweeps, optimize);
    const step = (a) =>
      tabulate(Int32Array, COUNT, (i) => {
        const [x, y] = [i % 64, Math.floor(i / 64)];
        return a[i] + (x < 63 ? a[i + 1] : 0) + (a[i - 64] ?? 0) + extra(x, y);
      });
    await expectContents([grids[0], sweeps.reduce(step, new Int32Array(COUNT).fill(1))]);
    return executable.plan.passes;
  }

  const itTiled = (title, sweep) =>
    itInEveryMode(title, async (optimize) => {
      const passes = await checkSweeps(optimize, sweep);
      if (optimize === 'always') expect(passes).to.include('tile');
    });

  itInEveryMode('a block copy obeys its if', (optimize) =>
    checkSweeps(optimize, {
      body: `var edge = array(5, 6, 7); var w: array<i32, 3>;
        if (p.x == 0) { copy(edge, 0, w, 0, 3); }
        extra = w[1];`,
      extra: (x) => (x === 0 ? 6 : 0),
    }),
  );

  itTiled('a loop that ends at a coordinate ends', {
    body: 'for (var k = 0u; k < p.y; k++) { extra = (extra + 3) % 7; }',
    extra: (_, y) => (3 * y) % 7,
  });

  itTiled('a constant on the left of && spares the right side', {
    head: 'override R = 0; const W = array(1, 2, 3);',
    body: 'if (R > 0 && W[R - 1] > 1) { extra = 1; }',
    extra: () => 0,
  });

  itTiled('an index behind a test stays within its array', {
    head: 'const W = array(1, 2, 3);',
    body: 'if (p.x < 3) { extra = W[p.x]; }',
    extra: (x) => (x < 3 ? x + 1 : 0),
  });

  itTiled('a long chain of else-if stays within the limit on nesting', {
    body: tabulate(Array, 64, (k) => `if (p.x == ${k}) { extra = ${k % 5}; }`).join(' else '),
    extra: (x) => x % 5,
  });
});
