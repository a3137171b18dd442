import { READS_OWN, VALUE, WRITES_OWN, reduces } from './roles.js';

/** Kernels that reduce `x` into one element, `total`. */
export const TOTALS = {
  sumOfSquares: {
    source: `@kernel fn squares(@index i: u32, x: array<i32>, @reduce(add) total: i32) {
      combine(total, x[i] * x[i]);
    }`,
    roles: { x: READS_OWN, total: reduces('add') },
    item: ({ x, total }, i) => total.combine(Math.imul(x.get(i), x.get(i))),
  },
  // Often combines nothing, and then has no identity to store.
  rareLargest: {
    source: `fn larger(p: i32, q: i32) -> i32 { return max(p, q); }
    @kernel fn rare(@index i: u32, x: array<i32>, @reduce(larger) total: i32) {
      if ((x[i] & 1023) == 5) { combine(total, x[i] | -1048576); }
    }`,
    roles: { x: READS_OWN, total: reduces('larger') },
    item({ x, total }, i) {
      if ((x.get(i) & 1023) === 5) total.combine(x.get(i) | -1048576);
    },
  },
  oddProduct: {
    source: `fn times(p: i32, q: i32) -> i32 { return p * q; }
    @kernel fn product(@index i: u32, x: array<i32>, @reduce(times, 1) total: i32) {
      for (var k = 0; k < (x[i] & 3); k++) { combine(total, (x[i] + k) | 1); }
    }`,
    roles: { x: READS_OWN, total: reduces('mul') },
    item({ x, total }, i) {
      for (let k = 0; k < (x.get(i) & 3); k++) total.combine((x.get(i) + k) | 1);
    },
  },
};

function bins(operator) {
  return {
    source: `@kernel fn bin(@index i: u32, x: array<i32>, @reduce(${operator}) bins: array<i32>) {
      combine(bins[u32(x[i]) % arrayLength(&bins)], i32(i) - 9);
    }`,
    roles: { x: READS_OWN, bins: reduces(operator) },
    item: ({ x, bins }, i) => bins.combine(i - 9, (x.get(i) >>> 0) % bins.length),
  };
}

export const BINS = { addBins: bins('add'), maxBins: bins('max') };

export const storeAndBound = {
  source: `@kernel fn bound(@index i: u32, a: i32, y: array<i32>,
                           @reduce(min) low: i32, @reduce(xor) parity: i32) {
    y[i] += a;
    combine(low, y[i]);
    combine(parity, y[i]);
  }`,
  roles: { a: VALUE, y: WRITES_OWN, low: reduces('min'), parity: reduces('xor') },
  item({ a, y, low, parity }, i) {
    y.set(i, y.get(i) + a);
    low.combine(y.get(i));
    parity.combine(y.get(i));
  },
};
