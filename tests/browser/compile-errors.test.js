import { expect } from 'chai';
import { fill } from 'kernelgraph';
import { WIDE } from './support/data.js';
import { expectContents, expectFailure, expectThrow } from './support/expect.js';
import { compile, graphOf } from './support/graphs.js';
import { buffer, gpu, ints, kernel, launch } from './support/runtime.js';

/** A kernel whose fifth line is `statement`. */
const withStatement = (statement, signature = 'broken(@index i: u32, y: array<f32>)') => [
  '// Größe: 😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀 格子の大きさ格子の大きさ格子の大きさ',
  'fn halve(v: f32) -> f32 { return v / 2.0; }',
  `@kernel fn ${signature} {`,
  '  /* 😀 é */ let first = y[i];',
  `  ${statement}`,
  '  y[i] = first;',
  '}',
];

const FAULTS = {
  'a syntax error': 'let second = 1 + * ;',
  'a stray character': 'let second = 1 $ 2;',
  'an unknown name': 'let second = missing;',
  'an unknown function': 'let second = missing(first);',
  'operands of different types': 'let second = first + i;',
  'a store of the wrong type': 'y[i] = vec2f(1.0, 2.0);',
  'a wrong argument to a helper': 'let second = halve(i);',
  'an assignment to a let': 'first = 2.0;',
  'a reserved name': 'let kg_second = 1;',
};

const ENCODINGS = {
  LF: (lines) => lines.join('\n'),
  'CRLF and a byte-order mark': (lines) => `\ufeff${lines.join('\r\n')}`,
};

describe('compile errors', () => {
  for (const [encoding, join] of Object.entries(ENCODINGS)) {
    it(`do not come from non-ASCII comments, with ${encoding}`, async () => {
      const y = buffer(Float32Array.of(4));
      await launch(join(withStatement('y[1] = halve(first);')), { y }, { range: 1 });
      await expectContents([y, [4]]);
    });

    for (const [fault, statement] of Object.entries(FAULTS)) {
      it(`quote the line of ${fault}, with ${encoding}`, () =>
        expectFailure('compile', () => gpu.kernel(join(withStatement(statement))), 'line 5', statement));
    }
  }

  it('point into a helper', () => {
    const helper = 'fn first(x: array<f32>) -> f32 { return x[0] + 1u; }';
    const source = `@kernel fn broken(y: array<f32>) {\n  y[1] = first(y);\n}\n${helper}`;
    return expectFailure('compile', () => gpu.kernel(source), 'line 4', helper);
  });

  describe('have a file, a line and a column', () => {
    const placeOf = ({ file, line, column }) => ({ file, line, column });

    const CULPRITS = { 'let second = 1 $ 2;': '$', '/* 😀 */ _ = missing;': 'missing' };
    for (const [statement, culprit] of Object.entries(CULPRITS)) {
      it(`for ${statement}`, async () => {
        const error = await expectFailure('compile', () => gpu.kernel(withStatement(statement).join('\r\n')));
        expect(placeOf(error)).to.deep.equal({
          file: '<kernel>',
          line: 5,
          column: 3 + statement.indexOf(culprit),
        });
      });
    }

    it('in a plain shader, for a fault that only the browser finds', async () => {
      const line = '  /* 😀 */ _ = cross(1.0, 2.0);';
      const source = `@compute @workgroup_size(1) fn main() {\n${line}\n}`;
      const error = await expectFailure('compile', () => gpu.shader(source));
      expect(placeOf(error)).to.deep.equal({ file: '<shader>', line: 2, column: 1 + line.indexOf('cross') });
    });

    it('but not if the fault has no place', async () => {
      const error = await expectFailure('compile', () => gpu.kernel('fn helper() {}'));
      expect(placeOf(error)).to.deep.equal({ file: undefined, line: undefined, column: undefined });
    });
  });

  describe("are in the user's words", () => {
    it('for a typo in a member', () => {
      const source = `struct P { pos: vec3f, age: u32 }
        @kernel fn move(@index i: u32, ps: array<P>) { ps[i].poss = 1; }`;
      return expectFailure('compile', () => gpu.kernel(source), "P has no member 'poss'; it has pos, age");
    });

    it('for a bool that is stored to a u8', () => {
      const source = '@kernel fn mark(@index i: u32, flags: array<u8>) { flags[i] = i > 1; }';
      return expectFailure('compile', () => gpu.kernel(source), 'u8 is wanted here, and this is bool');
    });

    it('for two structs of one name', async () => {
      const withMember = (member) =>
        kernel(`struct P { ${member} } @kernel fn k(ps: array<P>) { ps[0] = P(); }`);
      const [ofFloats, ofInts] = [await withMember('mass: f32'), await withMember('id: i32')];
      const ps = buffer(ofInts.types.P, 1);
      expectThrow('type', () => gpu.submit(ofFloats({ ps })), 'mass: f32', 'id: i32');
    });
  });

  describe('that depend on a type parameter', () => {
    const generic = (statement) =>
      withStatement(statement, 'broken<T>(@index i: u32, y: array<T>)').join('\n');
    // Only the browser checks the arguments of built-in functions.
    const statement = 'let second = countOneBits(first);';
    const source = generic(statement);
    const onFloats = async () => (await kernel(source))({ y: buffer('f32', 1) }, { range: 1 });

    it('throw at once if the front end sees them', async () => {
      const wrong = 'let second = first & first;';
      const broken = await kernel(generic(wrong));
      expectThrow(
        'compile',
        () => gpu.submit(broken({ y: buffer('f32', 1) }, { range: 1 })),
        'line 5',
        wrong,
      );
    });

    it('reject finalize', async () => {
      const graph = graphOf([await onFloats()]);
      await expectFailure('compile', () => graph.finalize(), 'line 5', statement);
    });

    it('point at the guilty kernel of a fused dispatch', async () => {
      const y = buffer('f32', WIDE);
      const commands = [fill(y, 1), (await kernel(source))({ y }, { range: WIDE })];
      await expectFailure('compile', () => compile(commands, 'always'), 'line 5', statement);
    });

    it('reject the event, and leave the kernel fit for other types', async () => {
      const event = gpu.submit(await onFloats());
      await expectFailure('compile', () => event.done, 'line 5', statement);
      const y = ints(6);
      await launch(source, { y }, { range: 1 });
      await expectContents([y, [6]]);
    });
  });

  const MALFORMED = {
    'an empty source': '',
    'a source with no kernel': 'fn helper() {}',
    'a body that never ends': '@kernel fn open(y: array<f32>) { y[0] = 1.0;',
    'a comment that never ends': '@kernel fn open(y: array<f32>) { /* y[0] = 1.0; }',
    'an index that is a float': '@kernel fn bad(@index i: f32, y: array<f32>) { y[0] = i; }',
    'an unknown operator': '@kernel fn bad(@index i: u32, @reduce(mean) total: f32) { combine(total, 1.0); }',
    'a parameter named twice': '@kernel fn bad(y: array<f32>, y: array<f32>) { y[0] = 1.0; }',
    'a helper that calls itself': 'fn f(x: array<f32>) { f(x); } @kernel fn bad(y: array<f32>) { f(y); }',
    'a struct that holds itself': 'struct S { s: S } @kernel fn bad(y: array<S>) { y[0] = y[1]; }',
    'nesting without end': `@kernel fn deep(y: array<f32>) { y[0] = ${'('.repeat(1e5)}1.0${')'.repeat(1e5)}; }`,
  };
  for (const [fault, source] of Object.entries(MALFORMED)) {
    it(`refuse ${fault}`, () => expectFailure('compile', () => gpu.kernel(source)));
  }
});
