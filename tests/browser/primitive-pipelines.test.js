// Primitives together with kernels and with each other.
import { expect } from 'chai';
import { argmax, argmin, compact, histogram, reduce, repeat, scan, sort } from 'kernelgraph';
import { Random } from '../random/random.js';
import { sum, tabulate, WIDE } from './support/data.js';
import { expectContents } from './support/expect.js';
import { compile, itInEveryMode, replay, run } from './support/graphs.js';
import { addValue, affine } from './support/kernels.js';
import { histogramOnCpu, placeOfBest, scanOnCpu } from './support/on-cpu.js';
import { buffer, gpu, kernel } from './support/runtime.js';

const ABOVE = `@kernel fn above(@index i: u32, least: i32, x: array<i32>, flags: array<u8>) {
  flags[i] = u32(x[i] > least);
}`;

const LIMITS = { min: -1000, max: 1000 };

function randomInts(length) {
  const random = new Random(length);
  return tabulate(Int32Array, length, () => random.between(-1000, 1000));
}

const runningSums = (data) => scanOnCpu('add', data, { Target: Int32Array, width: 1 });

describe('primitives in a pipeline', () => {
  itInEveryMode('follow a count that changes from run to run', async (optimize) => {
    const data = randomInts(2 * WIDE);
    const [x, sums, total] = [buffer(data), buffer('i32', data.length), buffer('i32', 1)];
    const [count, bins, last] = [buffer('u32', 1), buffer('u32', 10), buffer('u32', 1)];
    const [above, least] = [await kernel(ABOVE), gpu.param(0)];
    const executable = await compile((graph) => {
      const [flags, room] = [graph.temp('u8', data.length), graph.temp('i32', data.length)];
      const kept = room.slice(0, count);
      return [
        above({ least, x, flags }, { range: data.length }),
        compact(x, flags, room, count),
        sort(kept),
        scan('add', kept, sums.slice(0, count)),
        histogram(kept, bins, LIMITS),
        argmax(kept, last),
        reduce('add', kept, total),
      ];
    }, optimize);

    for (const value of [-900, 990, 1000, 0]) {
      executable.set(least, value);
      replay(executable);
      const kept = data.filter((element) => element > value).sort();
      await expectContents(
        [count, [kept.length]],
        [sums.slice(0, kept.length), runningSums(kept)],
        [bins, histogramOnCpu(kept, 10, LIMITS)],
        [last, [placeOfBest('max', kept)]],
        [total, [sum(kept)]],
      );
    }
  });

  itInEveryMode('start afresh in each pass of a loop', async (optimize) => {
    let data = randomInts(2 * WIDE);
    const x = buffer(data);
    await run([repeat(3, [addValue(x, 1), scan('add', x, x), sort(x)])], optimize);
    for (let pass = 0; pass < 3; pass++) data = runningSums(data.map((value) => value + 1)).sort();
    await expectContents([x, data]);
  });

  const FUSING = {
    histogram: [10, (y, to) => histogram(y, to, LIMITS), (y) => histogramOnCpu(y, 10, LIMITS)],
    argmin: [1, argmin, (y) => [placeOfBest('min', y)]],
    argmax: [1, argmax, (y) => [placeOfBest('max', y)]],
  };
  for (const [name, [length, command, onCpu]] of Object.entries(FUSING)) {
    it(`${name} shares a dispatch with the kernel that makes its input`, async () => {
      const data = randomInts(WIDE);
      const to = buffer('u32', length);
      const executable = await run((graph) => {
        const y = graph.temp('i32', WIDE);
        return [affine(buffer(data), y, -2, 7), command(y, to)];
      }, true);
      const [first] = executable.plan.dispatches;
      expect(
        first.nodes.map(({ type }) => type),
        executable.explain(),
      ).to.deep.equal(['kernel', name]);
      await expectContents([to, onCpu(data.map((value) => 7 - 2 * value))]);
    });
  }
});
