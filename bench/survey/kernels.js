// Kernels of the kinds that users write. Unless a row says otherwise, the hand-written one has the same body.
import { shaderSource } from '../contenders/webgpu.js';
import { GRIDS, LENGTHS } from './feature.js';
import { FLOATS, job } from './job.js';
import { PARTICLE, randomBits } from './memory.js';

const VOLUMES = [
  [13, 11, 7],
  [149, 139, 131],
  [317, 307, 283],
];
const PARTICLE_COUNTS = [1009, 500_009, 5_000_011];
const MATRICES = [48, 688, 1488].map((side) => [side, side]);

const SAXPY = { ...FLOATS, values: { a: 1.5 }, body: 'y[i] += a * x[i];' };

const near = (...offset) => `x[clamp(p + vec${offset.length}i(${offset}), n - n, n - 1)]`;

const TILE_PRODUCT = `
  let own = vec2i(i32(lane % 16), i32(lane / 16));
  var sum = 0.0;
  for (var start = 0; start < n.x; start += 16) {
    left[lane] = x[vec2i(start + own.x, p.y)];
    right[lane] = w[vec2i(p.x, start + own.y)];
    workgroupBarrier();
    for (var k = 0; k < 16; k++) { sum += left[16 * own.y + k] * right[16 * k + own.x]; }
    workgroupBarrier();
  }
  y[p] = sum;`;

