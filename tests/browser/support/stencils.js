// Sweeps of each kind that can be tiled. Each has its `source`, and `item(args, index)`: its twin on the CPU.

const clamp = (index, size) => Math.min(Math.max(index, 0), size - 1);
const wrap = (index, size) => (index + size) % size;
const onBorder = (index, size) => index === 0 || index === size - 1;

/** One sweep from `a` to `b`, with `f` read-only beside them. Unequal weights show a wrong side. */
function stencil({ index, prelude = '', body, result }) {
  return {
    dimensions: Number(/vec(\d)/.exec(index)?.[1] ?? 1),
    source: `${prelude}
      @kernel fn sweep(@index p: ${index}, @range n: ${index},
                       a: array<i32>, f: array<i32>, b: array<i32>) { ${body} }`,
    item({ a, f, b }, i) {
      const row = Math.floor(i / b.width);
      const layer = Math.floor(row / b.height);
      const value = result(a, i % b.width, row % b.height, layer, f.get(i), b.get(i));
      if (value !== undefined) b.set(i, value);
    },
  };
}

export const STENCILS = {
  lineZeroOutside: stencil({
    index: 'i32',
    body: 'b[p] = a[p - 1] + 2 * a[p] + 3 * a[p + 1] + 1;',
    result: (a, x) => a.at(x - 1) + 2 * a.at(x) + 3 * a.at(x + 1) + 1,
  }),
  lineEarlyReturn: stencil({
    index: 'u32',
    body: 'if (p == 0u || p == n - 1u) { return; } b[p] = a[p - 1u] - 2 * a[p + 1u] + f[p];',
    result: (a, x, y, z, f) => (onBorder(x, a.width) ? undefined : a.at(x - 1) - 2 * a.at(x + 1) + f),
  }),
  lineClamped: stencil({
    index: 'i32',
    body: 'b[p] = a[max(p - 2, 0)] + 3 * a[min(p + 1, n - 1)] - a[p];',
    result: (a, x) => a.at(clamp(x - 2, a.width)) + 3 * a.at(clamp(x + 1, a.width)) - a.at(x),
  }),
  lineWrapped: stencil({
    index: 'u32',
    body: 'b[p] = a[(p + n - 1u) % n] + 2 * a[(p + 1u) % n];',
    result: (a, x) => a.at(wrap(x - 1, a.width)) + 2 * a.at(wrap(x + 1, a.width)),
  }),
  planeZeroOutside: stencil({
    index: 'vec2i',
    body: `b[p] = a[p + vec2i(-1, 0)] + 2 * a[p + vec2i(1, 0)]
                + 3 * a[p - vec2i(0, 1)] + 5 * a[vec2i(p.x, p.y + 1)] + f[p];`,
    result: (a, x, y, z, f) =>
      a.at(x - 1, y) + 2 * a.at(x + 1, y) + 3 * a.at(x, y - 1) + 5 * a.at(x, y + 1) + f,
  }),
  planeEarlyReturn: stencil({
    index: 'vec2u',
    body: `if (p.x == 0u || p.y == 0u || p.x == n.x - 1u || p.y == n.y - 1u) { return; }
           b[p] = a[p - vec2u(1, 0)] + 2 * a[p + vec2u(1, 1)] - a[p - vec2u(0, 1)];`,
    result: (a, x, y) =>
      onBorder(x, a.width) || onBorder(y, a.height)
        ? undefined
        : a.at(x - 1, y) + 2 * a.at(x + 1, y + 1) - a.at(x, y - 1),
  }),
  planeClampedInHelper: stencil({
    index: 'vec2i',
    prelude: `fn nearest(x: array<i32>, q: vec2i) -> i32 {
      return x[clamp(q, vec2i(0), vec2i(shape(&x).xy) - 1)];
    }`,
    body: 'b[p] = nearest(a, p + vec2i(-1, 1)) + 2 * nearest(a, p + vec2i(1, -1)) + f[p];',
    result: (a, x, y, z, f) =>
      a.at(clamp(x - 1, a.width), clamp(y + 1, a.height)) +
      2 * a.at(clamp(x + 1, a.width), clamp(y - 1, a.height)) +
      f,
  }),
  planeWrappedInLoops: stencil({
    index: 'vec2i',
    body: `var total = 0;
           for (var dy = -1; dy <= 1; dy++) {
             for (var dx = -1; dx <= 1; dx++) {
               total += (5 + dx + 3 * dy) * a[(p + vec2i(dx, dy) + n) % n];
             }
           }
           b[p] = total;`,
    result(a, x, y) {
      let total = 0;
      for (let dy = -1; dy <= 1; dy++) {
        for (let dx = -1; dx <= 1; dx++) {
          total += (5 + dx + 3 * dy) * a.at(wrap(x + dx, a.width), wrap(y + dy, a.height));
        }
      }
      return total;
    },
  }),
  planeLinearIndex: stencil({
    index: 'vec2u',
    body: `let i = p.y * n.x + p.x;
           if (p.x == 0u || p.y == 0u || p.x == n.x - 1u || p.y == n.y - 1u) {
             b[i] = a[i];
             return;
           }
           b[i] = a[i - 1u] + 2 * a[i + 1u] + 3 * a[i - n.x] - a[i + n.x] + f[i];`,
    result: (a, x, y, z, f) =>
      onBorder(x, a.width) || onBorder(y, a.height)
        ? a.at(x, y)
        : a.at(x - 1, y) + 2 * a.at(x + 1, y) + 3 * a.at(x, y - 1) - a.at(x, y + 1) + f,
  }),
  // With no border test, a linear index steps from the end of one row into the next.
  planeAcrossRows: {
    ...stencil({
      index: 'vec2i',
      body: 'let i = p.y * n.x + p.x; b[i] = a[i - 1] + 2 * a[i + 1] + 3 * a[i + n.x];',
      result(a, x, y) {
        const i = y * a.width + x;
        return a.get(i - 1) + 2 * a.get(i + 1) + 3 * a.get(i + a.width);
      },
    }),
    mayStayUntiled: true,
  },
  planeLeapfrog: stencil({
    index: 'vec2i',
    body: 'b[p] = a[p + vec2i(1, 0)] + 2 * a[p - vec2i(0, 1)] - b[p];',
    result: (a, x, y, z, f, old) => a.at(x + 1, y) + 2 * a.at(x, y - 1) - old,
  }),
  cubeZeroOutside: stencil({
    index: 'vec3i',
    body: `b[p] = a[p - vec3i(1, 0, 0)] + 2 * a[p + vec3i(0, 1, 0)]
                + 3 * a[p - vec3i(0, 0, 1)] - a[p + vec3i(0, 0, 1)] + f[p];`,
    result: (a, x, y, z, f) =>
      a.at(x - 1, y, z) + 2 * a.at(x, y + 1, z) + 3 * a.at(x, y, z - 1) - a.at(x, y, z + 1) + f,
  }),
  cubeWithCorners: stencil({
    index: 'vec3i',
    body: `b[p] = a[p + vec3i(1, -1, 1)] + 2 * a[p - vec3i(0, 1, 1)]
                + 3 * a[vec3i(p.xy, max(p.z - 2, 0))];`,
    result: (a, x, y, z) =>
      a.at(x + 1, y - 1, z + 1) + 2 * a.at(x, y - 1, z - 1) + 3 * a.at(x, y, clamp(z - 2, a.depth)),
  }),
  cubeClampedAndWrapped: stencil({
    index: 'vec3i',
    body: `b[p] = a[vec3i(min(p.x + 1, n.x - 1), max(p.y - 1, 0), p.z)]
                + 2 * a[vec3i(p.xy, (p.z + 1) % n.z)];`,
    result: (a, x, y, z) =>
      a.at(clamp(x + 1, a.width), clamp(y - 1, a.height), z) + 2 * a.at(x, y, wrap(z + 1, a.depth)),
  }),
};
