import { READS_ANY, VALUE, WRITES_ANY } from './roles.js';

/** Kernels with no index and no range, which change `c[0]`. */
export const ONE_ITEM = {
  bump: {
    source: '@kernel fn bump(a: i32, c: array<i32>) { c[0] += a + 1; }',
    roles: { a: VALUE, c: WRITES_ANY },
    item: ({ a, c }) => c.set(0, c.get(0) + a + 1),
  },
  derive: {
    source: '@kernel fn derive(a: i32, c: array<i32>) { c[0] = (a >> 1u) - 5; }',
    roles: { a: VALUE, c: WRITES_ANY },
    item: ({ a, c }) => c.set(0, (a >> 1) - 5),
  },
  keepIfOdd: {
    source: '@kernel fn keep(a: i32, c: array<i32>) { if ((a & 1) == 0) { c[0] = a; } }',
    roles: { a: VALUE, c: WRITES_ANY },
    item: ({ a, c }) => a & 1 || c.set(0, a),
  },
};

export const sampleEnds = {
  source: `@kernel fn ends(x: array<i32>, c: array<i32>) {
    c[0] = x[0] - x[arrayLength(&x) - 1u];
  }`,
  roles: { x: READS_ANY, c: WRITES_ANY },
  item: ({ x, c }) => c.set(0, x.get(0) - x.get(x.length - 1)),
};
