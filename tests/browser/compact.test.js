import { compact } from 'kernelgraph';
import { ramp, tabulate } from './support/data.js';
import { expectContents } from './support/expect.js';
import { expectRefused } from './support/graphs.js';
import { combinations, expectSolved, smallScalars, TWO_LENGTHS } from './support/problems.js';
import { buffer, gpu, kernel } from './support/runtime.js';

const [, LONG] = TWO_LENGTHS;

describe('compact', () => {
  it('keeps none, a few, most and all', () =>
    expectSolved('compact', combinations({ share: [0, 0.002, 0.99, 1], length: TWO_LENGTHS })));

  it('moves elements of any type, bit for bit', () =>
    expectSolved(
      'compact',
      combinations({ type: ['u8', 'i16', 'f32', 'u64', 'vec3<f32>'], length: [LONG], layout: ['slices'] }),
    ));

  it('takes flags of any small scalar', () =>
    expectSolved('compact', combinations({ flagType: smallScalars(), length: [LONG] })));

  it('keeps the elements of every float flag but the two zeros', () =>
    expectSolved('compact', [
      { flagType: 'f32', data: Float32Array.of(0, -0, NaN, 0.25, -Infinity, 1e-45, 0) },
    ]));

  it('moves structs', async () => {
    const { types } = await kernel(
      'struct Cell { mass: f32, kind: u8 } @kernel fn touch(cells: array<Cell>) { cells[0].mass = 1; }',
    );
    const cells = tabulate(Array, 6, (i) => ({ mass: i / 2, kind: 250 + i }));
    const [from, to, count] = [buffer(cells, { type: types.Cell }), buffer(types.Cell, 6), buffer('u32', 1)];
    gpu.submit(compact(from, buffer(Uint8Array.of(0, 1, 0, 0, 1, 1)), to, count));
    await expectContents(
      [to.slice(0, 4), [cells[1], cells[4], cells[5], { mass: 0, kind: 0 }]],
      [count, [3]],
    );
  });

  it('works in place', () =>
    expectSolved(
      'compact',
      combinations({ inPlace: [true], length: TWO_LENGTHS, layout: ['whole buffers', 'counted slices'] }),
    ));

  it('shrinks a list by its own values, with the count that ends it', async () => {
    const list = buffer(tabulate(Uint32Array, LONG, (i) => (i % 2 === 0 ? 0 : i)));
    const count = buffer(Uint32Array.of(8000));
    const live = list.slice(0, count);
    gpu.submit(compact(live, live, list, count));
    await expectContents([list.slice(0, 4000), (i) => 2 * i + 1], [count, [4000]]);
  });

  it('reads all of an input that its output overlaps', async () => {
    const [x, count] = [buffer(ramp(LONG + 1)), buffer('u32', 1)];
    gpu.submit(compact(x.slice(0, LONG), buffer(new Uint32Array(LONG).fill(1)), x.slice(1), count));
    await expectContents([x, (i) => Math.max(i - 1, 0)], [count, [LONG]]);
  });

  it('takes several arrays by one set of flags, of which one may be the flags', async () => {
    const [list, bytes] = [
      buffer(tabulate(Uint32Array, LONG, (i) => i * (i % 2))),
      buffer(ramp(LONG, Uint8Array)),
    ];
    const [keptBytes, count] = [buffer('u8', LONG), buffer(Uint32Array.of(8000))];
    const live = list.slice(0, count);
    gpu.submit(compact([live, bytes], live, [list, keptBytes], count));
    await expectContents(
      [list.slice(0, 4000), (i) => 2 * i + 1],
      [keptBytes, (i) => (i < 4000 ? (2 * i + 1) % 256 : 0)],
      [count, [4000]],
    );
  });

  it('refuses lists that do not match', () => {
    const [x, flags, to, count] = [4, 4, 4, 1].map((length) => buffer('u32', length));
    expectRefused('argument', () => compact([x, flags], flags, [to], count), 'to', 2);
    expectRefused('argument', () => compact([x], flags, to, count), 'to');
    expectRefused('argument', () => compact([], flags, [], count), 'from');
    expectRefused('argument', () => compact([x, flags], flags, [to, to], count), 'overlap');
    expectRefused('argument', () => compact([x, 3], flags, [to, x], count), 'from1');
  });

  it('refuses misuse', () => {
    const [x, flags, to, count] = [4, 4, 4, 1].map((length) => buffer('u32', length));
    expectRefused('range', () => compact(x, flags.slice(1), to, count), 'flags', 4, 3);
    expectRefused('range', () => compact(x, flags, to.slice(1), count), 4, 3);
    expectRefused('type', () => compact(x, flags, buffer('f32', 4), count), 'u32', 'f32');
    expectRefused('type', () => compact(x, buffer('vec2u', 4), to, count), 'flags');
    expectRefused(['type', 'range'], () => compact(x, flags, to, buffer('f32', 1)), 'count');
    expectRefused(['type', 'range'], () => compact(x, flags, to, buffer('u32', 2)), 'count');
    expectRefused('argument', () => compact(x, flags, to, to.slice(0, 1)), 'count');
    expectRefused('argument', () => compact(x, flags, to), 'count');
  });
});