export const KERNEL_FEATURES = [
  job('pointwise', 'y += a x', LENGTHS, () => SAXPY),
  job('pointwise-alone', 'y += a x, with a submit for each', LENGTHS, () => ({ ...SAXPY, repeats: 1 })),
  job('gather', 'y = x at random places within 1,024', LENGTHS, () => ({
    reads: { x: 'f32', jumps: 'u32' },
    writes: { y: 'f32' },
    seeds: { jumps: randomBits(1023) },
    body: 'y[i] = x[min(i + jumps[i], n - 1)];',
  })),
  job('load-u8', 'u8 to f32', LENGTHS, () => ({
    ...FLOATS,
    reads: { x: 'u8' },
    body: 'y[i] = f32(x[i]);',
    hand: { body: 'y[i] = f32(extractBits(x[i / 4], 8 * (i % 4), 8));' },
  })),
  job('store-u8', 'f32 to u8; by hand a word for each item', LENGTHS, (n) => ({
    ...FLOATS,
    writes: { y: 'u8' },
    body: 'y[i] = u32(64 * x[i]);',
    hand: { reads: { x: 'vec4f' }, range: [Math.ceil(n / 4)], body: 'y[i] = pack4xU8(vec4u(64 * x[i]));' },
  })),
  job('modify-i16', 'y += x / 2 on i16; by hand a word for each item', LENGTHS, (n) => ({
    reads: { x: 'i16' },
    writes: { y: 'i16' },
    body: 'y[i] += x[i] >> 1;',
    hand: {
      range: [Math.ceil(n / 2)],
      declarations: 'fn halves(word: u32) -> vec2i { return vec2i(vec2u(word << 16, word)) >> vec2u(16); }',
      body: 'let sum = vec2u(halves(y[i]) + (halves(x[i]) >> vec2u(1))); y[i] = insertBits(sum.x, sum.y, 16, 16);',
    },
  })),
  job('stencil-u8', 'three points of u8 in a line; by hand a word for each item', LENGTHS, (n) => ({
    reads: { x: 'u8' },
    writes: { y: 'u8' },
    body: 'y[i] = (x[i - 1] + 2 * x[i] + x[i + 1]) / 4;',
    hand: {
      range: [Math.ceil(n / 4)],
      body: `
        let own = unpack4xU8(x[i]);
        let left = vec4u(select(0, x[i - 1] >> 24, i > 0), own.xyz);
        y[i] = pack4xU8((left + 2 * own + vec4u(own.yzw, x[i + 1] & 255)) / 4);`,
    },
  })),
  job('vec3', 'y += a x on vec3f', PARTICLE_COUNTS, () => ({
    ...SAXPY,
    reads: { x: 'vec3f' },
    writes: { y: 'vec3f' },
  })),
  job('struct', 'move particles of 32 bytes', PARTICLE_COUNTS, () => ({
    writes: { y: 'Particle' },
    declarations: PARTICLE,
    body: 'var one = y[i]; one.position += 0.01 * one.velocity; one.age += 0.01; y[i] = one;',
  })),
  job('struct-member', 'change one member of particles of 32 bytes', PARTICLE_COUNTS, () => ({
    writes: { y: 'Particle' },
    declarations: PARTICLE,
    body: 'y[i].age += y[i].mass;',
  })),
  job('grid', 'a pointwise kernel in two dimensions', GRIDS, () => ({
    ...FLOATS,
    body: 'y[p] = x[p] + f32(p.x);',
  })),
  job('transpose', 'y[p.yx] = x[p]', GRIDS, ([width, height]) => ({
    ...FLOATS,
    shapes: { y: [height, width] },
    body: 'y[p.yx] = x[p];',
    hand: { body: 'y[p.x * n.y + p.y] = x[i];' },
  })),
  job('stencil-2d', 'five points, clamped', GRIDS, () => ({
    ...FLOATS,
    body: `y[p] = x[p] + ${near(-1, 0)} + ${near(1, 0)} + ${near(0, -1)} + ${near(0, 1)};`,
  })),
  job('stencil-box', '5 × 5 points in a loop, clamped', GRIDS, () => ({
    ...FLOATS,
    body: `
      var sum = 0.0;
      for (var dy = -2; dy <= 2; dy++) { for (var dx = -2; dx <= 2; dx++) { sum += ${near('dx', 'dy')}; } }
      y[p] = sum;`,
  })),
  job('volume', 'a pointwise kernel in three dimensions', VOLUMES, () => ({
    ...FLOATS,
    body: 'y[p] = x[p] + f32(p.z);',
  })),
  job('stencil-3d', 'seven points, clamped', VOLUMES, () => ({
    ...FLOATS,
    body: `y[p] = x[p] + ${[-1, 1].flatMap((d) => [near(d, 0, 0), near(0, d, 0), near(0, 0, d)]).join(' + ')};`,
  })),
  job('matrix-product', 'in tiles of 16² in local memory', MATRICES, () => ({
    ...FLOATS,
    reads: { x: 'f32', w: 'f32' },
    parameters: [
      '@builtin(local_invocation_index) lane: u32',
      '@local left: array<f32>',
      '@local right: array<f32>',
    ],
    options: { groupSize: [16, 16], local: { left: 256, right: 256 } },
    body: TILE_PRODUCT,
    hand: {
      groupSize: [16, 16],
      declarations: 'var<workgroup> left: array<f32, 256>; var<workgroup> right: array<f32, 256>;',
    },
    repeats: 2,
  })),
  job('n-body', 'the pull of every body on every other', [101, 10_007, 31_627], () => ({
    reads: { x: 'vec4f' },
    writes: { y: 'vec4f' },
    body: `
      let own = x[i].xyz;
      var pull = vec3f();
      for (var k = 0u; k < n; k++) {
        let gap = x[k].xyz - own;
        let nearness = inverseSqrt(dot(gap, gap) + 0.01);
        pull += gap * (x[k].w * nearness * nearness * nearness);
      }
      y[i] = vec4f(pull, 0);`,
    repeats: 1,
  })),
  job('atomics', 'count into 100,003 places', LENGTHS, (n) => ({
    reads: { x: 'u32' },
    writes: { y: 'atomic<u32>' },
    shapes: { y: Math.min(n, 100_003) },
    body: `atomicAdd(&y[x[i] % ${Math.min(n, 100_003)}], 1u);`,
  })),
  job('shader', 'y += a x as a plain shader, the very same by hand', [1009, 1_500_007, 15_000_017], (n) => ({
    ...SAXPY,
    compile: (gpu) => gpu.shader(shaderSource({ ...SAXPY, uniforms: { a: 'f32' }, range: [n] })),
    options: { groups: Math.ceil(n / 256) },
  })),
];
