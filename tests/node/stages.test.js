// The runner of `npm test` must not lose a failure.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { temporaryFolder } from '../../scripts/lib/paths.js';
import { runStages } from '../../scripts/lib/stages.js';

const script = (title, code, after) => ({ title, command: [process.execPath, '--eval', code], after });
const create = (file) => `fs.writeFileSync(${JSON.stringify(file)}, '');`;
const waitFor = (file) =>
  `for (const end = Date.now() + 30_000; !fs.existsSync(${JSON.stringify(file)}); ) assert(Date.now() < end);`;

async function outcomeOf(stages, lanes) {
  let output = '';
  const passed = await runStages(stages, { lanes, print: (text) => (output += text) });
  return { passed, output };
}

test('stages run side by side, and their output does not mix', async () => {
  const folder = temporaryFolder();
  const meeting = (name, other) =>
    script(
      name,
      `console.log('${name}1'); ${create(join(folder, name))} ${waitFor(join(folder, other))} console.error('${name}2');`,
    );
  const { passed, output } = await outcomeOf([meeting('a', 'b'), meeting('b', 'a')], 2);
  assert.ok(passed);
  assert.match(output, /a1\na2\n/);
  assert.match(output, /b1\nb2\n/);
});

test('a stage waits for those that it comes after', async () => {
  const file = join(temporaryFolder(), 'made');
  const first = script('first', `setTimeout(() => { ${create(file)} }, 200);`);
  const second = script('second', `fs.statSync(${JSON.stringify(file)});`, [first]);
  assert.ok((await outcomeOf([second, first], 2)).passed);
});

const FAILURES = {
  'an exit code': script('broken', 'process.exit(3)'),
  'a signal': script('broken', "process.kill(process.pid, 'SIGKILL')"),
  'a missing program': { title: 'broken', command: [join(temporaryFolder(), 'missing')] },
};

for (const [cause, broken] of Object.entries(FAILURES)) {
  test(`${cause} fails the run, and no more stages start`, async () => {
    const file = join(temporaryFolder(), 'made');
    const { passed, output } = await outcomeOf([script('fine', ''), broken, script('last', create(file))], 1);
    assert.equal(passed, false);
    assert.match(output, /broken: FAILED[^]*Not run: last/);
    assert.ok(!existsSync(file));
  });
}
