// Fuzzes the compiler with cargo-fuzz, which needs a C++ compiler. It stops at the first input that panics or passes a
// cap, and writes that into fuzz/found/, which `cargo test` replays.
//
// Usage: npm run fuzz:wgsl -- [--minutes N] [-- libFuzzer's options]
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { PRODUCTIONS, shaderOf } from '../tests/browser/support/grammar.js';
import { outputOf, run } from './lib/commands.js';
import { main, ScriptError } from './lib/main.js';
import { inCache, inRepo, temporaryFolder } from './lib/paths.js';
import { useCargoFuzz, useRust } from './lib/rust.js';

const CAPS_PER_INPUT = ['-max_len=4096', '-timeout=10', '-rss_limit_mb=1024'];
const STRING_LITERAL = /`[^`]*`|'[^'\n]*'|"[^"]*"/g;

/** Writes every kernel and shader that the repository spells out into a folder, one to a file. */
function seedCorpus() {
  const folder = temporaryFolder();
  const files = outputOf('git', ['grep', '-lIE', '@(kernel|compute)']).split('\n');
  const sources = files.flatMap((file) => {
    const text = readFileSync(inRepo(file), 'utf8').replaceAll('```', '');
    if (file.endsWith('.wgsl')) return [text];
    return (text.match(STRING_LITERAL) ?? [])
      .filter((literal) => /@(kernel|compute)\b.*\{/s.test(literal))
      .map((literal) =>
        literal
          .slice(1, -1)
          .replace(/\\n?/g, '\n')
          .replace(/\$\{.*?\}/g, '1'),
      );
  });
  sources.push(...Object.values(PRODUCTIONS).map(shaderOf));
  sources.forEach((source, number) => writeFileSync(join(folder, `${number}.wgsl`), source));
  return folder;
}

await main(async () => {
  const options = { minutes: { type: 'string', default: '20' } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const seconds = Math.round(values.minutes * 60);
  if (!(seconds > 0)) throw new ScriptError(`--minutes takes a positive number, not "${values.minutes}".`);
  await useRust();
  await useCargoFuzz();

  // Each run goes on from the inputs that earlier ones grew.
  const corpus = inCache('fuzz-corpus');
  mkdirSync(corpus, { recursive: true });
  const libFuzzer = [
    `-max_total_time=${seconds}`,
    '-dict=fuzz/wgsl.dict',
    '-artifact_prefix=fuzz/found/',
    ...CAPS_PER_INPUT,
    ...positionals,
  ];
  // The release profile is tuned for size. Sanitizers need a nightly Rust.
  const env = { ...process.env, CARGO_PROFILE_RELEASE_OPT_LEVEL: '2', CARGO_PROFILE_RELEASE_LTO: 'false' };
  const target = ['--sanitizer', 'none', '--debug-assertions', 'wgsl'];
  run('cargo', ['fuzz', 'run', ...target, corpus, seedCorpus(), '--', ...libFuzzer], { env });
});
