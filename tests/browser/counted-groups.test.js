import { expect } from 'chai';
import { copy, fill, when } from 'kernelgraph';
import { appBuffer } from './support/app.js';
import { debugging } from './support/debugging.js';
import { expectContents } from './support/expect.js';
import { compile, expectRefused } from './support/graphs.js';
import { countCompiles } from './support/intercept.js';
import { buffer, forThisTest, gpu, kernel, shader, word } from './support/runtime.js';

/** Adds up the groups that ran, their ids, and how many each thinks there are. */
const TALLY = `
  @group(0) @binding(0) var<storage, read_write> totals: array<atomic<u32>>;
  var<workgroup> items: atomic<u32>;
  @compute @workgroup_size(4, 2)
  fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) n: vec3u, @builtin(local_invocation_index) l: u32) {
    atomicAdd(&items, 1u);
    workgroupBarrier();
    if (l == 0) {
      atomicAdd(&totals[0], atomicLoad(&items));
      atomicAdd(&totals[1], id.x + 10 * id.y + 100 * id.z);
      atomicMax(&totals[2], n.x + 10 * n.y + 100 * n.z);
    }
  }`;

function tallyOf(x, y, z) {
  const groups = x * y * z;
  return groups === 0
    ? [0, 0, 0]
    : [8 * groups, (groups * (x - 1 + 10 * (y - 1) + 100 * (z - 1))) / 2, x + 10 * y + 100 * z];
}

describe('groups that the GPU counts', () => {
  for (const optimize of [true, false]) {
    it(`are those that a buffer holds at each run, with optimize ${optimize}`, async () => {
      const [counts, groups, totals] = [buffer('u32', 3), buffer('u32', 3), buffer('u32', 3)];
      const tally = (await shader(TALLY))({ totals }, { groups });
      const executable = await compile([fill(totals, 0), copy(counts, groups), tally], optimize);
      for (const grid of [
        [1, 1, 1],
        [3, 4, 5],
        [0, 2, 2],
        [9000, 9, 1],
      ]) {
        counts.write(Uint32Array.from(grid));
        gpu.submit(executable);
        await expectContents([totals, tallyOf(...grid)]);
      }
      counts.write(Uint32Array.of(65_536, 1, 1));
      expect(await countCompiles(() => gpu.submit(executable).done)).to.equal(0);
      await expectContents([totals, 0]);
    });
  }

  it("may lie inside the app's buffer, with no INDIRECT usage, or in what the shader writes", async () => {
    const tally = await shader(TALLY);
    const totals = buffer('u32', 3);
    const groups = gpu.buffer(appBuffer(Uint32Array.of(9, 2, 3, 1)), { type: 'u32', byteOffset: 4 });
    gpu.submit(tally({ totals }, { groups }));
    const both = buffer(Uint32Array.of(2, 1, 1));
    gpu.submit(tally({ totals: both }, { groups: both }));
    await expectContents([totals, tallyOf(2, 3, 1)], [both, [18, 2, 112]]);
  });

  it('are one to each element of a counted slice, and heed a flag', async () => {
    const [totals, flag] = [buffer('u32', 3), word(1)];
    const tally = (await shader(TALLY))({ totals }, { groups: buffer('f32', 100).slice(0, word(7)) });
    gpu.submit(when(flag, [tally]));
    gpu.submit(when(word(0), [tally]));
    await expectContents([totals, tallyOf(7, 1, 1)]);
  });

  it("cover a kernel's counted range with whole groups", async () => {
    const sums = await kernel(`
      var<workgroup> sum: atomic<u32>;
      @kernel fn sums(@index i: u32, x: array<u32>, y: array<u32>) {
        if (i < arrayLength(&x)) { atomicAdd(&sum, x[i]); }
        workgroupBarrier();
        if (i % 4 == 0) { y[i / 4] = atomicLoad(&sum) + 100; }
      }`);
    const x = buffer(new Uint32Array(14).fill(1)).slice(0, word(6));
    const y = buffer('u32', 4);
    gpu.submit(sums({ x, y }, { range: x, groupSize: 4 }));
    await expectContents([y, [104, 102, 0, 0]]);
  });

  it('are told apart in debug mode', async () => {
    const { gpu: own, reportsOf } = await debugging();
    forThisTest(own);
    const mark = await own.shader(`
      @group(0) @binding(0) var<storage, read_write> y: array<u32>;
      var<workgroup> cell: u32;
      override STEP = 1u;
      @compute @workgroup_size(2)
      fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
        if (lane == 0) { cell = id.x + 5 * id.y; }
        workgroupBarrier();
        if (lane == 1) { y[STEP * cell] = cell; }
      }`);
    const y = own.buffer('u32', 20);
    const groups = own.buffer(Uint32Array.of(5, 4, 1));
    expect(await reportsOf(mark({ y }, { groups }))).to.deep.equal([]);
    await expectContents([y, (i) => i]);
    const reports = await reportsOf(mark({ y }, { groups, constants: { STEP: 0 } }));
    expect(reports.map(({ kind }) => kind)).to.include('race');
  });

  it('need three u32', async () => {
    const tally = await shader(TALLY);
    for (const groups of [buffer('u32', 2), buffer('f32', 3)])
      expectRefused('argument', () => tally({ totals: buffer('u32', 3) }, { groups }), 'three u32');
  });
});
