// Fills, copies and kernels on whole buffers, slices, regions, and slices that end at a count.
import { copy, fill, memset } from 'kernelgraph';
import { GRIDS, LENGTHS } from './feature.js';
import { FLOATS, job } from './job.js';
import { constant } from './memory.js';

/** A hand-written kernel with an item for each 16 of `bytes`. */
const onVectors = (bytes, body) => ({
  ...(body.includes('x[') && { reads: { x: 'vec4u' } }),
  writes: { y: 'vec4u' },
  range: [Math.ceil(bytes / 16)],
  body,
});

/** The inner part of a grid, and by hand a kernel over it whose place in the grid is `k`. */
export function inner([width, height]) {
  const [origin, size] = [
    [3, 2],
    [width - 8, height - 5],
  ];
  return {
    origin,
    size,
    of: (buffer) => buffer.region(origin, size),
    hand: (body) => ({
      range: size,
      body: `let k = (p.y + ${origin[1]}) * ${width} + p.x + ${origin[0]}; ${body}`,
    }),
  };
}

const regionJob = (name, work, describe) =>
  job(`region-${name}`, work, GRIDS, (shape) => describe(inner(shape)));

/** A job on the first three fifths of its buffers. By hand, the items past the count return. */
const countedJob = (name, work, body, ours) =>
  job(`counted-${name}`, work, LENGTHS, (n) => ({
    ...FLOATS,
    reads: { x: 'f32', count: 'u32' },
    shapes: { count: 1 },
    seeds: { count: constant(Math.floor(0.6 * n)) },
    body,
    ours: ({ x, y, count }, { launch }) => ours(x.slice(0, count), y.slice(0, count), launch),
    hand: { body: `if (i < count[0]) { ${body} }` },
  }));

export const PART_FEATURES = [
  job('fill', 'f32', LENGTHS, (n) => ({
    writes: { y: 'f32' },
    ours: ({ y }) => fill(y, 7),
    hand: onVectors(4 * n, 'y[i] = vec4u(bitcast<u32>(7f));'),
  })),
  job(
    'fill-vec3',
    'vec3f',
    LENGTHS.map((n) => n >> 2),
    () => ({
      writes: { y: 'vec3f' },
      ours: ({ y }) => fill(y, [1, 2, 3]),
      hand: { writes: { y: 'vec4f' }, body: 'y[i] = vec4f(1, 2, 3, 0);' },
    }),
  ),
  job(
    'memset',
    'u8',
    LENGTHS.map((n) => 4 * n + 1),
    (n) => ({
      writes: { y: 'u8' },
      ours: ({ y }) => memset(y, 7),
      hand: onVectors(n, 'y[i] = vec4u(0x07070707);'),
    }),
  ),
  job('copy', 'f32', LENGTHS, (n) => ({
    ...FLOATS,
    ours: ({ x, y }) => copy(x, y),
    hand: onVectors(4 * n, 'y[i] = x[i];'),
  })),
  job('copy-overlap', 'f32, three places on; by hand through a second buffer', LENGTHS, (n) => ({
    writes: { y: 'f32', spare: 'f32' },
    ours: ({ y }) => copy(y.slice(0, n - 3), y.slice(3, n)),
    hand: ({ y, spare }, { dispatch }) => [
      dispatch(onVectors(4 * n, 'y[i] = x[i];'), { x: y, y: spare }),
      dispatch({ range: [n - 3], body: 'y[i + 3] = spare[i];' }),
    ],
  })),
  job('slice-fill', 'f32 from element 5', LENGTHS, (n) => ({
    writes: { y: 'f32' },
    ours: ({ y }) => fill(y.slice(5, n), 7),
    hand: { range: [n - 5], body: 'y[i + 5] = 7;' },
  })),
  job('slice-copy-u8', 'u8 from element 1; by hand a word for each item', LENGTHS, (n) => ({
    reads: { x: 'u8' },
    writes: { y: 'u8' },
    ours: ({ x, y }) => copy(x.slice(1, n), y.slice(0, n - 1)),
    hand: { range: [(n - 1) >> 2], body: 'y[i] = (x[i] >> 8) | (x[i + 1] << 24);' },
  })),
  job('slice-kernel', 'y += x from elements 5 and 2', LENGTHS, (n) => ({
    ...FLOATS,
    range: n - 5,
    body: 'y[i] += x[i];',
    ours: ({ x, y }, { launch }) => launch({ x: x.slice(2, n - 3), y: y.slice(5, n) }),
    hand: { body: 'y[i + 5] += x[i + 2];' },
  })),
  regionJob('fill', 'f32', ({ of, hand }) => ({
    writes: { y: 'f32' },
    ours: ({ y }) => fill(of(y), 7),
    hand: hand('y[k] = 7;'),
  })),
  regionJob('copy', 'f32', ({ of, hand }) => ({
    ...FLOATS,
    ours: ({ x, y }) => copy(of(x), of(y)),
    hand: hand('y[k] = x[k];'),
  })),
  regionJob('kernel', 'y += x', ({ of, size, hand }) => ({
    ...FLOATS,
    range: size,
    body: 'y[p] += x[p];',
    ours: ({ x, y }, { launch }) => launch({ x: of(x), y: of(y) }),
    hand: hand('y[k] += x[k];'),
  })),
  countedJob('kernel', 'y += x', 'y[i] += x[i];', (x, y, launch) => launch({ x, y }, { range: y })),
  countedJob('fill', 'f32', 'y[i] = 7;', (_, y) => fill(y, 7)),
  countedJob('copy', 'f32', 'y[i] = x[i];', (x, y) => copy(x, y)),
];
