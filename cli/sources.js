// Reads source files and those that they import, and has the wasm check each.
import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { check_module, initSync, set_error_maker } from '../js/wasm/kernelgraph.js';

const DIRECTIVE = /^\s*\/\/\s*@import\b(.*)/;
const QUOTED_PATH = /^\s*(["'])(.+)\1\s*;?\s*$/;

const READ_FAILURES = { ENOENT: 'there is no such file', EISDIR: 'it is a folder; name the files in it' };

const shown = (path) => relative('', path) || '.';

/** Its message starts with the place, in the form that editors and terminals link. */
export class SourceError extends Error {
  constructor(place, message) {
    super(`${place.join(':')}: ${message}`);
  }
}

/** `importedAt` is the file and line that ask for it, if any. */
function readBytes(path, importedAt) {
  try {
    return readFileSync(path);
  } catch (error) {
    const why = READ_FAILURES[error.code] ?? error.message;
    if (!importedAt) throw new SourceError([shown(path)], why);
    throw new SourceError(importedAt, `cannot import ${shown(path)}: ${why}`);
  }
}

/** With no byte-order mark, and one kind of line end, so that each checkout gives the same modules. */
function textOf(bytes, path) {
  if (!isUtf8(bytes))
    throw new SourceError(
      [shown(path)],
      'the file is not in the encoding UTF-8, which WGSL asks for; save it as UTF-8',
    );
  if (bytes.includes(0))
    throw new SourceError(
      [shown(path)],
      'the file has a zero byte, which WGSL forbids; if it is UTF-16, save it as UTF-8',
    );
  return new TextDecoder().decode(bytes).replace(/\r+\n|\r/g, '\n');
}

function importsIn(text, path) {
  return text.split('\n').flatMap((line, index) => {
    const directive = DIRECTIVE.exec(line);
    if (!directive) return [];
    const place = [shown(path), index + 1];
    const quoted = QUOTED_PATH.exec(directive[1]);
    if (!quoted)
      throw new SourceError(place, 'an import is one path in straight quotes: // @import "./common.wgsl"');
    return [{ path: resolve(dirname(path), quoted[2].replaceAll('\\', '/')), place }];
  });
}

export class Sources {
  #builtins;
  #byPath = new Map();

  /** `builtins` are functions that the browser has and kernelgraph does not know. */
  constructor(builtins) {
    this.#builtins = builtins.join(' ');
    initSync({ module: readFileSync(new URL('kernelgraph_bg.wasm', import.meta.url)) });
    set_error_maker((code, message, cause, location) =>
      Object.assign(new Error(message), { code, location }),
    );
  }

  /** Those with no error. Each has its `path`, `text`, `imports`, `kernels` and `types`. */
  get loaded() {
    return [...this.#byPath.values()];
  }

  /** `importers` are the paths that led here, and `importedAt` is the place in the last of them. */
  load(given, importers = [], importedAt = undefined) {
    const path = resolve(given);
    if (this.#byPath.has(path)) return this.#byPath.get(path);
    const trail = [...importers, path];
    if (importers.includes(path)) {
      const cycle = trail.slice(trail.indexOf(path)).map(shown).join(' imports ');
      throw new SourceError(importedAt, `imports may not form a cycle: ${cycle}`);
    }
    const text = textOf(readBytes(path, importedAt), path);
    const imports = importsIn(text, path).map((wanted) => this.load(wanted.path, trail, wanted.place));
    const source = { ...this.#check(text, path, imports), path, text, imports };
    this.#byPath.set(path, source);
    return source;
  }

  #check(text, path, imports) {
    const handles = imports.map(({ handle }) => handle);
    try {
      return check_module(text, shown(path), handles, this.#builtins);
    } catch (error) {
      if (!error.code) throw error;
      if (!error.location) throw new SourceError([shown(path)], error.message);
      const { file, line, column } = error.location;
      throw new SourceError([file, line, column], error.message.replace(`line ${line} of ${file}: `, ''));
    }
  }
}
