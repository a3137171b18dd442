import { reduce, scan } from 'kernelgraph';
import { grouped, sumOf } from '../harness/data.js';
import { libraryRow, randomInput } from '../shared/library.js';

const SUMS = {
  columns: { shape: [256, 65_536], axis: 1 },
  rows: { shape: [4096, 4096], axis: 0, repeats: 8 },
  ragged: { shape: [1531, 9973], axis: 1, repeats: 8 },
  'short-rows': { shape: [12, 2 ** 20], axis: 0, repeats: 8 },
  'few-columns': { shape: [16, 2 ** 20 - 64], axis: 1, repeats: 8 },
  small: { shape: [128, 128], axis: 0, repeats: 32 },
};

const SCANS = {
  rows: { shape: [4096, 4096], axis: 0 },
  columns: { shape: [4096, 4096], axis: 1 },
};

const describe = ([width, height], axis) =>
  axis === 0
    ? `${grouped(height)} rows of ${grouped(width)}`
    : `${grouped(width)} columns of ${grouped(height)}`;

/** Of the first `count` elements of a row or a column. */
const sumAlong = (data, [width], axis, line, count) =>
  sumOf(count, (k) => data[axis === 0 ? line * width + k : k * width + line]);

const sumRow = ([name, { shape, axis, repeats }]) =>
  libraryRow({
    name: `axis-sum-${name}`,
    work: `the sums of ${describe(shape, axis)}`,
    inputs: { from: randomInput('f32', shape, 1) },
    output: { type: 'f32', shape: [shape[1 - axis]] },
    valueAt: (data) => (line) => sumAlong(data.from, shape, axis, line, shape[axis]),
    command: ({ from, to }) => reduce('add', from, to, { axis }),
    jax: (np, from) => [np.sum(from, 1 - axis)],
    tensorFlow: (tf, from) => tf.sum(from, 1 - axis),
    repeats,
  });

function scanRow([name, { shape, axis }]) {
  const valueAt = (from, place) => {
    const at = [place % shape[0], Math.floor(place / shape[0])];
    return sumAlong(from, shape, axis, at[1 - axis], at[axis] + 1);
  };
  return libraryRow({
    name: `axis-scan-${name}`,
    work: `the running sums of ${describe(shape, axis)}`,
    inputs: { from: randomInput('f32', shape, 1) },
    output: { type: 'f32', shape },
    valueAt: ({ from }) => valueAt.bind(null, from),
    command: ({ from, to }) => scan('add', from, to, { axis }),
    jax: (np, from) => [np.cumsum(from, 1 - axis)],
    tensorFlow: (tf, from) => tf.cumsum(from, 1 - axis),
  });
}

export function axisRows({ smoke }) {
  const tiny = { columns: { shape: [5, 4], axis: 1 } };
  return [
    ...Object.entries(smoke ? tiny : SUMS).map(sumRow),
    ...Object.entries(smoke ? tiny : SCANS).map(scanRow),
  ];
}
