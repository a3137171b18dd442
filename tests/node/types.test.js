// Checks tests/types/ against the packed declarations, as other projects are set up.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { projectWithPackage } from '../../scripts/lib/package.js';
import { inRepo } from '../../scripts/lib/paths.js';
import { typeErrors } from './support/type-check.js';

const PROJECTS = {
  'a bundler, and an older standard library': { target: 'es2022', module: 'esnext' },
  "Node.js's resolution": { module: 'nodenext', moduleResolution: 'nodenext' },
};

const sources = Object.fromEntries(
  readdirSync(inRepo('tests', 'types')).map((name) => [
    name.replace(/\.ts$/, '.mts'),
    readFileSync(inRepo('tests', 'types', name), 'utf8').replace('./same.js', './same.mjs'),
  ]),
);

for (const [name, settings] of Object.entries(PROJECTS)) {
  test(`the types of kernel arguments, arrays and \`using\` hold with ${name}`, () => {
    const strictly = { skipLibCheck: false, skipDefaultLibCheck: true, declaration: true, ...settings };
    assert.equal(typeErrors(projectWithPackage(), sources, strictly), '');
  });
}

test('a wrong buffer gives an error of one line, in a source of any length', () => {
  const helper = (_, k) =>
    `// Helper ${k}.\nfn construct${k}(a: f32) -> f32 { return a / 2; /* half */ } // Done.`;
  const source = `${Array.from({ length: 500 }, helper).join('\n')}
    struct Cell { age: u32 }
    @kernel fn f(a: f32, x: array<vec3f>, cells: array<Cell>, @reduce(add) total: f32) {}`;
  const program = `import { init } from 'kernelgraph';
    const gpu = await init();
    const wrong = gpu.buffer('u32', 1);
    (await gpu.kernel(\`${source}\`))({ a: wrong, x: wrong, cells: wrong, total: wrong });`;
  const errors = typeErrors(projectWithPackage(), { 'wrong.ts': program }, { target: 'es2022' });
  const wanted = errors
    .trim()
    .split('\n')
    .map((line) => line.split(`Type 'Buffer<"u32">' is not assignable to type `)[1]);
  assert.deepEqual(
    wanted,
    [`'ValueFor<"f32">'.`, `'BufferOf<"vec3f">'.`, `'BufferOf<"Cell">'.`, `'TargetFor<"f32">'.`],
    errors,
  );
});
