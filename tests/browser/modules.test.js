import { expect } from 'chai';
import { expectContents, expectFailure } from './support/expect.js';
import { compile } from './support/graphs.js';
import { buffer, gpu, ints, ownRuntime } from './support/runtime.js';

const COMMON = `struct Pair { a: i32, b: vec2f }
const THREE = 3;
fn thrice(v: i32) -> i32 { return max(v, 0) * THREE; } // No line break follows.`;

const placeOf = ({ file, line, column }) => [file, line, column];

describe('modules', () => {
  let common;
  before(async () => (common = await gpu.module(COMMON, { name: 'common.wgsl' })));

  it('give their kernels and structs by name, and may have no kernel', async () => {
    expect(common.kernels).to.deep.equal({});
    expect(common.name).to.equal('common.wgsl');
    const { kernels, types } = await gpu.module(
      `@kernel fn triple(@index i: u32, ps: array<Pair>) { ps[i].a = thrice(ps[i].a); }
       @kernel fn first(@index i: u32, ps: array<Pair>, y: array<i32>) { y[i] = ps[i].a; }`,
      { imports: [common] },
    );
    expect([Object.keys(kernels), Object.keys(types)]).to.deep.equal([['triple', 'first'], ['Pair']]);
    const ps = buffer([{ a: 5, b: [0, 0] }], { type: common.types.Pair });
    const y = ints(0);
    gpu.submit(await compile([kernels.triple({ ps }, { range: 1 }), kernels.first({ ps, y }, { range: 1 })]));
    await expectContents([y, [15]]);
  });

  it('are seen once, however many ways lead to them', async () => {
    const copyOfCommon = await gpu.module(COMMON);
    const left = await gpu.module('fn left() -> i32 { return thrice(1); }', { imports: [common] });
    const right = await gpu.module(
      'fn right() -> i32 { return thrice(10); } @kernel fn other(y: array<i32>) {}',
      { imports: [copyOfCommon] },
    );
    const sum = await gpu.kernel('@kernel fn sum(y: array<i32>) { y[0] = left() + right() + THREE; }', {
      imports: [left, right, left],
    });
    const y = ints(0);
    gpu.submit(sum({ y }));
    await expectContents([y, [36]]);
  });

  it('keep their meaning, whatever an importer declares', async () => {
    const own = await gpu.kernel(
      `fn max(a: i32, b: i32) -> i32 { return 100; }
       @kernel fn own(y: array<i32>) { y[0] = thrice(y[0]) + max(0, 0); }`,
      { imports: [common] },
    );
    const y = ints(2);
    gpu.submit(own({ y }));
    await expectContents([y, [106]]);
  });

  it('tell apart the same source with other imports', async () => {
    const y = ints(0, 0);
    for (const value of [0, 1]) {
      const imports = [await gpu.module(`const VALUE = ${value + 7};`)];
      const store = await gpu.kernel('@kernel fn store(y: array<i32>) { y[0] = VALUE; }', { imports });
      gpu.submit(store({ y: y.slice(value) }));
    }
    await expectContents([y, [7, 8]]);
  });

  it('serve plain shaders, and bring their overrides', async () => {
    const biased = await gpu.module('override BIAS: i32;', { imports: [common] });
    const shader = await gpu.shader(
      `@group(0) @binding(0) var<storage, read_write> y: array<i32>;
       @compute @workgroup_size(1) fn main() { y[0] = thrice(BIAS); }`,
      { imports: [biased] },
    );
    const y = ints(0);
    gpu.submit(shader({ y }, { groups: 1, constants: { BIAS: 4 } }));
    await expectContents([y, [12]]);
  });

  describe('place an error in its own file', () => {
    it('in the importer, named or not', async () => {
      const source = '\n@kernel fn f(y: array<i32>) { y[0] = missing; }';
      const named = await expectFailure(
        'compile',
        () => gpu.module(source, { name: 'f.wgsl', imports: [common] }),
        'line 2 of f.wgsl',
      );
      const unnamed = await expectFailure(
        'compile',
        () => gpu.kernel(source, { imports: [common] }),
        'line 2:',
      );
      expect([named, unnamed].map(placeOf)).to.deep.equal([
        ['f.wgsl', 2, 38],
        ['<kernel>', 2, 38],
      ]);
    });

    it('in a helper that no kernel calls', async () => {
      const error = await expectFailure('compile', () =>
        gpu.module('fn f(v: f32) -> f32 {\n  return v.x;\n}'),
      );
      expect(placeOf(error).slice(0, 2)).to.deep.equal(['<module>', 2]);
    });

    const FAULTS = { kernelgraph: 'x[0].nothing', 'the browser': 'sqrt(x[0], x[0])' };
    for (const [finder, fault] of Object.entries(FAULTS)) {
      it(`in an import, when ${finder} finds it`, async () => {
        const helper = `\ufeff// é\r\nfn bad(x: array<f32>) -> f32 {\r\n  return ${fault};\r\n}\r`;
        const bad = await gpu.module(helper, { name: 'bad.wgsl', imports: [common] });
        const use = () => gpu.kernel('@kernel fn f(x: array<f32>) { x[1] = bad(x); }', { imports: [bad] });
        const error = await expectFailure('compile', use, 'line 3 of bad.wgsl', fault);
        expect(placeOf(error).slice(0, 2)).to.deep.equal(['bad.wgsl', 3]);
      });
    }

    it('and name both places of a name that is declared twice', async () => {
      const twice = () => gpu.module('const THREE = 4;', { name: 'mine.wgsl', imports: [common] });
      await expectFailure('compile', twice, 'THREE', 'line 1 of mine.wgsl', 'line 2 of common.wgsl');
    });
  });

  it("refuse what is no module, another runtime's, and an entry that is only imported", async () => {
    await expectFailure('argument', () => gpu.module('', { imports: [COMMON] }), 'a module');
    await expectFailure('argument', () => gpu.module('', { imports: [gpu.module('')] }), 'await');
    await expectFailure('argument', () => gpu.module('', { entry: 'f' }), 'entry');
    const other = await ownRuntime();
    await expectFailure('foreign', () => other.module('', { imports: [common] }));
    const imports = [await gpu.module('@kernel fn f() {}')];
    await expectFailure('compile', () => gpu.kernel('', { imports }), '@kernel');
  });
});

