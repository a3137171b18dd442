// Corners of WGSL that the front end has to rewrite, in plain shaders and in kernels alike.
import { expectContents } from './support/expect.js';
import { run } from './support/graphs.js';
import { ramp } from './support/data.js';
import { buffer, gpu, ints, kernel, shader } from './support/runtime.js';

const FILTER = '@diagnostic(off, derivative_uniformity)';

/** `x` holds 1 to 8 as elements of `type`, and `expected` is what it holds afterwards. */
const CASES = {
  'a buffer that is only named': { body: '_ = &x; _ = &x[0]; x[0] = 9;', expected: [9, 2, 3, 4, 5, 6, 7, 8] },
  'pointers to an element and a member, passed to helpers': {
    globals: `struct Pair { a: i32, b: i32 }
      fn twice(p: ptr<storage, i32, read_write>) { *p *= 2; }
      fn swap(p: ptr<storage, Pair, read_write>) { *p = Pair(p.b, (*p).a); twice(&p.a); }`,
    type: 'Pair',
    body: 'var k = 1; let p = &x[k]; k = 2; swap(p); twice(&x[k].b);',
    expected: [1, 2, 8, 3, 5, 12, 7, 8],
  },
  'stores through swizzles': {
    type: 'vec4i',
    body: 'x[0].xyz += vec3(10, 20, 30); x[1].wx = x[1].xw; var v = x[1]; v.zy *= 2; x[1].gb = v.yz;',
    expected: [11, 22, 33, 4, 8, 12, 14, 5],
  },
  'an index with a call in the step of a for': {
    globals: 'var<private> calls = 0; fn next() -> i32 { calls++; return calls; }',
    body: 'for (var k = 0; k < 3; x[next()] += 10) { k++; if k == 2 { continue; } } x[0] = calls;',
    expected: [3, 12, 13, 14, 5, 6, 7, 8],
  },
  'a--1': { body: 'let a = x[0]; x[1] = a--1; x[2] = a--a*3;', expected: [1, 2, 4, 4, 5, 6, 7, 8] },
  '@diagnostic on a function and on the body of a switch': {
    globals: `${FILTER} fn pick(n: i32) -> i32 { switch n ${FILTER} { case 1 { return 9; } default { return 0; } } }`,
    body: 'x[0] = pick(x[0]);',
    expected: [9, 2, 3, 4, 5, 6, 7, 8],
  },
  'u32 of a negative override': {
    globals: 'override N = -1;',
    body: 'x[0] = i32(u32(N) >> 28);',
    expected: [15, 2, 3, 4, 5, 6, 7, 8],
  },
};

const plainShader = ({ globals = '', type = 'i32', size = 1, builtins = '', body }) =>
  shader(`${globals}
    @group(0) @binding(0) var<storage, read_write> x: array<${type}>;
    @compute @workgroup_size(${size}) fn main(${builtins}) { ${body} }`);

const asKernel = ({ globals = '', type = 'i32', builtins = '', body }) =>
  kernel(`${globals} @kernel fn main(x: array<${type}>, ${builtins}) { ${body} }`);

/** Each gives the command that runs a source on `x`, in `groups` workgroups of `size` items on each axis. */
const FORMS = {
  'a plain shader': async (source, x, groups = [1]) => {
    const main = await plainShader(source);
    return main({ x: x.view(main.types[source.type] ?? source.type ?? 'i32') }, { groups });
  },
  'a kernel': async (source, x, groups) => {
    const main = await asKernel(source);
    const sizes = groups && {
      range: groups.map((count, axis) => count * source.size[axis]),
      groupSize: source.size,
    };
    return main({ x: x.view(main.types[source.type] ?? source.type ?? 'i32') }, sizes);
  },
};

for (const [form, commandOf] of Object.entries(FORMS)) {
  describe(`${form} takes`, () => {
    for (const [title, source] of Object.entries(CASES)) {
      it(title, async () => {
        const [plain, optimized] = [ints(1, 2, 3, 4, 5, 6, 7, 8), ints(1, 2, 3, 4, 5, 6, 7, 8)];
        await run([await commandOf(source, plain)], false);
        await run([await commandOf(source, optimized)], 'always');
        await expectContents([plain, source.expected], [optimized, source.expected]);
      });
    }

    it('global_invocation_index and workgroup_index', async () => {
      const source = {
        globals: 'requires linear_indexing;',
        size: [2, 2],
        builtins: '@builtin(global_invocation_index) item: u32, @builtin(workgroup_index) group: u32',
        body: 'x[item] = i32(group);',
      };
      const x = buffer('i32', 24);
      gpu.submit(await commandOf(source, x, [3, 2]));
      await expectContents([x, (item) => Math.floor((item % 6) / 2) + 3 * Math.floor(item / 12)]);
    });

    it('a branch on subgroup_id around a subgroup call', async function () {
      if (!gpu.info.subgroups) this.skip();
      const source = {
        globals: 'enable subgroups;',
        size: [128],
        builtins: `@builtin(subgroup_id) subgroup: u32, @builtin(subgroup_size) size: u32,
          @builtin(subgroup_invocation_id) lane: u32`,
        body: 'if subgroup == 0 { let count = subgroupAdd(1u); if lane == 0 { x[0] = i32(count == size); } }',
      };
      const x = ints(0);
      gpu.submit(await commandOf(source, x, [1]));
      await expectContents([x, [1]]);
    });
  });
}

describe('a plain shader takes', () => {
  it('@workgroup_size from any constant expression', async () => {
    const count = await plainShader({
      globals: 'override BIG = false; const SIDES = array(1, 2);',
      size: 'select(4, 8, BIG), SIDES[1], u32(sqrt(4.0))',
      type: 'atomic<i32>',
      body: 'atomicAdd(&x[0], 1);',
    });
    const [small, big] = [ints(0), ints(0)];
    gpu.submit([
      count({ x: small }, { groups: 1 }),
      count({ x: big }, { groups: 1, constants: { BIG: true } }),
    ]);
    await expectContents([small, [16]], [big, [32]]);
  });

  it('8 storage and 3 uniform variables, all given as buffers', async () => {
    const stored = Array.from(ramp(8), (k) => `s${k}`);
    const uniforms = Array.from(ramp(3), (k) => `u${k}`);
    const main = await shader(`
      ${stored.map((name, k) => `@group(0) @binding(${k}) var<storage, read_write> ${name}: array<i32>;`).join('\n')}
      ${uniforms.map((name, k) => `@group(1) @binding(${k}) var<uniform> ${name}: i32;`).join('\n')}
      @compute @workgroup_size(1) fn main() {
        ${stored.map((name) => `${name}[0] += ${uniforms.join(' + ')};`).join('\n')}
      }`);
    const args = Object.fromEntries([...stored, ...uniforms].map((name, k) => [name, ints(k)]));
    gpu.submit(main(args, { groups: 1 }));
    await expectContents(...stored.map((name, k) => [args[name], [k + 8 + 9 + 10]]));
  });
});
