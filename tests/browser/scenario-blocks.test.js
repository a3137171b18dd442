import { expect } from 'chai';
import { tabulate } from './support/data.js';
import { expectContents, expectFailure } from './support/expect.js';
import { finalize, itInBothStyles, replay } from './support/graphs.js';
import { buffer, gpu, kernel } from './support/runtime.js';

const GROUP_SIZE = 16;
const ITEMS = 2 * GROUP_SIZE;

const BLOCKS = `
  override VL: u32;

  @kernel fn blocks<T>(@index g: u32, @builtin(local_invocation_index) l: u32,
                       @local tile: array<T>, output: array<T>) {
    var block: array<T, VL>;
    for (var e = 0u; e < VL; e++) { block[e] = T(100u * g + e); }
    copy(block, 0u, tile, l * VL, VL);
    workgroupBarrier();
    if (l == 0u) {
      for (var item = 0u; item < ${GROUP_SIZE}u; item++) {
        copy(tile, item * VL, block, 0u, VL);
        copy(block, 0u, output, (g + item) * VL, VL);
      }
    }
  }`;

async function moveBlocks(output, VL, tile = GROUP_SIZE * VL) {
  const blocks = await kernel(BLOCKS);
  return blocks({ output }, { range: ITEMS, groupSize: GROUP_SIZE, local: { tile }, constants: { VL } });
}

describe('scenario: blocks through local memory', () => {
  const arrays = { i8: Int8Array, i16: Int16Array, i32: Int32Array, f32: Float32Array };
  for (const [type, ArrayType] of Object.entries(arrays)) {
    for (const VL of [1, 2, 4, 8, 16, 32, 64, 128]) {
      itInBothStyles(`moves blocks of ${VL} ${type}`, async (chain) => {
        const output = buffer(type, ITEMS * VL);
        replay(await finalize(chain([await moveBlocks(output, VL)]).graph));
        const expected = tabulate(ArrayType, output.length, (i) => 100 * Math.floor(i / VL) + (i % VL));
        await expectContents([output, expected]);
      });
    }
  }

  it('refuses more local memory than the device reports', async () => {
    const { localMemoryBytes } = gpu.limits;
    expect(localMemoryBytes).to.be.at.least(16384);
    const submit = async () =>
      gpu.submit(await moveBlocks(buffer('i32', ITEMS), 1, localMemoryBytes / 4 + 1));
    await expectFailure('limit', submit, localMemoryBytes);
  });
});