describe('the signature as data', () => {
  const rowsOf = ({ parameters }) => parameters.map(({ name, kind, type }) => `${kind} ${name}: ${type}`);

  it("has a kernel's parameters in order, and then its overrides", async () => {
    const every = await gpu.kernel(`
      struct Cell { age: u8, place: vec2<f32> }
      alias Cells = array<Cell>;
      const TAPS = 2 + 1;
      override N: u32;
      override GAIN = 0.5;
      @kernel fn every<T>(@index i: u32, @range n: u32, @group_size size: u32, @builtin(local_invocation_index) l: u32,
        a: vec3<f32>, taps: array<f32, TAPS>, open: array<f32, N>, cells: Cells, any: array<T>,
        @local tile: array<f32>, @reduce(add) total: f32, image: texture_2d<f32>, s: sampler) {}`);
    expect(every.name).to.equal('every');
    expect(rowsOf(every)).to.deep.equal([
      'index i: u32',
      'range n: u32',
      'groupSize size: u32',
      'builtin l: u32',
      'value a: vec3f',
      'value taps: array<f32, 3>',
      'value open: array<f32, N>',
      'buffer cells: array<Cell>',
      'buffer any: array<T>',
      'local tile: array<f32>',
      'reduce total: f32',
      'texture image: texture_2d<f32>',
      'sampler s: sampler',
      'constant N: u32',
      'constant GAIN: f32',
    ]);
    expect(every.types.Cell.members).to.deep.equal([
      { name: 'age', type: 'u8', offset: 0 },
      { name: 'place', type: 'vec2f', offset: 8 },
    ]);
  });

  it("has a plain shader's variables", async () => {
    const shader = await gpu.shader(`
      @group(0) @binding(0) var<uniform> a: f32;
      @group(0) @binding(1) var<storage, read_write> y: array<f32>;
      @compute @workgroup_size(1) fn main() { y[0] = a; }`);
    expect(rowsOf(shader)).to.deep.equal(['value a: f32', 'buffer y: array<f32>']);
  });
});
