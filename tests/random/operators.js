/** The reduction operators on 32-bit integers. `larger` is a user's function, with no identity. */
export const OPERATORS = {
  add: { apply: (a, b) => (a + b) | 0, identity: { i32: 0, u32: 0 } },
  mul: { apply: Math.imul, identity: { i32: 1, u32: 1 } },
  min: { apply: Math.min, identity: { i32: 0x7fffffff, u32: 0xffffffff } },
  max: { apply: Math.max, identity: { i32: -0x80000000, u32: 0 } },
  and: { apply: (a, b) => a & b, identity: { i32: -1, u32: 0xffffffff } },
  or: { apply: (a, b) => a | b, identity: { i32: 0, u32: 0 } },
  xor: { apply: (a, b) => a ^ b, identity: { i32: 0, u32: 0 } },
  larger: { apply: Math.max, identity: {} },
};

export const BUILT_IN_OPERATORS = Object.keys(OPERATORS).filter((name) => name !== 'larger');

/** Gathers combined values for each element of `target`, and stores them at `finish`. */
export function startReduction(operator, target, accumulates) {
  const { apply, identity } = OPERATORS[operator];
  const totals = Array.from({ length: target.length }, (_, bin) =>
    accumulates ? target.get(bin) : identity[target.type],
  );
  return {
    length: target.length,
    combine(value, bin = 0) {
      totals[bin] = totals[bin] === undefined ? value : apply(totals[bin], value);
    },
    finish() {
      totals.forEach((total, bin) => total === undefined || target.set(bin, total));
    },
  };
}
