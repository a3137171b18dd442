/** The built-in reduction operators, on 32-bit integers. */
export const OPERATORS = {
  add: { apply: (a, b) => (a + b) | 0, identity: { i32: 0, u32: 0, f32: 0 } },
  mul: { apply: Math.imul, identity: { i32: 1, u32: 1 } },
  min: { apply: Math.min, identity: { i32: 0x7fffffff, u32: 0xffffffff, f32: Infinity } },
  max: { apply: Math.max, identity: { i32: -0x80000000, u32: 0, f32: -Infinity } },
  and: { apply: (a, b) => a & b, identity: { i32: -1, u32: 0xffffffff } },
  or: { apply: (a, b) => a | b, identity: { i32: 0, u32: 0 } },
  xor: { apply: (a, b) => a ^ b, identity: { i32: 0, u32: 0 } },
};

export const BUILT_IN_OPERATORS = Object.keys(OPERATORS);

export const operatorsFor = (scalar) =>
  BUILT_IN_OPERATORS.filter((name) => scalar in OPERATORS[name].identity);

/** Functions of a kernel's own to reduce with. These are not random, as they must be associative and commutative. */
export const JOINS = {
  larger: { type: 'i32', wgsl: 'max(a, b)', apply: Math.max },
  sumAndProduct: {
    type: 'i32',
    wgsl: 'a + b + a * b',
    apply: (a, b) => (a + b + Math.imul(a, b)) | 0,
    identity: 0,
  },
  leastPair: {
    type: 'vec2i',
    wgsl: 'select(a, b, b.x < a.x || (b.x == a.x && b.y < a.y))',
    apply: (a, b) => ((b[0] - a[0] || b[1] - a[1]) < 0 ? b : a),
  },
  joinHeaders: {
    type: 'Header',
    wgsl: 'Header(a.count + b.count, a.pair ^ b.pair)',
    apply: ([count, pair], [other, [x, y]]) => [(count + other) >>> 0, [pair[0] ^ x, pair[1] ^ y]],
  },
};
