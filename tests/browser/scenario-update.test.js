import { tabulate } from './support/data.js';
import { expectContents } from './support/expect.js';
import { finalize, itInBothStyles, replay } from './support/graphs.js';
import { buffer, kernel } from './support/runtime.js';

const THROUGH_LOCAL_MEMORY = `
  @kernel fn addTwiceIndex(@index i: u32, @builtin(local_invocation_index) l: u32, @group_size size: u32,
                           @local slots: array<i32>, data: array<i32>) {
    slots[l] = 2 * i32(i);
    data[i] += slots[l] + i32(size);
  }`;

describe('scenario: whole-graph update with local memory', () => {
  itInBothStyles('adopts the buffer, group size and local size of another graph', async (chain) => {
    const addTwiceIndex = await kernel(THROUGH_LOCAL_MEMORY);
    const [a, b] = [0, 1].map(() => buffer(tabulate(Int32Array, 1024, (i) => 10 + i)));
    const graphOn = (data, size) =>
      chain([addTwiceIndex({ data }, { range: 1024, groupSize: size, local: { slots: size } })]).graph;

    const executable = replay(await finalize(graphOn(a, 64)), 5);
    await expectContents([a, (i) => 11 * i + 330], [b, (i) => i + 10]);

    executable.update(graphOn(b, 128));
    replay(executable, 5);
    await expectContents([a, (i) => 11 * i + 330], [b, (i) => 11 * i + 650]);
  });
});
