import { tabulate } from './support/data.js';
import { expectContents } from './support/expect.js';
import { ADD_VALUE, appendDigit } from './support/kernels.js';
import { buffer, gpu, ints, kernel, launch } from './support/runtime.js';

describe('kernel parameters', () => {
  const INDEXINGS = [
    ['u32', [1031], 'p', 'n'],
    ['i32', [1031], 'p', 'n'],
    ['vec2u', [37, 19], 'p.x + n.x * p.y', 'n.y'],
    ['vec2i', [37, 19], 'p.x + n.x * p.y', 'n.y'],
    ['vec3u', [9, 5, 7], 'p.x + n.x * (p.y + n.y * p.z)', 'n.z'],
    ['vec3i', [9, 5, 7], 'p.x + n.x * (p.y + n.y * p.z)', 'n.z'],
  ];
  for (const [type, range, linear, lastSize] of INDEXINGS) {
    it(`visit each ${type} index of the range once, x fastest`, async () => {
      const y = buffer('i32', range);
      const source = `@kernel fn visit(@index p: ${type}, @range n: ${type}, y: array<i32>) {
        y[p] += i32(${linear}) + 10000 * i32(${lastSize});
      }`;
      await launch(source, { y }, { range });
      await expectContents([y, (i) => i + 10000 * range.at(-1)]);
    });
  }

  it('stop at the edge of a range that is smaller than the buffer', async () => {
    const y = buffer('i32', 300);
    await launch(ADD_VALUE, { a: 1, y }, { range: 67 });
    await expectContents([y, (i) => (i < 67 ? 1 : 0)]);
  });

  it('run once with no index and no range', async () => {
    const v = ints(4);
    gpu.submit(appendDigit(v, 2));
    await expectContents([v, [42]]);
  });

  it('give the group size and the built-ins of a grouped launch', async () => {
    const y = buffer('vec4u', [6, 4]);
    await launch(
      `@kernel fn place(@index p: vec2u, @group_size size: vec2u, @builtin(local_invocation_id) lane: vec3u,
                        @builtin(local_invocation_index) l: u32, @builtin(workgroup_id) team: vec3u,
                        @builtin(num_workgroups) teams: vec3u, y: array<vec4u>) {
        y[p] = vec4u(10u * size.x + size.y, 10u * lane.x + lane.y, l, team.x + teams.x * team.y);
      }`,
      { y },
      { range: [6, 4], groupSize: [3, 2] },
    );
    const expected = tabulate(Array, 24, (i) => {
      const [column, row] = [i % 6, Math.floor(i / 6)];
      return [
        32,
        10 * (column % 3) + (row % 2),
        (column % 3) + 3 * (row % 2),
        Math.floor(column / 3) + 2 * (row >> 1),
      ];
    });
    await expectContents([y, expected.flat()]);
  });

  it('take scalars, vectors and matrices as literals, params or one-element buffers', async () => {
    const transform = await kernel(`
      @kernel fn transform(scale: f32, v: vec3f, count: u32, m: mat3x3f, shift: vec2i, y: array<vec3f>) {
        y[0] = scale * (m * v) + vec3f(vec2f(shift), f32(count));
      }`);
    const values = { scale: 0.5, v: [2, 4, 6], count: 7, m: [1, 2, 3, 4, 5, 6, 7, 8, 9], shift: [-1, 1] };
    const types = { scale: 'f32', v: 'vec3f', count: 'u32', m: 'mat3x3f', shift: 'vec2i' };
    const forms = [
      (value) => value,
      (value) => gpu.param(value),
      (value, type) => buffer([value].flat(), { type }),
    ];
    const checks = forms.map((form) => {
      const y = buffer('vec3f', 1);
      const args = Object.entries(values).map(([name, value]) => [name, form(value, types[name])]);
      gpu.submit(transform({ ...Object.fromEntries(args), y }));
      return [y, [29, 37, 49]];
    });
    await expectContents(...checks);
  });

  it('take a 32-bit integer spelled signed or unsigned', async () => {
    const y = buffer('u32', 2);
    const source = '@kernel fn bits(a: i32, b: u32, y: array<u32>) { y[0] = u32(a); y[1] = b; }';
    await launch(source, { a: 0xff00ff00, b: -1, y });
    await expectContents([y, [0xff00ff00, 0xffffffff]]);
  });

  it('may go unused', async () => {
    const y = ints(0);
    const source = `@kernel fn idle(@index i: u32, @range n: u32, a: f32, spare: array<f32>, y: array<i32>) {
      y[0] = 1;
    }`;
    await launch(source, { a: 1, spare: buffer('f32', 1), y }, { range: 1 });
    await expectContents([y, [1]]);
  });

  it('give the length and shape of the part that was passed', async () => {
    const measure = await kernel(
      '@kernel fn measure(x: array<u8>, y: array<vec4u>) { y[0] = vec4u(shape(&x), arrayLength(&x)); }',
    );
    const cube = buffer('u8', [5, 3, 2]);
    const y = buffer('vec4u', 3);
    const parts = [cube, cube.slice(1, 8), cube.region([1, 1, 0], [3, 2, 1])];
    gpu.submit(parts.map((x, k) => measure({ x, y: y.slice(k, k + 1) })));
    await expectContents([y, [5, 3, 2, 30, 7, 1, 1, 7, 3, 2, 1, 6]]);
  });

  it('bind a u32 buffer as atomics', async () => {
    const counts = buffer('u32', 4);
    const source =
      '@kernel fn count(@index i: u32, counts: array<atomic<u32>>) { atomicAdd(&counts[i % 3u], 2u); }';
    await launch(source, { counts: counts.slice(1, 4) }, { range: 3000 });
    await expectContents([counts, [0, 2000, 2000, 2000]]);
  });

  it('are taken when the command is made', async () => {
    const y = ints(0, 0);
    const [args, options] = [{ a: 1, y }, { range: [2] }];
    const command = (await kernel(ADD_VALUE))(args, options);
    args.a = 100;
    options.range[0] = 1;
    gpu.submit(command);
    await expectContents([y, [1, 1]]);
  });
});
