// Scans, compaction and sorts.
import { compact, copy, scan, sort } from 'kernelgraph';
import { sortOfPairs, withLuma } from '../contenders/luma.js';
import { twoPassScan } from '../contenders/scan.js';
import { LENGTHS } from './feature.js';
import { job } from './job.js';
import { randomBits, sample, seed } from './memory.js';

const SORT_LENGTHS = [1009, 1_000_003, 10_000_019];

const byScan =
  (parts) =>
  async (buffers, { webgpu }) =>
    (await twoPassScan(webgpu, parts))(buffers);

const scanJob = (name, from, type, { plain = from, term = 'x[k]', sizes = LENGTHS } = {}) =>
  job(name, `running sums of ${from} in ${type}`, sizes, (count) => ({
    reads: { x: from },
    writes: { y: type },
    ours: ({ x, y }) => scan('add', x, y),
    hand: byScan({ type, count, reads: { x: plain }, term, writes: { y: type }, store: 'y[k] = sum;' }),
  }));

const compactJob = (name, type, flagType, { mask, term, sizes = LENGTHS }) =>
  job(name, `keep half of ${type}, by flags of ${flagType}`, sizes, (count) => ({
    reads: { x: type, flags: flagType },
    writes: { y: type, kept: 'u32' },
    shapes: { kept: 1 },
    seeds: { flags: randomBits(mask) },
    ours: ({ x, flags, y, kept }) => compact(x, flags, y, kept),
    hand: byScan({
      type: 'u32',
      count,
      reads: { flags: 'u32' },
      term,
      alsoReads: { x: type },
      writes: { y: type, kept: 'u32' },
      store: `if (${term} != 0) { y[sum - 1] = x[k]; } if (k == ${count - 1}) { kept[0] = sum; }`,
    }),
  }));

// luma.gl sorts only pairs of u32, into other buffers. Positive floats are in the order of their bits.
const lumaSort = ({ layouts, output }) => ({
  'luma.gl': withLuma(async ({ webgpu, runnerOf, ...luma }) => {
    const { primitive, keys, outputKeys } = sortOfPairs(luma, output.shape);
    await seed(webgpu, keys, layouts.x);
    const result = () => sample(webgpu, outputKeys, output);
    return { ...webgpu.reading(outputKeys), run: await runnerOf(primitive), result };
  }),
});

const sortJob = (name, type, valueType) =>
  job(
    name,
    `copy and sort keys of ${type}${valueType ? ` with values of ${valueType}` : ''}`,
    SORT_LENGTHS,
    () => ({
      reads: { x: type },
      writes: { y: type, ...(valueType && { values: valueType }) },
      seeds: { x: randomBits(type === 'f32' ? 0x3fffffff : ~0) },
      ours: ({ x, y, values }) => [copy(x, y), sort(y, values)],
      references: lumaSort,
      repeats: 1,
    }),
  );

const BYTE = (buffer) => `extractBits(${buffer}[k / 4], 8 * (k % 4), 8)`;

export const PRIMITIVE_FEATURES = [
  scanJob('scan', 'u32', 'u32'),
  scanJob('scan-f32', 'f32', 'f32'),
  scanJob('scan-u8', 'u8', 'u32', { plain: 'u32', term: BYTE('x') }),
  compactJob('compact', 'f32', 'u32', { mask: 1, term: 'flags[k]' }),
  compactJob('compact-vec4', 'vec4f', 'u8', { mask: 0x01010101, term: BYTE('flags'), sizes: SORT_LENGTHS }),
  sortJob('sort-keys', 'u32'),
  sortJob('sort-f32', 'f32', 'u32'),
];
