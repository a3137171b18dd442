import { expect } from 'chai';
import { accumulate, fill, histogram, repeat } from 'kernelgraph';
import { Random } from '../random/random.js';
import { ramp, tabulate } from './support/data.js';
import { expectContents, expectFailure, expectThrow } from './support/expect.js';
import { compile, expectRefused, finalize, graphOf, replay } from './support/graphs.js';
import { countCompiles } from './support/intercept.js';
import { combinations, expectSolved, noise, smallScalars, TWO_LENGTHS } from './support/problems.js';
import { buffer, gpu } from './support/runtime.js';

const [, LONG] = TWO_LENGTHS;

const expectRanges = (type, ranges, settings) =>
  expectSolved(
    'histogram',
    ranges.map(([min, max]) => ({ type, min, max, length: LONG, ...settings })),
  );

describe('histogram', () => {
  it('takes any small scalar', () =>
    expectSolved('histogram', combinations({ type: smallScalars(), length: [LONG] })));

  it('takes from one bin to a million', () =>
    expectSolved('histogram', combinations({ count: [1, 256, 5000, 2 ** 20], length: [LONG] })));

  it('puts floats at and beside an edge in the exact bin', () =>
    expectRanges('f32', [
      [0, 1],
      [-1, 1],
      [0.1, 0.7],
      [-7.3, -0.001],
      [1e6, 1e6 + 1],
      [-3e38, 3e38],
      [1e-30, 3e-30],
      [1e-9, 37],
    ]));

  it('tells the tiniest floats on each side of an edge at zero', () => {
    const data = Float32Array.of(-1e-30, 1e-30, -0, 0, -1e-45, 1e-45, -1e-38);
    return expectRanges(
      'f32',
      [
        [-1, 1],
        [0, 1],
        [-1, 0],
      ],
      { data, length: data.length, count: 2 },
    );
  });

  it('puts integers in the exact bin, over the whole of their range', async () => {
    await expectRanges('u32', [
      [0, 2 ** 32 - 1],
      [0, 2 ** 32],
      [2 ** 32 - 38, 2 ** 32 - 1],
      [-5, 5],
    ]);
    await expectRanges('i32', [
      [-(2 ** 31), 2 ** 31 - 1],
      [-100, -3],
      [0, 1],
    ]);
  });

  it('skips NaN, infinities and what lies outside', () => {
    const data = noise(new Random(1), 'f32', LONG);
    data.set([NaN, Infinity, -Infinity]);
    return expectRanges(
      'f32',
      [
        [-1, 2],
        [-3e38, 3e38],
      ],
      { data },
    );
  });

  it('counts a long input that is all in one bin', () =>
    expectSolved('histogram', [{ data: new Float32Array(70_001).fill(50) }]));

  it('adds to the old counts with accumulate', async () => {
    const bins = buffer(Uint32Array.of(10, 20));
    replay(await compile([histogram(buffer(ramp(5)), accumulate(bins), { min: 0, max: 4 })]), 2);
    await expectContents([bins, [14, 26]]);
  });

  it('takes its limits from params and updateNode, and compiles nothing for them', async () => {
    const [x, bins] = [buffer(tabulate(Float32Array, 8, (i) => i + 0.5)), buffer('u32', 2)];
    const max = gpu.param(8);
    const executable = replay(await compile([histogram(x, bins, { min: 0, max })]));
    await expectContents([bins, [4, 4]]);
    const compiles = await countCompiles(async () => {
      executable.set(max, 12);
      replay(executable);
      await expectContents([bins, [6, 2]]);
      executable.updateNode(executable.schedule[0], { args: { min: 2 } });
      replay(executable);
      await expectContents([bins, [5, 1]]);
    });
    expect(compiles).to.equal(0);
  });

  it('refuses misuse', () => {
    const [x, bins, unit] = [buffer('f32', 4), buffer('u32', 4), { min: 0, max: 1 }];
    for (const [min, max] of [
      [1, 1],
      [2, 1],
      [NaN, 1],
      [0, Infinity],
    ]) {
      expectRefused('argument', () => histogram(x, bins, { min, max }), 'min', 'max');
    }
    expectRefused('argument', () => histogram(x, bins, { min: 0 }), 'max');
    expectRefused('argument', () => histogram(x, bins));
    expectRefused(['argument', 'type'], () => histogram(buffer('i32', 4), bins, { min: 0.5, max: 2 }), 'min');
    expectRefused('type', () => histogram(buffer('vec2f', 4), bins, unit), 'input');
    expectRefused('type', () => histogram(x, buffer('f32', 4), unit), 'f32');
    expectRefused('limit', () => histogram(x, buffer('u32', 2 ** 20 + 1), unit), 2 ** 20);
  });
});

describe("a histogram's params", () => {
  const expectCrossed = (action) => expectThrow('argument', action, 'histogram', 'min', 'max');

  for (const type of [Int32Array, Float32Array]) {
    it(`cannot be set or updated past the other limit: ${type.name}`, async () => {
      const [x, bins, max] = [buffer(ramp(8, type)), buffer('u32', 2), gpu.param(100)];
      const countingFrom = (min) => graphOf([histogram(x, bins, { min, max })]);
      const graph = countingFrom(2);
      const executable = await finalize(graph);
      executable.set(max, 6);
      for (const value of [2, 1]) expectCrossed(() => executable.set(max, value));
      expectCrossed(() => executable.set(max, type === Int32Array ? 2 ** 41 : NaN));
      expectCrossed(() => executable.updateNode(graph.nodes[0], { args: { min: 50 } }));
      expectCrossed(() => executable.update(countingFrom(50)));
      replay(executable);
      await expectContents([bins, [2, 3]]);
    });
  }

  it('may cross between two sets, but nothing runs until they are in order', async () => {
    const [x, bins] = [buffer(ramp(8)), buffer('u32', 2)];
    const [min, max] = [gpu.param(0), gpu.param(1)];
    const graph = graphOf([histogram(x, bins, { min, max }), fill(buffer('i32', 1), 1)]);
    const executable = await finalize(graph);
    const around = repeat(1, executable);
    gpu.submit(around);
    executable.set(min, 4);
    executable.updateNode(graph.nodes[1], { args: { value: 2 } });
    for (const command of [executable, [executable], around]) expectCrossed(() => gpu.submit(command));
    await expectFailure('argument', () => executable.profile(), 'min', 'max');
    await expectFailure('argument', () => compile([executable]), 'min', 'max');
    executable.set(max, 8);
    replay(executable);
    await expectContents([bins, [2, 2]]);
  });

  it('are checked with their first values, and beside a limit in a buffer', () => {
    const [x, bins] = [buffer('f32', 4), buffer('u32', 2)];
    expectCrossed(() => gpu.submit(histogram(x, bins, { min: gpu.param(2), max: gpu.param(1) })));
    expectCrossed(() => gpu.submit(histogram(x, bins, { min: NaN, max: buffer('f32', 1) })));
  });
});
