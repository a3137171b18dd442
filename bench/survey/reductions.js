// Commands that bring many elements down to a few.
import { argmin, histogram, reduce } from 'kernelgraph';
import { GROUP_SIZE, groupsFor, twoPassReduction } from '../contenders/reduction.js';
import { lengthOf } from '../harness/data.js';
import { GRIDS, LENGTHS } from './feature.js';
import { job } from './job.js';
import { constant } from './memory.js';
import { inner } from './parts.js';

const VECTOR_COUNTS = LENGTHS.map((n) => n >> 2);

const SUM_OF_FOUR = { reads: { x: 'vec4f' }, term: 'dot(x[k], vec4f(1))' };

/** A job from `x` to `total`, whose hand-written side is `passes`. */
const reduction = (from, to, passes, rest) => ({
  reads: { x: from },
  writes: { total: to },
  shapes: { total: 1 },
  ours: ({ x, total }) => reduce('add', x, total),
  hand: async (buffers, { webgpu }) => (await twoPassReduction(webgpu, passes))(buffers),
  ...rest,
});

const inKernel = (parameter, body) => ({ parameters: [parameter], body, ours: (_, { launch }) => launch() });

/** A job from `x` to `bins`. By hand each group counts in its own memory: `add` sees `x[k]` and calls `tally`. */
const binning = (from, bins, { count, add }, rest) => ({
  reads: { x: from },
  writes: { bins: 'u32' },
  shapes: { bins },
  hand: (_, { dispatch }) => [
    dispatch({ range: [bins], body: 'bins[i] = 0;' }),
    dispatch({
      reads: { x: 'u32' },
      writes: { bins: 'atomic<u32>' },
      range: [groupsFor(count) * GROUP_SIZE],
      declarations: `
        var<workgroup> own: array<atomic<u32>, ${bins}>;
        fn tally(bin: u32) { atomicAdd(&own[bin], 1u); }`,
      body: `
        for (var k = i; k < ${count}; k += ${groupsFor(count) * GROUP_SIZE}) { ${add} }
        workgroupBarrier();
        for (var k = lane; k < ${bins}; k += ${GROUP_SIZE}) { atomicAdd(&bins[k], atomicLoad(&own[k])); }`,
    }),
  ],
  ...rest,
});

export const REDUCTION_FEATURES = [
  job('reduce', 'add f32', LENGTHS, (n) =>
    reduction('f32', 'f32', { ...SUM_OF_FOUR, count: Math.ceil(n / 4) }),
  ),
  job('reduce-u8', 'add u8 into u32', LENGTHS, (n) =>
    reduction('u8', 'u32', {
      type: 'u32',
      reads: { x: 'vec4u' },
      helpers:
        'fn bytes(v: vec4u) -> vec4u { return unpack4xU8(v.x) + unpack4xU8(v.y) + unpack4xU8(v.z) + unpack4xU8(v.w); }',
      term: 'dot(bytes(x[k]), vec4u(1))',
      count: Math.ceil(n / 16),
    }),
  ),
  job('reduce-u64', 'add u32 into u64', LENGTHS, (n) =>
    reduction('u32', 'u64', {
      type: 'vec2u',
      operator: { identity: '0', join: 'a + b + vec2u(0, u32(a.x + b.x < a.x))' },
      reads: { x: 'u32' },
      term: 'vec2u(x[k], 0)',
      count: n,
    }),
  ),
  job('reduce-vec3', 'add vec3f', VECTOR_COUNTS, (n) =>
    reduction('vec3f', 'vec3f', { type: 'vec3f', reads: { x: 'vec3f' }, term: 'x[k]', count: n }),
  ),
  job('reduce-region', 'add f32 in a region', GRIDS, (shape) => {
    const { of, origin, size } = inner(shape);
    const term = `x[(k / ${size[0]} + ${origin[1]}) * ${shape[0]} + k % ${size[0]} + ${origin[0]}]`;
    const ours = ({ x, total }) => reduce('add', of(x), total);
    return reduction('f32', 'f32', { reads: { x: 'f32' }, term, count: lengthOf(size) }, { ours });
  }),
  job('reduce-counted', 'add f32 up to a count', LENGTHS, (n) =>
    reduction(
      'f32',
      'f32',
      { reads: { x: 'f32', count: 'u32' }, term: 'x[k]', count: n, end: 'count[0]' },
      {
        reads: { x: 'f32', count: 'u32' },
        shapes: { total: 1, count: 1 },
        seeds: { count: constant(Math.floor(0.6 * n)) },
        ours: ({ x, count, total }) => reduce('add', x.slice(0, count), total),
      },
    ),
  ),
  job('reduce-kernel', 'a sum of squares with @reduce', LENGTHS, (n) =>
    reduction(
      'f32',
      'f32',
      { ...SUM_OF_FOUR, term: 'dot(x[k], x[k])', count: Math.ceil(n / 4) },
      inKernel('@reduce(add) total: f32', 'combine(total, x[i] * x[i]);'),
    ),
  ),
  job('reduce-kernel-2d', 'a sum with @reduce over a grid', GRIDS, (shape) =>
    reduction(
      'f32',
      'f32',
      { ...SUM_OF_FOUR, count: Math.ceil(lengthOf(shape) / 4) },
      inKernel('@reduce(add) total: f32', 'combine(total, x[p]);'),
    ),
  ),
  job('bins-f32', 'add f32 into 4 bins with @reduce', LENGTHS, (n) =>
    reduction(
      'f32',
      'f32',
      {
        type: 'vec4f',
        reads: { x: 'f32' },
        term: 'x[k] * vec4f(vec4u(u32(4 * x[k]) - 4) == vec4u(0, 1, 2, 3))',
        count: n,
      },
      {
        ...inKernel('@reduce(add) total: array<f32>', 'combine(total[u32(4 * x[i]) - 4], x[i]);'),
        shapes: { total: 4 },
      },
    ),
  ),
  job('bins-u32', 'count into 1,001 bins with @reduce', LENGTHS, (n) =>
    binning(
      'u32',
      1001,
      { count: n, add: 'tally(x[k] % 1001);' },
      inKernel('@reduce(add) bins: array<u32>', 'combine(bins[x[i] % 1001], 1u);'),
    ),
  ),
  job('histogram', 'f32 into 100 bins', LENGTHS, (n) =>
    binning(
      'f32',
      100,
      { count: n, add: 'tally(((x[k] & 0x7fffff) * 100) >> 23);' },
      {
        ours: ({ x, bins }) => histogram(x, bins, { min: 1, max: 2 }),
      },
    ),
  ),
  job('histogram-u8', 'u8 into 256 bins', LENGTHS, (n) => {
    const add = `for (var b = 0u; b < min(4, ${n} - 4 * k); b++) { tally(extractBits(x[k], 8 * b, 8)); }`;
    const ours = ({ x, bins }) => histogram(x, bins, { min: 0, max: 256 });
    return binning('u8', 256, { count: Math.ceil(n / 4), add }, { ours });
  }),
  // Positive floats are in the order of their bits.
  job('argmin', 'f32', LENGTHS, (n) =>
    reduction(
      'f32',
      'u32',
      {
        type: 'vec2u',
        operator: { identity: '0xffffffff', join: 'select(a, b, b.y < a.y || (b.y == a.y && b.x < a.x))' },
        reads: { x: 'u32' },
        term: 'vec2u(k, x[k])',
        count: n,
      },
      { ours: ({ x, total }) => argmin(x, total) },
    ),
  ),
];
