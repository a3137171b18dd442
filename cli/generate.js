// The script and the declarations that stand for one source file.
import { basename, dirname, relative, sep } from 'node:path';

const ARGUMENT_LEADS = { value: '', buffer: '', texture: '', sampler: '', reduce: '@reduce(…) ' };

/** Names that WGSL allows for a struct, and TypeScript for no type. */
const TYPESCRIPT_WORDS =
  /^(any|bigint|boolean|function|in|never|number|object|string|symbol|undefined|unknown|void)$/;

/** A line break in the file's name would end the comment. */
const notice = (path) =>
  `// Written by \`kernelgraph types\` from ${basename(path).replace(/\s/g, ' ')}. Edit that file, and run it again.`;

const template = (text) => `\`${text.replace(/[\\`]|\$(?=\{)/g, '\\$&')}\``;

function specifierOf(imported, importer) {
  const path = relative(dirname(importer.path), imported.path).split(sep).join('/');
  return JSON.stringify(`${path.startsWith('../') ? '' : './'}${path}.js`);
}

export function scriptOf(source) {
  const { path, text, imports } = source;
  const statements = imports.map((imported, k) => `import load${k} from ${specifierOf(imported, source)};\n`);
  return `${notice(path)}
${statements.join('')}
export const source = ${template(text)};

const loaded = new WeakMap();

async function compile(gpu) {
  const imports = await Promise.all([${imports.map((_, k) => `load${k}(gpu)`).join(', ')}]);
  return gpu.module(source, { name: ${JSON.stringify(basename(path))}, imports });
}

export default function load(gpu) {
  if (!loaded.has(gpu)) loaded.set(gpu, compile(gpu));
  return loaded.get(gpu);
}
`;
}

/** The structs and the kernels' arguments as a source of their own, which the package's types read like any literal. */
function outlineOf({ types, kernels }) {
  const field = ({ name, type }) => `${name}: ${type}`;
  const structs = types.map(({ name, members }) => `struct ${name} { ${members.map(field).join(', ')} }`);
  const headers = kernels.map(({ name, parameters }) => {
    const given = parameters.filter(({ kind }) => kind in ARGUMENT_LEADS);
    return `@kernel fn ${name}(${given.map((each) => ARGUMENT_LEADS[each.kind] + field(each)).join(', ')}) {}`;
  });
  return ['', ...structs, ...headers, ''].join('\n');
}

export function declarationsOf(source) {
  const names = source.types.map(({ name }) => name).filter((name) => !TYPESCRIPT_WORDS.test(name));
  const structs = names.map((name) => `export type ${name} = $.ValueOf<$Module['types']['${name}']>;\n`);
  return `${notice(source.path)}
import type * as $ from 'kernelgraph';

type $Module = $.ModuleOf<${template(outlineOf(source))}>;

${structs.join('')}
/** The file's text, without its imports. */
export declare const source: string;

/** Compiles the file and its imports, once for each runtime. */
export default function load(gpu: $.Runtime): globalThis.Promise<$Module>;
`;
}
