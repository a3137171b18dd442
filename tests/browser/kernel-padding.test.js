// The padding of one view may be the data of another, and WGSL never touches padding.
import { compact, copy, fill, reduce, sort } from 'kernelgraph';
import { WIDE, ramp, tabulate } from './support/data.js';
import { expectContents } from './support/expect.js';
import { itEagerlyAndInGraphs, itInEveryMode, run } from './support/graphs.js';
import { buffer, kernel, shader } from './support/runtime.js';

/** `count` vectors of [1, 2, 3, w], and their first three components as a view. */
function vectors(count, w = 4) {
  const wide = buffer(
    tabulate(Float32Array, 4 * count, (i) => [1, 2, 3, w][i % 4]),
    { type: 'vec4f' },
  );
  return [wide, wide.view('vec3f')];
}

const each = (pattern) => (i) => pattern[i % pattern.length];
const STEP = '@kernel fn step(@index i: u32, p: array<vec3f>) { p[i] += vec3f(1); }';
const SET = '@kernel fn reset(@index i: u32, p: array<vec3f>) { p[i] = vec3f(7); }';

describe('padding', () => {
  for (const count of [1, WIDE]) {
    itEagerlyAndInGraphs(`is spared by a kernel on ${count} vectors`, async (perform) => {
      const [[wide, p], step] = [vectors(count), await kernel(STEP)];
      await perform([step({ p }, { range: count }), step({ p }, { range: count })]);
      await expectContents([wide, each([3, 4, 5, 4])]);
    });

    itEagerlyAndInGraphs(`is spared by a fill and a copy of ${count} vectors`, async (perform) => {
      const [[filled, from], [copied, to]] = [vectors(count), vectors(count, 9)];
      await perform([fill(from, [5, 6, 7]), copy(from, to)]);
      await expectContents([filled, each([5, 6, 7, 4])], [copied, each([5, 6, 7, 9])]);
    });

    itInEveryMode(`keeps a store alive that ${count} vectors then overwrite`, async (optimize) => {
      const [[wide, p], reset] = [vectors(count), await kernel(SET)];
      await run([fill(wide, [0, 0, 0, 8]), reset({ p }, { range: count })], optimize);
      await expectContents([wide, each([7, 7, 7, 8])]);
    });
  }

  itInEveryMode('is spared by a reduction, also one that is folded into its user', async (optimize) => {
    const add = await kernel('@kernel fn add(@index i: u32, v: vec4f, y: array<f32>) { y[i] = v.x + v.w; }');
    const [[, points], [wide, total], y] = [vectors(WIDE), vectors(1, 9), buffer('f32', WIDE)];
    await run([reduce('add', points, total), add({ v: wide, y }, { range: y })], optimize);
    await expectContents([wide, [WIDE, 2 * WIDE, 3 * WIDE, 9]], [y, WIDE + 9]);
  });

  itInEveryMode('is spared by sweeps, and by steps that are copied back', async (optimize) => {
    const shift = await kernel(`@kernel fn shift(@index i: u32, a: array<vec3f>, b: array<vec3f>) {
      b[i] = max(a[i], a[i + 1]) + 1;
    }`);
    const [wide, a] = vectors(WIDE);
    const commands = (graph) => {
      const b = graph.temp('vec3f', WIDE);
      const step = [shift({ a, b }, { range: WIDE }), copy(b, a)];
      return [...step, ...step, ...step, ...step];
    };
    await run(commands, optimize);
    await expectContents([wide, each([5, 6, 7, 4])]);
  });

  itEagerlyAndInGraphs('is spared by sort and compact', async (perform) => {
    const [sorted, [kept, to]] = [
      buffer(
        tabulate(Float32Array, 20, (i) => i),
        { type: 'vec4f' },
      ),
      vectors(5, 9),
    ];
    const [values, flags] = [sorted.view('vec3f'), buffer(new Uint32Array(5).fill(1))];
    await perform([sort(buffer(ramp(5).reverse()), values), compact(values, flags, to, buffer('u32', 1))]);
    const reversed = (padding) => (i) => (i % 4 === 3 ? padding(i) : 16 - i + 2 * (i % 4));
    await expectContents([sorted, reversed((i) => i)], [kept, reversed(() => 9)]);
  });

  for (const [type, value, data] of [
    ['Item', 'Item(0, 0)', [0, 2, 3]],
    ['Item', 'Item(0, vec3f())', [0, ...tabulate(Array, 12, (k) => 16 + k)]],
    ['mat2x3f', 'mat2x3f()', tabulate(Array, 32, (k) => k).filter((k) => k % 16 < 12)],
    ['array<vec3<u8>, 20>', 'array<vec3<u8>, 20>()', tabulate(Array, 80, (k) => k).filter((k) => k % 4 < 3)],
  ]) {
    itEagerlyAndInGraphs(`is spared within ${value}`, async (perform) => {
      const clear = await kernel(`struct Item { a: u8, b: ${value.includes('vec3f') ? 'vec3f' : 'u16'} }
        @kernel fn clear(@index i: u32, items: array<${type}>) { items[i] = ${value}; }`);
      const bytes = buffer(new Uint8Array(160 * 40).fill(9));
      const items = bytes.view(clear.types[type] ?? type);
      await perform([clear({ items }, { range: items })]);
      await expectContents([bytes, (i) => (data.includes(i % items.stride) ? 0 : 9)]);
    });
  }

  itEagerlyAndInGraphs("is spared within a shader's struct", async (perform) => {
    const main = await shader(`struct Body { place: vec3f, speed: vec3f }
      struct World { count: u32, first: Body }
      @group(0) @binding(0) var<storage, read_write> world: World;
      @compute @workgroup_size(1) fn main() { world.first = Body(); }`);
    const world = buffer(new Uint32Array(12).fill(9));
    await perform([main({ world }, { groups: 1 })]);
    await expectContents([world, [9, 9, 9, 9, 0, 0, 0, 9, 0, 0, 0, 9]]);
  });
});
