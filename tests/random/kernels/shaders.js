import { READS_ANY, READS_OWN, VALUE, WRITES_OWN } from './roles.js';

const shader = (groupSize, declarations, body) => ({
  groupSize,
  source: `${declarations}
    @group(1) @binding(0) var<uniform> a: i32;
    @compute @workgroup_size(${groupSize})
    fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) l: u32) { ${body} }`,
});

const BARE = `
  @group(0) @binding(0) var<storage, read> x: array<i32>;
  @group(0) @binding(1) var<storage, read_write> y: array<i32>;`;

/** Plain WGSL shaders from `a` and `x` to `y`. Their last group may hang over the end. */
export const SHADERS = {
  plainGuarded: {
    ...shader(64, BARE, 'if (id.x >= arrayLength(&y)) { return; } y[id.x] = 5 * x[id.x] - a;'),
    roles: { a: VALUE, x: READS_OWN, y: WRITES_OWN },
    item: ({ a, x, y }, i) => y.set(i, 5 * x.get(i) - a),
  },
  plainWrapped: {
    ...shader(
      48,
      `struct Data { values: array<i32> }
       @group(0) @binding(0) var<storage> x: Data;
       @group(0) @binding(1) var<storage, read_write> y: Data;`,
      'y.values[id.x] += x.values[id.x] ^ a;',
    ),
    roles: { a: VALUE, x: READS_OWN, y: WRITES_OWN },
    item: ({ a, x, y }, i) => y.set(i, y.get(i) + (x.get(i) ^ a)),
  },
  plainRotating: {
    ...shader(
      32,
      `${BARE} var<workgroup> tile: array<i32, 32>;`,
      'tile[l] = x[id.x]; workgroupBarrier(); y[id.x] = tile[(l + 1u) % 32u] + a;',
    ),
    roles: { a: VALUE, x: READS_ANY, y: WRITES_OWN },
    item: ({ a, x, y }, i) => y.set(i, x.get(i - (i % 32) + ((i + 1) % 32)) + a),
  },
};
