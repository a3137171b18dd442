// The `kernelgraph` command, as npm installs it from the tarball. tests/node/docs.test.js runs what it writes.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { packTarball } from '../../scripts/lib/package.js';
import { typeErrors } from '../node/support/type-check.js';
import { appWith, writeFiles } from './app.js';

const app = appWith(packTarball());

const COMMON = `// Größe: \`\${1}\` \\n
alias Point = vec3<f32>;
const LAST = 3;
struct Particle { pos: Point, trail: array<Point, LAST + 1> }
fn height(p: Particle) -> f32 { return p.pos.y; }
`;

const STEP = `// @import "../lib/common.wgsl"
@kernel fn step(@index i: u32, ps: array<Particle>, forces: ptr<storage, array<Point>>, @reduce(max) top: f32) {
  combine(top, height(ps[i]) + forces[i].y);
}
@kernel fn swap<T>(@index i: u32, x: array<T>) {}
alias Image = texture_2d<f32>;
fn corner(image: Image) -> f32 { return textureLoad(image, vec2u(), 0).x; }
@kernel fn peek(image: Image, s: sampler, x: array<f32>) { x[0] = corner(image); }
`;

const write = (files) => writeFiles(app, files);
const spawn = (program, args) => spawnSync(program, args, { cwd: app, encoding: 'utf8' });
const command = (...args) => spawn(join(app, 'node_modules', '.bin', 'kernelgraph'), args);
const writtenFor = (name) =>
  ['js', 'd.ts'].map((ending) => readFileSync(join(app, `${name}.${ending}`), 'utf8'));

test('it writes modules for a file and its imports, with the types of kernels and structs', async () => {
  write({ 'lib/common.wgsl': COMMON, 'my kernels/step.wgsl': STEP });
  const { status, stderr } = spawn('npx', ['--no', 'kernelgraph', 'types', 'my kernels/step.wgsl']);
  assert.equal(status, 0, stderr);
  assert.equal((await import(pathToFileURL(join(app, 'lib/common.wgsl.js')))).source, COMMON);
  assert.equal((await import(pathToFileURL(join(app, 'my kernels/step.wgsl.js')))).source, STEP);
  const program = `import { init } from 'kernelgraph';
    import load, { type Particle } from './my kernels/step.wgsl.js';
    const gpu = await init();
    const { kernels, types } = await load(gpu);
    const args = { ps: gpu.buffer(types.Particle, 1), forces: gpu.buffer('vec3f', 1), top: gpu.buffer('f32', 1) };
    const first: Particle = (await args.ps.read())[0];
    first.trail[3][2].toFixed();
    kernels.step(args);
    kernels.swap({ x: args.ps });
    declare const [image, s]: [GPUTexture, GPUSampler];
    kernels.peek({ image, s, x: args.top });
    // @ts-expect-error
    kernels.peek({ image: args.top, s, x: args.top });
    // @ts-expect-error
    kernels.step({ ...args, forces: args.top });
    // @ts-expect-error
    first.pos[3];`;
  const settings = {
    module: 'nodenext',
    moduleResolution: 'nodenext',
    skipLibCheck: false,
    skipDefaultLibCheck: true,
  };
  assert.equal(typeErrors(app, { 'program.ts': program }, settings), '');
});

test('a byte-order mark and other line ends give the same modules', () => {
  const forms = [COMMON, `\ufeff${COMMON}`, COMMON.replaceAll('\n', '\r\n'), COMMON.replaceAll('\n', '\r')];
  const names = forms.map((_, k) => `form${k}/common.wgsl`);
  write(Object.fromEntries(forms.map((text, k) => [names[k], text])));
  assert.equal(command('types', ...names).status, 0);
  for (const name of names) assert.deepEqual(writtenFor(name), writtenFor(names[0]));
});

const FAULTS = {
  'an error of syntax': ['\nconst a = ;', /^bad\.wgsl:2:11: expected an expression/],
  'an error in a kernel': ['@kernel fn f(x: array<f32>) { x[0] = 1u; }', /^bad\.wgsl:1:\d+: kernel 'f': /],
  'an error in a helper': ['fn f(a: f32) -> f32 {\n  return a.b;\n}', /^bad\.wgsl:2:10: /],
  'an error in a plain shader': ['@compute @workgroup_size(1) fn f() { _ = a; }', /^bad\.wgsl:1:42: /],
  'an unknown function': [
    '@kernel fn f() { _ = heihgt(1); }',
    /^bad\.wgsl:1:22: there is no function 'heihgt'/,
  ],
  'a missing import': [
    '\n// @import "gone.wgsl"',
    /^bad\.wgsl:2: cannot import gone\.wgsl: there is no such file/,
  ],
  'an import with no quotes': ['// @import a.wgsl', /^bad\.wgsl:1: .*quotes/],
  'a cycle': ['// @import "./bad.wgsl"', /^bad\.wgsl:1: .*cycle: bad\.wgsl imports bad\.wgsl/],
  'UTF-16': [Buffer.from(`\ufeff${COMMON}`, 'utf16le'), /^bad\.wgsl: .*UTF-8/],
  'UTF-16 with no mark': [Buffer.from('const a = 1;', 'utf16le'), /^bad\.wgsl: .*UTF-8/],
  'Latin-1': [Buffer.from(COMMON, 'latin1'), /^bad\.wgsl: .*UTF-8/],
};

for (const [fault, [contents, message]] of Object.entries(FAULTS)) {
  test(`${fault} is reported once, at its place, and only sound files are written`, () => {
    const sound = `${fault}.wgsl`;
    write({ 'bad.wgsl': contents, 'importer.wgsl': '// @import "./bad.wgsl"', [sound]: '' });
    const { status, stderr } = command('types', 'importer.wgsl', 'bad.wgsl', sound);
    assert.equal(status, 1);
    assert.match(stderr, message);
    assert.equal(stderr.match(/^\S/gm).length, 1, stderr);
    const written = ['bad.wgsl', 'importer.wgsl', sound].filter((name) =>
      existsSync(join(app, `${name}.js`)),
    );
    assert.deepEqual(written, [sound]);
  });
}

test('a newer built-in function can be vouched for', () => {
  write({ 'newer.wgsl': '@kernel fn f() { _ = newer(1); }' });
  assert.equal(command('types', '--builtin', 'newer', 'newer.wgsl').status, 0);
});

test('a wrong command line gets the usage, and a wrong path its name', () => {
  for (const args of [[], ['types'], ['type', 'a.wgsl'], ['types', '--watch', 'a.wgsl']]) {
    const { status, stderr } = command(...args);
    assert.equal(status, 2);
    assert.match(stderr, /Usage: kernelgraph types/);
  }
  assert.match(
    command('types', 'gone.wgsl', 'src').stderr,
    /^gone\.wgsl: there is no such file\nsrc: it is a folder/,
  );
});
