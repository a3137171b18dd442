import { reduce, scan } from 'kernelgraph';
import { Random } from '../random/random.js';
import { expectContents } from './support/expect.js';
import { expectRefused } from './support/graphs.js';
import { reductionProblem, scanProblem } from './support/library.js';
import { expectAllSolved } from './support/problems.js';
import { buffer, gpu, ints } from './support/runtime.js';

/** The elements that a workgroup takes at a time, of 32 bits each. */
const TILE = 3328;
const LENGTH = 6 * TILE + 5;

function randomOffsets(count, length) {
  const random = new Random(count);
  return [
    0,
    ...Array.from({ length: count - 1 }, () => random.between(0, length)).sort((a, b) => a - b),
    length,
  ];
}

const PATTERNS = [
  { length: 0, offsets: [0, 0, 0] },
  { length: 5, offsets: [2] },
  { length: 9, offsets: [0, 4, 4, 9] },
  { length: LENGTH, offsets: [0, LENGTH] },
  { length: LENGTH, offsets: [100, 101, 5 * TILE, LENGTH + 7, LENGTH + 9] },
  { length: 3 * TILE, offsets: [0, TILE - 1, TILE, TILE, TILE + 1, 2 * TILE, 3 * TILE, 3 * TILE] },
  { length: LENGTH, offsets: [0, ...Array(1000).fill(2 * TILE + 3), LENGTH] },
  { length: LENGTH, offsets: randomOffsets(40, LENGTH) },
  { length: LENGTH, offsets: randomOffsets(15_000, LENGTH) },
];

const SOME = { length: 7000, offsets: randomOffsets(300, 7000) };

for (const [name, problemOf] of Object.entries({ reduce: reductionProblem, scan: scanProblem })) {
  describe(`${name} by segments`, () => {
    const expectSolved = (list) => expectAllSolved(list.map(problemOf));

    it('takes segments that are empty, short, or longer than a tile, and leaves the elements outside them', () =>
      expectSolved(PATTERNS));

    it('takes other operators and types', () =>
      expectSolved([
        { ...SOME, type: 'f32', operator: 'min', exclusive: true, accumulates: true },
        { ...SOME, type: 'u8', target: 'u64' },
        { ...SOME, type: 'vec3<f32>', inPlace: true },
      ]));

    it('takes slices that end at counts', () => expectSolved([{ ...SOME, layout: 'counted slices' }]));
  });
}

describe('segments', () => {
  it('may have their totals stored over their offsets', async () => {
    const offsets = buffer(Uint32Array.of(0, 1, 3, 4));
    gpu.submit(reduce('add', buffer(Uint32Array.of(10, 20, 30, 40)), offsets.slice(1), { offsets }));
    await expectContents([offsets, [0, 10, 50, 40]]);
  });

  it('refuse misuse', () => {
    const x = ints(1, 2, 3);
    expectRefused('range', () => reduce('add', x, buffer('i32', 5), { offsets: buffer('u32', 4) }), 5, 4);
    expectRefused('range', () => scan('add', x, x, { offsets: buffer('u32', 0) }), 'none');
    expectRefused('type', () => scan('add', x, x, { offsets: ints(0, 3) }), 'u32', 'i32');
    expectRefused('argument', () => scan('add', x, x, { offsets: [0, 3] }), 'offsets');
  });
});
