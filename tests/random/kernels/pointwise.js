import { READS_OWN, VALUE, WRITES_OWN } from './roles.js';

/** `y[i]` from `x[i]` and a value, for any two integer types. `load` is `x[i]` as an `i32`. */
function pointwise({ prelude = '', body, result }) {
  return {
    source: `${prelude}
      @kernel fn pointwise<X, Y>(@index i: u32, a: i32, x: array<X>, y: array<Y>) { ${body} }`,
    roles: { a: VALUE, x: READS_OWN, y: WRITES_OWN },
    item({ a, x, y }, i) {
      const value = result({ a, i, load: x.get(i) | 0, old: y.get(i) | 0 });
      if (value !== undefined) y.set(i, value);
    },
  };
}

// The names `scramble`, `OFFSET` and `calls` clash between kernels on purpose.
export const POINTWISE = {
  affine: pointwise({
    body: 'y[i] = Y(3 * i32(x[i]) + a);',
    result: ({ load, a }) => 3 * load + a,
  }),
  addInto: pointwise({
    body: 'y[i] += Y(i32(x[i]) ^ a);',
    result: ({ old, load, a }) => old + (load ^ a),
  }),
  shiftMix: pointwise({
    prelude: 'const OFFSET = 7; fn scramble(v: i32) -> i32 { return (v >> 3u) + OFFSET; }',
    body: 'y[i] = Y(scramble(i32(x[i])) - a);',
    result: ({ load, a }) => (load >> 3) + 7 - a,
  }),
  indexMix: pointwise({
    prelude: 'const OFFSET = 11; fn scramble(v: i32) -> i32 { return v ^ OFFSET; }',
    body: 'y[i] = Y(scramble(i32(x[i])) + a * i32(i));',
    result: ({ load, a, i }) => (load ^ 11) + Math.imul(a, i),
  }),
  countCalls: pointwise({
    prelude: 'var<private> calls: i32;',
    body: 'calls += 1; y[i] = Y(i32(x[i]) + calls + a);',
    result: ({ load, a }) => load + 1 + a,
  }),
  returnIfOdd: pointwise({
    body: 'if (i % 2u == 1u) { return; } y[i] = Y(i32(x[i]) + a);',
    result: ({ load, a, i }) => (i % 2 === 1 ? undefined : load + a),
  }),
  storeIfFlagged: pointwise({
    body: 'if ((i32(x[i]) & 4) != 0) { y[i] = Y(a); }',
    result: ({ load, a }) => (load & 4 ? a : undefined),
  }),
  storeInLoop: pointwise({
    body: 'let turns = i32(x[i]) & 3; for (var k = 0; k < turns; k++) { y[i] = Y(a + k); }',
    result: ({ load, a }) => (load & 3 ? a + (load & 3) - 1 : undefined),
  }),
  // Where x is y, the load must see the store just before it.
  storeThenLoad: {
    ...pointwise({ body: 'y[i] = Y(a + i32(i)); y[i] = Y(5 * i32(x[i]) + i32(y[i]));' }),
    item({ a, x, y }, i) {
      y.set(i, a + i);
      y.set(i, 5 * (x.get(i) | 0) + (y.get(i) | 0));
    },
  },
};
