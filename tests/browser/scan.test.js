import { scan } from 'kernelgraph';
import { BUILT_IN_OPERATORS } from '../random/operators.js';
import { ramp, sumTo } from './support/data.js';
import { expectContents } from './support/expect.js';
import { expectRefused } from './support/graphs.js';
import { combinations, expectSolved, TWO_LENGTHS } from './support/problems.js';
import { buffer, gpu } from './support/runtime.js';

const [, LONG] = TWO_LENGTHS;
const EITHER_WAY = [false, true];

// Each setting compiles its own shaders, so most tests scan only exclusively, which also shows the identity.
const expectScans = (choices) =>
  expectSolved('scan', combinations({ length: [LONG], exclusive: [true], ...choices }));

describe('scan', () => {
  for (const operator of BUILT_IN_OPERATORS) {
    it(`takes the ${operator} of integers`, () =>
      expectScans({ operator: [operator], type: ['i32', 'u64'] }));
  }

  it('combines floats', () => expectScans({ operator: ['add', 'mul', 'min', 'max'], type: ['f32'] }));

  it('orders signed and unsigned integers of each size', () =>
    expectScans({ operator: ['min', 'max'], type: ['u32', 'i64', 'i8', 'u16'] }));

  it('wraps in a narrow target', () => expectScans({ type: ['u8', 'i16'], layout: ['slices'] }));

  it('combines vectors by component', () =>
    expectSolved('scan', [
      { type: 'vec2<i32>', operator: 'min', length: LONG },
      { type: 'vec3<f32>', length: LONG },
      { type: 'vec4<u32>', operator: 'xor', length: LONG },
    ]));

  it('sums into a wider target without wrapping', () => {
    const pairs = [
      ['u8', 'u32'],
      ['i16', 'i32'],
      ['u32', 'u64'],
      ['i32', 'i64'],
      ...(gpu.info.f16
        ? [
            ['f16', 'f32'],
            ['f16', 'f16'],
          ]
        : []),
    ];
    return expectSolved(
      'scan',
      pairs.map(([type, target]) => ({ type, target, length: LONG })),
    );
  });

  it('gives NaN from min and max after a NaN, and keeps infinities', () => {
    const data = [0, 5000, LONG - 1].map((place) => ramp(LONG, Float32Array).fill(NaN, place, place + 1));
    data.push(Float32Array.of(Infinity, 1, -Infinity, 2), Float32Array.of(-Infinity, 1, Infinity));
    return expectSolved(
      'scan',
      combinations({ data, type: ['f32'], operator: ['min', 'max'], exclusive: [true] }),
    );
  });

  it('works in place', () =>
    expectScans({
      inPlace: [true],
      exclusive: EITHER_WAY,
      length: [1, ...TWO_LENGTHS],
      layout: ['whole buffers', 'counted slices'],
    }));

  it('reads all of an input that its output overlaps', async () => {
    const [forward, backward] = [buffer(ramp(LONG + 1)), buffer(ramp(LONG + 1))];
    gpu.submit(scan('add', forward.slice(0, LONG), forward.slice(1)));
    gpu.submit(scan('add', backward.slice(1), backward.slice(0, LONG)));
    await expectContents([forward, sumTo], [backward, (i) => (i < LONG ? sumTo(i + 2) : LONG)]);
  });

  it('ends at a count that only one side has', async () => {
    const count = buffer(Uint32Array.of(5000));
    const [x, first, second] = [buffer(ramp(LONG)), buffer('i32', LONG), buffer('i32', LONG)];
    gpu.submit([scan('add', x.slice(0, count), first), scan('add', x, second.slice(0, count))]);
    await expectContents(...[first, second].map((to) => [to, (i) => (i < 5000 ? sumTo(i + 1) : 0)]));
  });

  it('refuses misuse', () => {
    const [x, y] = [buffer('f32', 4), buffer('f32', 4)];
    expectRefused('range', () => scan('add', x, y.slice(1)), 4, 3);
    expectRefused('type', () => scan('xor', x, y), 'xor', 'f32');
    expectRefused('type', () => scan('add', x, buffer('u32', 4)), 'f32', 'u32');
    expectRefused('type', () => scan('add', buffer('u32', 4), buffer('u8', 4)), 'u8');
    expectRefused('argument', () => scan('sum', x, y), 'sum');
    expectRefused('argument', () => scan('add', x, y, { inclusive: true }), 'inclusive');
    expectRefused('argument', () => scan('add', x, y, { exclusive: 1 }), 'exclusive');
    expectRefused('argument', () => scan('add', x), 'to');
  });
});
