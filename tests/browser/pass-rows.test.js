import { expect } from 'chai';
import { ramp, tabulate } from './support/data.js';
import { expectContents } from './support/expect.js';
import { expectDispatches, finalize, replay, run, runWithPass } from './support/graphs.js';
import { buffer, gpu, kernel } from './support/runtime.js';

const DOUBLING = `@kernel fn doubling(@index p: vec2u, back: u32, x: array<i32>, y: array<i32>) {
  y[p] = x[p] + x[vec2u(p.x - back, p.y)];
}`;

const EXCHANGE = `@kernel fn exchange(@index p: vec2u, apart: u32, block: u32, keys: array<i32>) {
  let other = vec2u(p.x ^ apart, p.y);
  if (other.x < p.x) { return; }
  let pair = vec2i(keys[p], keys[other]);
  if ((pair.x > pair.y) == ((p.x & block) == 0)) { keys[p] = pair.y; keys[other] = pair.x; }
}`;

const SPREAD = `@kernel fn spread(@index p: vec2u, gap: u32, x: array<i32>, y: array<i32>) {
  y[vec2u(gap * p.x, p.y)] = x[p];
}`;

const powersBelow = (limit) => tabulate(Array, Math.ceil(Math.log2(limit)), (power) => 2 ** power);

const ones = (shape) => buffer(new Int32Array(shape[0] * shape[1]).fill(1), { shape });

describe('a run in rows', () => {
  for (const shape of [
    [7, 301],
    [600, 3],
    [4000, 2],
  ]) {
    it(`scans rows of ${shape[0]} through a new temp for each step`, async () => {
      const doubling = await kernel(DOUBLING);
      const sums = buffer('i32', shape);
      const executable = await runWithPass('rows', (graph) => {
        let x = ones(shape);
        return powersBelow(shape[0]).map((back) => {
          const y = 2 * back < shape[0] ? graph.temp('i32', shape) : sums;
          const command = doubling({ back, x, y }, { range: shape });
          x = y;
          return command;
        });
      });
      if (shape[0] < 1000) expectDispatches(executable, 1);
      await expectContents([sums, (i) => (i % shape[0]) + 1]);
    });
  }

  it('scans columns, beside a buffer that it keeps', async () => {
    const downward = await kernel(DOUBLING.replace('p.x - back, p.y', 'p.x, p.y - back'));
    const shape = [75, 16];
    const ends = [ones(shape), buffer('i32', shape)];
    const steps = powersBelow(16).map((back, turn) =>
      downward({ back, x: ends[turn % 2], y: ends[1 - (turn % 2)] }, { range: shape }),
    );
    expectDispatches(await runWithPass('rows', steps), 1);
    const count = (i) => Math.floor(i / 75) + 1;
    await expectContents([ends[0], count], [ends[1], (i) => Math.min(count(i), 8)]);
  });

  it('sorts rows in place', async () => {
    const exchange = await kernel(EXCHANGE);
    const shape = [16, 101];
    const keys = buffer(
      tabulate(Int32Array, 16 * 101, (i) => i - (i % 16) + ((7 * i + 3) % 16)),
      { shape },
    );
    const merge = (block) =>
      powersBelow(block)
        .toReversed()
        .map((apart) => exchange({ apart, block, keys }, { range: shape }));
    expectDispatches(await runWithPass('rows', [2, 4, 8, 16].flatMap(merge)), 1);
    await expectContents([keys, (i) => i]);
  });

  it('keeps what no item stores, in a buffer and in a temp', async () => {
    const spread = await kernel(SPREAD);
    const shape = [8, 300];
    const x = buffer(ramp(2400), { shape });
    const kept = ones(shape);
    const y = buffer('i32', shape);
    await runWithPass('rows', (graph) => {
      const cleared = graph.temp('i32', shape);
      return [
        spread({ gap: 2, x, y: kept }, { range: [4, 300] }),
        spread({ gap: 2, x: kept, y: cleared }, { range: [4, 300] }),
        spread({ gap: 1, x: cleared, y }, { range: shape }),
      ];
    });
    const start = (i) => i - (i % 8);
    await expectContents(
      [kept, (i) => (i % 2 ? 1 : start(i) + (i % 8) / 2)],
      [y, (i) => [start(i), 0, 1, 0, start(i) + 1, 0, 1, 0][i % 8]],
    );
  });

  it('takes blocks of a line, for as long as a stride keeps to them', async () => {
    const swap = await kernel(`@kernel fn swap(@index i: u32, apart: u32, x: array<i32>, y: array<i32>) {
      y[i] = x[i ^ apart];
    }`);
    const range = 1536;
    const x = buffer(ramp(range));
    const y = buffer('i32', range);
    const graph = gpu.graph();
    graph.add(swap({ apart: 5, x, y }, { range }));
    const node = graph.add(swap({ apart: 16, x: y, y: x }, { range }));
    const executable = replay(await finalize(graph, 'always'));
    expect(executable.plan.passes).to.include('rows');
    await expectContents([x, (i) => i ^ 21]);

    executable.updateNode(node, { args: { apart: 1024 } });
    replay(executable);
    await expectContents([x, (i) => ((i ^ 1024) < range ? i ^ 1024 ^ 16 : 0)]);
  });

  it('leaves apart a linear index that runs into the next row', async () => {
    const ahead = await kernel(`@kernel fn ahead(@index p: vec2u, by: u32, x: array<i32>, y: array<i32>) {
      y[p] = x[p.y * 40 + p.x + by];
    }`);
    const shape = [40, 40];
    const x = buffer(ramp(1600), { shape });
    const y = buffer('i32', shape);
    const commands = [
      ahead({ by: 30, x, y }, { range: shape }),
      ahead({ by: 30, x: y, y: x }, { range: shape }),
    ];
    expect((await run(commands, 'always')).plan.passes).not.to.include('rows');
    await expectContents([x, (i) => (i < 1540 ? i + 60 : 0)]);
  });
});
