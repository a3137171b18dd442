import { expect } from 'chai';
import { reduce, scan } from 'kernelgraph';
import { BUILT_IN_OPERATORS } from '../random/operators.js';
import { expectContents } from './support/expect.js';
import { expectRefused, run, runWithPass } from './support/graphs.js';
import { reductionProblem, scanProblem } from './support/library.js';
import { checkAll, combinations, expectAllSolved } from './support/problems.js';
import { buffer, gpu, kernel } from './support/runtime.js';

const BOX = [7, 40, 5];
const AXES = [0, 1, 2];
const EMPTY_AND_SINGLE = [
  [0, 3],
  [3, 0],
  [1, 5],
  [5, 1],
];

describe('reduce along an axis', () => {
  const expectReduced = (list) => expectAllSolved(list.map(reductionProblem));

  it('gives the other axes in order', () => expectReduced(combinations({ shape: [BOX], axis: AXES })));

  it('takes any size from 0', () =>
    expectReduced([...combinations({ shape: EMPTY_AND_SINGLE, axis: [0, 1] }), { shape: [9], axis: 0 }]));

  it('takes every operator', () =>
    expectReduced(combinations({ operator: BUILT_IN_OPERATORS, shape: [[33, 4]], axis: [0] })));

  it('takes floats, vectors, narrow and wide types', () =>
    expectReduced(
      [
        { type: 'f32', operator: 'min' },
        { type: 'vec3<f32>' },
        { type: 'i8', operator: 'max' },
        { type: 'u8', target: 'u32' },
        { type: 'i32', target: 'i64', accumulates: true },
      ].map((types) => ({ shape: [3, 1100], axis: 1, ...types })),
    ));

  it('accumulates, and touches nothing around regions', () =>
    expectReduced(combinations({ shape: [BOX], axis: [1], inRegion: [true], accumulates: [false, true] })));

  it('takes long lines', () => expectReduced([{ shape: [70_001, 2], axis: 0 }]));

  it('may keep the axis, with one element, and store into its input', async () => {
    const x = buffer(Int32Array.of(1, 2, 3, 4, 5, 6), { shape: [3, 2] });
    gpu.submit(reduce('add', x, x.region([0, 0], [1, 2]), { axis: 0 }));
    await expectContents([x, [6, 2, 3, 15, 5, 6]]);
  });

  it('gives NaN from min and max', async () => {
    const x = buffer(Float32Array.of(1, NaN, 3, 4, -Infinity, 6), { shape: [3, 2] });
    const [least, largest] = [buffer('f32', 2), buffer('f32', 2)];
    gpu.submit([reduce('min', x, least, { axis: 0 }), reduce('max', x, largest, { axis: 0 })]);
    await expectContents([least, [NaN, -Infinity]], [largest, [NaN, 6]]);
  });

  for (const [pass, settings] of [
    ['split', { shape: [100, 300], axis: 0, type: 'f32', operator: 'max' }],
    ['spread', { shape: [5, 3000, 2], axis: 1 }],
  ]) {
    it(`gets the pass ${pass}, and takes in the kernel that makes its input`, async () => {
      const same = await kernel(
        '@kernel fn same<T>(@index i: u32, x: array<T>, y: array<T>) { y[i] = x[i]; }',
      );
      const problem = reductionProblem(settings);
      const { from, to } = problem.args;
      const executable = await runWithPass(pass, (graph) => {
        const made = graph.temp(from.type, from.shape);
        return [
          same({ x: from, y: made }, { range: from.length }),
          reduce(settings.operator ?? 'add', made, to, { axis: settings.axis }),
        ];
      });
      expect(executable.plan.passes, executable.explain()).to.include('recompute');
      await checkAll([problem]);
    });
  }

  it('refuses misuse', () => {
    const x = buffer('f32', [4, 3, 2]);
    expectRefused('range', () => reduce('add', x, buffer('f32', [2, 4]), { axis: 1 }), '[4, 2]', '[2, 4]');
    expectRefused('range', () => reduce('add', x, buffer('f32', 1), { axis: 3 }), 3, '[4, 3, 2]');
    expectRefused('range', () => reduce('add', x, buffer('f32', 1), { axis: -1 }), 'axis');
    expectRefused('type', () => reduce('add', x, buffer('i32', [3, 2]), { axis: 0 }), 'f32', 'i32');
    expectRefused('argument', () => reduce('add', x, x, { axis: 0, offsets: buffer('u32', 2) }), 'both');
    expectRefused('argument', () => reduce('add', x, x, { axes: [0] }), 'axes');
  });
});

describe('scan along an axis', () => {
  const expectScanned = (list) => expectAllSolved(list.map(scanProblem));

  it('starts afresh for each line', () =>
    expectScanned(combinations({ shape: [BOX], axis: AXES, exclusive: [false, true] })));

  it('takes any size from 0', () => expectScanned(combinations({ shape: EMPTY_AND_SINGLE, axis: [0, 1] })));

  it('takes long lines and short ones, also in place', () =>
    expectScanned(
      combinations({
        shape: [
          [9001, 3],
          [3, 9001],
        ],
        axis: [0, 1],
        inPlace: [false, true],
      }),
    ));

  it('takes other operators and types, and touches nothing around regions', () =>
    expectScanned(
      [
        { type: 'i8', operator: 'min', axis: 1 },
        { type: 'u32', target: 'u64', axis: 1 },
        { type: 'f32', operator: 'max', axis: 0 },
      ].map((types) => ({ shape: [9, 70], exclusive: true, inRegion: true, ...types })),
    ));

  it('runs in a graph', async () => {
    const problems = [0, 1].map((axis) => scanProblem({ shape: [50, 140], axis, inPlace: true }));
    await run(
      problems.map(({ command }) => command),
      'always',
    );
    await checkAll(problems);
  });

  it('refuses shapes that differ, and gives both', () => {
    expectRefused(
      'range',
      () => scan('add', buffer('f32', [4, 3]), buffer('f32', [3, 4]), { axis: 0 }),
      '[4, 3]',
      '[3, 4]',
    );
  });
});
