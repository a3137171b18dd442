// Which file of the crate each file takes names from, with re-exports followed to the file that defines the name.
import { readdirSync, readFileSync } from 'node:fs';
import { sep } from 'node:path';
import { inRepo } from '../../../scripts/lib/paths.js';

/** The paths of a `use` tree: `a::b` and `a::c::d` for `a::{b, c::d}`. */
function pathsOf(tree) {
  const paths = [];
  const prefixes = [[]];
  let path = [];
  for (const token of `${tree.replace(/\bas \w+/g, '')},`.match(/\w+|[{},*]/g)) {
    if (token === '{') {
      prefixes.push([...prefixes.at(-1), ...path]);
      path = [];
    } else if (token === ',' || token === '}') {
      if (path.length > 0) paths.push([...prefixes.at(-1), ...path].filter((name) => name !== 'self'));
      if (token === '}') prefixes.pop();
      path = [];
    } else {
      path.push(token);
    }
  }
  return paths;
}

function readModule(file) {
  const code = readFileSync(inRepo('src', file), 'utf8')
    .replace(/\/\/.*/g, '')
    .replace(/^mod tests \{[^]*/m, '');
  const statement = /^ *(pub(?:\([^)]*\))? )?use ([^;]+);/gm;
  const uses = [...code.matchAll(statement)].flatMap(([, visibility, tree]) =>
    pathsOf(tree).map((path) => ({ path, isExport: visibility !== undefined })),
  );
  const inline = code.replace(statement, '').match(/\b(crate|super)(::\w+)+/g) ?? [];
  const name = file.replace(/(^lib|\/mod)?\.rs$/, '');
  return { file, name, code, uses, inline: inline.map((path) => path.split('::')) };
}

/** The crate's files less its tests, by module path. Each has its `file`, its `code` and the files that it `imports`. */
export function readCrate() {
  const files = readdirSync(inRepo('src'), { recursive: true })
    .map((file) => file.replaceAll(sep, '/'))
    .filter((file) => file.endsWith('.rs') && !/\b(tests|testing|snapshots|fuzzing)\b/.test(file));
  const modules = new Map(files.map(readModule).map((module) => [module.name, module]));
  const childOf = (module, name) => modules.get(module.name ? `${module.name}/${name}` : name);

  /** Gives nothing for a path that leaves the crate. */
  function definer(module, [name, ...rest], isFirst = true) {
    if (name === undefined) return module;
    if (name === 'crate') return definer(modules.get(''), rest, false);
    if (name === 'super') return definer(modules.get(module.name.replace(/\/?\w+$/, '')), rest, false);
    const child = childOf(module, name);
    if (child) return definer(child, rest, false);
    if (isFirst) return undefined;
    const passedOn = module.uses.find(({ path }) => path.at(-1) === name);
    return (passedOn && definer(module, [...passedOn.path, ...rest])) ?? module;
  }

  for (const module of modules.values()) {
    const paths = [...module.uses.filter((use) => !use.isExport).map((use) => use.path), ...module.inline];
    const definers = paths.map((path) => definer(module, path));
    module.imports = new Set(definers.filter((other) => other && other !== module));
  }
  return [...modules.values()];
}
