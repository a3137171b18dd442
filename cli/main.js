#!/usr/bin/env node
// The `kernelgraph` command. It checks sources with the package's own wasm, and needs no GPU.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { declarationsOf, scriptOf } from './generate.js';
import { SourceError, Sources } from './sources.js';

const USAGE = `Usage: kernelgraph types [--builtin NAME]... FILE...

Checks each .wgsl FILE and those that it imports, and writes FILE.js and FILE.d.ts beside each.

  --builtin NAME  accepts calls of a built-in function that is newer than kernelgraph`;

const OPTIONS = { builtin: { type: 'string', multiple: true }, help: { type: 'boolean', short: 'h' } };

const EXIT_CODES = { success: 0, errors: 1, usage: 2 };

/** A file that is left alone wakes no watcher. */
function update(path, text) {
  if (!existsSync(path) || readFileSync(path, 'utf8') !== text) writeFileSync(path, text);
}

function writeTypes(paths, builtins) {
  const sources = new Sources(builtins);
  const errors = new Set();
  const attempt = (action) => {
    try {
      action();
    } catch (error) {
      if (!(error instanceof SourceError) && !error.syscall) throw error;
      errors.add(error.message);
    }
  };
  for (const path of paths) attempt(() => sources.load(path));
  for (const source of sources.loaded) {
    attempt(() => {
      update(`${source.path}.js`, scriptOf(source));
      update(`${source.path}.d.ts`, declarationsOf(source));
    });
  }
  for (const message of errors) console.error(message);
  return errors.size > 0 ? EXIT_CODES.errors : EXIT_CODES.success;
}

function misused(why) {
  console.error(`${why}\n\n${USAGE}`);
  return EXIT_CODES.usage;
}

function main() {
  let parsed;
  try {
    parsed = parseArgs({ options: OPTIONS, allowPositionals: true });
  } catch (error) {
    return misused(error.message);
  }
  const [command, ...paths] = parsed.positionals;
  if (parsed.values.help) {
    console.log(USAGE);
    return EXIT_CODES.success;
  }
  if (command !== 'types') return misused(command ? `There is no command '${command}'.` : 'Give a command.');
  if (paths.length === 0) return misused('Give at least one file.');
  return writeTypes(paths, parsed.values.builtin ?? []);
}

process.exitCode = main();
