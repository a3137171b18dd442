// Checks every fence of the manual. The scripts of a page make one module, which must type-check and run.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import manifest from '../../package.json' with { type: 'json' };
import { runNode } from '../../scripts/lib/commands.js';
import { packageIn, projectWithPackage } from '../../scripts/lib/package.js';
import { inRepo } from '../../scripts/lib/paths.js';
import { runOrBundle } from '../../scripts/lib/site.js';
import { BrowserTab } from '../../scripts/lib/tab.js';
import { HANG_SECONDS } from '../../scripts/page/time-limit.js';
import { fromPlayground } from './support/playground-source.js';
import { assertClaims, fencesOf, PAGES, withClaims } from './support/snippets.js';
import { typeErrors } from './support/type-check.js';

const SCRIPT_KINDS = ['ts', 'js'];

const { parseDocument } = await fromPlayground('document/text.ts');
const { exportModule } = await fromPlayground('program/module.ts');

const pages = PAGES.map((path) => ({ path, fences: fencesOf(path) }));
const ofKind = (fences, ...kinds) => fences.filter(({ kind }) => kinds.includes(kind));

/** Keeps each snippet on its line of the page, so that complaints lead there. */
function moduleOf(fences) {
  const lines = [];
  for (const { text, line } of ofKind(fences, ...SCRIPT_KINDS)) {
    lines.length = line - 1;
    lines.push(...text.trimEnd().split('\n'));
  }
  return lines.join('\n');
}

const modules = pages
  .map(({ path, fences }) => ({ name: `${basename(path)}.ts`, code: moduleOf(fences), fences }))
  .filter(({ code }) => code !== '');

/** A fence like `wgsl name.wgsl` is a whole file, which snippets may import. */
const fileNameOf = ({ kind }) => kind.match(/^wgsl (\S+)$/)?.[1];

/** Has what the snippets import: the package, three.js, typed `.wgsl` files, and a module that the playground exported. */
function projectForSnippets() {
  const project = projectWithPackage();
  mkdirSync(join(project, 'node_modules', '@types'));
  for (const name of ['three', '@types/three'])
    symlinkSync(inRepo('node_modules', name), join(project, 'node_modules', name));
  const heat = parseDocument(readFileSync(inRepo('www', 'examples', 'heat.json'), 'utf8'));
  writeFileSync(join(project, 'heat-diffusion.ts'), exportModule(heat));
  const files = pages.flatMap(({ fences }) => fences.filter(fileNameOf));
  for (const file of files) writeFileSync(join(project, fileNameOf(file)), file.text);
  const paths = files.map((file) => join(project, fileNameOf(file)));
  runNode([join(packageIn(project), manifest.bin.kernelgraph), 'types', ...paths]);
  return project;
}

/** These commands serve or take minutes, and have tests of their own. Here, what they name must exist. */
function checkCommand(command) {
  const [program, first, second] = command.trim().split(/\s+/);
  const isReal = {
    node: () => existsSync(inRepo(first)),
    npx: () => first in manifest.bin || existsSync(inRepo('node_modules', '.bin', first)),
    npm: () =>
      first === 'install'
        ? basename(second) === `${manifest.name}-${manifest.version}.tgz`
        : ['ci', 'pack'].includes(first) || (first === 'run' ? second : first) in manifest.scripts,
  };
  assert.ok(isReal[program]?.(), `\`${command}\` is not a command of this project`);
}

function checkPrintable(_, fences) {
  assert.notEqual(moduleOf(fences), '', 'no script of the page could print it');
}

/** An excerpt has `// …` for what it leaves out. Its layout may differ, and so may the numbers in generated names. */
function isExcerptOf(excerpt, shader) {
  const plain = (code) => code.replace(/\s+/g, '').replace(/kg_\d+_/g, 'kg_');
  return excerpt.split('// …').every((piece) => plain(shader).includes(plain(piece)));
}

test('every fence is of a kind that is checked, and commands and documents are valid', async (context) => {
  const checks = {
    sh: (text) =>
      text
        .replace(/#.*/g, '')
        .trim()
        .split(/\n+|&&/)
        .forEach(checkCommand),
    json: parseDocument,
    html: (text) =>
      assert.equal(
        text,
        ofKind(fencesOf('docs/guide.md'), 'html')[0].text,
        'tests/install runs only that page',
      ),
    'js node': () => {}, // webgpu.test.js runs it.
    text: checkPrintable,
    wgsl: checkPrintable,
  };
  for (const { path, fences } of pages) {
    const others = fences.filter((fence) => !SCRIPT_KINDS.includes(fence.kind) && !fileNameOf(fence));
    for (const { kind, text, line } of others) {
      await context.test(`${path}:${line}`, () => {
        assert.ok(checks[kind], `nothing checks a fence of the kind '${kind}'`);
        checks[kind](text, fences);
      });
    }
  }
});

test('the scripts type-check', () => {
  assert.ok(modules.length > 0);
  const sources = Object.fromEntries(modules.map(({ name, code }) => [name, code]));
  assert.equal(typeErrors(projectForSnippets(), sources), '');
});

test(
  'the scripts run, give what they claim, and print the `text` and `wgsl` fences',
  { timeout: 1000 * HANG_SECONDS },
  async (context) => {
    const project = projectForSnippets();
    const loaders = modules.map(({ name, code }) => {
      writeFileSync(join(project, name), withClaims(code));
      return `'${name}': () => import(${JSON.stringify(join(project, name))})`;
    });
    const pageSource = `
    import { claim, claims } from './tests/node/support/claim.js';
    export async function run(name) {
      const printed = [];
      globalThis.claim = claim;
      console.log = (text) => printed.push(String(text).trim());
      document.body.innerHTML = '<canvas></canvas>';
      await { ${loaders.join(', ')} }[name]();
      return { claims: claims.splice(0), printed };
    }`;

    async function drive(site) {
      const tab = await BrowserTab.open(site, { browser: 'chromium', gpu: false });
      context.after(() => tab.close());
      for (const { name, fences } of modules) {
        await context.test(name, async () => {
          const { claims, printed } = await tab.call('run', name);
          assertClaims(claims);
          for (const { text, line } of ofKind(fences, 'text'))
            assert.ok(printed.includes(text.trim()), `line ${line} is not among:\n${printed.join('\n')}`);
          for (const { text, line } of ofKind(fences, 'wgsl')) {
            const isShown = printed.some((shader) => isExcerptOf(text, shader));
            assert.ok(isShown, `line ${line} is no excerpt of:\n${printed.join('\n')}`);
          }
        });
      }
    }
    await runOrBundle({ name: 'docs', pageSource, drive, options: {} });
  },
);
