import { VALUE, WRITES_ANY } from './roles.js';

/** One-item kernels that set a flag, a selector or a count. */
export const FLAGS = {
  wrapInto: {
    source: '@kernel fn wrap(a: i32, limit: u32, c: array<u32>) { c[0] = u32(a) % max(limit, 1u); }',
    roles: { a: VALUE, limit: VALUE, c: WRITES_ANY },
    item: ({ a, limit, c }) => c.set(0, (a >>> 0) % Math.max(limit >>> 0, 1)),
  },
  countDown: {
    source: '@kernel fn down(c: array<u32>) { c[0] -= 1u; }',
    roles: { c: WRITES_ANY },
    item: ({ c }) => c.set(0, c.get(0) - 1),
  },
};
