// The library's commands and functions. By hand, each is the plain kernel that a user would otherwise write.
import { fft, matmul, reduce, scan } from 'kernelgraph';
import { times } from '../harness/data.js';
import { GRIDS, LENGTHS } from './feature.js';
import { FLOATS, job } from './job.js';
import { randomBits } from './memory.js';

// Columns, rows and terms.
const PRODUCTS = [
  [37, 29, 41],
  [811, 757, 907],
  [1753, 1621, 1949],
];
const FFT_STAGES = 9;
const FFT_LENGTH = 2 ** FFT_STAGES;
const SIGNALS = [3, 3001, 30_011].map((rows) => [FFT_LENGTH, rows]);
const SEGMENT_LENGTH = 101;
const PLACES = 100_003;

/** One radix-2 stage of Stockham's FFT, for each row. */
const butterflies = (span) => `
  let k = p.x % ${span};
  let angle = -3.14159265 * f32(k) / ${span};
  let even = x[p.y * n.x + p.x];
  let odd = x[p.y * n.x + p.x + n.x / 2];
  let turned = odd * cos(angle) + vec2f(-odd.y, odd.x) * sin(angle);
  y[p.y * n.x + 2 * p.x - k] = even + turned;
  y[p.y * n.x + 2 * p.x - k + ${span}] = even - turned;`;

const THREEFRY = `
  fn threefry(key: vec2u) -> u32 {
    var keys = vec3(key, key.x ^ key.y ^ 0x1bd11bda);
    var x = key;
    ${times(20, (round) => {
      const by = [13, 15, 26, 6, 17, 29, 16, 24][round % 8];
      const injection =
        round % 4 === 3 ? `keys = keys.yzx; x += keys.xy + vec2u(0, ${(round + 1) / 4});` : '';
      return `x.x += x.y; x.y = ((x.y << ${by}) | (x.y >> ${32 - by})) ^ x.x; ${injection}`;
    }).join('\n')}
    return x.x;
  }`;

export const LIBRARY_FEATURES = [
  job('matmul', 'a product of matrices', PRODUCTS, ([columns, rows, terms]) => ({
    reads: { a: 'f32', b: 'f32' },
    writes: { y: 'f32' },
    shapes: { a: [terms, rows], b: [columns, terms], y: [columns, rows] },
    range: [columns, rows],
    ours: ({ a, b, y }) => matmul(a, b, y),
    rust: 'matmul',
    hand: {
      body: `
        var sum = 0.0;
        for (var k = 0; k < ${terms}; k++) { sum += a[p.y * ${terms} + k] * b[k * n.x + p.x]; }
        y[i] = sum;`,
    },
  })),
  job('fft', 'the FFT of each row', SIGNALS, ([length, rows]) => ({
    reads: { x: 'vec2f' },
    writes: { y: 'vec2f', spare: 'vec2f' },
    ours: ({ x, y }) => fft(x, y, { axes: [0] }),
    rust: 'fft',
    hand: ({ x, y, spare }, { dispatch }) =>
      times(FFT_STAGES, (stage) =>
        dispatch(
          { range: [length / 2, rows], body: butterflies(2 ** stage) },
          stage % 2 === 0 ? { x: stage === 0 ? x : spare, y } : { x: y, y: spare },
        ),
      ),
  })),
  job('axis-sum', 'the sum of each row', GRIDS, ([width, height]) => ({
    ...FLOATS,
    shapes: { y: height },
    ours: ({ x, y }) => reduce('add', x, y, { axis: 0 }),
    rust: 'row sums',
    hand: {
      range: [height],
      groupSize: [64],
      body: `var sum = 0.0; for (var k = 0u; k < ${width}; k++) { sum += x[i * ${width} + k]; } y[i] = sum;`,
    },
  })),
  job('axis-scan', 'the running sums of each column', GRIDS, ([width, height]) => ({
    ...FLOATS,
    ours: ({ x, y }) => scan('add', x, y, { axis: 1 }),
    rust: 'column scans',
    hand: {
      range: [width],
      groupSize: [64],
      body: `var sum = 0.0; for (var k = i; k < ${width * height}; k += ${width}) { sum += x[k]; y[k] = sum; }`,
    },
  })),
  job('segments', `write the offsets of segments of ${SEGMENT_LENGTH}, and sum each`, LENGTHS, (n) => {
    const count = Math.floor(n / SEGMENT_LENGTH);
    return {
      reads: { x: 'f32' },
      writes: { y: 'f32', offsets: 'u32' },
      shapes: { y: count, offsets: count + 1 },
      range: count + 1,
      body: `offsets[i] = ${SEGMENT_LENGTH} * i;`,
      ours: ({ x, y, offsets }, { launch }) => [launch(), reduce('add', x, y, { offsets })],
      hand: (_, { dispatch }) => [
        dispatch(),
        dispatch({
          range: [count],
          body: 'var sum = 0.0; for (var k = offsets[i]; k < offsets[i + 1]; k++) { sum += x[k]; } y[i] = sum;',
        }),
      ],
    };
  }),
  job('random', 'a random word for each item', LENGTHS, () => ({
    writes: { y: 'u32' },
    body: 'var stream = random_stream(7, i); y[i] = random_u32(&stream);',
    hand: { declarations: THREEFRY, body: 'y[i] = threefry(vec2u(7, i));' },
  })),
  job('atomic-floats', 'add floats into 100,003 places', LENGTHS, (n) => {
    const place = `x[i] % ${Math.min(n, PLACES)}`;
    return {
      reads: { x: 'u32' },
      writes: { y: 'atomic<f32>' },
      shapes: { y: Math.min(n, PLACES) },
      seeds: { y: randomBits(0) },
      body: `atomicAdd(&y[${place}], 0.5);`,
      hand: {
        body: `
          var seen = atomicLoad(&y[${place}]);
          loop {
            let outcome = atomicCompareExchangeWeak(&y[${place}], seen, bitcast<u32>(bitcast<f32>(seen) + 0.5));
            if (outcome.exchanged) { break; }
            seen = outcome.old_value;
          }`,
      },
    };
  }),
];
