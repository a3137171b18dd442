import { READS_ANY, READS_OWN, WRITES_ANY, WRITES_OWN } from './roles.js';

/** Kernels from `x` to `y` whose items reach elements other than their own. */
export const INDIRECT = {
  // Two indices in every `length + 2` lie outside, and read zero.
  gather: {
    source: `@kernel fn gather<X>(@index i: u32, x: array<X>, y: array<i32>) {
      y[i] = i32(x[u32(y[i]) % (arrayLength(&x) + 2u)]) + i32(i);
    }`,
    roles: { x: READS_ANY, y: WRITES_OWN },
    item: ({ x, y }, i) => y.set(i, (x.get((y.get(i) >>> 0) % (x.length + 2)) | 0) + i),
  },
  readNext: {
    source: `@kernel fn next<X>(@index i: u32, x: array<X>, y: array<i32>) {
      y[i] = i32(x[i + 1u]) + i32(x[0]);
    }`,
    roles: { x: READS_ANY, y: WRITES_OWN },
    item: ({ x, y }, i) => y.set(i, (x.get(i + 1) | 0) + (x.get(0) | 0)),
  },
  scatterReversed: {
    source: `@kernel fn scatter<X>(@index i: u32, @range n: u32, x: array<X>, y: array<i32>) {
      y[n - 1u - i] = i32(x[i]);
    }`,
    roles: { x: READS_OWN, y: WRITES_ANY },
    item: ({ x, y }, i, { range }) => y.set(range[0] - 1 - i, x.get(i)),
  },
};

export const reverseGroups = {
  source: `@kernel fn reverse(@index i: u32, @builtin(local_invocation_index) l: u32,
                             @group_size size: u32, @local tile: array<i32>,
                             x: array<i32>, y: array<i32>) {
    tile[l] = x[i];
    workgroupBarrier();
    y[i] = tile[size - 1u - l] + i32(l);
  }`,
  roles: { x: READS_ANY, y: WRITES_OWN },
  item({ x, y }, i, { groupSize }) {
    const lane = i % groupSize;
    y.set(i, x.get(i - lane + groupSize - 1 - lane) + lane);
  },
};
